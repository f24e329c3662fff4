"""A pool's CRUSH rule, and whether the cluster has enough failure domains for it."""

from __future__ import annotations

from ...._core.errors import Refusal
from ...._core.objects import Json
from ...model import crush
from ...model.admin import mon
from ...model.report import Report
from .wanted import CrushPlacement, WantedPool


def current_placement(live_pool: Json, report: Report) -> CrushPlacement:
    rule = crush.rule_of(live_pool, report)
    # With a device class, the rule starts from a bucket such as `default~ssd`.
    start = next(step["item_name"] for step in rule["steps"] if step["op"] == "take")
    root, _tilde, device_class = start.partition("~")
    return CrushPlacement(root, crush.domain_type(rule), device_class)


def rule_creation(pool: WantedPool) -> Json:
    """The command that creates the CRUSH rule of a replicated pool."""
    placement = pool.placement
    arguments = {"name": pool.rule_name, "root": placement.root, "type": placement.failure_domain}
    if placement.device_class:
        arguments["class"] = placement.device_class
    return mon("osd crush rule create-replicated", **arguments)


def refuse_too_few_domains(pool: WantedPool, report: Report) -> None:
    """Refuses a pool that could never become active. A cluster that has no OSDs yet is not judged."""
    if not report.osds:
        return
    available = _failure_domains(pool, report)
    if available < pool.default_min_size:
        placement = pool.placement
        raise Refusal(
            f"the pool {pool.name} could never serve: it needs {placement.device_class or 'any'} OSDs in "
            f"{pool.default_min_size} of the type {placement.failure_domain} under {placement.root}, "
            f"and there are {available}. Add OSDs, or change its failureDomain or its size"
        )


def degradation_warnings(pools: list[WantedPool], report: Report) -> list[str]:
    """Warns of each pool that has fewer failure domains than copies."""
    if not report.osds:
        return []
    warnings = []
    for pool in pools:
        available = _failure_domains(pool, report)
        if available < pool.size:
            needed = f"{pool.size} {pool.spec.failure_domain}s"
            warnings.append(f"the pool {pool.name} stays degraded: it has {available} of the {needed} it needs")
    return warnings


def _failure_domains(pool: WantedPool, report: Report) -> int:
    placement = pool.placement
    return crush.count_domains(report, placement.failure_domain, placement.root, placement.device_class)
