"""Lowering a pool's size drops copies, and Ceph does not look which ones are the good ones."""

from __future__ import annotations

import re
from typing import Any

from .._core.objects import Json
from . import crush, pool_contents, rolling
from .admin import mgr
from .service_step import Service

# The manager's own figures on disk health, which it gathers anew.
_EXPENDABLE = ".mgr"
_ON_THE_MOVE = re.compile(r"backfill|recover|peering")


def _existing(service: Service[Any], name: str) -> int:
    """A pool with too few failure domains does not have all its copies."""
    pool = service.report.pools[name]
    written_off = [osd.id for osd in service.report.osds.values() if osd.is_written_off]
    room = crush.copies_that_fit(pool, service.report, without=written_off)
    return int(pool["size"] if room is None else min(pool["size"], room))


def are_dropped(service: Service[Any], name: str, size: int) -> bool:
    return name in service.report.pools and 0 < size < _existing(service, name)


def questions(service: Service[Any], name: str) -> dict[str, Json]:
    groups = mgr("pg ls", pool=service.report.pools[name]["pool"])
    return {f"groups of {name}": groups, **pool_contents.questions([name])}


def loss(service: Service[Any], name: str, size: int) -> str:
    """For the plan."""
    existing = _existing(service, name)
    return f"drops {existing - size} of the {existing} copies of its data"


def require_consent(service: Service[Any], name: str, size: int) -> None:
    if size == 1 and name != _EXPENDABLE and not pool_contents.of(service, name).is_empty:
        service.consent_to_change.require(f"with size 1, the pool {name} loses data for good with any one disk")


def obstacle(service: Service[Any], name: str) -> str:
    """What has to be waited for, so that the copies which stay are whole."""
    report, before = service.report, f"before the pool {name} loses copies"
    if down := [osd.id for osd in report.osds.values() if osd.is_in and not osd.up]:
        return f"{rolling.listed('osd', down)} to be up or out, {before}"
    groups = service.answer(f"groups of {name}")
    if not groups or groups["outdated"]:
        return f"its placement groups to report, {before}"
    can_be_clean = _existing(service, name) == report.pools[name]["size"]
    is_moving = any(_ON_THE_MOVE.search(each["state_name"]) for each in report.groups.get("pgs_by_state", ()))
    if groups["unclean"] and (can_be_clean or is_moving):
        return f"{groups['unclean']} placement groups to be clean, {before}"
    return ""
