"""The monitors: placed, given their addresses, started, and restarted one at a time."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

from .._core.errors import Refusal
from .._core.objects import Json, condition, dig, labels_of
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.converge import applies, prunes
from .._engine.plan import Action, Plan
from .._engine.record import Record, Remember
from .._kube import drift
from .._kube.live import Live
from . import mon_membership, mon_objects, mon_pods, names, pods, rolling
from .admin import mon
from .cluster import Cluster, observe_cluster, with_repaired_record
from .mon_warnings import warnings_about
from .monitor import Monitor
from .neighbours import Neighbour
from .placement import place_monitors
from .spec import CephClusterSpec
from .step import GATE_OPTIONS, ClusterStep, held_back

# With fewer, no monitor can stop without a pause in service, and asking would block for ever.
FEWEST_TO_SPARE_ONE = 3
# Kubernetes reports no progress for a Deployment that is only scaled up, as after a maintenance.
_START_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class MonitorState(Cluster):
    # Ceph's objection to stopping the next monitor.
    objection: str = ""
    # With no report: those that were in quorum, and do not say that they have left it.
    maybe_in_quorum: frozenset[str] = frozenset()


class MonitorStep(ClusterStep[MonitorState]):
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> MonitorState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        if cluster.spec.network.on_host and (others := _others_in_this_run(cluster, live, context)):
            cluster = replace(cluster, neighbours=[*(cluster.neighbours or ()), *others])
        current = with_repaired_record(cluster)
        fleet, objection = _fleet(current, current.monitors), ""
        if cluster.report and fleet.restarts and not fleet.unsettled and len(current.monitors) >= FEWEST_TO_SPARE_ONE:
            (reply,) = cluster.admin.ask(live.client, [mon("mon ok-to-stop", ids=[next(iter(fleet.restarts))])])
            objection = (reply.message or "no reason given") if reply.code else ""
        in_doubt = _maybe_in_quorum(cluster, live) if fleet.at_once and not cluster.report else ()
        return MonitorState(**cluster.as_fields(), objection=objection, maybe_in_quorum=frozenset(in_doubt))

    def plan(self, cluster: MonitorState) -> Plan:
        return _with_departures(cluster, self._next(cluster))

    def _after(self, note: Remember, cluster: MonitorState) -> Plan:
        """Stores it, and foresees what follows from it."""
        stored = Record(cluster.ref, {**cluster.record.values, **note.changes})
        afterwards = self._next(replace(cluster, record=stored))
        return replace(afterwards, actions=[note], later=afterwards.all_actions)

    def _next(self, cluster: MonitorState) -> Plan:
        if reprieve := mon_membership.reprieve(cluster):
            return self._after(reprieve, cluster)
        monitors, newcomers = cluster.monitors, _newcomers(cluster)
        everyone = [*monitors, *newcomers]
        foreseen = [
            *_remember(cluster, everyone),
            *_surroundings(cluster, everyone),
            *_fleet(cluster, everyone).foreseen,
        ]
        if waiting := held_back(cluster, foreseen, "identity"):
            return waiting
        # At birth all start together, from one map. Later ones join one at a time, which keeps the quorum.
        if not monitors:
            return replace(_starting_with(_remember(cluster, newcomers), foreseen), warnings=warnings_about(cluster))
        formed = (
            cluster.record.remember("that the cluster has a quorum", has_had_quorum=True, sole_survivor=None)
            if cluster.report
            else []
        )
        versions = sorted({labels_of(body).get(names.VERSION_LABEL, "") for body in cluster.daemons("mon").values()})
        # For an export, which has no Deployments to tell them.
        formed += (
            cluster.record.remember("the monitors' versions", versions=versions) if cluster.report and versions else []
        )
        if first := formed or _addressing(cluster, monitors) or _surroundings(cluster, monitors):
            return _starting_with(first, foreseen)
        fleet = _fleet(cluster, monitors, cluster.maybe_in_quorum)
        plan = rolling.roll(cluster, fleet, lambda: _next_batch(cluster, fleet))
        details = {"quorum": list(cluster.report.quorum)} if cluster.report else {}
        plan = replace(plan, warnings=[*plan.warnings, *warnings_about(cluster)], details=details)
        leaving = mon_membership.surplus(cluster) or mon_membership.migration(cluster)
        later = [*(_starting_with([*plan.actions], foreseen).later if newcomers else plan.later), *leaving]
        if fleet.at_once or not cluster.report:
            return replace(plan, later=later)
        if not (failover := mon_membership.failover(cluster)).is_done:
            if failover.actions and isinstance(note := failover.actions[0], Remember):
                return self._after(note, cluster)
            return replace(failover, warnings=plan.warnings, details=details)
        is_changing = any(monitor.retiring for monitor in monitors)
        if mon_membership.out_of_quorum(cluster) and len(cluster.active_monitors) > cluster.spec.mon.wanted:
            return Plan(actions=leaving[:1], later=leaving[1:])
        if fleet.unsettled or cluster.resting_host:
            return replace(
                plan,
                later=later,
                paused=plan.paused
                or (cluster.healing and not is_changing and not newcomers and _are_hopeless(fleet, cluster.now)),
            )
        if newcomers:
            return _starting_with(_remember(cluster, [*monitors, newcomers[0]]), foreseen)
        if membership := mon_membership.removal(cluster) or leaving[:1]:
            return Plan(
                actions=membership, later=[*fleet.foreseen, *(each for each in leaving if each not in membership)]
            )
        return plan


def _with_departures(cluster: Cluster, plan: Plan) -> Plan:
    """Whatever the step does first, the plan names each monitor that leaves, and no restart of it."""
    if plan.is_done or (plan.paused and not plan.actions) or cluster.resting_host:
        return plan
    planned = plan.all_actions
    if not any(action.verb == "keep" for action in planned):
        planned += mon_membership.surplus(cluster) or mon_membership.migration(cluster)
    retired, kept = ({each.target for each in planned if each.verb == verb} for verb in ("retire", "keep"))
    leaving = [each for each in cluster.monitors if each.retiring or f"mon.{each.name}" in retired]
    leaving = [each for each in leaving if f"mon.{each.name}" not in kept]
    for monitor in leaving:
        planned += mon_membership.foreseen_departure(cluster, monitor)
    if leaving and cluster.spec.mon.wanted < FEWEST_TO_SPARE_ONE:
        planned += _budget_deletions(cluster, [])
    spared = {f"Deployment {cluster.ref.namespace}/{names.daemon('mon', each.name)}" for each in leaving}
    later = {str(each): each for each in planned if not (each.verb == "restart" and each.target in spared)}
    for action in plan.actions:
        later.pop(str(action), None)
    return replace(plan, later=list(later.values()))


def _others_in_this_run(cluster: Cluster, live: Live, context: Context) -> list[Neighbour]:
    """New clusters have no Deployments yet. They choose their nodes in the order of the manifests."""
    found: list[Neighbour] = []
    is_earlier = True
    for resource in context.manifests.typed(names.KIND, CephClusterSpec):
        if resource.ref == cluster.ref:
            is_earlier = False
        elif resource.spec.network.on_host:
            other = observe_cluster(resource, live, context, ask_ceph=False)
            taken = [*found, *(Neighbour(cluster.ref.namespace, "", each.address) for each in cluster.monitors)]
            other = replace(other, neighbours=[*(other.neighbours or ()), *taken])
            monitors = [*other.monitors, *(_newcomers(other) if is_earlier else ())]
            found += [Neighbour(resource.namespace, each.hostname, each.address) for each in monitors if each.on_host]
    return found


def _maybe_in_quorum(cluster: Cluster, live: Live) -> list[str]:
    return [
        name
        for name, pod in mon_pods.pods_by_monitor(cluster, live).items()
        if mon_pods.has_been_in_quorum(pod) and not mon_pods.says_it_is_out_of_quorum(live.client, pod)
    ]


def _newcomers(cluster: Cluster) -> list[Monitor]:
    try:
        return place_monitors(cluster)
    except Refusal:  # the guards have refused already, unless the run is healing or a monitor is leaving
        return []


def _are_hopeless(fleet: rolling.Fleet, now: float) -> bool:
    """Down since before this run, so it is the stored timer's job to wait for them."""
    return all(
        condition(body, "Progressing").get("reason") == "NewReplicaSetAvailable"
        and now - drift.applied_at(body) > _START_SECONDS
        for body in fleet.unsettled.values()
    )


