"""Data is never taken for new. What neither the record nor its rebuilding tells takes the user's word."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._core.errors import Refusal
from . import keys, status, versions
from .state import State

_MANIFEST = "Restore the record, or make sure that the manifest has"


def refuse(state: State) -> None:
    if unplaced := state.rebuilt.unplaced:
        raise Refusal(
            f"its record is lost or out of date, and cannot be rebuilt: the member {unplaced[0]} is in none of the "
            "listed clusters that answer. List every cluster that has members, or restore the record"
        )
    _refuse_misplaced(state)
    if any(doubts(state)):
        _refuse_unseated(state)


def _is_ahead(state: State) -> bool:
    return status.highest_goal(state) > (state.shape.number if state.shape else 0)


def doubts(state: State) -> Iterator[str]:
    appdb, note = state.spec.application_database, state.evidence.note
    places = ", ".join(keys.places_with_data(state))
    is_of_another = note and state.record.get("origin") not in (None, note.get("origin"))
    if places and (not state.shape or _is_ahead(state) or is_of_another):
        compatibility = appdb.feature_compatibility_version or versions.series(appdb.version)
        yield (
            f"its record is lost or not that of the data, so nothing says which MongoDB wrote the data in {places}. "
            f"{_MANIFEST} what the data last ran with: it asks for Ops Manager {state.spec.version}, MongoDB "
            f"{appdb.version} with featureCompatibilityVersion {compatibility}, and {len(appdb.seats)} members"
        )
    elif places and state.rebuilt.sources and not (note or state.record.get("version")):
        yield (
            f"its record is lost or out of date, and nothing says which release of Ops Manager wrote the data in "
            f"{places}. {_MANIFEST} that release or the next: it asks for {state.spec.version}"
        )
    if state.away and not (state.stored_record.values or state.shape):
        yield f"it has no record, and {', '.join(state.away)} may hold a deployment of this name; {state.why_away}"
    if keys.lacks_its_claims(state):
        yield (
            "its record says that the database has run, and its claims are missing, so it would start with no data. "
            "Restore the claims first"
        )
    elif empty := _majority_without_data(state):
        yield (
            f"{', '.join(empty)} would start with no data, and have the majority of the votes. "
            "See that each context leads to the cluster that it did, restore their claims, or run opsmanager_recover"
        )


def _majority_without_data(state: State) -> list[str]:
    if not (shape := state.shape) or not keys.has_run(state):
        return []
    empty = [
        member
        for member in shape.members
        if (cluster := state.clusters.get(member.cluster))
        and not (cluster.unreachable or member.pod in cluster.pods or f"data-{member.pod}" in cluster.claims)
    ]
    return [each.pod for each in empty] if sum(each.votes for each in empty) >= shape.survival.majority else []


def _refuse_unseated(state: State) -> None:
    """With no configuration to start from, they would all leave in one write."""
    if state.shape and not _is_ahead(state):
        return
    seated = {f"{site.stateful_set}-{ordinal}" for site in state.appdb_sites for ordinal in range(site.entry.members)}
    if others := sorted({name for cluster in state.reachable for name in cluster.database_pods} - seated):
        raise Refusal(
            f"its record is lost or out of date; {', '.join(others)} run, and the manifest does not have them. "
            "Apply the members that there are first"
        )


def _refuse_misplaced(state: State) -> None:
    for site in state.appdb_sites:
        claims = rf"data-{re.escape(site.stateful_set)}-\d+"
        holders = [
            cluster
            for cluster in state.reachable
            if cluster.live("StatefulSet", site.stateful_set) or cluster.claims_matching(claims)
        ]
        is_member = state.shape and state.shape.members_in(site.name)
        if is_member and holders and site.cluster not in holders and not site.cluster.unreachable:
            there = holders[0].name or "the central cluster"
            raise Refusal(
                f"{site.stateful_set} belongs in {site.name}, and is in {there}. Let the context {site.name} lead "
                "there. To move the members, add the other cluster under a new name, and give this one members: 0"
            )
