"""Deleting a cluster. Unless it is wiped, its keys, addresses and disks stay, and applying it brings the data back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig, labels_of
from .._core.resources import Resource, as_stored, typed
from .._core.spec import Section
from .._engine.actions import Delete
from .._engine.context import Context
from .._engine.plan import Action, Plan, in_turn
from .._engine.probes import Probe, observe_probe
from .._engine.record import record_ref
from .._engine.step import Removal
from .._kube.api_types import POD, SECRET
from .._kube.live import Live
from .._kube.ownership import part_of
from .._kube.workloads import is_terminating
from . import csi, device_sets, guards, mon_objects, monitoring, names, surveys, wiping
from .cluster import Cluster, Site, observe_cluster, observe_site
from .spec import CephClusterSpec
from .spec_cleanup import CleanupPolicy
from .step import CONFIRM_OPTION, cluster_lease

_KEPT_PARTS = (mon_objects.ADDRESSES, surveys.PART)
_OTHERS_KINDS = (csi.PROFILE, csi.CONNECTION, monitoring.SERVICE_MONITOR, monitoring.RULES)
_CEPHS_OWN_POOLS = (".mgr",)


@dataclass(frozen=True, kw_only=True)
class TeardownState(Site):
    pods: tuple[Json, ...] = ()
    confirmed: bool = False
    policy: CleanupPolicy = field(default_factory=CleanupPolicy)
    # Objects of kinds that other operators serve.
    others: tuple[Json, ...] = ()
    # For wiping only: the cluster as it was accepted, its claims, the Jobs, and the dependants' own Secrets.
    claims: tuple[str, ...] = ()
    cluster: Cluster | None = None
    jobs: Mapping[Ref, Probe] = field(default_factory=dict)
    dependants_secrets: tuple[Json, ...] = ()


class Teardown(Removal[TeardownState]):
    kind = names.KIND
    options = {**Removal.options, **CONFIRM_OPTION}

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> TeardownState:
        ref, site = resource.ref, observe_site(resource.ref, live, context, ask_ceph=False)
        if not site.record.get("deleting"):
            site = observe_site(ref, live, context, ask_ceph=True)
        given = dig(resource.given_spec, "cleanupPolicy", default={})
        policy = typed(ref, given, CleanupPolicy).spec if dig(given, "confirmation") else CleanupPolicy()
        accepted = policy.confirmation and site.identity and site.record.get("spec")
        return TeardownState(
            **site.as_fields(),
            pods=tuple(pod for pod in live.owned(ref, POD).values() if part_of(pod) != wiping.PART),
            confirmed=ref.handle in context.params["confirm_delete"],
            policy=policy,
            others=tuple(live.owned_if_served(ref, *_OTHERS_KINDS).values()),
            claims=tuple(device_sets.observe_claims(site, live)) if accepted else (),
            cluster=observe_cluster(as_stored(ref, accepted, CephClusterSpec), live, context, False, True)
            if accepted
            else None,
            jobs={
                job: observe_probe(body, live) for job, body in site.existing.items() if part_of(body) == wiping.PART
            },
            dependants_secrets=tuple(
                body for owner in site.dependants if policy.confirmation for body in live.owned(owner, SECRET).values()
            ),
        )

    def decide(self, resource: Resource[Section], seen: TeardownState) -> Plan:
        guards.refuse_rival(seen)
        present = [body for body in (*seen.existing.values(), *seen.others) if not is_terminating(body)]
        doomed = [body for body in present if not _is_kept(body, seen)]
        # The monitors go last, so that the others can sign off.
        last = [body for body in doomed if labels_of(body).get(names.DAEMON_TYPE) == "mon"]
        others_running = sum(part_of(pod) != "mon" for pod in seen.pods)
        stopping = in_turn(
            _marking(seen),
            [Delete.of(body) for body in doomed if body not in last],
            Plan(waiting_for=f"{others_running} pods to stop" if others_running else ""),
            list(map(Delete.of, last)),
            Plan(waiting_for=f"{len(seen.pods)} pods to stop" if seen.pods else ""),
        )
        if not seen.policy.confirmation:
            return stopping
        # The record goes last, and the keys before it, so that a run that stops anywhere can go on.
        final = {Ref("Secret", seen.ref.namespace, names.IDENTITY): 1, record_ref(seen.ref): 2}
        rest = sorted((body for body in present if body not in doomed), key=lambda body: final.get(Ref.of(body), 0))
        wipe = (
            wiping.plan(seen.cluster, seen.policy.sanitize_disks, seen.jobs, seen.claims)
            if seen.cluster and not seen.record.get("is_wiped")
            else Plan()
        )
        noting = seen.record.remember("that the cluster is wiped", is_wiped=True) if seen.cluster else []
        if not seen.cluster and seen.monitors and not seen.record.get("is_wiped"):
            raise Refusal(
                f"nothing is wiped: without the Secret {names.IDENTITY}, "
                "this cluster's disks cannot be told from others"
            )
        return in_turn(stopping, wipe, noting, list(map(Delete.of, [*seen.dependants_secrets, *rest])))


def _marking(site: TeardownState) -> list[Action]:
    if not site.all_daemons or site.record.get("deleting"):
        return []
    _refuse_unconfirmed(site)
    marks: Json = {"deleting": True, "versions": sorted(map(str, guards.deployed_versions(site)))}
    if not (site.report or site.record.get("has_had_quorum") or site.daemons("mgr")):
        marks |= {"monitors": None, "versions": None}  # so that the next apply places them anew
    return site.record.remember("that the cluster is being deleted", **marks)


def _is_kept(body: Json, site: TeardownState) -> bool:
    if site.policy.confirmation and (part_of(body) == wiping.PART or body["metadata"]["name"] == names.PROGRAMS):
        return True
    if body["kind"] == "Secret":
        return bool(site.identity or site.monitors)
    return part_of(body) in _KEPT_PARTS and bool(site.monitors)


def _refuse_unconfirmed(site: TeardownState) -> None:
    if site.confirmed or not site.daemons("osd"):
        return
    dependants = [f"{ref.kind} {ref.name}" for ref, record in site.dependants.items() if not record.get("deleting")]
    pools = [name for name in site.report.pools if name not in _CEPHS_OWN_POOLS] if site.report else None
    if dependants or pools != []:
        why = f"it serves the pools {', '.join(pools)}" if pools else "Ceph does not answer, so it may be in use"
        why = f"{', '.join(dependants)} depend on it" if dependants else why
        raise Refusal(f"not deleted: {why}. To stop it anyway, add -e confirm_delete={site.ref.handle}")
