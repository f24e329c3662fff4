"""Whether a pool holds data. The OSDs themselves are asked, because Ceph's statistics lag behind a write."""

from __future__ import annotations

from collections.abc import Iterable, Set
from typing import Any

from ...._core.objects import Json
from ...._engine.safety.destruction import Target
from ...model.admin import Reply
from ..service import Service

# programs/admin.py stops here, so a listing of this length says nothing of the rest.
_LONGEST_LISTING = 20


def questions(pools: Iterable[str]) -> dict[str, Json]:
    """Asks for the first objects in each of these pools."""
    return {f"objects in {pool}": {"list": pool, "skipping": _garbage_markers(pool)} for pool in pools}


def _garbage_markers(pool: str) -> list[str]:
    """What marks the objects that a listing passes over.

    The later parts of a deleted S3 object wait hours for garbage collection. Every live one has a first part.
    """
    if pool.endswith(".rgw.buckets.data"):
        return ["__shadow_", "__multipart_"]
    return []


def listing_of(service: Service[Any], pool: str) -> Reply | None:
    """Ceph's reply with the pool's first objects, or None if it was not asked."""
    return service.answers.get(f"objects in {pool}")


def evidence(service: Service[Any], pool: str, ignoring: Set[str] = frozenset()) -> Target:
    """Whether the pool was seen empty, apart from the objects named in `ignoring`."""
    name = f"the pool {pool}"
    listing = listing_of(service, pool)
    if not listing or listing.code:
        return Target.unread(name)
    if service.report.pools[pool].get("pool_snaps"):
        return Target(name, f"{name} has snapshots")
    objects = listing.json()
    may_have_more = len(objects) >= _LONGEST_LISTING
    if set(objects) - ignoring or may_have_more:
        return Target(name, f"{name} holds data")
    return Target.empty(name, listing.read_at)
