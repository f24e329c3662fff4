"""The edits of a resource's pools that can be refused without asking Ceph, by going by the accepted spec."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..service import Service
from .changes import PoolLayout, refuse_impossible
from .wanted import WantedPool

PoolsOf = Callable[[Service[Any]], list[WantedPool]]


def refuse_impossible_edits(service: Service[Any], pools_of: PoolsOf) -> None:
    made = {pool.name: pool for pool in pools_that_were_made(service, pools_of)}
    for pool in pools_of(service):
        if old := made.get(pool.name):
            # Where the accepted spec left a setting to Ceph, that may have chosen what is now asked for.
            profile = pool.erasure_code_profile | old.erasure_code_profile
            refuse_impossible(pool, PoolLayout(old.spec.is_erasure_coded, profile, old.placement))


def pools_that_were_made(service: Service[Any], pools_of: PoolsOf) -> list[WantedPool]:
    """Returns the accepted pools that Ceph is known to have. One that it has rejected can still be corrected."""
    record = service.record
    if not (record.is_accepted and record.has_served):
        return []
    # A pool's parameters are stored once it has them.
    return [pool for pool in pools_of(service.as_accepted()) if record.pools.get(pool.name) == pool.parameters]
