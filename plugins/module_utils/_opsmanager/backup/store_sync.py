"""Keeping Ops Manager's stores in step with the spec, and leaving alone what was set in its UI."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..._core.objects import Json
from ..._engine.actions import Fail
from ..._engine.plan import Action, Plan, in_turn
from ..._engine.safety.destruction import Destroy
from ..application.api import Api
from ..application.calls import ApiCall
from ..model.state import OpsManagerState
from ..record.store_notes import StoreNote, notes_as_stored
from ..security import keys
from . import store_risks
from .connection_strings import hosts_in
from .store_places import describe_move, place_of
from .stores import EMPTY_VALUES, FILE_SYSTEMS, KINDS, Store, name_of, path_of, store_key, title_of

# What an update does not copy from the store as the API shows it.
_NOT_SENT_BACK = ("links", "usedSize", "awsAccessKey", "awsSecretKey")


@dataclass(frozen=True)
class _Existing:
    """The stores that Ops Manager has, by KIND/NAME."""

    stores: Mapping[str, Json]
    # Ops Manager could not be asked, so it is taken to have what it was last sent.
    is_assumed: bool


def observe(api: Api) -> dict[str, Json]:
    """Returns the stores that Ops Manager has, by KIND/NAME."""
    stores = {}
    for name, kind in KINDS.items():
        for store in api.items(kind.path):
            stores[store_key(name, store["id"])] = store
    return stores


def plan(state: OpsManagerState, stores: list[Store], shown: Mapping[str, Json] | None) -> Plan:
    """Makes, updates and deletes stores. A store is noted as ours before it is made, and only ours are ever deleted.

    `shown` is None while Ops Manager cannot be asked. The actions are then only foreseen, and never carried out.
    """
    if shown is None:
        existing = _Existing(_assumed_stores(state, stores), is_assumed=True)
        confirmed = []
    else:
        existing = _Existing(shown, is_assumed=False)
        confirmed = state.require_consent(store_risks.risks(state, stores, shown))

    wanted = {store.key: store for store in stores}
    ours = {key: StoreNote() for key in wanted} | dict(state.record.stores)
    leaving = [key for key in ours if key not in wanted and key in existing.stores]
    writes = _writes(state, stores, ours, existing)
    stages = in_turn(
        _remember(state, ours),
        _one_write_at_a_time(state, writes, wanted, ours),
        [*_removals(state, leaving, existing), *_missing_file_system_stores(state, existing)],
        _update_notes(state, writes, wanted, ours, existing),
    )
    unverified = f"that {title_of(leaving[0])} holds no backups" if leaving and existing.is_assumed else ""
    return replace(stages, warnings=[*confirmed, *_warnings(ours, existing)], unverified=unverified)


def _assumed_stores(state: OpsManagerState, stores: list[Store]) -> dict[str, Json]:
    last_sent = {store.key: store.all_fields for store in stores}
    assumed = {key: last_sent.get(key, {}) for key in state.record.stores}
    for store in state.spec.backup.file_system_stores:
        assumed[store_key(FILE_SYSTEMS, store.name)] = {}
    return assumed


def _warnings(ours: Mapping[str, StoreNote], existing: _Existing) -> list[str]:
    others = [key for key in existing.stores if key not in ours and not key.startswith(FILE_SYSTEMS)]
    return [f"{title_of(key)} is not in the spec and was not made from it; it is left alone" for key in others]


# The record


def _remember(state: OpsManagerState, notes: Mapping[str, StoreNote]) -> list[Action]:
    return state.remember("which stores are ours", stores=notes_as_stored(notes))


def _note_of(state: OpsManagerState, store: Store) -> StoreNote:
    """Returns the note that the store has once it has been sent."""
    return StoreNote(
        secrets=keys.fingerprint(state, store.secret_fields),
        optional=sorted(name for name in store.all_fields if name in EMPTY_VALUES),
        place=place_of(state, store.all_fields),
    )


def _update_notes(
    state: OpsManagerState,
    writes: Mapping[str, Action],
    wanted: Mapping[str, Store],
    ours: Mapping[str, StoreNote],
    existing: _Existing,
) -> list[Action]:
    """Forgets the stores that are gone, and renews the notes of those that need no write."""
    notes = {key: note for key, note in ours.items() if key in wanted or key in existing.stores}
    for key, store in wanted.items():
        if key not in writes:
            notes[key] = _note_of(state, store)
    return _remember(state, notes) if notes != ours else []


# Making and updating


def _writes(
    state: OpsManagerState, stores: list[Store], ours: Mapping[str, StoreNote], existing: _Existing
) -> dict[str, Action]:
    """Returns the write for each store that needs one."""
    writes = {}
    for store in stores:
        if store.key not in existing.stores:
            writes[store.key] = _create(state, store)
        elif update := _update(state, store, ours[store.key], existing):
            writes[store.key] = update
    return writes


def _one_write_at_a_time(
    state: OpsManagerState, writes: Mapping[str, Action], wanted: Mapping[str, Store], ours: Mapping[str, StoreNote]
) -> Plan:
    """Plans the first write, and notes it at once, so that a failure further on does not make us repeat it."""
    if not writes:
        return Plan()
    first, *others = writes
    noting = _remember(state, {**ours, first: _note_of(state, wanted[first])})
    return Plan(actions=[writes[first], *noting], later=[writes[key] for key in others])


def _create(state: OpsManagerState, store: Store) -> Action:
    body = {"id": store.name, **store.initial_fields, **store.all_fields}
    sides: tuple[Json, Json] = ({}, _for_diff(body, body))
    return ApiCall("create", title_of(store.key), "", state, "POST", KINDS[store.kind].path, body, sides)


def _update(state: OpsManagerState, store: Store, note: StoreNote, existing: _Existing) -> Action | None:
    live = existing.stores[store.key]
    old_place = note.place if note.place and existing.is_assumed else place_of(state, live)
    move = describe_move(state, old_place, store)
    if _was_sent(state, store, note) and not move and not _differs(store, live):
        return None

    emptied = {name: EMPTY_VALUES[name] for name in note.optional or ()}
    our_fields = emptied | store.all_fields
    kept = {name: value for name, value in live.items() if name not in _NOT_SENT_BACK}
    body = kept | our_fields
    sides = (_for_diff(live, our_fields), _for_diff(body, our_fields))
    update = ApiCall("update", title_of(store.key), move, state, "PUT", path_of(store.key), body, sides)
    if not move or existing.is_assumed:
        return update
    return Destroy.of(update, [store_risks.backups_in(state, store.key, live)], state.consent)


def _was_sent(state: OpsManagerState, store: Store, note: StoreNote) -> bool:
    """Whether the fields that the API cannot show were last sent as the spec has them."""
    current = _note_of(state, store)
    return note.secrets == current.secrets and note.optional == current.optional


def _differs(store: Store, live: Json) -> bool:
    """Whether the API shows other values than the spec asks for. An empty value equals a missing one."""
    if hosts_in(live.get("uri")) != hosts_in(store.secret_fields["uri"]):
        return True
    return any((live.get(name) or None) != (value or None) for name, value in store.fields.items())


def _for_diff(body: Json, fields: Json) -> Json:
    """Returns these fields of a store. A connection string is hidden whole: a password in it may not be escaped."""
    view = {name: body[name] for name in fields if name in body}
    if "uri" in view:
        view["uri"] = {"hosts": hosts_in(view["uri"]), "credentials": view["uri"]}
    return view


# Deleting


def _removals(state: OpsManagerState, leaving: list[str], existing: _Existing) -> list[Action]:
    """Deletes the stores that have left the spec. Those that hold backups come last, since they end the run."""
    deletions = []
    failures: list[Action] = []
    for key in leaving:
        if existing.stores[key].get("usedSize"):
            remedy = "Put it back in the spec, or end the backups that use it first"
            failures.append(Fail.because(f"{title_of(key)} still holds backups, so it stays. {remedy}"))
        else:
            deletions.append(_delete(state, key, existing))
    return deletions + failures


def _delete(state: OpsManagerState, key: str, existing: _Existing) -> Action:
    sides: tuple[Json, Json] = ({"id": name_of(key)}, {})
    deletion = ApiCall("delete", title_of(key), "no longer wanted", state, "DELETE", path_of(key), None, sides)
    if existing.is_assumed:
        return deletion
    backups = store_risks.backups_in(state, key, existing.stores[key])
    if backups.loss:
        deletion = replace(deletion, reason=f"{deletion.reason}; {backups.loss}")
    return Destroy.of(deletion, [backups], state.consent)


def _missing_file_system_stores(state: OpsManagerState, existing: _Existing) -> list[Action]:
    return [
        Fail.because(
            f"spec.backup.{FILE_SYSTEMS}: Ops Manager has no file system store {store.name}; make it in its UI first"
        )
        for store in state.spec.backup.file_system_stores
        if store_key(FILE_SYSTEMS, store.name) not in existing.stores
    ]
