"""Taking a node out for a while. This step asks Ceph and stores the decision; the daemons' own steps act on it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..._core.errors import Refusal, did_you_mean
from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from ..model.admin import mgr, mon
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..mon import moving
from ..mon.rules import FEWEST_TO_SPARE_ONE
from ..osd.placement import deployed_osds
from ..restarts.osd_batches import pool_that_cannot_spare_an_osd
from ..restarts.stages import STAGES, outdated
from ..spec.cluster import CephClusterSpec
from ..step import ClusterStep, held_back


@dataclass(frozen=True)
class Objections:
    """Why Ceph does not want the node's daemons to stop. Empty text means that it agrees."""

    to_osds: str = ""
    to_monitors: str = ""
    from_placement_groups: str = ""

    @property
    def summary(self) -> str:
        return "; ".join(reason for reason in (self.to_osds, self.to_monitors, self.from_placement_groups) if reason)


@dataclass(frozen=True, kw_only=True)
class MaintenanceState(Cluster):
    hostname: str
    entering: bool
    # Read only if a monitor can move: the node of each monitor's pod.
    nodes_by_monitor: Mapping[str, str] = field(default_factory=dict)
    objections: Objections = Objections()

    @property
    def monitors_on_the_node(self) -> list[str]:
        monitors = moving.with_present_nodes(self, self.nodes_by_monitor)
        return [monitor.name for monitor in monitors if monitor.is_on(self.hostname)]


class MaintenanceStep(ClusterStep[MaintenanceState]):
    options = {
        **ClusterStep.options,
        "node": {"type": "str", "required": True},
        "maintenance": {"type": "str", "choices": ["enter", "exit"], "required": True},
    }
    accepts_spec = False

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> MaintenanceState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        hostname = _hostname(cluster, context.params["node"])
        entering = context.params["maintenance"] == "enter"
        state = MaintenanceState(
            **cluster.as_fields(),
            hostname=hostname,
            entering=entering,
            nodes_by_monitor=moving.read_nodes(cluster, live),
        )
        if entering and not cluster.host_in_maintenance:
            return replace(state, objections=_ask_for_objections(state, hostname, live))
        return state

    def plan(self, cluster: MaintenanceState) -> Plan:
        hostname = cluster.hostname
        if cluster.host_in_maintenance not in ("", hostname):
            raise Refusal(f"{cluster.host_in_maintenance} is in maintenance, and only one node may be")
        if not cluster.entering:
            return Plan(actions=cluster.record.remember(f"that {hostname} is back", maintenance=None))

        entering = cluster.record.remember(f"that {hostname} is in maintenance", maintenance=hostname)
        if entering:
            if note := moving.note_nodes(cluster, cluster.nodes_by_monitor):
                entering = [note, *entering]
            _refuse_to_lose_the_quorum(cluster)
            _refuse_during_an_upgrade(cluster)
            _refuse_to_block_a_pool(cluster)
        if cluster.objections.summary:
            return Plan(later=entering, waiting_for=f"{hostname} to be safe to stop ({cluster.objections.summary})")
        return held_back(cluster, entering, "manager") or Plan(actions=entering)


def _hostname(cluster: Cluster, name: str) -> str:
    """The hostname of the node that the user names. A node in maintenance may have been deleted meanwhile."""
    if node := cluster.node(name):
        return node.hostname
    if name == cluster.host_in_maintenance:
        return name
    raise Refusal(f"the cluster has no node '{name}'{did_you_mean(name, cluster.nodes)}")


def _ask_for_objections(cluster: MaintenanceState, hostname: str, live: Live) -> Objections:
    """Asks ok-to-stop about the node's OSDs and monitors. Without an active manager, nothing is asked."""
    if not cluster.report or not cluster.report.managers.available:
        return Objections()
    questions = {"groups": mgr("pg ls")}
    if osd_ids := _osds_on(cluster, hostname):
        questions["osds"] = mgr("osd ok-to-stop", ids=osd_ids)
    if monitors := cluster.monitors_on_the_node:
        questions["monitors"] = mon("mon ok-to-stop", ids=monitors)

    replies = cluster.admin.ask_by_key(live.client, questions)
    groups = replies["groups"]
    have_reported = not groups.code and not groups.json()["outdated"]
    return Objections(
        to_osds=replies["osds"].objection if osd_ids else "",
        to_monitors=replies["monitors"].objection if monitors else "",
        from_placement_groups="" if have_reported else "placement groups have yet to report",
    )


def _osds_on(cluster: Cluster, hostname: str) -> list[str]:
    return [str(osd.id) for osd in deployed_osds(cluster) if osd.hostname == hostname]


def _refuse_to_block_a_pool(cluster: MaintenanceState) -> None:
    """Refuses instead of waiting for ok-to-stop, which a maintenance needs whatever the spec overrides."""
    if not cluster.objections.to_osds:
        return
    if pool := pool_that_cannot_spare_an_osd(cluster):
        raise Refusal(f"the OSDs of {cluster.hostname} must stop, but the pool {pool}. Change the pool first")


def _refuse_to_lose_the_quorum(cluster: MaintenanceState) -> None:
    if cluster.monitors_on_the_node and len(cluster.monitors) < FEWEST_TO_SPARE_ONE:
        raise Refusal(f"without the monitor on {cluster.hostname} there would be no quorum")


def _refuse_during_an_upgrade(cluster: MaintenanceState) -> None:
    if any(outdated(cluster, stage) for stage in STAGES):
        raise Refusal("an upgrade is under way; finish it with ceph_upgrade first")
