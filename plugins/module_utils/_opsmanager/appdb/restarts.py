"""Restarting the members' pods for a new template. Their StatefulSets leave that to us."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..._core.objects import Json, Ref, dig
from ..._engine.actions import Foreseen
from ..._engine.plan import Action
from ..._kube import drift
from ..._kube.workloads import is_terminating
from .. import names
from ..clusters.cluster import created_at
from ..model.state import OpsManagerState
from ..model.workload import AppDbWorkload
from ..record.replica_set import Member, ReplicaSet
from ..workloads import applying, pods
from . import members, objects


@dataclass(frozen=True)
class RollingRestart:
    # To be carried out one at a time.
    actions: list[Action] = field(default_factory=list)
    # The outdated pods that the majority cannot do without.
    held_back: list[str] = field(default_factory=list)


class _MemberPod(NamedTuple):
    workload: AppDbWorkload
    body: Json
    is_outdated: bool

    @property
    def is_down(self) -> bool:
        return not pods.runs(self.body, names.MONGOD)

    @property
    def never_reached_a_goal(self) -> bool:
        return not members.reached_goal(self.body)

    def restart(self) -> list[Action]:
        return self.workload.cluster.route([pods.restart_stuck(self.body)])


def _member_pods(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[_MemberPod]:
    """Yields the pods of the StatefulSets that are wanted, apart from those that are being deleted."""
    for workload, bodies in objects.before_change(state, replica_set, None, may_stop_pods=False):
        wanted = applying.wanted_stateful_set(bodies, workload)
        if not wanted:
            continue
        for pod in workload.pods:
            if not is_terminating(pod):
                yield _MemberPod(workload, pod, pods.is_outdated(pod, wanted, workload.live))


def outdated_members(state: OpsManagerState, replica_set: ReplicaSet) -> list[Member]:
    """Returns the members whose pods have an old template, the newest member first."""
    outdated = {pod.body["metadata"]["name"] for pod in _member_pods(state, replica_set) if pod.is_outdated}
    return [member for member in reversed(replica_set.members) if member.pod in outdated]


def rolling_restart(state: OpsManagerState, replica_set: ReplicaSet, primary: str) -> RollingRestart:
    """Plans the restarts of the outdated members: the secondaries first, and none that would cost the majority."""
    reachable_votes = sum(member.votes for member in replica_set.members if not members.is_unreachable(state, member))
    spare_votes = reachable_votes - replica_set.majority
    primary_last = sorted(outdated_members(state, replica_set), key=lambda member: member.pod == primary)
    actions = []
    held_back = []
    for member in primary_last:
        cluster = state.clusters[member.cluster]
        if member.votes > spare_votes:
            held_back.append(member.pod)
        else:
            actions += cluster.route([pods.restart(cluster.pods[member.pod], "its template has changed")])
    return RollingRestart(actions, held_back)


def restart_stuck_pods(state: OpsManagerState, replica_set: ReplicaSet) -> list[Action]:
    """Restarts the pods that are down or have never reached a goal, and for which there is a correction.

    Such a pod need not wait for its turn.
    """
    actions = []
    for pod in _member_pods(state, replica_set):
        needs_new_template = pod.is_outdated and (pod.is_down or pod.never_reached_a_goal)
        has_correction = needs_new_template or _crashes_since_an_older_configuration(state, pod)
        if has_correction and pods.is_observed(pod.workload.live):
            actions += pod.restart()
    return actions


def _crashes_since_an_older_configuration(state: OpsManagerState, pod: _MemberPod) -> bool:
    waiting_reason = dig(pods.container_status(pod.body, names.MONGOD), "state", "waiting", "reason")
    if not pod.is_down or waiting_reason != "CrashLoopBackOff":
        return False
    config = pod.workload.cluster.live("Secret", state.names.config)
    return bool(config and created_at(pod.body) < drift.applied_at(config))


def foresee_stuck_pods(state: OpsManagerState, replica_set: ReplicaSet, planned: list[Action]) -> list[Action]:
    """Returns the restarts of stuck pods that may follow a new template or configuration, if not yet `planned`."""
    actions = []
    for pod in _member_pods(state, replica_set):
        if pod.is_down or (pod.is_outdated and pod.never_reached_a_goal):
            actions += pod.restart()
    planned_targets = {action.target for action in planned}
    return pods.if_still_stuck([action for action in actions if action.target not in planned_targets])


def of_members_left_behind(state: OpsManagerState, planned: list[Action]) -> list[Action]:
    """Where the agents restart the members, returns the restarts of those that do not come back as they should."""
    has_new_template = any(action.verb == "update" and action.target.startswith("StatefulSet ") for action in planned)
    if not has_new_template and not any(action.target == "each mongod" for action in planned):
        return []
    planned_targets = {action.target for action in planned}
    actions = []
    for workload in state.appdb_workloads:
        for pod in workload.pods:
            restart = Foreseen("restart", str(Ref.of(pod)), "if it is left with its old template, or does not run")
            actions += workload.cluster.route([restart])
    return [action for action in actions if action.target not in planned_targets]
