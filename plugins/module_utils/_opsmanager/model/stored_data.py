"""Whether the application database has data, and where."""

from __future__ import annotations

from .state import OpsManagerState


def places_with_data(state: OpsManagerState) -> list[str]:
    """Returns the claims of the database, and the unreachable clusters, since those may have claims too."""
    places = []
    for cluster in state.reachable:
        where = f" in {cluster.name}" if cluster.name else ""
        places += [claim["metadata"]["name"] + where for claim in cluster.data_claims]
    if state.stored_replica_set:
        places += state.unreachable_names
    return places


def has_run(state: OpsManagerState) -> bool:
    """Whether the database has ever run. It has if the application has, which cannot start without it."""
    stored = state.stored_replica_set
    return bool(stored and (stored.reached or state.record.version))


def are_claims_missing(state: OpsManagerState) -> bool:
    """Whether a database that has run has neither pods nor claims, as when Secrets are restored before the volumes."""
    has_pods = any(cluster.database_pods for cluster in state.reachable)
    return has_run(state) and not has_pods and not places_with_data(state)


def data_to_open(state: OpsManagerState) -> str:
    """Says where the data is that the keys must open. The answer is empty if there is none."""
    if are_claims_missing(state):
        return "the missing claims"
    return ", ".join(places_with_data(state))
