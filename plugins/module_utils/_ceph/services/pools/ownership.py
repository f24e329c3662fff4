"""Whose a pool is. A pool belongs to the resource whose record lists it."""

from __future__ import annotations

from typing import Any

from ...._core.errors import Refusal
from ...._core.objects import Ref
from ...._engine.record import record_ref
from ..service import Service
from .wanted import BUILT_IN


def other_owner(service: Service[Any], pool: str) -> Ref | None:
    """Another resource whose record lists this pool, if there is one."""
    for ref, record in service.cluster.dependants.items():
        if ref == service.ref or pool not in record.pools:
            continue
        if str(record_ref(ref)) not in service.gone_by_now:
            return ref
    return None


def refuse_foreign_pool(service: Service[Any], pool: str) -> None:
    """Refuses a pool that belongs to another resource, or that exists in Ceph and is not being adopted."""
    if pool in service.record.pools or pool in BUILT_IN:
        return
    owner = other_owner(service, pool)
    if owner and not service.cluster.dependants[owner].deleting:
        raise Refusal(f"the pool {pool} belongs to the {owner.kind} {owner.name}; give this one another name")
    if pool in service.report.pools:
        service.require_adoption(f"the pool {pool}")
