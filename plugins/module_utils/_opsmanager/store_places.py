"""Where a store keeps its backups. Ops Manager moves none when that changes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import parse_qs

from .._core.objects import Json, present
from .._engine.destruction import Target
from .state import State
from .stores import KINDS, Store

_APPDB = "the application database"


def title(key: str) -> str:
    kind, _slash, name = key.partition("/")
    return f"the {KINDS[kind][1]} {name}"


def hosts_in(uri: object) -> str:
    return re.split("[/?]", str(uri).partition("://")[2].rpartition("@")[2])[0]


def _database(state: State, uri: str) -> list[str]:
    hosts = [
        host if re.search(r":\d+$", host) else f"{host}:27017" for host in hosts_in(uri).lower().split(",") if host
    ]
    is_appdb = parse_qs(uri.rpartition("?")[2]).get("replicaSet") == [state.names.appdb]
    return [_APPDB] if is_appdb and all(host.startswith(f"{state.names.appdb}-") for host in hosts) else sorted(hosts)


def place_of(state: State, fields: Json) -> Json:
    """From a store as the API takes and shows it."""
    endpoint = str(fields.get("s3BucketEndpoint") or "").rpartition("://")[2].rpartition("@")[2].rstrip("/").lower()
    database = _database(state, str(fields.get("uri") or ""))
    return present({"bucket": fields.get("s3BucketName"), "endpoint": endpoint, "database": database})


def move(state: State, old: Json, store: Store) -> str:
    """Empty if it stays. A database is the same while one of its hosts is."""
    new = place_of(state, store.all_fields)
    changes = [
        (part, old.get(part), new.get(part)) for part in ("bucket", "endpoint") if old.get(part) != new.get(part)
    ]
    if not set(old.get("database", ())) & set(new["database"]):
        changes.append(("database", ",".join(old.get("database", ())), ",".join(new["database"])))
    return " and ".join(f"the {part} changes from {before or 'unknown'} to {after}" for part, before, after in changes)


def contents(state: State, key: str, live: Json) -> Target:
    if live.get("usedSize") == 0:
        return Target.empty(title(key), state.read_at)
    if live.get("usedSize"):
        return Target(title(key), f"{title(key)} holds backups")
    return Target(title(key), f"Ops Manager does not say whether {title(key)} holds backups")


def doubt_about_moving(backups: Target, change: str) -> list[str]:
    if backups.is_empty or not change:
        return []
    return [
        f"{backups.loss}, and {change}, so they would stay where Ops Manager no longer looks. "
        "Add a store of another name instead, or copy them there first"
    ]


def doubt_about_deleting(key: str, live: Json) -> list[str]:
    """One that is known to hold backups is never deleted."""
    if live.get("usedSize") is not None:
        return []
    return [f"Ops Manager does not say whether {title(key)} holds backups, and it would be deleted"]


def leaving(state: State, stores: list[Store]) -> list[str]:
    """While backup is off, no store is touched."""
    wanted = {store.key for store in stores}
    return [key for key in state.record.get("stores", {}) if key not in wanted and state.spec.backup.enabled]


def noted_moves(state: State, stores: list[Store]) -> list[Store]:
    """By the record, which spares every other run a question to the API."""
    places = {key: note["place"] for key, note in state.record.get("stores", {}).items() if "place" in note}
    return [store for store in stores if store.key in places and move(state, places[store.key], store)]


def doubts(state: State, stores: list[Store], live: Mapping[str, Json] | None) -> list[str]:
    """`live` is None where Ops Manager was not asked, or did not say."""
    found = []
    if live is None:
        for store in noted_moves(state, stores):
            change = move(state, state.record.get("stores")[store.key]["place"], store)
            found += doubt_about_moving(Target.unread(title(store.key)), change)
        unless = "is deleted unless Ops Manager says that it holds backups"
        return found + [f"{title(key)} leaves the spec, and {unless}" for key in leaving(state, stores)]
    for store in (store for store in stores if store.key in live):
        change = move(state, place_of(state, live[store.key]), store)
        found += doubt_about_moving(contents(state, store.key, live[store.key]), change)
    for key in (key for key in leaving(state, stores) if key in live):
        found += doubt_about_deleting(key, live[key])
    return found
