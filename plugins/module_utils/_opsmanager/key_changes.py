"""The keys that data depends on stay what they were."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from .._core.errors import Refusal
from .._core.objects import Json, dig, digest
from .._kube.secret_makers import is_stand_in
from . import keys
from .state import State


def digests(state: State) -> dict[str, str]:
    """By the Secret's name. They are also on the claims, so the password's is salted."""
    names = state.names
    return {
        names.encryption_key: digest(dig(state.keys.get(names.encryption_key), "data", "gen.key")),
        names.keyfile: keys.fingerprint(state, "keyfile"),
        names.agent_password: keys.fingerprint(state, keys.value(state, names.agent_password, "password")),
    }


def _is_there(state: State, name: str) -> bool:
    return name in state.keys and not is_stand_in(state.keys[name])


def replaced(state: State) -> list[str]:
    stored, now = state.record.get("key_digests", {}), digests(state)
    differing = [name for name in now if _is_there(state, name) and stored.get(name, now[name]) != now[name]]
    if state.names.keyfile in differing or not _is_there(state, state.names.keyfile):
        return [name for name in differing if name != state.names.agent_password]  # its salt is another
    return differing


def doubts(state: State) -> Iterator[str]:
    if not (places := keys.data_to_open(state)):
        return
    for name in replaced(state):
        yield (
            f"the Secret {name} is not the one that the data in {places} was last opened with. "
            "Put the old one back, unless you have changed the data over to the new one"
        )
    for name in keys.irreplaceable(state):
        if name not in state.keys and not keys.copy_of(state, name):
            yield f"the Secret {name} is missing, and a new one would not open the data in {places}"


def _is_known_to_open_the_data(state: State, name: str, copy: Json) -> bool:
    with suppress(Refusal):  # a copy with no value in it
        of_the_copy = digests(replace(state, keys={**state.keys, name: copy}))[name]
        return bool(of_the_copy == state.record.get("key_digests", {}).get(name))
    return False


def doubts_about_copies(state: State) -> Iterator[str]:
    for name, place, copy in keys.differing_copies(state) if keys.data_to_open(state) or state.away else ():
        is_right = _is_known_to_open_the_data(state, name, copy)
        verdict = "the copy is the one that opens" if is_right else "only one of them opens"
        yield (
            f"the Secret {name} differs from its copy in {place}, and {verdict} the data. "
            f"Put that one in both places, or the copy is overwritten, and kept as {name}-replaced-*"
        )


def refuse_for_running_members(state: State) -> None:
    """Members with different keys do not talk to each other, so no consent makes that work."""
    if not keys.places_with_data(state):
        return
    names, in_use = state.names, state.evidence.configuration.get("auth", {})
    for name, key, field in ((names.keyfile, "keyfile", "key"), (names.agent_password, "password", "autoPwd")):
        if field in in_use and _is_there(state, name) and keys.value(state, name, key) != in_use[field]:
            raise Refusal(
                f"the Secret {name} is not the one that the members run with. Put the old value back; it is "
                f"auth.{field} in the Secret {names.config}. To change it, run delete first, which keeps the data"
            )
