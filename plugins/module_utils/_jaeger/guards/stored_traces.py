"""Where an instance's stored traces are, and whether the new spec would still find them.

The servers that run tell where the traces are. The record is asked only where they cannot.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._core.errors import InvalidInput, Refusal
from ..._core.resources import as_stored
from ..desired import DesiredObjects
from ..model.state import JaegerState
from ..roles import ALL_IN_ONE, Role
from ..spec.jaeger import JaegerSpec
from ..storage import location_changes
from ..storage.location import STORAGE_TYPE, Location


@dataclass(frozen=True)
class StoredTraces:
    # False if something has run, and neither it nor the record says where its traces are.
    are_found: bool
    # Where each server has had its traces. Empty if they are not found, or nothing has run.
    locations: dict[Role, Location]
    # The objects of the spec that was last accepted, if that can be trusted.
    accepted: DesiredObjects | None


def find_stored_traces(state: JaegerState) -> StoredTraces:
    accepted = _objects_of_the_accepted_spec(state)
    locations = _last_locations(state, accepted)
    return StoredTraces(are_found=locations is not None, locations=locations or {}, accepted=accepted)


def _objects_of_the_accepted_spec(state: JaegerState) -> DesiredObjects | None:
    """Returns None if there is no record to trust, or if its spec would be refused today."""
    if not state.is_record_trusted:
        return None
    if state.record.spec == state.given_spec:
        return state.desired
    try:
        spec = as_stored(state.instance.ref, state.record.spec, JaegerSpec).spec
        accepted = DesiredObjects(replace(state.instance, spec=spec))
        # Asking for the objects builds them, which is where a spec is refused.
        return accepted if accepted.by_part else None
    except (InvalidInput, Refusal):
        return None


def _last_locations(state: JaegerState, accepted: DesiredObjects | None) -> dict[Role, Location] | None:
    """Returns where each server has had its traces, or None if that cannot be told."""
    recorded = _recorded_locations(state, accepted)
    if not state.servers:
        is_record_unreadable = state.record.is_accepted and not accepted
        return None if is_record_unreadable else recorded

    of_existing_servers = {}
    for role in state.servers:
        location = state.served_location(role)
        if location is None:
            location = recorded.get(role)
        if location is None:
            return None
        of_existing_servers[role] = location

    # Where no server has ever stored anything, those that are missing were never made.
    if not any(of_existing_servers.values()):
        return of_existing_servers
    if accepted:
        return recorded | of_existing_servers
    return _assumed_locations(state, of_existing_servers) | of_existing_servers


def _recorded_locations(state: JaegerState, accepted: DesiredObjects | None) -> dict[Role, Location]:
    """Returns the locations in the accepted spec. A storage whose setup Job has never succeeded holds no traces."""
    if not accepted:
        return {}
    if accepted.jobs.setup_job() and not state.record.prepared:
        return {}
    return accepted.locations


def _assumed_locations(state: JaegerState, of_existing_servers: dict[Role, Location]) -> dict[Role, Location]:
    """Takes each server to have used the same storage as those that are left. This stands in for a lost record."""
    shared = next((location for location in of_existing_servers.values() if STORAGE_TYPE in location), {})
    return {role: shared for role in state.instance.spec.roles if state.instance.uses_storage(role)}


def changes_that_hide(traces: StoredTraces, state: JaegerState) -> list[str]:
    """Returns each change in the new spec that puts these traces out of reach, once."""
    wanted = state.desired.locations
    storage_type = state.instance.spec.storage.kind
    changes = []
    for role, old in traces.locations.items():
        for successor in _successors(role, old, state):
            # A server that has been moved already was moved with consent, even if its old pods are still there.
            if state.locations.get(successor) == wanted[successor]:
                continue
            to_reach = old if successor.queries else _without_archive(old)
            changes += location_changes.that_hide_traces(to_reach, wanted[successor], storage_type)
    return list(dict.fromkeys(changes))


def _successors(role: Role, old: Location, state: JaegerState) -> list[Role]:
    """Returns the servers that take over this server's work, under whatever strategy."""
    instance = state.instance
    if STORAGE_TYPE not in old:
        # It wrote to Kafka or kept its traces in its pod, and no server of another role takes that over.
        return [role] if role in instance.spec.roles else []
    reader = instance.reader or instance.writer
    if role is ALL_IN_ONE:
        return [instance.writer, reader]
    if role.queries:
        return [reader]
    return [instance.writer]


def _without_archive(location: Location) -> Location:
    """Leaves out the archive, which only the server that answers queries has."""
    return {option: value for option, value in location.items() if "-archive." not in option}
