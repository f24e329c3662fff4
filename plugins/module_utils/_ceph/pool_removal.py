"""Dropping a service's pools. Each is looked into first, whichever kind it belongs to."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from .._core.errors import Refusal
from .._core.objects import Json
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action
from . import crush, pool_contents
from .admin import EBUSY, Tell, mon
from .pools import BUILT_IN, other_claimant
from .service_step import Service

_PERMISSION = {"who": "mon", "name": "mon_allow_pool_delete"}


def doomed(service: Service[Any], in_spec: Iterable[str]) -> list[str]:
    """A record can claim a pool that its spec has dropped, or that is another resource's too. Those stay."""
    return [
        name
        for name in in_spec
        if name in service.record.get("pools", {}) and name in service.report.pools
        if name not in BUILT_IN and not other_claimant(service, name)
    ]


def questions(service: Service[Any], pools: Iterable[str]) -> dict[str, Json]:
    return {} if service.confirmed else pool_contents.questions(pools)


def actions(service: Service[Any], pools: Sequence[str], vouched_for: Collection[Target] = ()) -> list[Action]:
    """`vouched_for` is the evidence for pools that are never without objects, or that the service knows better."""
    report = service.report
    # The monitors allow it only for the moment that it takes; the record notes what they allowed before.
    allowed_now = report.config.get("mon mon_allow_pool_delete", "")
    earlier = service.record.get("allowed_pool_delete", allowed_now)
    restore = mon("config set", value=earlier, **_PERMISSION) if earlier else mon("config rm", **_PERMISSION)
    if not pools:
        restoring = Tell("set", "mon_allow_pool_delete as it was", "", service.cluster.admin, [restore])
        return [] if allowed_now == earlier else [restoring]
    for name in pools:
        if "nodelete" in report.pools[name].get("flags_names", "").split(","):
            raise Refusal(f"not deleted: the pool {name} has the flag nodelete; set that parameter to false first")
    known = {target.name: target for target in vouched_for}
    evidence = {name: known.get(f"the pool {name}") or pool_contents.of(service, name) for name in pools}
    service.require_consent(evidence.values())
    return [
        *service.record.remember("whether pools could be deleted", allowed_pool_delete=earlier),
        *(Destroy.of(_deletion(service, name, restore), [evidence[name]], service.consent) for name in pools),
    ]


def _deletion(service: Service[Any], name: str, restore: Json) -> Action:
    pool = service.report.pools[name]
    commands = [
        mon("config set", value="true", **_PERMISSION),
        mon("osd pool rm", pool=name, pool2=name, yes_i_really_really_mean_it=True),
        restore,
    ]
    rule = crush.rule_of(pool, service.report)["rule_name"]
    if rule.startswith(name):
        commands.append({**mon("osd crush rule rm", name=rule), "harmless": [EBUSY]})
    if pool.get("erasure_code_profile") == f"{name}_ecprofile":
        commands.append(mon("osd erasure-code-profile rm", name=pool["erasure_code_profile"]))
    return Tell("delete", f"the pool {name}", "", service.cluster.admin, commands)
