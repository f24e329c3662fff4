"""Whether a pool holds data, asked of the OSDs themselves: Ceph's statistics lag behind a write."""

from __future__ import annotations

from collections.abc import Iterable, Set
from typing import Any

from .._core.objects import Json
from .._engine.destruction import Target
from .service_step import Service

# programs/admin.py stops here, so a listing of this length says nothing of the rest.
_LONGEST_LISTING = 20


def questions(pools: Iterable[str]) -> dict[str, Json]:
    return {f"objects in {name}": {"list": name, "skipping": _garbage_in(name)} for name in pools}


def _garbage_in(pool: str) -> list[str]:
    """The later parts of a deleted S3 object wait hours for garbage collection. Every live one has a first part."""
    return ["__shadow_", "__multipart_"] if pool.endswith(".rgw.buckets.data") else []


def of(service: Service[Any], pool: str, bookkeeping: Set[str] = frozenset()) -> Target:
    name, listing = f"the pool {pool}", service.answers.get(f"objects in {pool}")
    if not listing or listing.code:
        return Target.unread(name)
    if service.report.pools[pool].get("pool_snaps"):
        return Target(name, f"{name} has snapshots")
    objects = listing.json()
    if set(objects) - bookkeeping or len(objects) >= _LONGEST_LISTING:
        return Target(name, f"{name} holds data")
    return Target.empty(name, listing.read_at)
