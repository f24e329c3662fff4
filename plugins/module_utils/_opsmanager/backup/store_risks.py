"""The changes to stores that could hide or delete backups, and so need confirm_change."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from ..._core.objects import Json
from ..._engine.safety.destruction import Target
from ..model.state import OpsManagerState
from .store_places import describe_move, place_of
from .stores import Store, title_of


def risks(state: OpsManagerState, stores: list[Store], live: Mapping[str, Json] | None) -> list[str]:
    """Returns what the user must confirm about the stores. `live` is None where Ops Manager has not shown them."""
    if live is None:
        return list(_risks_by_the_record(state, stores))
    return list(_risks_by_the_api(state, stores, live))


def _risks_by_the_record(state: OpsManagerState, stores: list[Store]) -> Iterator[str]:
    for key, move in recorded_moves(state, stores).items():
        yield _risk_of_moving(Target.unread(title_of(key)), move)
    for key in _leaving(state, stores):
        yield f"{title_of(key)} leaves the spec, and is deleted unless Ops Manager says that it holds backups"


def _risks_by_the_api(state: OpsManagerState, stores: list[Store], live: Mapping[str, Json]) -> Iterator[str]:
    for store in stores:
        if store.key not in live:
            continue
        move = describe_move(state, place_of(state, live[store.key]), store)
        backups = backups_in(state, store.key, live[store.key])
        if move and not backups.is_empty:
            yield _risk_of_moving(backups, move)
    for key in _leaving(state, stores):
        # One that is known to hold backups is never deleted, so it is no risk.
        if key in live and live[key].get("usedSize") is None:
            yield f"Ops Manager does not say whether {title_of(key)} holds backups, and it would be deleted"


def _risk_of_moving(backups: Target, move: str) -> str:
    return (
        f"{backups.loss}, and {move}, so they would stay where Ops Manager no longer looks. "
        "Add a store of another name instead, or copy them there first"
    )


def backups_in(state: OpsManagerState, key: str, live: Json) -> Target:
    """Returns what would be lost with a store. It counts as empty only if Ops Manager says so."""
    title = title_of(key)
    if live.get("usedSize") == 0:
        return Target.empty(title, state.read_at)
    if live.get("usedSize"):
        return Target(title, f"{title} holds backups")
    return Target(title, f"Ops Manager does not say whether {title} holds backups")


def recorded_moves(state: OpsManagerState, stores: list[Store]) -> dict[str, str]:
    """Says how each store moves, if it does. It goes by the record, which spares most runs a request to the API."""
    notes = state.record.stores
    moves = {}
    for store in stores:
        note = notes.get(store.key)
        if not note or not note.place:
            continue
        if move := describe_move(state, note.place, store):
            moves[store.key] = move
    return moves


def _leaving(state: OpsManagerState, stores: list[Store]) -> list[str]:
    """Returns our stores that the spec no longer has. While backup is off, no store is touched."""
    if not state.spec.backup.enabled:
        return []
    wanted = {store.key for store in stores}
    return [key for key in state.record.stores if key not in wanted]
