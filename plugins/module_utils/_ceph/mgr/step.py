"""The managers: their keys first, then their Deployments, and then their modules."""

from __future__ import annotations

from dataclasses import replace

from ..._core.kinds import Resource
from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.converge import applies, prunes
from ..._engine.plan import Action, Plan
from ..._kube.live import Live
from .. import names
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..model.report import ManagerMap
from ..pods.keyrings import issue_key, keyring_name
from ..restarts import gates
from ..restarts.changes import DaemonChanges, sort_changes
from ..restarts.gates import NextBatch
from ..spec.cluster import CephClusterSpec
from ..step import GATE_OPTIONS, ClusterStep, held_back
from . import dashboard, modules, objects

_CAPS = {"mon": "allow profile mgr", "mds": "allow *", "osd": "allow *"}
_AN_ACTIVE_MANAGER = "a manager to become active"


class ManagerStep(ClusterStep[Cluster]):
    restarts = "managers"
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> Cluster:
        return observe_cluster(resource, live, context, ask_ceph=True)

    def plan(self, cluster: Cluster) -> Plan:
        managers = cluster.report.managers if cluster.report else ManagerMap()
        deployments = _wanted_deployments(cluster)
        supporting = objects.supporting_objects(cluster)
        changes = _deployment_changes(cluster, managers, deployments)

        preparations = [
            *_issue_keys(cluster, list(deployments)),
            *applies(supporting, cluster.existing),
            *_set_up_modules_before_first_start(cluster, managers),
        ]
        deletions = prunes([*supporting, *deployments.values()], cluster.existing, "mgr")
        switches = _module_switches(cluster, managers, preparations)
        after_restarts = _on_the_condition_of_the_restarts(changes, [*deletions, *switches])

        if waiting := held_back(cluster, [*preparations, *changes.foreseen, *after_restarts]):
            return waiting
        if preparations:
            return Plan(actions=preparations, later=[*changes.foreseen, *after_restarts])
        plan = _roll_out(cluster, managers, changes)
        if not plan.is_done:
            return replace(plan, later=[*plan.later, *after_restarts])
        if deletions:
            return replace(plan, actions=deletions, later=switches)
        if not managers.available or managers.active not in {*deployments, *changes.exempt}:
            watch = list(cluster.daemons("mgr").values())
            return replace(plan, later=switches, waiting_for=_AN_ACTIVE_MANAGER, watch=watch)
        return replace(plan, actions=switches, details={"activeManager": managers.active})


def _wanted_deployments(cluster: Cluster) -> dict[str, Json]:
    manager_names = [names.letters(index) for index in range(cluster.spec.mgr.wanted)]
    return {name: objects.deployment(cluster, name) for name in manager_names}


def _deployment_changes(cluster: Cluster, managers: ManagerMap, deployments: dict[str, Json]) -> DaemonChanges:
    # Ceph's map lists a stopped manager for half a minute more.
    in_service = {name for name, process in managers.processes.items() if process != cluster.record.stopped_manager}
    return sort_changes(cluster, "mgr", deployments, lambda name: name in in_service)


def _issue_keys(cluster: Cluster, manager_names: list[str]) -> list[Action]:
    actions = []
    for name in manager_names:
        actions += issue_key(cluster, keyring_name("mgr", name), f"mgr.{name}", _CAPS)
    return actions


def _set_up_modules_before_first_start(cluster: Cluster, managers: ManagerMap) -> list[Action]:
    """Sets up prometheus and the dashboard while no manager has ever run, which spares it a restart for each."""
    if cluster.daemons("mgr") or managers.known or not cluster.knows_cephs_state:
        return []
    return [*modules.before_first_start(cluster, managers), *dashboard.setup(cluster)]


def _module_switches(cluster: Cluster, managers: ManagerMap, preparations: list[Action]) -> list[Action]:
    """Returns the switches that are left once the preparations are done."""
    if not cluster.knows_cephs_state:
        return []
    prepared = {str(action) for action in preparations}
    return [switch for switch in modules.switches(cluster, managers) if str(switch) not in prepared]


def _on_the_condition_of_the_restarts(changes: DaemonChanges, actions: list[Action]) -> list[Action]:
    """Marks actions that follow the restarts with the restarts' own condition: a run that skips those skips these."""
    restarts = list(changes.restarts.values())
    condition = restarts[0].only_if if restarts else ""
    return [replace(action, only_if=condition) for action in actions]


def _roll_out(cluster: Cluster, managers: ManagerMap, changes: DaemonChanges) -> Plan:
    """Plans the next changes to the Deployments. Managers restart one at a time, and only while one is active."""

    def next_to_restart() -> NextBatch:
        if not managers.available:
            return NextBatch([], _AN_ACTIVE_MANAGER)
        return NextBatch(list(changes.restarts)[:1])

    plan = gates.plan_restarts(cluster, changes, next_to_restart)
    for name, restart in changes.restarts.items():
        if restart in plan.actions:
            note = cluster.record.remember(f"that mgr.{name} restarts", stopped_manager=managers.processes[name])
            return replace(plan, actions=[*note, *plan.actions])
    return plan
