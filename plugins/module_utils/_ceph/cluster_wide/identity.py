"""The step that makes a cluster's fsid and first keys. They are stored before their first use, and never made again."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._engine.actions import Create, Delete, Fail
from ..._engine.context import Context
from ..._engine.converge import applies, apply_if_needed
from ..._engine.plan import Action, Plan
from ..._engine.probes import Probe, observe_probe
from ..._engine.record import record_secret
from ..._engine.safety import holds
from ..._kube import drift
from ..._kube.api_types import CONFIG_MAP
from ..._kube.live import Live
from ..._kube.ownership import as_ordinary, part_of
from .. import names
from ..model import monitor_claims, protection
from ..model.cluster import Cluster
from ..model.keys import Identity, new_identity
from ..model.observe import observe_cluster
from ..pods import openshift
from ..pods.keyrings import identity_keyrings, key_secret
from ..pods.metadata import with_cluster_metadata
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep, accept, held_back
from . import old_monitor_data
from .program_sources import programs_config_map


@dataclass(frozen=True, kw_only=True)
class IdentityState(Cluster):
    # The Jobs that look for old monitor data.
    searches: Mapping[Ref, Probe]
    # Whether rook-config-override exists, or is in the manifests.
    has_override: bool
    lacks_openshift_grant: bool = False
    # Read only for a cluster that has no keys: the names of the claims that its monitors have left.
    monitors_claims: tuple[str, ...] = ()


class IdentityStep(ClusterStep[IdentityState]):
    poll_seconds = 0.2

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> IdentityState:
        cluster = observe_cluster(resource, live, context, ask_ceph=False)
        searches = {
            ref: observe_probe(body, live)
            for ref, body in cluster.existing.items()
            if ref.kind == "Job" and part_of(body) == names.IDENTITY_PART
        }
        return IdentityState(
            **cluster.as_fields(),
            searches=searches,
            has_override=bool(live.given(CONFIG_MAP, resource.namespace, names.OVERRIDE)),
            monitors_claims=() if cluster.identity else tuple(monitor_claims.read_if_allowed(cluster.ref, live)),
            lacks_openshift_grant=openshift.lacks_grant(resource.namespace, live),
        )

    def plan(self, cluster: IdentityState) -> Plan:
        if cluster.identity:
            return _plan_for_an_existing_cluster(cluster, cluster.identity)
        return _plan_for_a_new_cluster(cluster)


def _plan_for_an_existing_cluster(cluster: IdentityState, identity: Identity) -> Plan:
    vital_secrets = [body for body in cluster.existing.values() if protection.is_vital(body)]
    actions = [*holds.hold(vital_secrets), *_grant_on_openshift(cluster), *_update_what_pods_mount(cluster)]
    if waiting := held_back(cluster, [*accept(cluster), *actions], "release"):
        return waiting
    return Plan(
        actions=[*actions, *_delete_searches(cluster)],
        warnings=protection.about_deleted_secrets(cluster.existing.values()),
        details={"fsid": identity.fsid},
    )


def _plan_for_a_new_cluster(cluster: IdentityState) -> Plan:
    """Plans to search the nodes for an earlier cluster's monitor data, and to make the keys only if there is none."""
    if cluster.monitors_claims:
        raise Refusal(
            f"there is monitor data on the claims {', '.join(cluster.monitors_claims)}, but no Secret {names.IDENTITY} "
            "with its keys. To get that cluster back, restore its Secrets. For a new one, delete those claims"
        )
    search = old_monitor_data.search_so_far(cluster, cluster.searches)
    start_search = [*_grant_on_openshift(cluster), *search.jobs_to_create]
    make_keys = [
        *accept(cluster),
        *_note_first_key_generation(cluster),
        *holds.hold([record_secret(cluster.ref)]),
        _create_identity(cluster),
    ]
    afterwards = _update_what_pods_mount(cluster)

    if waiting := held_back(cluster, [*start_search, *make_keys, *afterwards], "release"):
        return waiting
    if start_search or search.jobs_to_delete or search.running_jobs:
        return Plan(
            actions=[*start_search, *search.jobs_to_delete],
            later=[*make_keys, *afterwards],
            waiting_for=f"{len(search.running_jobs)} nodes to be searched for old monitor data",
            unverified="that no node holds an earlier cluster's monitor data",
            watch=search.running_jobs,
        )
    if objection := old_monitor_data.objection_to_a_new_cluster(cluster, search):
        return Plan(actions=[*_delete_searches(cluster), Fail.because(objection)])
    return Plan(actions=make_keys, later=afterwards)


def _grant_on_openshift(cluster: IdentityState) -> list[Action]:
    return openshift.grant(cluster) if cluster.lacks_openshift_grant else []


def _delete_searches(cluster: IdentityState) -> list[Action]:
    return [Delete.of(probe.job, "finished") for probe in cluster.searches.values()]


def _note_first_key_generation(cluster: Cluster) -> list[Action]:
    """Notes the spec's generation as reached, since new keys need no rotation. As in Rook, the first is 1."""
    generation = max(cluster.spec.security.cephx.daemon.wanted_generation, 1)
    return cluster.record.remember("the generation of the first keys", daemon_key_generation=generation)


def _identity_secret_without_data(cluster: Cluster) -> Json:
    return with_cluster_metadata(cluster, key_secret(cluster, names.IDENTITY))


def _create_identity(cluster: Cluster) -> Action:
    def make_keys() -> dict[str, str]:
        return new_identity(cluster.release.version) if cluster.release else {}

    return Create.of(holds.held(_identity_secret_without_data(cluster)), "the fsid and first keys", make_keys)


def _update_what_pods_mount(cluster: IdentityState) -> list[Action]:
    """Returns the writes to the keyrings, the identity's labels, the programs and rook-config-override."""
    secrets = identity_keyrings(cluster)
    stored_identity = cluster.get("Secret", names.IDENTITY)
    wanted_identity = _identity_secret_without_data(cluster)  # so that the keys themselves are never applied
    if stored_identity and not drift.holds_values(stored_identity, wanted_identity):
        secrets.append(wanted_identity)
    actions = applies(secrets, cluster.existing)

    if update := apply_if_needed(programs_config_map(cluster), cluster.get("ConfigMap", names.PROGRAMS)):
        actions.append(replace(update, shows_diff=False))
    if not cluster.has_override:
        override = CONFIG_MAP.build(cluster.ref.namespace, names.OVERRIDE, data={"config": cluster.override})
        actions.append(Create.of(as_ordinary(override)))
    return actions
