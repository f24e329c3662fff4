"""Deleting a cluster. Unless it is wiped, its keys, addresses and disks stay, and applying it brings the data back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .._core.errors import Refusal
from .._core.objects import Json, Ref, annotation, dig, labels_of
from .._core.resources import Resource, as_stored, typed
from .._core.spec import Section
from .._engine import holds
from .._engine.actions import Delete
from .._engine.consent import CONFIRM_DELETE_OPTION, DELETE, Consent
from .._engine.context import Context
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from .._engine.probes import Probe, observe_probe
from .._engine.record import record_ref
from .._engine.step import Removal
from .._kube.api_types import POD, SECRET
from .._kube.live import Live
from .._kube.ownership import KEYS, part_of
from .._kube.workloads import is_terminating
from . import csi, device_sets, guards, mon_objects, monitoring, names, osd_objects, protection, surveys, wiping
from .cluster import Site, observe_cluster, observe_site, with_repaired_record
from .spec import CephClusterSpec
from .spec_cleanup import CleanupPolicy
from .step import cluster_lease
from .storage import Storage

_OTHERS_KINDS = (csi.PROFILE, csi.CONNECTION, monitoring.SERVICE_MONITOR, monitoring.RULES)
_CEPHS_OWN_POOLS = (".mgr",)


@dataclass(frozen=True, kw_only=True)
class TeardownState(Site):
    pods: tuple[Json, ...] = ()
    # Given to this very run. The record never stands in for it, because an old record may have been restored.
    confirmed: bool = False
    policy: CleanupPolicy = field(default_factory=CleanupPolicy)
    # Objects of kinds that other operators serve.
    others: tuple[Json, ...] = ()
    claims: Mapping[str, Json] = field(default_factory=dict)
    is_namespace_going: bool = False
    # In check mode, the names of what earlier steps would have destroyed.
    gone_by_now: frozenset[str] = frozenset()
    # For wiping only: the cluster as it was accepted, the Jobs, and the dependants' own Secrets.
    cluster: Storage | None = None
    jobs: Mapping[Ref, Probe] = field(default_factory=dict)
    dependants_secrets: tuple[Json, ...] = ()

    @property
    def consent(self) -> Consent:
        return Consent(DELETE, self.ref.handle, self.confirmed)

    @property
    def keys(self) -> list[Json]:
        return [body for body in self.existing.values() if part_of(body) == KEYS]

    @property
    def has_surveys(self) -> bool:
        return any(part_of(body) == surveys.PART for body in self.existing.values())


class Teardown(Removal[TeardownState]):
    kind = names.KIND
    options = {**Removal.options, **CONFIRM_DELETE_OPTION}

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> TeardownState:
        ref, site = resource.ref, observe_site(resource.ref, live, context, ask_ceph=False)
        confirmed = ref.handle in context.params[DELETE]
        if not site.record.get("deleting") or (site.daemons("osd") and not confirmed):
            site = observe_site(ref, live, context, ask_ceph=True)
        given = dig(resource.given_spec, "cleanupPolicy", default={})
        policy = typed(ref, given, CleanupPolicy).spec if dig(given, "confirmation") else CleanupPolicy()
        state = TeardownState(
            **site.as_fields(),
            pods=tuple(pod for pod in live.owned(ref, POD).values() if part_of(pod) != wiping.PART),
            confirmed=confirmed,
            policy=policy,
            others=tuple(live.owned_if_served(ref, *_OTHERS_KINDS).values()),
            claims=device_sets.observe_claims(site, live) if _may_have_claims(site) else {},
            is_namespace_going=protection.is_namespace_going(ref.namespace, live),
            gone_by_now=context.gone_by_now(ref.namespace),
        )
        return _with_what_to_wipe(state, live, context) if policy.confirmation else state

    def decide(self, resource: Resource[Section], seen: TeardownState) -> Plan:
        guards.refuse_rival(seen)
        if seen.policy.confirmation:
            _refuse_impossible_wipe(seen)
        _refuse_without_record(seen)
        _refuse_unconfirmed(seen)
        if seen.policy.confirmation:
            return in_turn(_stopping(seen), _destruction(seen))
        warnings = [
            *protection.about_deleted_secrets(seen.existing.values()),
            *protection.about_deleted_claims(seen.claims.values()),
        ]
        return replace(in_turn(_protecting(seen), _stopping(seen)), warnings=warnings)


def _may_have_claims(site: Site) -> bool:
    """A user whose cluster has none may lack the right to list them."""
    on_claims = any(device_sets.CLAIM_LABEL in labels_of(body) for body in site.all_daemons)
    surveyed = any(device_sets.claim_at(annotation(body, osd_objects.NODE)) for body in site.existing.values())
    return bool(on_claims or surveyed or dig(site.record.get("spec"), "storage", "storageClassDeviceSets"))


def _with_what_to_wipe(state: TeardownState, live: Live, context: Context) -> TeardownState:
    jobs = {ref: observe_probe(body, live) for ref, body in state.existing.items() if part_of(body) == wiping.PART}
    secrets = tuple(body for owner in state.dependants for body in live.owned(owner, SECRET).values())
    storage = None
    if state.identity and (accepted := state.record.get("spec")):
        cluster = observe_cluster(as_stored(state.ref, accepted, CephClusterSpec), live, context, False, True)
        cluster = with_repaired_record(cluster)
        storage = Storage(**cluster.as_fields(), claims=state.claims, stored=surveys.stored_surveys(cluster))
    return replace(state, cluster=storage, jobs=jobs, dependants_secrets=secrets)


def _refuse_impossible_wipe(seen: TeardownState) -> None:
    if seen.is_namespace_going and seen.existing:
        raise Refusal(f"nothing is wiped: {protection.about_namespace(seen.ref.namespace, seen.existing.values())}")
    if seen.identity and not seen.record.is_accepted:
        raise Refusal(f"nothing is wiped: {_lost_record(seen)}")
    # A finished wipe deletes the identity after all other keys.
    may_have_data = (seen.monitors or seen.has_surveys) and not seen.record.get("is_wiped")
    if not seen.identity and (seen.keys or seen.all_daemons or may_have_data):
        raise Refusal(
            f"nothing is wiped: without the Secret {names.IDENTITY}, this cluster's disks cannot be told from others. "
            "Restore it first"
        )


def _refuse_without_record(seen: TeardownState) -> None:
    """The Deployments are then all that says where the monitors' data is."""
    if seen.all_daemons and not seen.record.is_accepted:
        raise Refusal(f"not deleted: {_lost_record(seen)}")


