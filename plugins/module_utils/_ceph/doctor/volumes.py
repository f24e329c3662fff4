"""Users' claims that stay Pending on a StorageClass of this cluster."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..._core.objects import Json, Ref, dig
from ..._core.resources import as_stored
from ..._engine.context import Context
from ..._engine.doctor.causes.claims import pending_claim, waits_for_its_first_consumer
from ..._engine.doctor.findings import Depth, Finding, Remedy, not_examined
from ..._engine.doctor.parts import PendingClaim, observe_pending_claims
from ..._kube.api_types import CLAIM
from ..._kube.live import Live, unless_forbidden
from ..._kube.workloads import rollout_counts
from ..csi import classes, drivers
from ..csi.classes import VolumeClass
from ..csi.cluster_ids import groups_by_cluster_id
from ..csi.deployment import class_checks, observation
from ..csi.drivers import Driver
from ..spec.cluster import CephClusterSpec
from .state import CephState


@dataclass(frozen=True, kw_only=True)
class Volumes:
    claims: Sequence[PendingClaim] = ()
    # The claims' classes by name, and why each cannot work.
    classes: Mapping[str, VolumeClass] = field(default_factory=dict)
    faults: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The drivers that anybody runs.
    drivers: frozenset[Driver] = frozenset()
    # What this user may not list, or "".
    forbidden: str = ""


def observe(state: CephState, live: Live, context: Context) -> Volumes:
    namespace = state.ref.namespace
    all_classes = classes.read(live)
    if all_classes is None:
        return Volumes(forbidden="StorageClasses")
    cluster_ids = groups_by_cluster_id(state)
    ours = {
        each.ref.name: each
        for each in all_classes
        if not each.is_for_snapshots and class_checks.is_meant_for(namespace, cluster_ids, each)
    }
    all_claims = unless_forbidden(lambda: live.items(CLAIM)) if ours else []
    if all_claims is None:
        return Volumes(forbidden="the claims of all namespaces")
    pending = observe_pending_claims([each for each in all_claims if _class_name(each) in ours], live)
    stuck = [claim for claim in pending if not waits_for_its_first_consumer(claim)]
    if not stuck:
        return Volumes()
    return Volumes(
        claims=stuck,
        classes=ours,
        faults=_faults(state, list(ours.values()), live, context),
        drivers=frozenset(drivers.read_runners(namespace, live)),
    )


def _class_name(claim: Json) -> str:
    return str(dig(claim, "spec", "storageClassName", default=""))


def _faults(state: CephState, ours: list[VolumeClass], live: Live, context: Context) -> dict[str, list[str]]:
    """The checks with which `apply` warns of a class. They ask Ceph, so they are left out if that has not answered."""
    if not state.report or state.has_a_silent_monitor or not state.record.spec or state.other_owner:
        return {}
    resource = as_stored(state.ref, state.record.spec, CephClusterSpec)
    for_drivers = observation.observe(resource, live, context, in_run=frozenset())
    return {each.ref.name: class_checks.why_it_makes_no_volume(for_drivers, each) for each in ours}


def pending_claims(state: CephState, volumes: Volumes) -> Iterator[Finding]:
    if volumes.forbidden:
        yield not_examined(state.ref, "users' claims", f"this user may not list {volumes.forbidden}")
    for claim in volumes.claims:
        volume_class = volumes.classes[claim.class_name]
        reason, remedies = _faulty_class(state, volumes, volume_class) or _no_driver(state, volumes, volume_class)
        finding = pending_claim(claim, state.ref, state.parts.now, state.commands, reason, remedies)
        if not finding:
            continue
        # With a class that is sound, the claim is only a symptom of whatever keeps the driver or Ceph from serving.
        held_up_by = None if reason else _what_holds_it_up(state, volume_class.driver)
        yield replace(finding, about=frozenset([held_up_by]), depth=Depth.AFTERMATH) if held_up_by else finding


def _faulty_class(state: CephState, volumes: Volumes, volume_class: VolumeClass) -> tuple[str, list[Remedy]] | None:
    name = volume_class.ref.name
    faults = volumes.faults.get(name)
    if not faults:
        return None
    remedies = [
        state.commands.apply("Put what it lacks, or the corrected class, into your manifests, and apply them:"),
        Remedy(
            "A class cannot be edited. So if you have corrected the class itself, first delete it. Its volumes stay:",
            state.commands.kubectl("", "delete", "storageclass", name),
        ),
    ]
    return f"its StorageClass {name} cannot work: {'; '.join(faults)}", remedies


def _no_driver(state: CephState, volumes: Volumes, volume_class: VolumeClass) -> tuple[str, list[Remedy]]:
    if volume_class.driver in volumes.drivers:
        return "", []
    remedy = Remedy("This deploys the drivers that the cluster's classes name:", state.playbook("ceph_heal"))
    return f"nobody runs its driver {volume_class.driver.name}", [remedy]


def _what_holds_it_up(state: CephState, driver: Driver) -> Ref | None:
    for workload in state.driver_parts.workloads:
        if Ref.of(workload).name == driver.controller and not rollout_counts(workload).available:
            return Ref.of(workload)
    return None if state.is_serving else state.ref
