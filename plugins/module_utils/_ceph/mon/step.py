"""The monitors: placed, given their addresses, started, and restarted one at a time. `rules.py` has the order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Action, Plan
from ..._kube.live import Live
from .. import names
from ..model.admin import mon
from ..model.cluster import Cluster
from ..model.neighbours import Neighbour
from ..model.observe import observe_cluster
from ..model.record_repair import with_repaired_record
from ..record.monitor import Monitor
from ..spec.cluster import CephClusterSpec
from ..step import GATE_OPTIONS, ClusterStep
from . import claims, joining, leaving, moving, pod_reports
from .rules import FEWEST_TO_SPARE_ONE, MonitorState, deployment_changes, next_plan


class MonitorStep(ClusterStep[MonitorState]):
    restarts = "monitors"
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> MonitorState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        if cluster.spec.network.on_host:
            cluster = _with_neighbours(cluster, _neighbours_in_this_run(cluster, live, context))
        repaired = with_repaired_record(cluster)
        changes = deployment_changes(repaired, repaired.monitors)

        objection = ""
        is_restart_next = changes.restarts and not changes.unsettled
        if cluster.report and is_restart_next and len(repaired.monitors) >= FEWEST_TO_SPARE_ONE:
            objection = _objection_to_stopping(cluster, live, name=next(iter(changes.restarts)))

        maybe_in_quorum: frozenset[str] = frozenset()
        if changes.at_once and not cluster.report:
            maybe_in_quorum = pod_reports.maybe_in_quorum(cluster, live)
        its_claims = claims.observe(repaired, live)
        return MonitorState(
            **replace(cluster, deleted_claims=its_claims.deleted).as_fields(),
            objection=objection,
            maybe_in_quorum=maybe_in_quorum,
            its_claims=its_claims,
            nodes_by_monitor=moving.read_nodes(repaired, live),
        )

    def plan(self, cluster: MonitorState) -> Plan:
        return _with_removals_foreseen(cluster, next_plan(cluster))


def _objection_to_stopping(cluster: Cluster, live: Live, name: str) -> str:
    """Asks Ceph whether this monitor may stop, and returns "" if it may."""
    (reply,) = cluster.admin.ask(live.client, [mon("mon ok-to-stop", ids=[name])])
    return reply.objection


def _with_neighbours(cluster: Cluster, more: list[Neighbour]) -> Cluster:
    if not more:
        return cluster
    return replace(cluster, neighbours=[*(cluster.neighbours or ()), *more])


def _neighbours_in_this_run(cluster: Cluster, live: Live, context: Context) -> list[Neighbour]:
    """Returns the host-network monitors that the run's other clusters have, or will have before this one's turn.

    New clusters have no Deployments yet. They choose their nodes in the order of the manifests.
    """
    ours = [Neighbour(cluster.ref.namespace, "", monitor.address) for monitor in cluster.monitors]
    neighbours: list[Neighbour] = []
    chooses_before_us = True
    for resource in context.manifests.typed(names.KIND, CephClusterSpec):
        if resource.ref == cluster.ref:
            chooses_before_us = False
        elif resource.spec.network.on_host:
            other = observe_cluster(resource, live, context, ask_ceph=False)
            monitors = other.monitors
            if chooses_before_us:
                monitors += joining.new_monitors(_with_neighbours(other, [*neighbours, *ours]))
            for monitor in monitors:
                if monitor.on_host:
                    neighbours.append(Neighbour(resource.namespace, monitor.hostname, monitor.address))
    return neighbours


def _with_removals_foreseen(cluster: MonitorState, plan: Plan) -> Plan:
    """Completes the plan: whatever the step does first, it names each monitor that leaves, and no restart of it."""
    ends_here = plan.is_done or (plan.paused and not plan.actions)
    if ends_here or cluster.host_in_maintenance:
        return plan
    planned = plan.all_actions
    if not _targets_of(planned, leaving.KEEP):
        planned += leaving.retirements(cluster)
    departing = _departing_monitors(cluster, planned)
    for monitor in departing:
        planned += leaving.foreseen_removal(cluster, cluster.its_claims, monitor)
    if departing and cluster.spec.mon.wanted < FEWEST_TO_SPARE_ONE:
        planned += joining.delete_budgets(cluster)
    planned = _without_restarts_of(cluster, departing, planned)
    return replace(plan, later=_each_once(planned, but_not=plan.actions))


def _targets_of(actions: list[Action], verb: str) -> set[str]:
    return {action.target for action in actions if action.verb == verb}


def _departing_monitors(cluster: Cluster, planned: list[Action]) -> list[Monitor]:
    """Returns the monitors that are retiring once these actions are done."""
    retired = _targets_of(planned, leaving.RETIRE)
    kept = _targets_of(planned, leaving.KEEP)
    departing = []
    for monitor in cluster.monitors:
        target = f"mon.{monitor.name}"
        if (monitor.retiring or target in retired) and target not in kept:
            departing.append(monitor)
    return departing


def _without_restarts_of(cluster: Cluster, monitors: list[Monitor], actions: list[Action]) -> list[Action]:
    deployments = {f"Deployment {cluster.ref.namespace}/{names.daemon('mon', monitor.name)}" for monitor in monitors}
    return [action for action in actions if not (action.verb == "restart" and action.target in deployments)]


def _each_once(actions: list[Action], but_not: Sequence[Action]) -> list[Action]:
    """Drops the actions that read the same as another, or as one of `but_not`."""
    by_text = {str(action): action for action in actions}
    for action in but_not:
        by_text.pop(str(action), None)
    return list(by_text.values())
