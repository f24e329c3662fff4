"""When the next change to the replica set is published, and what is written before it.

`appdb/changes.py` says which change is next.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._core.objects import Json, Ref
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan
from .. import names
from ..appdb import members, objects, publishing, restarts, tls_modes, waits
from ..appdb.changes import Change, final_replica_set, next_change
from ..appdb.immediate_changes import current_replica_set
from ..application import trust
from ..model.state import OpsManagerState
from ..model.workload import WorkloadObjects
from ..record.replica_set import Member, ReplicaSet
from ..security import authorities, certificates
from ..workloads import applying, pods
from .appdb_forecast import foresee_changes, with_upgrade_reason


@dataclass(frozen=True)
class _Progress:
    """How far the next change has come."""

    # The change that is next, whenever that will be.
    upcoming: Change | None
    # The same, once the members have carried out the change before it.
    due: Change | None
    # The same, once its own conditions hold too. It is published now.
    ready: Change | None
    # What the clients must do before the change that is due.
    client_trust: Plan
    # Whether the pods of removed members may go.
    may_stop_pods: bool


def plan_reconfiguration(state: OpsManagerState, replica_set: ReplicaSet, rolling_restart: list[Action]) -> Plan:
    """Returns the first thing to do or to wait for, with all that follows as foreseen.

    The restarts for a new template come last, one at a time.
    """
    pause = waits.for_disabled_processes(state)
    progress = _progress(state, replica_set, is_paused=bool(pause))
    wanted = list(objects.before_change(state, replica_set, progress.due, progress.may_stop_pods))
    writes = _writes(state, replica_set, progress, wanted)
    foreseen = [] if pause else _foresee_the_rest(state, replica_set, progress, wanted)
    later = [*foreseen, *rolling_restart]

    if writes:
        return Plan(actions=writes, later=[*restarts.foresee_stuck_pods(state, replica_set, rolling_restart), *later])
    if stuck := restarts.restart_stuck_pods(state, replica_set):
        return Plan(actions=stuck, later=later)
    if not progress.client_trust.is_done:
        return _trust_first(progress.client_trust, foreseen, rolling_restart)
    if progress.due and progress.due.joining:
        pod = progress.due.joining.pod
        return Plan(waiting_for=f"the pod {pod} to start", troubles=waits.troubles(state), later=later)
    if wait := pause or waits.for_goal_state(state, replica_set) or waits.for_stateful_set_controller(state):
        return replace(wait, later=later)
    if rolling_restart:
        return Plan(actions=rolling_restart[:1], later=rolling_restart[1:])
    return waits.for_pods(state, replica_set) or Plan()


def finish_tls_change(state: OpsManagerState) -> Plan:
    """Closes the kind of connection that the clients have left, or foresees that while they are changing over."""
    replica_set = final_replica_set(state)
    final_mode = tls_modes.final_mode(state)
    stored = state.stored_replica_set
    if stored and stored.tls_mode != final_mode and replica_set.tls_mode == final_mode:
        return plan_reconfiguration(state, current_replica_set(state), rolling_restart=[])
    later = []
    while change := next_change(state, replica_set, final_mode):
        later += publishing.publish(state, change.result, change.reason, before=replica_set)
        replica_set = change.result
    return Plan(later=later)


# How far the next change has come


def _progress(state: OpsManagerState, replica_set: ReplicaSet, is_paused: bool) -> _Progress:
    upcoming = None if is_paused else next_change(state, replica_set, tls_modes.mode_for_now(state))
    is_published = replica_set == state.stored_replica_set
    behind = members.behind(state, replica_set) if is_published else list(replica_set.members)

    due = None
    if upcoming and not _awaited_members(state, upcoming, behind, is_published):
        due = upcoming

    client_trust = Plan()
    if due and due.needs_trust:
        client_trust = trust.hand_out_authorities(state, replica_set)

    ready = None
    if due and client_trust.is_done and _has_its_pod(state, due):
        ready = due

    may_stop_pods = not behind or _have_the_staying_members_arrived(state, replica_set, due)
    return _Progress(upcoming, due, ready, client_trust, may_stop_pods)


def _awaited_members(state: OpsManagerState, change: Change, behind: list[Member], is_published: bool) -> list[Member]:
    """Returns the members that must reach their goal state before this change."""
    if change.leaving and is_published:
        # Members on their way out may never arrive.
        return [member for member in behind if members.is_wanted(state, member)]
    return behind


def _has_its_pod(state: OpsManagerState, change: Change) -> bool:
    """Whether the agent of the member that joins is running, if one joins."""
    if not change.joining:
        return True
    return pods.runs(state.pod_of(change.joining), names.AGENT)


def _have_the_staying_members_arrived(state: OpsManagerState, replica_set: ReplicaSet, due: Change | None) -> bool:
    """Whether a removal is due, which shows that all members that stay have reached their goal state.

    A removed member's pod goes once those have dropped it, however late the next one to leave is.
    """
    if not due or not due.leaving:
        return False
    staying = [member for member in replica_set.members if members.is_wanted(state, member)]
    return any(not members.is_unreachable(state, member) for member in staying)


# What is written now


def _writes(
    state: OpsManagerState, replica_set: ReplicaSet, progress: _Progress, wanted: list[WorkloadObjects]
) -> list[Action]:
    of_workloads = []
    for workload, bodies in wanted:
        of_workloads += applying.writes(bodies, workload)
    of_workloads = with_upgrade_reason(of_workloads, replica_set, progress.due)

    stored = state.stored_replica_set
    if progress.ready:
        of_configuration = publishing.publish(state, progress.ready.result, progress.ready.reason, before=stored)
    else:
        of_configuration = publishing.publish(state, replica_set, _immediate_reason(state, replica_set), before=stored)

    prerequisites = _rights_and_certificates(state, replica_set)
    if not stored:
        return [*prerequisites, *of_configuration, *of_workloads]
    # A pod that the agent replaces for a new version must come back with the new image.
    return [*prerequisites, *of_workloads, *of_configuration]


def _immediate_reason(state: OpsManagerState, replica_set: ReplicaSet) -> str:
    stored = state.stored_replica_set
    if stored and replica_set.previous_authority and replica_set.authority != stored.authority:
        return "trust both authorities"
    return ""


def _rights_and_certificates(state: OpsManagerState, replica_set: ReplicaSet) -> list[Action]:
    """Returns the writes of what the members' pods need in each cluster."""
    certificate = certificates.appdb_certificate(state)
    wanted_files = [certificate, certificates.appdb_authority(state), authorities.trusted(state, replica_set)]
    in_use = _files_in_use(state)
    name = state.names.appdb_tls
    actions = []
    for cluster in publishing.clusters_with_members(state, replica_set):
        wanted = objects.rbac_objects(state)
        if certificate or replica_set.tls_mode != "disabled":
            # While TLS is being turned off, a new cluster can get the files only from another.
            live = cluster.live("Secret", name) or state.find_secret(name)
            wanted.append(state.secret(name, names.APPDB, certificates.beside_the_old(wanted_files, live, in_use)))
        actions += cluster.route(applies(wanted, cluster.existing))
    return actions


