"""The step that makes a new cluster's keys, with one more search before it: for an earlier cluster's OSDs.

With no monitor's store left, only the disks show that the manifest is that of a cluster which is to be recovered.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...._core.kinds import Resource
from ...._core.objects import Ref
from ...._engine.actions import Delete, Fail
from ...._engine.context import Context
from ...._engine.plan import Plan, in_turn
from ...._kube.live import Live
from ...._kube.ownership import part_of
from ... import names
from ...cluster_wide.identity import IdentityState, IdentityStep
from ...osd.disks import format_conditions
from ...osd.disks.disk import Disk
from ...spec.cluster import CephClusterSpec
from . import reading, workbenches
from .state import ClusterWithWorkbenches, with_workbenches


@dataclass(frozen=True, kw_only=True)
class NewClusterState(IdentityState):
    # None if the disks need no look.
    with_disks: ClusterWithWorkbenches | None = None


class CarefulIdentityStep(IdentityStep):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> IdentityState:
        cluster = super().observe(resource, live, context)
        if cluster.identity or cluster.spec.cleanup_policy.wipe_devices_from_other_clusters:
            return cluster
        fields = cluster.as_fields()
        common = {name: value for name, value in fields.items() if name in ClusterWithWorkbenches.__dataclass_fields__}
        return NewClusterState(**fields, with_disks=with_workbenches(ClusterWithWorkbenches(**common), live))

    def plan(self, cluster: IdentityState) -> Plan:
        plan = super().plan(cluster)
        benches = [body for body in cluster.existing.values() if part_of(body) == workbenches.PART]
        clearing = [Delete.of(body, "finished") for body in benches]
        disks = cluster.with_disks if isinstance(cluster, NewClusterState) else None
        if not disks:
            return replace(plan, actions=[*clearing, *plan.actions])
        identity = str(Ref("Secret", cluster.ref.namespace, names.IDENTITY))
        if not any(action.target == identity for action in plan.actions):
            return plan
        places = [
            place for place in disks.places_with_disks if not format_conditions.reason_to_skip_place(disks, place)
        ]
        search = in_turn(workbenches.set_up(disks, places, disks.benches), reading.labels(disks, disk_keys={}))
        if not search.is_done:
            return replace(search, later=plan.all_actions, unverified="that the disks hold no earlier cluster")
        if objection := objection_to_a_new_cluster(disks):
            searches = [Delete.of(probe.job, "finished") for probe in cluster.searches.values()]
            return Plan(actions=[*clearing, *searches, Fail.because(objection)])
        return plan


def objection_to_a_new_cluster(cluster: ClusterWithWorkbenches) -> str:
    """Empty unless old OSDs are at least as many as blank disks. A stray one among new disks is only skipped."""
    old = [f"{disk.name} on {place}" for place, disk in cluster.disks_in_the_spec if _has_a_stopped_osd(disk)]
    blank = [disk for _place, disk in cluster.disks_in_the_spec if not (disk.parts or disk.obstacle)]
    if not old or len(blank) > len(old):
        return ""
    return (
        f"the selected disks {', '.join(old)} hold the OSDs of an earlier cluster, which new monitors would not know. "
        "To get that cluster back, run ceph_recover. For a new one, leave those disks out of the spec, or set "
        "cleanupPolicy.wipeDevicesFromOtherClusters, which wipes nothing without confirm_wipe"
    )


def _has_a_stopped_osd(disk: Disk) -> bool:
    is_locked = "encryption key is missing" in disk.obstacle
    has_an_osd = any(part.is_data and part.finished for part in disk.parts)
    return is_locked or (has_an_osd and disk.obstacle != "is in use")
