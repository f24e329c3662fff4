"""Data is never taken for new. What neither the record nor its rebuilding tells about it, the user must confirm."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.errors import Refusal
from .. import versions
from ..appdb import members
from ..model import stored_data
from ..model.state import OpsManagerState
from ..record.replica_set import Member

_REMEDY = "Restore the record, or make sure that the manifest has"


def refuse(state: OpsManagerState) -> None:
    """Refuses what no confirmation makes safe."""
    _refuse_members_in_unknown_clusters(state)
    _refuse_members_in_the_wrong_cluster(state)
    if any(risks(state)):
        _refuse_unlisted_running_members(state)


def risks(state: OpsManagerState) -> Iterator[str]:
    """Yields what the user must confirm."""
    yield from _data_of_unknown_version(state)
    yield from _deployment_in_an_unreachable_cluster(state)
    yield from _start_without_the_data(state)


def _is_replica_set_unknown(state: OpsManagerState) -> bool:
    """Whether no replica set is stored, or some agent has reached a later configuration than the stored one."""
    stored = state.stored_replica_set
    return not stored or members.highest_reached_goal(state) > stored.number


# Refusals


def _refuse_members_in_unknown_clusters(state: OpsManagerState) -> None:
    if unplaced := state.rebuilt.unplaced:
        raise Refusal(
            f"its record is lost or out of date, and cannot be rebuilt: the member {unplaced[0]} is in none of the "
            "listed clusters that answer. List every cluster that has members, or restore the record"
        )


def _refuse_members_in_the_wrong_cluster(state: OpsManagerState) -> None:
    """Refuses if a context now leads to another cluster than the one that has its members."""
    stored = state.stored_replica_set
    if not stored:
        return
    for workload in state.appdb_workloads:
        if workload.cluster.unreachable or not stored.members_in(workload.cluster_name):
            continue
        holders = [
            cluster
            for cluster in state.reachable
            if cluster.live("StatefulSet", workload.name) or cluster.claims_of(workload.name, "data")
        ]
        if holders and workload.cluster not in holders:
            raise Refusal(
                f"{workload.name} belongs in {workload.cluster_name}, and is in {holders[0].title}. "
                f"Let the context {workload.cluster_name} lead there. "
                "To move the members, add the other cluster under a new name, and give this one members: 0"
            )


def _refuse_unlisted_running_members(state: OpsManagerState) -> None:
    """Refuses while members run that the spec lacks. With no configuration to start from, all would leave at once."""
    if not _is_replica_set_unknown(state):
        return
    unlisted = {name for cluster in state.reachable for name in cluster.database_pods}
    for workload in state.appdb_workloads:
        unlisted -= {workload.pod_name(ordinal) for ordinal in range(workload.entry.members)}
    if unlisted:
        raise Refusal(
            f"its record is lost or out of date; {', '.join(sorted(unlisted))} run, "
            "and the manifest does not have them. Apply the members that there are first"
        )


# Risks


def _data_of_unknown_version(state: OpsManagerState) -> Iterator[str]:
    places = ", ".join(stored_data.places_with_data(state))
    if not places:
        return
    appdb = state.appdb_spec
    note = state.evidence.claim_note
    is_of_another_deployment = note.exists and state.record.origin not in (None, note.origin)
    if _is_replica_set_unknown(state) or is_of_another_deployment:
        compatibility = appdb.feature_compatibility_version or versions.series(appdb.version)
        yield (
            f"its record is lost or not that of the data, so nothing says which MongoDB wrote the data in {places}. "
            f"{_REMEDY} what the data last ran with: it asks for Ops Manager {state.spec.version}, MongoDB "
            f"{appdb.version} with featureCompatibilityVersion {compatibility}, and {len(state.wanted_members)} members"
        )
    elif state.rebuilt.sources and not note.exists and not state.record.version:
        yield (
            f"its record is lost or out of date, and nothing says which release of Ops Manager wrote the data in "
            f"{places}. {_REMEDY} that release or the next: it asks for {state.spec.version}"
        )


def _deployment_in_an_unreachable_cluster(state: OpsManagerState) -> Iterator[str]:
    if state.unreachable_names and not state.stored_record.exists and not state.stored_replica_set:
        unreachable = ", ".join(state.unreachable_names)
        yield f"it has no record, and {unreachable} may hold a deployment of this name; {state.why_unreachable}"


def _start_without_the_data(state: OpsManagerState) -> Iterator[str]:
    stored = state.stored_replica_set
    if not stored or not stored_data.has_run(state):
        return
    if stored_data.are_claims_missing(state):
        yield (
            "its record says that the database has run, and its claims are missing, so it would start with no data. "
            "Restore the claims first"
        )
        return
    empty = [member for member in stored.members if _would_start_empty(state, member)]
    if sum(member.votes for member in empty) >= stored.majority:
        pods = ", ".join(member.pod for member in empty)
        yield (
            f"{pods} would start with no data, and have the majority of the votes. "
            "See that each context leads to the cluster that it did, restore their claims, or run opsmanager_recover"
        )


def _would_start_empty(state: OpsManagerState, member: Member) -> bool:
    cluster = state.clusters.get(member.cluster)
    if not cluster or cluster.unreachable:
        return False
    return member.pod not in cluster.pods and f"data-{member.pod}" not in cluster.claims
