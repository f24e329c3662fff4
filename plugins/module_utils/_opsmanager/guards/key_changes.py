"""The keys that the data depends on stay what they were."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..._core.errors import Refusal
from ..._core.objects import dig, digest
from ..._kube.secret_makers import is_stand_in
from ..model.state import OpsManagerState
from ..model.stored_data import data_to_open, places_with_data
from ..security import key_copies, keys


def digests(state: OpsManagerState) -> dict[str, str]:
    """Returns a digest of each key, by its Secret's name. They are also on the claims, so the password's is salted."""
    names = state.names
    return {
        names.encryption_key: digest(dig(state.keys.get(names.encryption_key), "data", "gen.key")),
        names.keyfile: keys.fingerprint(state, "keyfile"),
        names.agent_password: keys.fingerprint(state, keys.agent_password(state)),
    }


def _exists(state: OpsManagerState, name: str) -> bool:
    return name in state.keys and not is_stand_in(state.keys[name])


def replaced_keys(state: OpsManagerState) -> list[str]:
    """Returns the keys that differ from their digests in the record."""
    recorded = state.record.key_digests
    replaced = []
    for name, current in digests(state).items():
        if _exists(state, name) and name in recorded and recorded[name] != current:
            replaced.append(name)
    if state.names.keyfile in replaced or not _exists(state, state.names.keyfile):
        # The keyfile salts the password's digest, so that digest says nothing now.
        return [name for name in replaced if name != state.names.agent_password]
    return replaced


def risks(state: OpsManagerState) -> Iterator[str]:
    """Yields each key that is replaced, or missing with no copy, while there is data."""
    places = data_to_open(state)
    if not places:
        return
    for name in replaced_keys(state):
        yield (
            f"the Secret {name} is not the one that the data in {places} was last opened with. "
            "Put the old one back, unless you have changed the data over to the new one"
        )
    for name in keys.irreplaceable(state):
        if name not in state.keys and not key_copies.find_copy(state, name):
            yield f"the Secret {name} is missing, and a new one would not open the data in {places}"


def risks_to_copies(state: OpsManagerState) -> Iterator[str]:
    """Yields each copy of a key that would be overwritten while there may be data."""
    if not data_to_open(state) and not state.unreachable_names:
        return
    for copy in key_copies.differing_copies(state):
        verdict = "the copy is the one that opens" if _has_recorded_digest(state, copy) else "only one of them opens"
        yield (
            f"the Secret {copy.key_name} differs from its copy in {copy.place}, and {verdict} the data. "
            f"Put that one in both places, or the copy is overwritten, and kept as {copy.key_name}-replaced-*"
        )


def _has_recorded_digest(state: OpsManagerState, copy: key_copies.Copy) -> bool:
    with_the_copy = replace(state, keys={**state.keys, copy.key_name: copy.secret})
    try:
        return digests(with_the_copy)[copy.key_name] == state.record.key_digests.get(copy.key_name)
    except Refusal:  # a copy with no value in it
        return False


def refuse_for_running_members(state: OpsManagerState) -> None:
    """Refuses another keyfile or password than the agents have.

    Members with different keys do not talk to each other, so no consent makes that work.
    """
    if not places_with_data(state):
        return
    _refuse_if_not_in_use(state, state.names.keyfile, key="keyfile", auth_field="key")
    _refuse_if_not_in_use(state, state.names.agent_password, key="password", auth_field="autoPwd")


def _refuse_if_not_in_use(state: OpsManagerState, secret: str, *, key: str, auth_field: str) -> None:
    in_use = state.evidence.configuration.get("auth", {})
    if auth_field not in in_use or not _exists(state, secret):
        return
    if keys.value(state, secret, key) != in_use[auth_field]:
        raise Refusal(
            f"the Secret {secret} is not the one that the members run with. Put the old value back; it is "
            f"auth.{auth_field} in the Secret {state.names.config}. "
            "To change it, run delete first, which keeps the data"
        )
