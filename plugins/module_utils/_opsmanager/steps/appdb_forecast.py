"""The writes of the changes to the replica set that are yet to come, so that a plan lists them all."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..._core.objects import Json, Ref
from ..._engine.actions import Apply
from ..._engine.converge import prunes
from ..._engine.plan import Action
from ..._kube.disruption import RESTART, effect_on_pods
from ..._kube.ownership import part_of
from .. import versions
from ..appdb import objects, publishing, tls_modes
from ..appdb.changes import Change, next_change
from ..application import trust
from ..model.state import OpsManagerState
from ..model.workload import Workload
from ..record.replica_set import ReplicaSet
from ..workloads import applying


def foresee_changes(
    state: OpsManagerState, replica_set: ReplicaSet, change: Change | None, written: dict[Ref, Json]
) -> list[Action]:
    """Returns the actions of this change and of all that follow it. `written` is what the earlier writes leave."""
    tls_goal = tls_modes.mode_for_now(state)
    actions = []
    while True:
        for workload, bodies in objects.before_change(state, replica_set, change, may_stop_pods=True):
            wanted = applying.as_applied(bodies, workload)
            actions += with_upgrade_reason(_writes(workload, wanted, written), replica_set, change)
            written = _after_writes(workload, wanted, written)
        if not change:
            return actions
        if change.needs_trust:
            actions += trust.hand_out_authorities(state, replica_set).all_actions
        actions += publishing.publish(state, change.result, change.reason, before=replica_set)
        replica_set = change.result
        change = next_change(state, replica_set, tls_goal)


def with_upgrade_reason(writes: list[Action], replica_set: ReplicaSet, change: Change | None) -> list[Action]:
    """Says on the StatefulSets' updates that their pods restart, if the change is one of version.

    For a new version, each agent has its own pod replaced.
    """
    if not change or versions.numbers(change.result.version) == versions.numbers(replica_set.version):
        return writes
    reason = f"{RESTART} in turn, for MongoDB {change.result.version}"
    return [replace(write, reason=reason) if _updates_a_stateful_set(write) else write for write in writes]


def _updates_a_stateful_set(action: Action) -> bool:
    return action.verb == "update" and action.target.startswith("StatefulSet ")


def _writes(workload: Workload[Any], wanted: list[Json], written: dict[Ref, Json]) -> list[Action]:
    """Returns the actions that lead from the workload's objects among the `written` ones to the wanted ones."""
    before = {ref: body for ref, body in written.items() if part_of(body) == workload.part_label}
    actions: list[Action] = []
    for body in wanted:
        ref = Ref.of(body)
        if ref not in before:
            actions.append(Apply("create", str(ref), "", body))
        elif before[ref] != body:
            actions.append(Apply("update", str(ref), effect_on_pods(before[ref], body), body, before[ref]))
    actions += prunes(wanted, before, workload.part_label)
    return workload.cluster.route(actions)


def _after_writes(workload: Workload[Any], wanted: list[Json], written: dict[Ref, Json]) -> dict[Ref, Json]:
    of_other_workloads = {ref: body for ref, body in written.items() if part_of(body) != workload.part_label}
    return of_other_workloads | {Ref.of(body): body for body in wanted}
