"""CephObjectStore."""

from __future__ import annotations

from .._core.objects import Json, labels_of
from .._engine.plan import Action, Plan, in_turn
from .._kube.api_types import POD
from .._kube.live import Live
from . import names, pools, rgw, store_removal
from .admin import EEXIST, Tell, tool
from .service_step import Service, ServiceKind
from .spec_objects import ObjectStoreSpec

_METADATA_POOLS = ("control", "meta", "log", "otp", "buckets.index", "buckets.non-ec")
_SHARED_POOL = ".rgw.root"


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
    preserving_fields = ("preservePoolsOnDelete",)
    daemon_label = rgw.LABEL

    def read(self, service: Service[ObjectStoreSpec], live: Live) -> Json:
        pods = [
            pod
            for pod in live.owned(service.cluster.ref, POD).values()
            if labels_of(pod).get(rgw.LABEL) == service.ref.name
        ]
        return {"secrets": rgw.read_secrets(service.ref.namespace, service.spec, live), "pods": len(pods)}

    def questions(self, service: Service[ObjectStoreSpec], removing: bool) -> dict[str, Json]:
        if removing:
            return store_removal.questions(service, _names(service), self.keeps_record(service))
        return pools.questions(service, _pools(service))

    def plan(self, service: Service[ObjectStoreSpec]) -> Plan:
        store, cluster = service.ref.name, service.cluster
        gateways = rgw.plan(cluster, store, service.spec, service.extras["secrets"])
        address = "{}://{}:{}".format(*rgw.endpoint(service.ref.namespace, store, service.spec))
        storage = pools.plan_pools(service, _pools(service))
        return in_turn(_lost_realm(service), storage, _realm(service), gateways, Plan(details={"endpoint": address}))

    def keeps_record(self, service: Service[ObjectStoreSpec]) -> bool:
        return service.spec.preserve_pools_on_delete

    def removal(self, service: Service[ObjectStoreSpec]) -> Plan:
        if self.keeps_record(service):
            return store_removal.stopping(service)
        return store_removal.destruction(service, _names(service))


def _names(service: Service[ObjectStoreSpec]) -> list[str]:
    return [pool.name for pool in _pools(service)]


def _lost_realm(service: Service[ObjectStoreSpec]) -> list[Action]:
    """A record from before a deletion still tells of a realm."""
    has_lost_pools = service.cluster.report and f"{service.ref.name}.rgw.meta" not in service.report.pools
    return service.record.remember("that its realm is gone", has_realm=None) if has_lost_pools else []


def _realm(service: Service[ObjectStoreSpec]) -> list[Action]:
    if service.record.get("has_realm"):
        return []
    store, scope = service.ref.name, rgw.scope(service.ref.name)
    commands = [
        tool("radosgw-admin", "realm", "create", *scope[:1], harmless=[EEXIST]),
        tool("radosgw-admin", "zonegroup", "create", "--master", *scope[:2], harmless=[EEXIST]),
        tool("radosgw-admin", "zone", "create", "--master", *scope, harmless=[EEXIST]),
        rgw.admin_tool(store, "period", "update", "--commit"),
    ]
    return [
        Tell("create", f"the realm {store}", "", service.cluster.admin, commands),
        *service.record.remember("that it has a realm", has_realm=True),
    ]
