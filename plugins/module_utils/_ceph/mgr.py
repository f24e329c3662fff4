"""The managers and their modules."""

from __future__ import annotations

from dataclasses import replace

from .._core.resources import Resource
from .._engine.context import Context
from .._engine.converge import applies, prunes
from .._engine.plan import Action, Plan
from .._kube.live import Live
from . import dashboard, mgr_modules, mgr_objects, names, rolling, service_pods
from .cluster import Cluster, observe_cluster
from .report import ManagerMap
from .spec import CephClusterSpec
from .step import GATE_OPTIONS, ClusterStep, held_back

CAPS = {"mon": "allow profile mgr", "mds": "allow *", "osd": "allow *"}


class ManagerStep(ClusterStep[Cluster]):
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> Cluster:
        return observe_cluster(resource, live, context, ask_ceph=True)

    def plan(self, cluster: Cluster) -> Plan:
        managers = cluster.report.managers if cluster.report else ManagerMap()
        wanted = {
            name: mgr_objects.deployment(cluster, name) for name in map(names.letters, range(cluster.spec.mgr.wanted))
        }
        surroundings = mgr_objects.surroundings(cluster)
        # The map lists a stopped manager for half a minute more.
        in_service = {name for name, gid in managers.processes.items() if gid != cluster.record.get("stopped_manager")}
        fleet = rolling.sort_fleet(cluster, "mgr", wanted, in_service.__contains__)
        first = [*_keys(cluster, list(wanted)), *applies(surroundings, cluster.existing)]
        modules = mgr_modules.switches(cluster, managers) if cluster.report or not cluster.monitors else []
        if not cluster.daemons("mgr") and not managers.known and (cluster.report or not cluster.monitors):
            first += [*mgr_modules.before_first_start(cluster, managers), *dashboard.setup(cluster)]
            modules = [each for each in modules if str(each) not in map(str, first)]
        leftovers = prunes([*surroundings, *wanted.values()], cluster.existing, "mgr")
        only_if = next((restart.only_if for restart in fleet.restarts.values()), "")
        after_restarts = [replace(action, only_if=only_if) for action in (*leftovers, *modules)]
        later = [*fleet.foreseen, *after_restarts]
        if waiting := held_back(cluster, [*first, *later]):
            return waiting
        if first:
            return Plan(actions=first, later=later)
        plan = rolling.roll(
            cluster,
            fleet,
            lambda: (list(fleet.restarts)[:1], "") if managers.available else ([], "a manager to become active"),
        )
        if stopping := next((name for name, change in fleet.restarts.items() if change in plan.actions), None):
            note = cluster.record.remember(
                f"that mgr.{stopping} restarts", stopped_manager=managers.processes[stopping]
            )
            plan = replace(plan, actions=[*note, *plan.actions])
        if plan.actions or plan.waiting_for:
            return replace(plan, later=[*plan.later, *after_restarts])
        if leftovers:
            return replace(plan, actions=leftovers, later=modules)
        if not managers.available or managers.active not in {*wanted, *fleet.exempt}:
            return replace(
                plan,
                later=modules,
                waiting_for="a manager to become active",
                watch=list(cluster.daemons("mgr").values()),
            )
        return replace(plan, actions=modules, details={"activeManager": managers.active})


def _keys(cluster: Cluster, managers: list[str]) -> list[Action]:
    return [
        action
        for name in managers
        for action in service_pods.key(cluster, mgr_objects.keyring_name(name), f"mgr.{name}", CAPS)
    ]
