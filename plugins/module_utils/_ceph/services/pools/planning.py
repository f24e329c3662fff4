"""The plan for a resource's pools, for block storage, file systems and object stores alike."""

from __future__ import annotations

from typing import Any

from ...._core.objects import Json
from ...._engine.plan import Action, Plan, in_turn
from ...cluster_wide.health import unsettled_groups
from ..service import Service
from . import changes, copies
from .ownership import refuse_foreign_pool
from .placement import degradation_warnings
from .wanted import WantedPool


def questions(service: Service[Any], wanted: list[WantedPool]) -> dict[str, Json]:
    """What `plan` must know beyond Ceph's report. That is nothing, unless a pool is to lose copies."""
    commands: dict[str, Json] = {}
    for pool in wanted:
        if copies.are_dropped(service, pool):
            commands |= copies.questions(service, pool)
    return commands


def plan(service: Service[Any], wanted: list[WantedPool]) -> Plan:
    """Accepts the resource's spec, creates or updates its pools, and waits until they are active."""
    for pool in wanted:
        refuse_foreign_pool(service, pool.name)

    # A pool that the spec has dropped stays in Ceph, and is no longer this resource's.
    last_set = {pool.name: service.record.pools.get(pool.name, {}) for pool in wanted}
    pool_changes: list[Action] = []
    for pool in wanted:
        pool_changes += changes.converge(service, pool, last_set[pool.name])
    now_set = {pool.name: pool.parameters for pool in wanted}

    return in_turn(
        service.accept(pools=last_set),
        _wait_for_whole_copies(service, wanted),
        [*pool_changes, *service.record.remember("the pools' parameters", pools=now_set)],
        Plan(
            waiting_for="" if pool_changes else _wait_until_first_active(service),
            warnings=degradation_warnings(wanted, service.report),
        ),
        service.record.remember("that its pools have been active", has_served=True),
    )


def _wait_for_whole_copies(service: Service[Any], wanted: list[WantedPool]) -> Plan:
    for pool in wanted:
        if not copies.are_dropped(service, pool):
            continue
        if obstacle := copies.obstacle(service, pool):
            return Plan(waiting_for=obstacle)
    return Plan()


def _wait_until_first_active(service: Service[Any]) -> str:
    """What new pools wait for. Later, other pools' troubles must not hold up this resource's daemons."""
    if service.record.has_served:
        return ""
    return unsettled_groups(service.report)