def _starting_with(actions: list[Action], foreseen: Sequence[Action]) -> Plan:
    targets = {action.target for action in actions}
    return Plan(actions=actions, later=[action for action in foreseen if action.target not in targets])


def _named(cluster: Cluster, monitors: Sequence[Monitor]) -> int:
    return max([int(cluster.record.get("monitors_named", 0)), *(names.index_of(each.name) + 1 for each in monitors)])


def _remember(cluster: Cluster, monitors: Sequence[Monitor]) -> list[Action]:
    known = {monitor.name for monitor in cluster.monitors}
    places = ", ".join(f"mon.{each.name} on {each.node}" for each in monitors if each.name not in known)
    stored = {"monitors": [asdict(each) for each in monitors], "monitors_named": _named(cluster, monitors)}
    changes = cluster.record.remember("the monitors' places", **stored)
    return [replace(change, reason=places or "with their addresses") for change in changes]


def _addressing(cluster: Cluster, monitors: Sequence[Monitor]) -> list[Action]:
    """On the pod network a monitor's address is its Service's, which Kubernetes hands out."""

    def addressed(monitor: Monitor) -> Monitor:
        service = cluster.get("Service", names.daemon("mon", monitor.name))
        return monitor if monitor.address else replace(monitor, address=dig(service, "spec", "clusterIP", default=""))

    monitors = list(map(addressed, monitors))
    services = [mon_objects.service(cluster, monitor) for monitor in monitors if not monitor.address]
    return applies(services, cluster.existing) or _remember(cluster, monitors)