def _lost_record(seen: TeardownState) -> str:
    return (
        f"{record_ref(seen.ref)}, which says where the monitors' data is, is gone. "
        "Bring it back first, with ceph_restore or with apply"
    )


def _refuse_unconfirmed(seen: TeardownState) -> None:
    if seen.confirmed:
        return
    if seen.policy.confirmation and (seen.existing or seen.dependants_secrets):
        raise Refusal(
            "not deleted: cleanupPolicy.confirmation wipes its disks and deletes its keys. "
            f"To destroy its data, {seen.consent.how_to_give}"
        )
    if not seen.daemons("osd"):
        return
    dependants = [f"{ref.kind} {ref.name}" for ref, record in seen.dependants.items() if not record.get("deleting")]
    pools = _users_pools(seen)
    if dependants or pools != []:
        why = f"it serves the pools {', '.join(pools)}" if pools else "Ceph does not answer, so it may be in use"
        why = f"{', '.join(dependants)} depend on it" if dependants else why
        raise Refusal(f"not deleted: {why}. To stop it anyway, {seen.consent.how_to_give}")


def _users_pools(seen: TeardownState) -> list[str] | None:
    if not seen.report:
        return None
    staying = [name for name in seen.report.pools if f"the pool {name}" not in seen.gone_by_now]
    return [name for name in staying if name not in _CEPHS_OWN_POOLS]


def _protecting(seen: TeardownState) -> list[Action]:
    """A stopped cluster may never be applied again before somebody tidies its namespace away."""
    if not seen.keys:
        return []
    in_use = {labels_of(body).get(device_sets.CLAIM_LABEL) for body in seen.daemons("osd").values()}
    claims = [claim for name, claim in seen.claims.items() if name in in_use]
    return holds.hold([*filter(protection.is_vital, seen.existing.values()), *claims])


