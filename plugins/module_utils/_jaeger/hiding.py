"""A change that hides or deletes stored traces needs the user's consent.

The servers that run tell where the traces are. The record is asked only where they cannot.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._core.errors import InvalidInput, Refusal
from .._core.objects import Ref, dig
from .._core.resources import as_stored
from .._kube.workloads import rollout_counts
from . import badger, elasticsearch, location, names, retention, storage_restarts
from .blueprint import Blueprint
from .location import TYPE, Location
from .observation import State
from .roles import ALL_IN_ONE, Role
from .server_notes import has_never_served, note_of
from .spec import JaegerSpec


def require_consent(state: State) -> list[str]:
    """Returns what the change costs, once the user has agreed to that."""
    if state.inherited and not state.adopts:
        return []  # it is someone else's, which the first step says
    accepted = _as_accepted(state)
    found = _last_locations(state, accepted)
    losses = [
        *_moves(state, found),
        *_changed_secrets(state),
        *_shorter_retention(state, accepted, found or {}),
        *_badger_leaving_its_pod(state),
        *_restarts_of_the_storage(state),
    ]
    if losses:
        state.consent.require("; ".join(losses))
    return losses


def served_location(state: State, role: Role) -> Location | None:
    """Where this server's pods last had their traces. None if it cannot be told."""
    deployment = state.servers[role]
    if not has_never_served(deployment):
        return state.locations[role]
    if note := note_of(deployment):
        return dict(note.get("earlier", {}))
    is_the_first = dig(deployment, "metadata", "annotations", "deployment.kubernetes.io/revision") == "1"
    return {} if is_the_first else state.locations[role]


def _as_accepted(state: State) -> Blueprint | None:
    """None if there is no record to trust, or its spec no longer gives a blueprint."""
    if not state.record.is_accepted or state.is_record_outdated:
        return None
    if state.record.get("spec") == state.given_spec:
        return state.blueprint
    try:
        spec = as_stored(state.instance.ref, state.record.get("spec"), JaegerSpec).spec
        blueprint = Blueprint(replace(state.instance, spec=spec))
        return blueprint if blueprint.parts else None
    except (InvalidInput, Refusal):
        return None


def _moves(state: State, found: dict[Role, Location] | None) -> Iterator[str]:
    if found is None:
        yield "it cannot be told where the stored traces are, so this spec may put them out of reach"
        return
    changes = [change for role, old in found.items() for change in _changes_for(role, old, state)]
    if changes:
        yield f"stored traces would be out of reach, as this changes {', '.join(dict.fromkeys(changes))}"


def _last_locations(state: State, accepted: Blueprint | None) -> dict[Role, Location] | None:
    """None if something has run, and neither it nor the record says where its traces are."""
    was_never_prepared = accepted and accepted.jobs.first() and not state.record.get("prepared")
    recorded = accepted.locations if accepted and not was_never_prepared else {}
    if not state.servers:
        return None if state.record.is_accepted and not accepted else recorded
    found = {}
    for role in state.servers:
        served = served_location(state, role)
        if served is None and role not in recorded:
            return None
        found[role] = recorded[role] if served is None else served
    # Where no server has ever stored anything, those that are missing were never made.
    if not any(found.values()):
        return found
    return (recorded if accepted else _as_the_others(state, found)) | found


def _as_the_others(state: State, found: dict[Role, Location]) -> dict[Role, Location]:
    """With no record, a server that is missing is taken to have used the same storage as those that are left."""
    shared = next((each for each in found.values() if TYPE in each), {})
    return {role: shared for role in state.instance.spec.roles if state.instance.uses_storage(role)}


def _changed_secrets(state: State) -> Iterator[str]:
    roles = [role for role in state.changed_secrets if served_location(state, role) != {}]
    if secrets := sorted({name for role in roles for name in state.changed_secrets[role]}):
        yield (
            f"the Secret {' or '.join(secrets)}, or a file that the servers read, has changed since an earlier release "
            "started them, so it cannot be told whether the stored traces stay in reach"
        )


def _changes_for(role: Role, old: Location, state: State) -> Iterator[str]:
    wanted, storage = state.blueprint.locations, state.instance.spec.storage.kind
    for successor in _successors(role, old, wanted):
        # Only the server that answers queries has an archive.
        its_share = {option: value for option, value in old.items() if successor.queries or "-archive." not in option}
        # A server that has been moved already was moved with consent, even if its old pods are still there.
        if state.locations.get(successor) != wanted[successor]:
            yield from location.differences(its_share, wanted[successor], storage)


def _successors(role: Role, old: Location, wanted: dict[Role, Location]) -> list[Role]:
    """The servers that take over its work, under whatever strategy."""
    if TYPE not in old:
        return [role] if role in wanted else []
    writer = next(iter(wanted))
    reader = next((each for each in wanted if each.queries), writer)
    return [writer, reader] if role is ALL_IN_ONE else [reader] if role.queries else [writer]


def _shorter_retention(state: State, accepted: Blueprint | None, found: dict[Role, Location]) -> Iterator[str]:
    if not state.instance.uses_elasticsearch or not any("es.server-urls" in each for each in found.values()):
        return
    before = retention.of(state.existing.values())
    # A CronJob that is missing may be one that the accepted spec is yet to make.
    # A record with no revision may be an older one, so it proves nothing.
    if accepted and state.record.get("revision"):
        before = retention.of(accepted.parts[names.JOBS]) | before
    yield from retention.losses(before, retention.of(state.blueprint.parts[names.JOBS]))


def _restarts_of_the_storage(state: State) -> Iterator[str]:
    instance = state.instance
    is_still_starting = instance.needs_elasticsearch and elasticsearch.waiting_for(instance, None) and not state.servers
    for body in state.blueprint.parts[names.STORAGE]:
        loss = storage_restarts.loss(body, state.existing.get(Ref.of(body)))
        if loss and not (is_still_starting and body["kind"] == "Elasticsearch"):
            yield loss


def _badger_leaving_its_pod(state: State) -> Iterator[str]:
    """An earlier release ran such a spec as ephemeral, so here a pod would restart although nobody has edited it."""
    deployment = state.servers.get(ALL_IN_ONE)
    if not deployment or note_of(deployment) or not badger.is_implied_to_last(state.instance):
        return
    if state.locations[ALL_IN_ONE] == {} and rollout_counts(deployment).available:
        yield (
            "the traces that are in the pod now would be lost, as badger moves to its volume "
            f"('{badger.EPHEMERAL}: true' leaves it where it is)"
        )