def _surroundings(cluster: Cluster, monitors: Sequence[Monitor]) -> list[Action]:
    resting = sum(monitor.hostname == cluster.resting_host for monitor in monitors)
    spare = min((len(monitors) - 1) // 2, 2)
    budget = pods.budgets(cluster, "mon", "rook-ceph-mon-pdb", max(spare - resting, 0)) if spare else []
    in_map = cluster.report.monitors if cluster.report else [monitor.name for monitor in monitors]
    reachable = [monitor for monitor in monitors if not monitor.retiring or monitor.name in in_map]
    services = [mon_objects.service(cluster, monitor) for monitor in reachable if not monitor.on_host]
    wanted = [*services, *mon_objects.directory(cluster, reachable, _named(cluster, monitors)), *budget]
    return applies(wanted, cluster.existing) + _budget_deletions(cluster, budget)


def _budget_deletions(cluster: Cluster, wanted: list[Json]) -> list[Action]:
    budgets = {ref: body for ref, body in cluster.existing.items() if ref.kind == "PodDisruptionBudget"}
    return prunes(wanted, budgets, "mon")


def _fleet(cluster: Cluster, monitors: Sequence[Monitor], maybe_in_quorum: Collection[str] = ()) -> rolling.Fleet:
    wanted = {monitor.name: mon_objects.deployment(cluster, monitor) for monitor in monitors if not monitor.retiring}
    quorum = cluster.report.quorum if cluster.report else ()
    return rolling.sort_fleet(cluster, "mon", wanted, quorum.__contains__, maybe_in_quorum)


def _next_batch(cluster: MonitorState, fleet: rolling.Fleet) -> tuple[list[str], str]:
    name = next(iter(fleet.restarts))
    if cluster.objection and rolling.heeds_ok_to_stop(cluster):
        return [], f"mon.{name} to be safe to stop ({cluster.objection})"
    return [name], ""