def _stopping(seen: TeardownState) -> Plan:
    present = [body for body in (*seen.existing.values(), *seen.others) if not is_terminating(body)]
    doomed = [body for body in present if not _is_kept(body, seen)]
    # The monitors go last, so that the others can sign off.
    last = [body for body in doomed if labels_of(body).get(names.DAEMON_TYPE) == "mon"]
    others_running = sum(part_of(pod) != "mon" for pod in seen.pods)
    return in_turn(
        _marking(seen),
        [Delete.of(body) for body in doomed if body not in last],
        Plan(waiting_for=f"{others_running} pods to stop" if others_running else ""),
        list(map(Delete.of, last)),
        Plan(waiting_for=f"{len(seen.pods)} pods to stop" if seen.pods else ""),
    )


def _marking(seen: TeardownState) -> list[Action]:
    if not seen.all_daemons or seen.record.get("deleting"):
        return []
    marks: Json = {"deleting": True, "versions": sorted(map(str, guards.deployed_versions(seen)))}
    if _forgets_monitors(seen):
        marks |= {"monitors": None, "versions": None}
    # The Deployments are about to go, and a later wipe has to find their nodes.
    hosts = {osd_objects.Seat.of(body).hostname for body in seen.daemons("osd").values()} - {""}
    hosts |= {*seen.record.get("hosts", ()), *(monitor.node for monitor in seen.monitors)}
    marks["hosts"] = sorted(hosts) or None
    return seen.record.remember("that the cluster is being deleted", **marks)


def _forgets_monitors(seen: TeardownState) -> bool:
    """Those that never had a quorum hold nothing, so the next apply places them anew."""
    has_served = seen.report or seen.record.get("has_had_quorum") or seen.daemons("mgr") or seen.daemons("osd")
    return bool(seen.all_daemons) and not (has_served or seen.has_surveys or seen.record.get("deleting"))


def _is_kept(body: Json, seen: TeardownState) -> bool:
    """Whether it outlives the daemons."""
    if part_of(body) == wiping.PART:
        # A Job that is older than the daemons proves nothing about what they have written since.
        return bool(seen.policy.confirmation) and not seen.all_daemons
    if body["metadata"]["name"] == names.PROGRAMS:
        return bool(seen.policy.confirmation)
    if body["kind"] == "Secret":
        return bool(seen.keys or seen.monitors or holds.is_held(body))
    if part_of(body) == mon_objects.ADDRESSES:
        may_have_monitors = seen.monitors or seen.has_surveys or not seen.record.is_accepted
        return bool(may_have_monitors) and not _forgets_monitors(seen)
    return part_of(body) == surveys.PART


def _destruction(seen: TeardownState) -> Plan:
    if not seen.cluster:
        return Plan(actions=_dropping(seen))
    jobs = {} if seen.all_daemons else seen.jobs
    noting = seen.record.remember("that the cluster is wiped", is_wiped=True)
    return in_turn(
        wiping.plan(wiping.Wipe(seen.cluster, seen.policy.sanitize_disks, seen.consent, jobs)),
        [replace(note, reason=wiping.left_out(seen.cluster)) for note in noting],
        _dropping(seen),
    )


def _dropping(seen: TeardownState) -> list[Action]:
    """In an order that lets a run stop anywhere. The wipe's Jobs are its proof, so they outlast the keys."""

    def turn(body: Json) -> int:
        if Ref.of(body) == record_ref(seen.ref):
            return 3
        if body["kind"] != "Secret":
            return 2
        return 1 if body["metadata"]["name"] == names.IDENTITY else 0

    kept = sorted((body for body in seen.existing.values() if _is_kept(body, seen)), key=turn)
    left = [body for body in (*seen.dependants_secrets, *kept) if holds.is_held(body) or not is_terminating(body)]
    releases = [
        Destroy.of(holds.Release.of(claim, "it is wiped"), [Target(str(Ref.of(claim)))], seen.consent)
        for claim in seen.claims.values()
        if holds.is_held(claim) and seen.cluster
    ]
    deletions = [holds.destroy(body, seen.consent) if body["kind"] == "Secret" else Delete.of(body) for body in left]
    return [*releases, *deletions]
