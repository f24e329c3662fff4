"""Deleting a resource's pools. Each is looked into first, whichever kind it belongs to."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from ...._core.errors import Refusal
from ...._core.objects import Json
from ...._engine.plan import Action
from ...._engine.safety.destruction import Destroy, Target
from ...model import crush
from ...model.admin import EBUSY, mon
from ..service import Service
from . import contents
from .ownership import other_owner
from .parameters import has_flag
from .wanted import BUILT_IN, profile_name

# The monitors allow a deletion only for the moment that it takes. The record notes what they allowed before.
_ALLOW_DELETE = {"who": "mon", "name": "mon_allow_pool_delete"}


def deletable(service: Service[Any], in_spec: Iterable[str]) -> list[str]:
    """Those pools of the spec that go with the resource: they exist, and are its own and nobody else's.

    A record can list a pool that its spec has dropped, or that is another resource's too. Those stay.
    """
    pools = []
    for name in in_spec:
        is_ours = name in service.record.pools and name not in BUILT_IN
        if is_ours and name in service.report.pools and not other_owner(service, name):
            pools.append(name)
    return pools


def questions(service: Service[Any], pools: Iterable[str]) -> dict[str, Json]:
    """Asks what the pools hold, unless the user has confirmed their loss anyway."""
    return {} if service.confirmed else contents.questions(pools)


def actions(service: Service[Any], pools: Sequence[str], known_evidence: Collection[Target] = ()) -> list[Action]:
    """Deletes these pools, or refuses if one may hold data and the user has not confirmed its loss.

    `known_evidence` takes the place of a pool's listing. It is for pools that are never without objects, or
    that the kind knows better.
    """
    if not pools:
        return _restoring_after_interruption(service)
    for name in pools:
        if has_flag(service.report.pools[name], "nodelete"):
            raise Refusal(f"not deleted: the pool {name} has the flag nodelete; set that parameter to false first")

    known = {target.name: target for target in known_evidence}
    evidence = {name: known.get(f"the pool {name}") or contents.evidence(service, name) for name in pools}
    service.require_consent(evidence.values())

    noting = service.record.remember("whether pools could be deleted", allowed_pool_delete=_allowed_before(service))
    deletions = [Destroy.of(_deletion(service, name), [evidence[name]], service.consent) for name in pools]
    return [*noting, *deletions]


def _deletion(service: Service[Any], name: str) -> Action:
    """Deletes the pool, and the CRUSH rule and erasure-code profile that are named after it."""
    live_pool = service.report.pools[name]
    commands = [
        mon("config set", value="true", **_ALLOW_DELETE),
        mon("osd pool rm", pool=name, pool2=name, yes_i_really_really_mean_it=True),
        _restore_command(service),
    ]
    rule = crush.rule_of(live_pool, service.report)["rule_name"]
    if rule.startswith(name):
        commands.append({**mon("osd crush rule rm", name=rule), "harmless": [EBUSY]})
    if live_pool.get("erasure_code_profile") == profile_name(name):
        commands.append(mon("osd erasure-code-profile rm", name=profile_name(name)))
    return service.ceph_action("delete", f"the pool {name}", commands)


def _restoring_after_interruption(service: Service[Any]) -> list[Action]:
    """Sets mon_allow_pool_delete back if a run ended just after it had deleted the last pool."""
    if _allowed_now(service) == _allowed_before(service):
        return []
    return [service.ceph_action("set", "mon_allow_pool_delete as it was", [_restore_command(service)])]


def _allowed_now(service: Service[Any]) -> str:
    """The value of mon_allow_pool_delete. It is empty if the option is not set."""
    return service.report.config.get("mon mon_allow_pool_delete", "")


def _allowed_before(service: Service[Any]) -> str:
    """The value of mon_allow_pool_delete before this deletion began."""
    noted = service.record.allowed_pool_delete
    return _allowed_now(service) if noted is None else noted


def _restore_command(service: Service[Any]) -> Json:
    if value := _allowed_before(service):
        return mon("config set", value=value, **_ALLOW_DELETE)
    return mon("config rm", **_ALLOW_DELETE)
