"""The changes to the replica set that wait for nothing: settings, certificates, and taking back a failing step."""

from __future__ import annotations

from dataclasses import replace

from .. import versions
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from ..security import authorities
from . import automation, members, tls_modes


def current_replica_set(state: OpsManagerState) -> ReplicaSet:
    """Returns the replica set that the agents should have now: the stored one, with the immediate changes."""
    replica_set = state.stored_replica_set or _first_replica_set(state)
    replica_set = replace(replica_set, reached=members.version_of_the_data(state))
    replica_set = _with_corrected_version(state, replica_set)
    if not members.any_unreachable(state, replica_set):
        replica_set = _with_corrected_tls_mode(state, replica_set)
        replica_set = with_wanted_settings(state, replica_set)
    return automation.numbered(state, replica_set)


def _first_replica_set(state: OpsManagerState) -> ReplicaSet:
    first_members = tuple(
        members.new_member(state, wanted, member_id) for member_id, wanted in enumerate(members.able_to_join(state))
    )
    return ReplicaSet(
        members=first_members,
        next_id=len(first_members),
        port=state.appdb_spec.port,
        version=state.appdb_spec.version,
        compatibility="",
        settings={},
        tls_mode=tls_modes.final_mode(state),
    )


def wanted_compatibility(state: OpsManagerState) -> str:
    """Returns the feature compatibility version that the spec names, or else the series of its version."""
    return state.appdb_spec.pinned_compatibility or str(versions.series(state.appdb_spec.version))


def _with_corrected_version(state: OpsManagerState, replica_set: ReplicaSet) -> ReplicaSet:
    """Takes the spec's version at once if no member has ever run, or in place of an upgrade that has not ended."""
    wanted = state.appdb_spec.version
    if not replica_set.reached:
        return replace(replica_set, version=wanted, compatibility=wanted_compatibility(state))
    is_upgrading = replica_set.reached != replica_set.version
    if is_upgrading and _opens_the_data(wanted, replica_set):
        return replace(replica_set, version=wanted)
    return replica_set


def _opens_the_data(version: str, replica_set: ReplicaSet) -> bool:
    if not replica_set.compatibility:
        return False
    return versions.series(replica_set.compatibility).leads_to(versions.series(version))


def _with_corrected_tls_mode(state: OpsManagerState, replica_set: ReplicaSet) -> ReplicaSet:
    """Takes the final mode at once if nothing runs, and takes back a step that a member has not completed."""
    if not any(workload.live or workload.pods for workload in state.appdb_workloads):
        return replace(replica_set, tls_mode=tls_modes.final_mode(state), previous_tls_mode="")
    next_mode = tls_modes.one_step_towards(tls_modes.mode_for_now(state), replica_set.tls_mode)
    is_going_back = next_mode == replica_set.previous_tls_mode
    if is_going_back and members.behind(state, replica_set):
        return replace(replica_set, tls_mode=next_mode, previous_tls_mode="")
    return replica_set


def with_wanted_settings(state: OpsManagerState, replica_set: ReplicaSet) -> ReplicaSet:
    """Gives the replica set the spec's settings and certificates. The agents restart every mongod for these."""
    replica_set = authorities.with_wanted_files(state, replica_set)
    return replace(replica_set, settings=automation.mongod_settings(state))
