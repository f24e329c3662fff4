"""What to do next about the monitors: the first of `_RULES` that applies."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ..._core.objects import Json, condition, labels_of
from ..._engine.plan import Action, Plan
from ..._engine.record import Remember
from ..._kube import drift
from .. import names
from ..model.cluster import Cluster
from ..record.monitor import Monitor
from ..restarts import changes, gate_exceptions, gates
from ..restarts.gates import NextBatch
from ..step import held_back
from . import claims, failover, joining, leaving, moving, objects
from .warnings import warnings_about

# With fewer, no monitor can stop without a pause in service, and asking would block for ever.
FEWEST_TO_SPARE_ONE = 3
# Kubernetes reports no progress for a Deployment that is only scaled up, as after a maintenance.
_START_SECONDS = 120


@dataclass(frozen=True, kw_only=True)
class MonitorState(Cluster):
    # Ceph's objection to stopping the next monitor.
    objection: str = ""
    # Asked only if Ceph gives no report: the monitors that were in quorum, and whose own admin socket has not said
    # that they have left it.
    maybe_in_quorum: frozenset[str] = frozenset()
    its_claims: claims.Claims = field(default_factory=claims.Claims)
    # Read only if a monitor can move: the node of each monitor's pod.
    nodes_by_monitor: Mapping[str, str] = field(default_factory=dict)


def deployment_changes(
    cluster: Cluster, monitors: Sequence[Monitor], maybe_in_quorum: Collection[str] = ()
) -> changes.DaemonChanges:
    """Returns what the Deployments of these monitors need. A retiring monitor is left as it is."""
    wanted = {monitor.name: objects.deployment(cluster, monitor) for monitor in monitors if not monitor.retiring}
    quorum = cluster.report.quorum if cluster.report else ()
    return changes.sort_changes(cluster, "mon", wanted, lambda name: name in quorum, maybe_in_quorum)


@dataclass(frozen=True)
class _Work:
    """All that the monitors need, from which the rules pick what comes first."""

    cluster: MonitorState

    @cached_property
    def new_monitors(self) -> list[Monitor]:
        return joining.new_monitors(self.cluster)

    @cached_property
    def retirements(self) -> list[Action]:
        return leaving.retirements(self.cluster)

    @cached_property
    def deployments(self) -> changes.DaemonChanges:
        return deployment_changes(self.cluster, self.cluster.monitors, self.cluster.maybe_in_quorum)

    @cached_property
    def rollout(self) -> Plan:
        """The next changes to the Deployments, as the gates of a restart allow them."""
        cluster = self.cluster
        plan = gates.plan_restarts(cluster, self.deployments, self._next_to_restart)
        details = {"quorum": list(cluster.report.quorum)} if cluster.report else {}
        warnings = [*plan.warnings, *warnings_about(cluster), *claims.warnings(cluster, cluster.its_claims)]
        return replace(plan, warnings=warnings, details=details)

    def _next_to_restart(self) -> NextBatch:
        name = next(iter(self.deployments.restarts))
        if any(each.name == name and each.claim in self.cluster.deleted_claims for each in self.cluster.monitors):
            return NextBatch([], f"mon.{name} to be replaced, since no new pod can mount its deleted claim")
        if self.cluster.objection and not gate_exceptions.spec_overrules_ok_to_stop(self.cluster):
            return NextBatch([], f"mon.{name} to be safe to stop ({self.cluster.objection})")
        return NextBatch([name])

    @cached_property
    def foreseen(self) -> list[Action]:
        """Every write that it takes until the old and the new monitors all run as the spec says."""
        monitors = [*self.cluster.monitors, *self.new_monitors]
        return [
            *joining.store_places(self.cluster, monitors),
            *joining.update_supporting_objects(self.cluster, monitors),
            *claims.changes(self.cluster, self.cluster.its_claims, monitors),
            *deployment_changes(self.cluster, monitors).foreseen,
        ]

    def starting_with(self, actions: Sequence[Action]) -> Plan:
        """Returns the plan with these actions for now, and the other foreseen writes for later."""
        targets = {action.target for action in actions}
        return Plan(actions=actions, later=[action for action in self.foreseen if action.target not in targets])

    def rollout_then_the_rest(self) -> Plan:
        """Returns the rollout, with the new monitors and the retirements as foreseen."""
        later = self.starting_with(self.rollout.actions).later if self.new_monitors else self.rollout.later
        return replace(self.rollout, later=[*later, *self.retirements])


def next_plan(cluster: MonitorState) -> Plan:
    claims.refuse_if_every_store_is_gone(cluster, cluster.its_claims)
    work = _Work(cluster)
    for rule in _RULES:
        if plan := rule(work):
            return plan
    return work.rollout


def _call_off_a_retirement(work: _Work) -> Plan | None:
    keep = leaving.retirement_to_call_off(work.cluster)
    return _store_and_foresee(work.cluster, keep) if keep else None


def _note_where_monitors_have_moved(work: _Work) -> Plan | None:
    note = moving.note_nodes(work.cluster, work.cluster.nodes_by_monitor)
    return _store_and_foresee(work.cluster, note) if note else None


def _wait_for_the_keys(work: _Work) -> Plan | None:
    return held_back(work.cluster, work.foreseen, "identity")


def _place_the_first_monitors(work: _Work) -> Plan | None:
    """Places all monitors of a new cluster at once, since they start together, from one map."""
    if work.cluster.monitors:
        return None
    plan = work.starting_with(joining.store_places(work.cluster, work.new_monitors))
    return replace(plan, warnings=warnings_about(work.cluster))


def _note_the_quorum_and_its_versions(work: _Work) -> Plan | None:
    cluster = work.cluster
    if not cluster.report:
        return None
    notes = cluster.record.remember("that the cluster has a quorum", has_had_quorum=True, sole_survivor=None)
    versions = {labels_of(body).get(names.VERSION_LABEL, "") for body in cluster.daemons("mon").values()}
    # A cluster that is restored from an export has no Deployments, and must still know its version.
    if versions:
        notes += cluster.record.remember("the monitors' versions", versions=sorted(versions))
    return work.starting_with(notes) if notes else None


def _give_addresses(work: _Work) -> Plan | None:
    actions = joining.give_addresses(work.cluster)
    return work.starting_with(actions) if actions else None


def _update_supporting_objects(work: _Work) -> Plan | None:
    actions = joining.update_supporting_objects(work.cluster, work.cluster.monitors)
    return work.starting_with(actions) if actions else None


def _remake_a_claim_without_a_volume(work: _Work) -> Plan | None:
    plan = claims.remaking(work.cluster, work.cluster.its_claims)
    return None if plan.is_done else replace(plan, later=[*plan.later, *work.foreseen])


def _make_and_grow_claims(work: _Work) -> Plan | None:
    actions = claims.changes(work.cluster, work.cluster.its_claims, work.cluster.monitors)
    return work.starting_with(actions) if actions else None


def _start_monitors_and_wait_for_a_quorum(work: _Work) -> Plan | None:
    """Makes the changes that stop no serving monitor. The rules after this one all have Ceph's report."""
    if work.deployments.at_once or not work.cluster.report:
        return work.rollout_then_the_rest()
    return None


