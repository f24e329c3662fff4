"""CephObjectStore."""

from __future__ import annotations

from .._core.objects import Json, labels_of
from .._engine.actions import Delete
from .._engine.plan import Action, Plan, in_turn
from .._kube.api_types import POD
from .._kube.live import Live
from . import names, pools, rgw
from .admin import EEXIST, ENOENT, Tell, tool
from .service_step import Service, ServiceKind
from .spec_objects import ObjectStoreSpec

_METADATA_POOLS = ("control", "meta", "log", "otp", "buckets.index", "buckets.non-ec")
_SHARED_POOL = ".rgw.root"


def admin_tool(store: str, *arguments: str, harmless: tuple[int, ...] = ()) -> Json:
    return tool("radosgw-admin", *arguments, *rgw.scope(store), harmless=harmless)


def _pools(service: Service[ObjectStoreSpec]) -> list[pools.WantedPool]:
    spec, store = service.spec, service.ref.name
    # Every store uses the shared pool, and the first one shapes it.
    is_first = _SHARED_POOL not in service.report.pools or _SHARED_POOL in service.record.get("pools", {})
    small = [*([_SHARED_POOL] if is_first else []), *(f"{store}.rgw.{suffix}" for suffix in _METADATA_POOLS)]
    metadata = [pools.WantedPool(name, spec.metadata_pool, "rgw", is_small=True) for name in small]
    return [*metadata, pools.WantedPool(f"{store}.rgw.buckets.data", spec.data_pool, "rgw")]


class ObjectStore(ServiceKind[ObjectStoreSpec]):
    name = names.OBJECT_STORE
    declaration = ObjectStoreSpec

    def read(self, service: Service[ObjectStoreSpec], live: Live) -> Json:
        pods = [
            pod
            for pod in live.owned(service.cluster.ref, POD).values()
            if labels_of(pod).get(rgw.LABEL) == service.ref.name
        ]
        return {"secrets": rgw.read_secrets(service.ref.namespace, service.spec, live), "pods": len(pods)}

    def questions(self, service: Service[ObjectStoreSpec], removing: bool) -> dict[str, Json]:
        is_open = removing and service.record.get("has_realm") and not (self.keeps_record(service) or service.confirmed)
        return {what: admin_tool(service.ref.name, what, "list") for what in ("bucket", "user")} if is_open else {}

    def plan(self, service: Service[ObjectStoreSpec]) -> Plan:
        store, cluster = service.ref.name, service.cluster
        gateways = rgw.plan(cluster, store, service.spec, service.extras["secrets"])
        address = "{}://{}:{}".format(*rgw.endpoint(service.ref.namespace, store, service.spec))
        return in_turn(
            pools.plan_pools(service, _pools(service)), _realm(service), gateways, Plan(details={"endpoint": address})
        )

    def keeps_record(self, service: Service[ObjectStoreSpec]) -> bool:
        return service.spec.preserve_pools_on_delete

    def removal(self, service: Service[ObjectStoreSpec]) -> Plan:
        store, gateways = (
            service.ref.name,
            [Delete.of(body) for body in rgw.objects_of(service.cluster, service.ref.name)],
        )
        if self.keeps_record(service):
            return Plan(actions=gateways)
        for what, reply in service.answers.items():
            found = [name for name in reply.json() or () if name != "dashboard"]
            service.refuse_unconfirmed(
                f"its {what}s cannot be listed" if reply.code else f"it has {len(found)} {what}s" if found else ""
            )
        verbs = {"realm": "rm", "zonegroup": "delete", "zone": "delete"}
        commands = [
            tool("radosgw-admin", level, verb, f"--rgw-{level}={store}", harmless=[ENOENT])
            for level, verb in verbs.items()
        ]
        realm = [
            Tell("delete", f"the realm {store}", "", service.cluster.admin, commands),
            *service.record.remember("that its realm is gone", has_realm=None),
        ]
        # A gateway that still runs would create its pools again.
        has_pods = Plan(waiting_for="its gateways to stop" if service.extras["pods"] else "")
        return in_turn(gateways, has_pods, realm if service.record.get("has_realm") else [], pools.removals(service))


def _realm(service: Service[ObjectStoreSpec]) -> list[Action]:
    if service.record.get("has_realm"):
        return []
    store, scope = service.ref.name, rgw.scope(service.ref.name)
    commands = [
        tool("radosgw-admin", "realm", "create", *scope[:1], harmless=[EEXIST]),
        tool("radosgw-admin", "zonegroup", "create", "--master", *scope[:2], harmless=[EEXIST]),
        tool("radosgw-admin", "zone", "create", "--master", *scope, harmless=[EEXIST]),
        admin_tool(store, "period", "update", "--commit"),
    ]
    return [
        Tell("create", f"the realm {store}", "", service.cluster.admin, commands),
        *service.record.remember("that it has a realm", has_realm=True),
    ]
