"""The next safe change to the replica set. Each waits until the agents have carried out the one before."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from .. import versions
from ..model.state import OpsManagerState
from ..record.replica_set import Member, ReplicaSet
from ..security import authorities, certificates
from ..spec.appdb_members import MAX_VOTERS, WantedMember
from . import automation, members, tls_modes
from .immediate_changes import current_replica_set, wanted_compatibility


@dataclass(frozen=True)
class Change:
    # The replica set after the change.
    result: ReplicaSet
    reason: str
    joining: Member | None = None
    leaving: Member | None = None
    # The database's clients must trust its authorities first.
    needs_trust: bool = False


def next_change(state: OpsManagerState, replica_set: ReplicaSet, tls_goal: str) -> Change | None:
    """Returns the first change that the rules propose and after which a primary can still be elected."""
    for change in _proposals(state, replica_set, tls_goal):
        if _can_elect_a_primary(state, change.result):
            return replace(change, result=automation.numbered(state, change.result))
    return None


def final_replica_set(state: OpsManagerState) -> ReplicaSet:
    """Returns the replica set once every change that is possible now has been made."""
    replica_set = current_replica_set(state)
    tls_goal = tls_modes.mode_for_now(state)
    while change := next_change(state, replica_set, tls_goal):
        replica_set = change.result
    return replica_set


def _proposals(state: OpsManagerState, replica_set: ReplicaSet, tls_goal: str) -> Iterator[Change]:
    """Yields what each rule proposes, in the order in which the rules are asked."""
    yield from _stop_forcing(replica_set)
    yield from _note_that_the_version_is_reached(replica_set)
    yield from _remove_an_absent_member(state, replica_set)

    # What adds strength comes before what takes it away.
    yield from _add_a_member(state, replica_set)
    yield from _give_a_vote(state, replica_set)
    yield from _set_priorities_and_tags(state, replica_set)
    yield from _remove_a_member(state, replica_set)
    yield from _take_a_vote(state, replica_set)

    # The rest restart every member, or leave one that missed them unable to return.
    if members.any_unreachable(state, replica_set):
        return
    yield from _upgrade(state, replica_set)
    yield from _change_the_tls_mode(replica_set, tls_goal)
    yield from _finish_a_change_of_authority(state, replica_set)


def _can_elect_a_primary(state: OpsManagerState, replica_set: ReplicaSet) -> bool:
    present = [member for member in replica_set.members if not _is_absent(state, member)]
    has_candidate = any(member.priority for member in present)
    return has_candidate and sum(member.votes for member in present) >= replica_set.majority


def _is_absent(state: OpsManagerState, member: Member) -> bool:
    """Whether nothing waits for this member: its cluster does not answer, or it is down and no longer wanted."""
    if members.is_unreachable(state, member):
        return True
    is_down = state.pod_of(member) is not None and not members.is_up(state, member)
    return is_down and not members.is_wanted(state, member)


# The rules


def _stop_forcing(replica_set: ReplicaSet) -> Iterator[Change]:
    if replica_set.forced:
        yield Change(replace(replica_set, forced=False), "no longer forced")


def _note_that_the_version_is_reached(replica_set: ReplicaSet) -> Iterator[Change]:
    version = replica_set.version
    if replica_set.reached != version:
        yield Change(replace(replica_set, reached=version), f"every member runs MongoDB {version}")


def _remove_an_absent_member(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    for removal in _remove_a_member(state, replica_set):
        if removal.leaving and _is_absent(state, removal.leaving):
            yield removal


def _add_a_member(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    """Proposes the next pod of each StatefulSet. It joins without a vote while all seven are given."""
    for wanted in members.able_to_join(state):
        if wanted.ordinal != len(replica_set.members_in(wanted.cluster)):
            continue
        member = members.new_member(state, wanted, replica_set.next_id)
        if not _has_spare_vote(replica_set):
            member = replace(member, votes=0, priority=0.0)
        grown = replace(replica_set, members=(*replica_set.members, member), next_id=replica_set.next_id + 1)
        yield Change(grown, f"add {member.pod}", joining=member)


def _give_a_vote(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    if not _has_spare_vote(replica_set):
        return
    for member, wanted in _staying_members(state, replica_set):
        if wanted.votes > member.votes and not members.is_unreachable(state, member):
            yield Change(_reconfigured(replica_set, {member.id: wanted}), f"give {member.pod} a vote")


def _set_priorities_and_tags(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    """Proposes them for all members at once, apart from those whose vote has yet to change."""
    staying = _staying_members(state, replica_set)
    same_vote = {member.id: wanted for member, wanted in staying if wanted.votes == member.votes}
    result = _reconfigured(replica_set, same_vote)
    if result != replica_set:
        yield Change(result, "priorities and tags")


def _remove_a_member(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    for member in reversed(replica_set.members):
        if members.is_wanted(state, member):
            continue
        # A StatefulSet can only lose its last pod.
        if member.ordinal == len(replica_set.members_in(member.cluster)) - 1:
            others = tuple(other for other in replica_set.members if other is not member)
            yield Change(replace(replica_set, members=others), f"remove {member.pod}", leaving=member)


def _take_a_vote(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    for member, wanted in _staying_members(state, replica_set):
        if wanted.votes < member.votes:
            yield Change(_reconfigured(replica_set, {member.id: wanted}), f"take the vote of {member.pod}")


def _upgrade(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    """Proposes the feature compatibility version or the binaries, and never both in one change."""
    compatibility = _compatibility_for_now(state, replica_set)
    version = state.appdb_spec.version
    if compatibility != replica_set.compatibility:
        result = replace(replica_set, compatibility=compatibility)
        yield Change(result, f"feature compatibility version {compatibility}")
    elif version != replica_set.version:
        yield Change(replace(replica_set, version=version), f"MongoDB {replica_set.version} to {version}")


def _change_the_tls_mode(replica_set: ReplicaSet, tls_goal: str) -> Iterator[Change]:
    mode = tls_modes.one_step_towards(tls_goal, replica_set.tls_mode)
    if mode != replica_set.tls_mode:
        yield Change(replace(replica_set, tls_mode=mode, previous_tls_mode=replica_set.tls_mode), f"TLS mode {mode}")


def _finish_a_change_of_authority(state: OpsManagerState, replica_set: ReplicaSet) -> Iterator[Change]:
    """Once the members trust both authorities, proposes the new certificate, and after that to drop the old one."""
    authority = certificates.appdb_authority(state).file
    if not authority or authorities.has_unreachable_clients(state):
        return
    if replica_set.previous_authority:
        certificate = certificates.appdb_certificate(state).file
        result = replace(replica_set, certificate=certificate, previous_authority="")
        if certificate != replica_set.certificate:
            yield Change(result, "the new certificate", needs_trust=True)
        else:
            yield Change(result, "every member trusts the new authority")
    elif replica_set.authority != authority:
        yield Change(replace(replica_set, authority=authority), "drop the old authority")


# What the rules ask


class _StayingMember(NamedTuple):
    member: Member
    wanted: WantedMember


def _staying_members(state: OpsManagerState, replica_set: ReplicaSet) -> list[_StayingMember]:
    """Returns the members that the spec still asks for, each with what it asks."""
    wanted_by_place = {(wanted.cluster, wanted.ordinal): wanted for wanted in state.wanted_members}
    staying = []
    for member in replica_set.members:
        if wanted := wanted_by_place.get((member.cluster, member.ordinal)):
            staying.append(_StayingMember(member, wanted))
    return staying


def _has_spare_vote(replica_set: ReplicaSet) -> bool:
    return sum(member.votes for member in replica_set.members) < MAX_VOTERS


def _reconfigured(replica_set: ReplicaSet, wanted_by_id: dict[int, WantedMember]) -> ReplicaSet:
    """Gives these members their wanted votes, priorities and tags."""
    result = []
    for member in replica_set.members:
        if wanted := wanted_by_id.get(member.id):
            result.append(replace(member, votes=wanted.votes, priority=wanted.priority, tags=wanted.tags))
        else:
            result.append(member)
    return replace(replica_set, members=tuple(result))


def _compatibility_for_now(state: OpsManagerState, replica_set: ReplicaSet) -> str:
    appdb = state.appdb_spec
    running = versions.series(replica_set.version)
    if running != versions.series(appdb.version):
        # A new release opens only the data of the one before.
        return str(running)
    if replica_set.version == appdb.version and appdb.feature_compatibility_version:
        return wanted_compatibility(state)
    return replica_set.compatibility
