"""One confirm_change answers every question of a run, so they are all asked at once."""

from __future__ import annotations

from collections.abc import Mapping

from .._core.objects import Json
from . import key_changes, moves, protection, store_places, stores, unknown_data
from .state import State


def about_stores(state: State, shown: Mapping[str, Json] | None) -> list[str]:
    """`shown` is None where Ops Manager was not asked, or did not say."""
    if not state.record.get("stores"):
        return []
    return store_places.doubts(state, stores.wanted(state, moves.final(state)), shown)


def settled(state: State, shown_stores: Mapping[str, Json] | None = None) -> list[str]:
    """What the user has confirmed, or a refusal. Every step asks, since a record or a key can change between two."""
    protection.refuse_in_a_deleted_namespace(state)
    unknown_data.refuse(state)
    key_changes.refuse_for_running_members(state)
    doubts = [*unknown_data.doubts(state), *key_changes.doubts(state), *key_changes.doubts_about_copies(state)]
    return state.require_consent([*doubts, *about_stores(state, shown_stores)]) if doubts else []
