"""The commands that create one pool or bring it to its spec. An edit that Ceph cannot make is refused."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...._core.errors import Refusal
from ...._core.objects import Json, present
from ...._engine.plan import Action
from ...._kube.quantities import quantity
from ...model.admin import mon
from ...model.report import Report
from ..service import Service
from . import copies, parameters
from .placement import current_placement, refuse_too_few_domains, rule_creation
from .wanted import BUILT_IN, CrushPlacement, WantedPool, profile_name

# The `type` of an erasure-coded pool in the OSD map.
_ERASURE_CODED = 3
_SMALL_POOL_PGS = 8
_ALLOW_SIZE_ONE = {"who": "mon", "name": "mon_allow_pool_size_one"}


class PoolLayout(NamedTuple):
    """How a pool that exists stores its data."""

    is_erasure_coded: bool
    erasure_code_profile: Mapping[str, str]
    placement: CrushPlacement


@dataclass(frozen=True)
class _Change:
    """One setting of a pool: its values for the diff, and the commands that change it."""

    name: str
    old: object
    new: object
    commands: list[Json]


def converge(service: Service[Any], pool: WantedPool, last_set: Mapping[str, str]) -> list[Action]:
    """The one action that a pool needs, or none. `last_set` holds the parameters that we have set before."""
    live_pool = service.report.pools.get(pool.name)
    if live_pool:
        return _update(service, pool, live_pool, last_set)
    return [_creation(service, pool)]


def _creation(service: Service[Any], pool: WantedPool) -> Action:
    refuse_too_few_domains(pool, service.report)
    commands = _create_erasure_coded(pool) if pool.spec.is_erasure_coded else _create_replicated(pool)

    changes = []
    if pool.spec.replicated.size == 1:  # any other size is given at creation
        changes.append(_resize(pool, None, service.report))
    changes += _application_changes(pool, live_pool={})
    for name, value in pool.parameters.items():
        changes.append(_Change(name, None, value, [_set(pool, name, value)]))
    changes += _quota_changes(pool, live_pool={})

    commands += _commands_of(changes)
    after = {change.name: change.new for change in changes}
    return service.ceph_action("create", f"the pool {pool.name}", commands, diff=({}, after))


def _update(service: Service[Any], pool: WantedPool, live_pool: Json, last_set: Mapping[str, str]) -> list[Action]:
    report = service.report
    placement = current_placement(live_pool, report)
    data_moves = placement != pool.placement
    refuse_impossible(pool, _layout_of(live_pool, placement, report))

    changes = []
    consequences = []
    if data_moves:
        refuse_too_few_domains(pool, report)
        new_rule = [rule_creation(pool), _set(pool, "crush_rule", pool.rule_name)]
        changes.append(_Change("placement", str(placement), str(pool.placement), new_rule))
        consequences.append("moves all its data")
    if copies.are_dropped(service, pool):
        copies.require_consent(service, pool)
        consequences.append(copies.describe_loss(service, pool))
    if pool.spec.replicated.size and live_pool["size"] != pool.size:
        refuse_too_few_domains(pool, report)
        changes.append(_resize(pool, live_pool["size"], report))
    changes += _application_changes(pool, live_pool)
    changes += _parameter_changes(pool, live_pool, last_set)
    changes += _parameter_resets(pool, live_pool, last_set, report)
    changes += _quota_changes(pool, live_pool)
    if not changes:
        return []

    before = {change.name: change.old for change in changes}
    after = {change.name: change.new for change in changes}
    reason = ", and ".join(consequences)
    commands = _commands_of(changes)
    return [service.ceph_action("update", f"the pool {pool.name}", commands, reason=reason, diff=(before, after))]


def _layout_of(live_pool: Json, placement: CrushPlacement, report: Report) -> PoolLayout:
    is_erasure_coded = live_pool["type"] == _ERASURE_CODED
    profile = report.osd_map["erasure_code_profiles"][live_pool["erasure_code_profile"]] if is_erasure_coded else {}
    return PoolLayout(is_erasure_coded, profile, placement)


def refuse_impossible(pool: WantedPool, layout: PoolLayout) -> None:
    data_moves = layout.placement != pool.placement
    if layout.is_erasure_coded != pool.spec.is_erasure_coded:
        raise Refusal(f"the pool {pool.name} cannot change between replicated and erasure coded; make a new pool")
    if pool.spec.is_erasure_coded:
        keeps_profile = pool.erasure_code_profile.items() <= layout.erasure_code_profile.items()
        if data_moves or not keeps_profile:
            raise Refusal(
                f"the erasure-coded pool {pool.name} cannot change its chunks, algorithm or placement; make a new pool"
            )
    elif data_moves and not pool.spec.enable_crush_updates:
        raise Refusal(
            f"a new failure domain, root or device class moves all data of the pool {pool.name}; "
            "it needs enableCrushUpdates"
        )


def _create_replicated(pool: WantedPool) -> list[Json]:
    options: Json = {}
    if pool.is_small:
        options["pg_num"] = _SMALL_POOL_PGS
        options["pg_num_min"] = _SMALL_POOL_PGS
    options["yes_i_really_mean_it"] = pool.name in BUILT_IN  # their names start with a dot
    if pool.size > 1:
        options["size"] = pool.size
    return [
        rule_creation(pool),
        mon("osd pool create", pool=pool.name, pool_type="replicated", rule=pool.rule_name, **options),
    ]


def _create_erasure_coded(pool: WantedPool) -> list[Json]:
    placement = {
        "crush-root": pool.placement.root,
        "crush-failure-domain": pool.placement.failure_domain,
        "crush-device-class": pool.placement.device_class,
    }
    profile = pool.erasure_code_profile | present(placement)
    name = profile_name(pool.name)
    return [
        mon("osd erasure-code-profile set", name=name, profile=[f"{key}={value}" for key, value in profile.items()]),
        mon("osd pool create", pool=pool.name, pool_type="erasure", erasure_code_profile=name),
    ]


def _resize(pool: WantedPool, old_size: int | None, report: Report) -> _Change:
    commands = [_set(pool, "size", pool.size, yes_i_really_mean_it=True)]
    is_size_one_allowed = report.config.get("mon mon_allow_pool_size_one") == "true"
    if pool.size == 1 and not is_size_one_allowed:
        # The monitors allow it only for the moment that it takes.
        commands = [mon("config set", value="true", **_ALLOW_SIZE_ONE), *commands, mon("config rm", **_ALLOW_SIZE_ONE)]
    return _Change("size", old_size, pool.size, commands)


def _application_changes(pool: WantedPool, live_pool: Json) -> list[_Change]:
    if pool.application in live_pool.get("application_metadata", {}):
        return []
    command = mon("osd pool application enable", pool=pool.name, app=pool.application)
    return [_Change("application", None, pool.application, [command])]


def _parameter_changes(pool: WantedPool, live_pool: Json, last_set: Mapping[str, str]) -> list[_Change]:
    changes = []
    for name, value in pool.parameters.items():
        if parameters.needs_setting(live_pool, name, value, last_set):
            current = parameters.current_value(live_pool, name)
            changes.append(_Change(name, current, value, [_set(pool, name, value)]))
    return changes


def _parameter_resets(pool: WantedPool, live_pool: Json, last_set: Mapping[str, str], report: Report) -> list[_Change]:
    """Takes back the parameters that we once set and that the spec has dropped."""
    changes = []
    for name in last_set.keys() - pool.parameters.keys():
        if value := parameters.reset_value(pool, live_pool, name, report):
            changes.append(_Change(name, last_set[name], None, [_set(pool, name, value)]))
    return changes


def _quota_changes(pool: WantedPool, live_pool: Json) -> list[_Change]:
    quotas = pool.spec.quotas
    limits = {"max_bytes": int(quantity(quotas.max_size) or quotas.max_bytes), "max_objects": quotas.max_objects}
    changes = []
    for name, limit in limits.items():
        current = live_pool.get(f"quota_{name}", 0)
        if current != limit:
            command = mon("osd pool set-quota", pool=pool.name, field=name, val=str(limit))
            changes.append(_Change(name, current, limit, [command]))
    return changes


def _set(pool: WantedPool, name: str, value: object, **more: Any) -> Json:
    return mon("osd pool set", pool=pool.name, var=name, val=str(value), **more)


def _commands_of(changes: list[_Change]) -> list[Json]:
    return [command for change in changes for command in change.commands]
