"""Where a store keeps its backups. Ops Manager moves none when that changes."""

from __future__ import annotations

import re
from urllib.parse import parse_qs

from ..._core.objects import Json
from ..model.state import OpsManagerState
from ..record.store_notes import StorePlace
from .connection_strings import hosts_in
from .stores import Store

# Stands for its hosts, which change as it is scaled.
_APPDB = "the application database"


def place_of(state: OpsManagerState, fields: Json) -> StorePlace:
    """Returns the place of a store, from its fields as the API takes and shows them."""
    return StorePlace(
        bucket=fields.get("s3BucketName") or None,
        endpoint=_plain_endpoint(str(fields.get("s3BucketEndpoint") or "")) or None,
        database=_database(state, str(fields.get("uri") or "")),
    )


def _plain_endpoint(url: str) -> str:
    after_scheme = url.rpartition("://")[2]
    after_login = after_scheme.rpartition("@")[2]
    return after_login.rstrip("/").lower()


def _database(state: OpsManagerState, uri: str) -> list[str]:
    hosts = [_with_port(host) for host in hosts_in(uri).lower().split(",") if host]
    options = parse_qs(uri.rpartition("?")[2])
    appdb = state.names.appdb
    if options.get("replicaSet") == [appdb] and all(host.startswith(f"{appdb}-") for host in hosts):
        return [_APPDB]
    return sorted(hosts)


def _with_port(host: str) -> str:
    return host if re.search(r":\d+$", host) else f"{host}:27017"


def describe_move(state: OpsManagerState, old: StorePlace, store: Store) -> str:
    """Says how the store's place differs from the old one. The answer is empty if the store stays where it is."""
    new = place_of(state, store.all_fields)
    changes = []
    if old.bucket != new.bucket:
        changes.append(_describe_change("bucket", old.bucket, new.bucket))
    if old.endpoint != new.endpoint:
        changes.append(_describe_change("endpoint", old.endpoint, new.endpoint))
    # A database is the same while one of its hosts is.
    if set(old.database).isdisjoint(new.database):
        changes.append(_describe_change("database", ",".join(old.database), ",".join(new.database)))
    return " and ".join(changes)


def _describe_change(what: str, old: str | None, new: str | None) -> str:
    return f"the {what} changes from {old or 'unknown'} to {new or 'unknown'}"