def _files_in_use(state: OpsManagerState) -> set[str] | None:
    """Returns the files that the members use, or None unless all are known to be in their goal state."""
    stored = state.stored_replica_set
    if not stored or state.unreachable_names or members.behind(state, stored):
        return None
    return {stored.certificate, stored.authority, stored.previous_authority}


# What follows


def _foresee_the_rest(
    state: OpsManagerState, replica_set: ReplicaSet, progress: _Progress, wanted: list[WorkloadObjects]
) -> list[Action]:
    written: dict[Ref, Json] = {}
    for workload, bodies in wanted:
        written |= {Ref.of(body): body for body in applying.as_applied(bodies, workload)}
    if not progress.ready:
        return foresee_changes(state, replica_set, progress.upcoming, written)
    published = progress.ready.result
    return foresee_changes(state, published, next_change(state, published, tls_modes.mode_for_now(state)), written)


def _trust_first(client_trust: Plan, foreseen: list[Action], rolling_restart: list[Action]) -> Plan:
    """Returns the clients' plan. What it does now is among the foreseen actions too, and is listed only once."""
    done_now = {str(action) for action in client_trust.actions}
    remaining = [action for action in foreseen if str(action) not in done_now]
    return replace(client_trust, later=[*remaining, *rolling_restart])