def _fail_over(work: _Work) -> Plan | None:
    plan = failover.plan(work.cluster)
    if plan.is_done:
        return None
    if plan.actions and isinstance(plan.actions[0], Remember):
        return _store_and_foresee(work.cluster, plan.actions[0])
    return replace(plan, warnings=work.rollout.warnings, details=work.rollout.details)


def _retire_a_surplus_monitor_that_is_out(work: _Work) -> Plan | None:
    """Does not wait for a monitor to come back if there are too many anyway. One that is out is the first to go."""
    cluster = work.cluster
    if leaving.out_of_quorum(cluster) and len(cluster.active_monitors) > cluster.spec.mon.wanted:
        return Plan(actions=work.retirements[:1], later=work.retirements[1:])
    return None


def _wait_until_all_are_in_quorum(work: _Work) -> Plan | None:
    """Lets no monitor join or leave while one is not in service, or a node is in maintenance."""
    if not (work.deployments.unsettled or work.cluster.host_in_maintenance):
        return None
    plan = work.rollout_then_the_rest()
    return replace(plan, paused=True) if _is_left_to_the_failover_timer(work) else plan


def _add_one_monitor(work: _Work) -> Plan | None:
    """Lets later monitors join one at a time, which keeps the quorum."""
    if not work.new_monitors:
        return None
    monitors = [*work.cluster.monitors, work.new_monitors[0]]
    return work.starting_with(joining.store_places(work.cluster, monitors))


def _remove_a_retiring_monitor(work: _Work) -> Plan | None:
    removal = leaving.next_removal(work.cluster, work.cluster.its_claims)
    if not removal:
        return None
    return Plan(actions=removal, later=[*work.deployments.foreseen, *work.retirements])


def _retire_one_monitor(work: _Work) -> Plan | None:
    if not work.retirements:
        return None
    first, *others = work.retirements
    return Plan(actions=[first], later=[*work.deployments.foreseen, *others])


# In the order in which they are asked. If none applies, the monitors that have changed restart, one at a time.
_RULES: tuple[Callable[[_Work], Plan | None], ...] = (
    _note_where_monitors_have_moved,
    _call_off_a_retirement,
    _wait_for_the_keys,
    _place_the_first_monitors,
    _note_the_quorum_and_its_versions,
    _give_addresses,
    _update_supporting_objects,
    _remake_a_claim_without_a_volume,
    _make_and_grow_claims,
    _start_monitors_and_wait_for_a_quorum,
    _fail_over,
    _retire_a_surplus_monitor_that_is_out,
    _wait_until_all_are_in_quorum,
    _add_one_monitor,
    _remove_a_retiring_monitor,
    _retire_one_monitor,
)


def _store_and_foresee(cluster: MonitorState, note: Remember) -> Plan:
    """Returns the plan that stores this note now, and has what follows from it as foreseen."""
    afterwards = next_plan(replace(cluster, record=cluster.record.with_values(**note.changes)))
    return replace(afterwards, actions=[note], later=afterwards.all_actions)


def _is_left_to_the_failover_timer(work: _Work) -> bool:
    """Whether this is a heal, and all that it would wait for is monitors that were down before it began."""
    cluster = work.cluster
    if not cluster.healing or work.new_monitors:
        return False
    if any(monitor.retiring for monitor in cluster.monitors):
        return False
    return all(_has_had_time_to_start(body, cluster.now) for body in work.deployments.unsettled.values())


def _has_had_time_to_start(deployment: Json, now: float) -> bool:
    has_rolled_out = condition(deployment, "Progressing").get("reason") == "NewReplicaSetAvailable"
    return has_rolled_out and now - drift.applied_at(deployment) > _START_SECONDS
