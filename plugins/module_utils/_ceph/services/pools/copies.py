"""Lowering a pool's size. It drops copies, and Ceph does not look which ones are the good ones."""

from __future__ import annotations

import re
from typing import Any

from ...._core.objects import Json
from ... import names
from ...model import crush
from ...model.admin import mgr
from ...model.report import Report
from ..service import Service
from . import contents
from .wanted import WantedPool

# This pool holds the manager's own figures on disk health, which it gathers anew.
_EXPENDABLE_POOL = ".mgr"
_MOVING_STATES = re.compile(r"backfill|recover|peering")


def are_dropped(service: Service[Any], pool: WantedPool) -> bool:
    """Whether the spec asks for fewer copies than the pool has now."""
    if pool.name not in service.report.pools or not pool.spec.replicated.size:
        return False
    return pool.size < _existing_copies(pool, service.report)


def questions(service: Service[Any], pool: WantedPool) -> dict[str, Json]:
    pool_id = service.report.pools[pool.name]["pool"]
    return {f"groups of {pool.name}": mgr("pg ls", pool=pool_id), **contents.questions([pool.name])}


def describe_loss(service: Service[Any], pool: WantedPool) -> str:
    existing = _existing_copies(pool, service.report)
    return f"drops {existing - pool.size} of the {existing} copies of its data"


def require_consent(service: Service[Any], pool: WantedPool) -> None:
    """Refuses to go down to a single copy of any data, unless the user has confirmed the change."""
    if pool.size != 1 or pool.name == _EXPENDABLE_POOL:
        return
    if not contents.evidence(service, pool.name).is_empty:
        service.consent_to_change.require(f"with size 1, the pool {pool.name} loses data for good with any one disk")


def obstacle(service: Service[Any], pool: WantedPool) -> str:
    """What has to be waited for, so that the copies which stay are whole."""
    report = service.report
    before = f"before the pool {pool.name} loses copies"

    down_osds = [osd.id for osd in report.osds.values() if osd.is_in and not osd.up]
    if down_osds:
        return f"{names.list_daemons('osd', down_osds)} to be up or out, {before}"

    pg_counts = service.answer(f"groups of {pool.name}")
    if not pg_counts or pg_counts["outdated"]:
        return f"its placement groups to report, {before}"

    # A pool with too few failure domains never becomes clean. For that one it is enough that no data is moving.
    can_be_clean = _existing_copies(pool, report) == report.pools[pool.name]["size"]
    if pg_counts["unclean"] and (can_be_clean or _is_data_moving(report)):
        return f"{pg_counts['unclean']} placement groups to be clean, {before}"
    return ""


def _existing_copies(pool: WantedPool, report: Report) -> int:
    """How many copies the pool has. With too few failure domains, that is less than its size."""
    live_pool = report.pools[pool.name]
    down_and_out = [osd.id for osd in report.osds.values() if osd.is_down_and_out]
    most_that_fit = crush.copies_that_fit(live_pool, report, without=down_and_out)
    if most_that_fit is None:
        return int(live_pool["size"])
    return int(min(live_pool["size"], most_that_fit))


def _is_data_moving(report: Report) -> bool:
    return any(_MOVING_STATES.search(state["state_name"]) for state in report.groups.get("pgs_by_state", ()))
