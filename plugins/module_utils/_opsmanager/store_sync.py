"""Keeping Ops Manager's stores in step with the spec, and leaving alone what was set in its UI."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from .._core.objects import Json
from .._engine.actions import Fail
from .._engine.destruction import Destroy
from .._engine.plan import Action, Plan, in_turn
from . import keys, store_places
from .api import Api
from .calls import Call
from .state import State
from .store_places import hosts_in, title
from .stores import KINDS, OPTIONAL, Store

BACKUP_API = "/admin/backup"
FILE_SYSTEMS = "fileSystemStores"
PATHS = {**{kind: path for kind, (path, _title) in KINDS.items()}, FILE_SYSTEMS: "snapshot/fileSystemConfigs"}
_READ_ONLY = ("links", "usedSize")


def observe(api: Api) -> dict[str, Json]:
    """By KIND/NAME."""
    return {f"{kind}/{each['id']}": each for kind, path in PATHS.items() for each in api.items(f"{BACKUP_API}/{path}")}


def _note(state: State, store: Store) -> Json:
    """What was last sent, as far as the API cannot tell, and where to."""
    return {
        "secrets": keys.fingerprint(state, store.secret_fields),
        "optional": sorted(store.all_fields.keys() & OPTIONAL.keys()),
        "place": store_places.place_of(state, store.all_fields),
    }


def _shown(body: Json, fields: Json) -> Json:
    """A connection string is hidden whole: a password in it may not be escaped."""
    view = {name: body[name] for name in fields if name in body}
    if "uri" in view:
        view["uri"] = {"hosts": hosts_in(view["uri"]), "credentials": view["uri"]}
    return view


def _write(state: State, store: Store, live: Json | None, note: Json, was_asked: bool) -> Action | None:
    path, target, wanted = f"{BACKUP_API}/{PATHS[store.kind]}", title(store.key), store.all_fields
    if live is None:
        body = {"id": store.name, **store.first_fields, **wanted}
        return Call("create", target, "", state, "POST", path, body, ({}, _shown(body, body)))
    wanted = {name: OPTIONAL[name] for name in note.get("optional", ())} | wanted
    place = note["place"] if "place" in note and not was_asked else store_places.place_of(state, live)
    move = store_places.move(state, place, store)
    differs = any((live.get(name) or None) != (value or None) for name, value in store.fields.items())
    has_other_hosts = hosts_in(live.get("uri")) != hosts_in(store.secret_fields["uri"])
    was_sent = {**note, "place": None} == {**_note(state, store), "place": None}
    if was_sent and not (move or differs or has_other_hosts):
        return None
    dropped = (*_READ_ONLY, "awsAccessKey", "awsSecretKey")
    body = {name: value for name, value in live.items() if name not in dropped} | wanted
    sides = (_shown(live, wanted), _shown(body, wanted))
    update = Call("update", target, move, state, "PUT", f"{path}/{quote(store.name, safe='')}", body, sides)
    if not (move and was_asked):
        return update
    return Destroy.of(update, [store_places.contents(state, store.key, live)], state.consent)


def _removal(state: State, key: str, live: Json, was_asked: bool) -> Action:
    kind, _slash, name = key.partition("/")
    if live.get("usedSize"):
        return Fail.because(
            f"{title(key)} still holds backups, so it stays. "
            "Put it back in the spec, or end the backups that use it first"
        )
    path = f"{BACKUP_API}/{PATHS[kind]}/{quote(name, safe='')}"
    deletion = Call("delete", title(key), "no longer wanted", state, "DELETE", path, None, ({"id": name}, {}))
    if not was_asked:
        return deletion
    backups = store_places.contents(state, key, live)
    reason = "; ".join(filter(None, [deletion.reason, backups.loss]))
    return Destroy.of(replace(deletion, reason=reason), [backups], state.consent)


def _assumed(state: State, stores: list[Store]) -> dict[str, Json]:
    """It has what it was last sent."""
    sent = {store.key: store.all_fields for store in stores}
    known = {key: sent.get(key, {}) for key in state.record.get("stores", {})}
    return known | {f"{FILE_SYSTEMS}/{each.name}": {} for each in state.spec.backup.file_system_stores}


def plan(state: State, stores: list[Store], shown: Mapping[str, Json] | None) -> Plan:
    """A store is noted as ours before it is made, and only ours are ever deleted.

    `shown` is None while Ops Manager cannot be asked. The actions are then only foreseen, and never carried out.
    """
    live, was_asked = (_assumed(state, stores), False) if shown is None else (shown, True)
    confirmed = state.require_consent(store_places.doubts(state, stores, shown)) if was_asked else []
    notes, wanted = state.record.get("stores", {}), {store.key: store for store in stores}
    writes = {key: _write(state, store, live.get(key), notes.get(key, {}), was_asked) for key, store in wanted.items()}
    leaving = [key for key in notes if key not in wanted and key in live]
    claimed = {key: {} for key in wanted} | notes
    # Each write is noted at once, so that a failure further on does not make us repeat it.
    key = next((key for key, write in writes.items() if write), "")
    noting = state.remember("which stores are ours", stores=claimed | {key: _note(state, wanted[key])}) if key else []
    first = [each for each in (writes.get(key), *noting) if each]
    missing = [
        Fail.because(
            f"spec.backup.{FILE_SYSTEMS}: Ops Manager has no file system store {each.name}; make it in its UI first"
        )
        for each in state.spec.backup.file_system_stores
        if f"{FILE_SYSTEMS}/{each.name}" not in live
    ]
    removals = [_removal(state, each, live[each], was_asked) for each in leaving]
    removals.sort(key=lambda each: isinstance(each, Fail))
    remaining = {each: note for each, note in claimed.items() if each in wanted or each in live}
    remaining |= {each: _note(state, store) for each, store in wanted.items() if not writes[each]}
    result = in_turn(
        state.remember("which stores are ours", stores=claimed or None),
        Plan(actions=first, later=[write for each, write in writes.items() if write and each != key]),
        [*removals, *missing],
        state.remember("which stores are ours", stores=remaining or None) if remaining != claimed else [],
    )
    others = [key for key in live if key not in claimed and not key.startswith(FILE_SYSTEMS)]
    warnings = [f"{title(key)} is not in the spec and was not made from it; it is left alone" for key in others]
    unverified = f"that {title(leaving[0])} holds no backups" if leaving and not was_asked else ""
    return replace(result, warnings=[*confirmed, *warnings], unverified=unverified)
