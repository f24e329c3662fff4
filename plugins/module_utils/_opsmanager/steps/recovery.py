"""Forcing the replica set down to the members that are left, after its majority is lost for good."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..._core.errors import Refusal, did_you_mean
from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Action, Plan
from ..._engine.record import Remember
from ..._kube.live import Live
from ..._kube.workloads import pod_is_ready
from .. import names
from ..appdb import automation, members, publishing, waits
from ..appdb.immediate_changes import current_replica_set
from ..guards import preflight
from ..model.combined_action import CombinedAction
from ..model.state import OpsManagerState
from ..record.replica_set import RECOVERY_LEAP, ReplicaSet
from ..security import keys
from ..spec.ops_manager import OpsManagerSpec
from ..workloads import pods
from .base import OpsManagerStep


@dataclass(frozen=True, kw_only=True)
class RecoveryState(OpsManagerState):
    # The clusters that the user gives up.
    lost: list[str]
    confirmed: bool
    now: float


class RecoveryStep(OpsManagerStep[RecoveryState]):
    options = {
        **OpsManagerStep.options,
        "lost_clusters": {"type": "list", "elements": "str", "required": True},
        "confirm_recovery": {"type": "str", "default": ""},
    }

    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> RecoveryState:
        return self.observe_state(resource, live, context).extended(
            RecoveryState,
            lost=[name.strip() for name in context.params["lost_clusters"] if name.strip()],
            confirmed=context.params["confirm_recovery"] == resource.ref.handle,
            now=context.client.now(),
        )

    def decide(self, resource: Resource[OpsManagerSpec], state: RecoveryState) -> Plan:
        return self.plan(state)

    def plan(self, state: RecoveryState) -> Plan:
        stored = state.stored_replica_set
        if not stored or not state.record.indexes.appdb:
            raise Refusal("there is no application database in several clusters to recover")
        _refuse_unknown_clusters(state)
        if any(stored.members_in(name) for name in state.lost):
            return Plan(actions=_force(state, stored))
        if not stored.forced:
            return Plan(warnings=[f"{', '.join(state.lost)} had no member left, so nothing was forced"])
        return _finish_forcing(state, stored)


class ForcedReconfiguration(CombinedAction):
    def foresee(self, context: Context) -> bool:
        """Lets the later steps of a plan see the record that this stores. They refuse a database with no majority."""
        for write in _writes_to_the_central_record(self):
            write.foresee(context)
        return False


def _writes_to_the_central_record(action: Action) -> Iterator[Remember]:
    if isinstance(action, Remember):
        yield action
    elif isinstance(action, CombinedAction):
        for part in action.actions:
            yield from _writes_to_the_central_record(part)


def _force(state: RecoveryState, stored: ReplicaSet) -> list[Action]:
    _refuse_if_a_lost_member_runs(state, stored)
    _refuse_if_other_clusters_are_unreachable(state, stored)
    _refuse_if_there_is_a_majority(state, stored)
    forced = _without_the_lost_members(state, current_replica_set(state))
    confirmed_risks = preflight.check(replace(state, assumed_replica_set=forced))
    survivors = ", ".join(member.pod for member in forced.members)
    _refuse_unless_confirmed(state, survivors)

    reason = "; ".join([f"forced down to {survivors}", *confirmed_risks])
    lost = {**state.record.lost, **dict.fromkeys(state.lost, state.now)}
    update, *done_by_the_agents = publishing.publish(
        state, forced, reason, before=stored, revision_step=RECOVERY_LEAP, lost=lost
    )
    forcing = ForcedReconfiguration(update.verb, update.target, update.reason, [update], update.before_and_after())
    return [forcing, *done_by_the_agents]


def _without_the_lost_members(state: RecoveryState, replica_set: ReplicaSet) -> ReplicaSet:
    survivors = [member for member in replica_set.members if member.cluster not in state.lost]
    if not survivors:
        raise Refusal("lost_clusters: no member of the application database would be left")
    if not any(member.priority for member in survivors):
        # Some member must be able to become the primary.
        survivors[0] = replace(survivors[0], votes=1, priority=1.0)
    forced = replace(replica_set, members=tuple(survivors), forced=True, number=replica_set.number + RECOVERY_LEAP)
    return automation.numbered(state, forced)


def _finish_forcing(state: RecoveryState, stored: ReplicaSet) -> Plan:
    """Delivers the forced configuration where it has not arrived, and then waits for the members to reach it."""
    if keys.all_exist(state):
        undelivered = publishing.publish(state, current_replica_set(state), "", before=stored)
        if undelivered:
            return Plan(actions=undelivered)
    behind = ", ".join(member.pod for member in members.behind(state, stored))
    waiting_for = f"{behind} to elect a primary" if behind else ""
    return Plan(waiting_for=waiting_for, troubles=waits.troubles(state))


# Refusals


def _refuse_unknown_clusters(state: RecoveryState) -> None:
    known = list(state.record.indexes.appdb)
    # An empty list is refused like an unknown name.
    for name in state.lost or [""]:
        if name not in known:
            raise Refusal(f"lost_clusters must name some of {', '.join(known)}{did_you_mean(name, known)}")


def _refuse_if_a_lost_member_runs(state: RecoveryState, stored: ReplicaSet) -> None:
    for member in stored.members:
        pod = state.clusters[member.cluster].pods.get(member.pod)
        if member.cluster in state.lost and pod and pods.runs(pod, names.MONGOD) and pod_is_ready(pod):
            raise Refusal(f"{member.cluster} is not lost: it answers, and {member.pod} runs there")


def _refuse_if_other_clusters_are_unreachable(state: RecoveryState, stored: ReplicaSet) -> None:
    others = [name for name in state.unreachable_names if name not in state.lost and stored.members_in(name)]
    if others:
        raise Refusal(f"{', '.join(others)} must answer or be named in lost_clusters; {state.why_unreachable}")


def _refuse_if_there_is_a_majority(state: RecoveryState, stored: ReplicaSet) -> None:
    if stored.fault_tolerance.survives(*state.lost):
        raise Refusal(
            f"the application database has a majority without {', '.join(state.lost)}, so nothing needs forcing. "
            "To drop their members, set members: 0 for them and run apply"
        )


def _refuse_unless_confirmed(state: RecoveryState, survivors: str) -> None:
    if not state.confirmed:
        raise Refusal(
            f"this forces the replica set down to {survivors}. Writes that only {', '.join(state.lost)} had are lost, "
            "and if their members still run behind a broken network, there will be two primaries. "
            f"To do so, add -e confirm_recovery={state.ref.handle}"
        )
