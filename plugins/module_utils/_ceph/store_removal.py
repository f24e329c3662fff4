"""Deleting a CephObjectStore: either its gateways stop, with its data kept, or it is destroyed."""

from __future__ import annotations

from .._core.objects import Json
from .._engine.actions import Delete
from .._engine.destruction import Destroy, Target
from .._engine.plan import Action, Plan, in_turn
from . import pool_contents, pool_removal, rgw
from .admin import ENOENT, Tell, tool
from .service_step import Service
from .spec_objects import ObjectStoreSpec

Store = Service[ObjectStoreSpec]

# Ceph's dashboard makes this user for itself.
_DASHBOARDS_USER = "dashboard"
# The gateways keep notices and queues in these, however empty the store is.
_NEVER_EMPTY = (".rgw.control", ".rgw.log")
_OBJECTS = ".rgw.buckets.data"


def named(what: str, name: str, store: str) -> str:
    return f"the {what} {name} of the store {store}"


def questions(service: Store, pools: list[str], is_preserved: bool) -> dict[str, Json]:
    store = service.ref.name
    if service.confirmed or (is_preserved and not _gateways(service)):
        return {}
    # Asked of a store that lacks its pools, radosgw-admin would create them.
    can_be_asked = (service.record.get("has_realm") or is_preserved) and set(pools) <= service.report.pools.keys()
    lists = {what: rgw.admin_tool(store, what, "list") for what in ("bucket", "user")} if can_be_asked else {}
    return lists | pool_removal.questions(service, [] if is_preserved else pool_removal.doomed(service, pools))


def stopping(service: Store) -> Plan:
    gateways = _gateways(service)
    if any(each.target.startswith("Deployment ") for each in gateways):
        service.refuse_while_in_use(_holdings(service, what) for what in ("bucket", "user"))
    return Plan(actions=gateways)


def destruction(service: Store, pools: list[str]) -> Plan:
    doomed = pool_removal.doomed(service, pools)
    whole = _evidence(service, doomed)
    service.require_consent(whole)
    # Where the store itself says that it is empty, what else is in its pools is left over from what it held.
    evidence = [Target.as_good_as(f"the pool {name}", whole) for name in doomed]
    dropping = pool_removal.actions(service, doomed, evidence)
    # A gateway that still runs would create its pools again.
    stopped = Plan(waiting_for="its gateways to stop" if service.extras["pods"] else "")
    return in_turn(_gateways(service), stopped, [*_realm(service, whole), *dropping])


def _gateways(service: Store) -> list[Action]:
    return [Delete.of(body) for body in rgw.objects_of(service.cluster, service.ref.name)]


def _holdings(service: Store, what: str) -> Target:
    """Its buckets, or its users."""
    name, reply = f"its {what}s", service.answers.get(what)
    if not reply or reply.code:
        return Target(name, f"{name} cannot be listed")
    found = [each for each in reply.json() if named(what, each, service.ref.name) not in service.gone_by_now]
    found = [each for each in found if (what, each) != ("user", _DASHBOARDS_USER)]
    return Target(name, f"it has {len(found)} {what}s") if found else Target.empty(name, reply.read_at)


def _evidence(service: Store, doomed: list[str]) -> list[Target]:
    """The store's own lists. Without them, as when it is half made or half deleted, what is in its pools."""
    if service.answer("bucket") is not None and service.answer("user") is not None:
        holdings = [_holdings(service, what) for what in ("bucket", "user")]
        if not all(each.is_empty for each in holdings) or service.answer("bucket"):
            return holdings
        # A realm that was made over adopted pools may not know what is in them.
        return [*holdings, *(pool_contents.of(service, name) for name in doomed if name.endswith(_OBJECTS))]
    pools = [pool_contents.of(service, name) for name in doomed if not name.endswith(_NEVER_EMPTY)]
    kept = [name for name in service.report.pools if name == f"{service.ref.name}{_OBJECTS}" and name not in doomed]
    if kept and service.record.get("has_realm"):
        return [*pools, _holdings(service, "bucket")]
    return pools or [Target.empty("its pools", service.report.read_at)]


def _realm(service: Store, evidence: list[Target]) -> list[Action]:
    if not service.record.get("has_realm"):
        return []
    store, verbs = service.ref.name, {"realm": "rm", "zonegroup": "delete", "zone": "delete"}
    commands = [
        tool("radosgw-admin", level, verb, f"--rgw-{level}={store}", harmless=[ENOENT]) for level, verb in verbs.items()
    ]
    # Left in the pools, it would count as data once the realm is gone.
    if _DASHBOARDS_USER in (service.answer("user") or ()):
        commands.insert(0, rgw.admin_tool(store, "user", "rm", f"--uid={_DASHBOARDS_USER}"))
    removal = Tell("delete", f"the realm {store}", "", service.cluster.admin, commands)
    return [
        Destroy.of(removal, [Target.as_good_as(f"the realm {store}", evidence)], service.consent),
        *service.record.remember("that its realm is gone", has_realm=None),
    ]
