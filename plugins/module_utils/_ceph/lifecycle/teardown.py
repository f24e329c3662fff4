"""Deleting a cluster. Unless it is wiped, its keys, addresses and disks stay, and applying it brings the data back.

What must hold first is in deletion/keep_data_conditions.py, or for a wipe in deletion/wipe_conditions.py.
"""

from __future__ import annotations

from dataclasses import replace

from ..._core.kinds import Resource
from ..._core.objects import Ref, annotation, dig, labels_of
from ..._core.resources import as_stored, typed
from ..._core.spec import Section
from ..._engine.context import Context
from ..._engine.plan import Plan, in_turn
from ..._engine.probes import observe_probe
from ..._engine.safety.consent import CONFIRM_DELETE_OPTION, DELETE
from ..._engine.step import Removal
from ..._kube.api_types import SECRET
from ..._kube.live import Live
from ..._kube.ownership import part_of
from .. import names
from ..cluster_wide import monitoring
from ..csi.client_profiles import CONNECTION, PROFILE
from ..csi.deployment.removal import Leftovers
from ..model import monitor_claims, protection
from ..model.cluster import ExistingCluster
from ..model.daemon_pods import pods_of
from ..model.observe import observe_cluster, observe_existing
from ..model.record_repair import with_repaired_record
from ..osd import device_sets
from ..osd.disks import jobs, surveys
from ..osd.disks.state import ClusterWithDisks
from ..spec.cleanup import CleanupPolicy
from ..spec.cluster import CephClusterSpec
from ..step import cluster_lease
from .deletion import after_the_wipe, keep_data_conditions, stopping, wipe_conditions, wipe_jobs
from .deletion.state import TeardownState

_OTHER_OPERATORS_KINDS = (PROFILE, CONNECTION, monitoring.SERVICE_MONITOR, monitoring.RULES)


class Teardown(Removal[TeardownState]):
    kind = names.KIND
    options = {**Removal.options, **CONFIRM_DELETE_OPTION}

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> TeardownState:
        ref = resource.ref
        cluster = observe_existing(ref, live, context, ask_ceph=False)
        confirmed = ref.handle in context.params[DELETE]
        if _needs_cephs_report(cluster, confirmed):
            cluster = observe_existing(ref, live, context, ask_ceph=True)
        policy = _cleanup_policy(resource)
        state = TeardownState(
            **cluster.as_fields(),
            pods=tuple(pod for pod in pods_of(cluster, live) if part_of(pod) != names.WIPE_PART),
            confirmed=confirmed,
            policy=policy,
            custom_resources=tuple(live.owned_if_served(ref, *_OTHER_OPERATORS_KINDS).values()),
            claims=device_sets.observe_claims(cluster, live) if _may_have_claims(cluster) else {},
            monitors_claims=monitor_claims.read_if_allowed(ref, live),
            csi=Leftovers.read(ref.namespace, live),
            is_namespace_going=protection.is_namespace_going(ref.namespace, live),
            gone_by_now=context.gone_by_now(ref.namespace),
        )
        if state.is_wipe_requested:
            return _with_what_to_wipe(state, live, context)
        return state

    def decide(self, resource: Resource[Section], cluster: TeardownState) -> Plan:
        plan = _stop_and_wipe(cluster) if cluster.is_wipe_requested else _stop_and_keep_the_data(cluster)
        return replace(plan, warnings=[*plan.warnings, *cluster.csi.warnings()])


def _stop_and_keep_the_data(cluster: TeardownState) -> Plan:
    keep_data_conditions.check(cluster)
    warnings = [
        *protection.about_deleted_secrets(cluster.existing.values()),
        *protection.about_deleted_claims([*cluster.claims.values(), *cluster.monitors_claims.values()]),
    ]
    plan = in_turn(stopping.protect_keys_and_claims(cluster), stopping.stop_daemons(cluster))
    return replace(plan, warnings=warnings)


def _stop_and_wipe(cluster: TeardownState) -> Plan:
    before_the_wipe = wipe_conditions.check(cluster)
    wipe = cluster.wipe
    if not wipe:
        # The cluster never had keys, or an earlier wipe has got as far as deleting them.
        return in_turn(*before_the_wipe, after_the_wipe.delete_what_was_kept(cluster))
    return in_turn(
        *before_the_wipe,
        wipe_jobs.plan(wipe),
        after_the_wipe.note_the_wipe(cluster, wipe),
        [
            *after_the_wipe.release_claims(cluster),
            *after_the_wipe.delete_monitors_claims(cluster),
            *after_the_wipe.delete_what_was_kept(cluster),
        ],
    )


def _needs_cephs_report(cluster: ExistingCluster, confirmed: bool) -> bool:
    """Whether to ask Ceph. Once the deletion has begun, that is needed only to stop OSDs with no confirmation."""
    if not cluster.record.deleting:
        return True
    return bool(cluster.daemons("osd")) and not confirmed


def _cleanup_policy(resource: Resource[Section]) -> CleanupPolicy:
    """The manifest's `cleanupPolicy`. It is validated only if it asks for a wipe."""
    given = dig(resource.given_spec, "cleanupPolicy", default={})
    if not dig(given, "confirmation"):
        return CleanupPolicy()
    return typed(resource.ref, given, CleanupPolicy).spec


def _may_have_claims(cluster: ExistingCluster) -> bool:
    """Whether anything points to claims. A user whose cluster has none may lack the right to list them."""
    if any(device_sets.CLAIM_LABEL in labels_of(deployment) for deployment in cluster.all_daemons):
        return True
    if any(device_sets.claim_at(annotation(body, jobs.PLACE)) for body in cluster.existing.values()):
        return True
    return bool(dig(cluster.record.spec, "storage", "storageClassDeviceSets"))


def _with_what_to_wipe(state: TeardownState, live: Live, context: Context) -> TeardownState:
    probes = {ref: observe_probe(job, live) for ref, job in state.existing.items() if part_of(job) == names.WIPE_PART}
    secrets = [secret for owner in state.dependants for secret in live.owned(owner, SECRET).values()]
    accepted = _observe_as_accepted(state, live, context)
    return replace(state, accepted=accepted, wipe_jobs=probes, dependants_secrets=tuple(secrets))


def _observe_as_accepted(state: TeardownState, live: Live, context: Context) -> ClusterWithDisks | None:
    if not state.identity or not state.record.spec:
        return None
    resource = as_stored(state.ref, state.record.spec, CephClusterSpec)
    cluster = with_repaired_record(observe_cluster(resource, live, context, ask_ceph=False, as_accepted=True))
    return ClusterWithDisks(**cluster.as_fields(), claims=state.claims, stored=surveys.stored_surveys(cluster))
