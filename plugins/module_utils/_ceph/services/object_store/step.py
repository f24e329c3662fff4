"""CephObjectStore: its pools, its realm, and its gateways."""

from __future__ import annotations

from ...._core.objects import Json
from ...._engine.plan import Action, Plan, in_turn
from ...._kube.live import Live
from ... import names
from ...model.admin import EEXIST, tool
from ...spec.services.object_store import ObjectStoreSpec
from ..kind import ServiceKind
from ..pools import planning as pool_planning
from ..pools.edits import refuse_impossible_edits
from ..pools.wanted import WantedPool
from ..service import Service
from . import removal as store_removal
from . import rgw, rgw_names, rgw_objects, rgw_options

_METADATA_POOLS = ("control", "meta", "log", "otp", "buckets.index", "buckets.non-ec")
_SHARED_POOL = ".rgw.root"


class ObjectStore(ServiceKind[ObjectStoreSpec]):
    name = names.OBJECT_STORE
    declaration = ObjectStoreSpec
    preserving_fields = ("preservePoolsOnDelete",)
    daemon_label = rgw_names.LABEL

    def read(self, service: Service[ObjectStoreSpec], live: Live) -> Json:
        return {
            "pods": rgw_objects.count_pods(service.cluster, service.ref.name, live),
            "secrets": rgw_options.read_secrets(service.ref.namespace, service.spec, live),
        }

    def questions(self, service: Service[ObjectStoreSpec], removing: bool) -> dict[str, Json]:
        if removing and self.keeps_record(service):
            return store_removal.questions_before_stopping_gateways(service, _pool_names(service))
        if removing:
            return store_removal.questions_before_destruction(service, _pool_names(service))
        return pool_planning.questions(service, _pools(service))

    def plan(self, service: Service[ObjectStoreSpec]) -> Plan:
        store = service.ref.name
        gateways = rgw.plan(service.cluster, store, service.spec, service.extras["secrets"])
        pools = pool_planning.plan(service, _pools(service))
        endpoint = rgw_names.client_endpoint(service.ref.namespace, store, service.spec, service.record.prefers_https)
        return in_turn(
            _forget_lost_realm(service),
            pools,
            _realm_creation(service),
            gateways,
            Plan(details={"endpoint": endpoint.url}),
        )

    def removal(self, service: Service[ObjectStoreSpec]) -> Plan:
        if self.keeps_record(service):
            return store_removal.stopping(service)
        return store_removal.destroy_store(service, _pool_names(service), running_pods=service.extras["pods"])

    def keeps_record(self, service: Service[ObjectStoreSpec]) -> bool:
        return service.spec.preserve_pools_on_delete

    def refuse_what_can_never_be(self, service: Service[ObjectStoreSpec]) -> None:
        refuse_impossible_edits(service, _pools)


def _pools(service: Service[ObjectStoreSpec]) -> list[WantedPool]:
    store = service.ref.name
    metadata_names = [f"{store}.rgw.{suffix}" for suffix in _METADATA_POOLS]
    # Every store uses the shared pool, and the first one's spec decides its settings.
    is_first_store = _SHARED_POOL not in service.report.pools or _SHARED_POOL in service.record.pools
    if is_first_store:
        metadata_names.insert(0, _SHARED_POOL)
    metadata_pools = [WantedPool(name, service.spec.metadata_pool, "rgw", is_small=True) for name in metadata_names]
    data_pool = WantedPool(f"{store}.rgw.buckets.data", service.spec.data_pool, "rgw")
    return [*metadata_pools, data_pool]


def _pool_names(service: Service[ObjectStoreSpec]) -> list[str]:
    return [pool.name for pool in _pools(service)]


def _forget_lost_realm(service: Service[ObjectStoreSpec]) -> list[Action]:
    """Corrects a record that tells of a realm although the pools are gone, as one from before a deletion does."""
    if service.cluster.report and f"{service.ref.name}.rgw.meta" not in service.report.pools:
        return service.record.remember("that its realm is gone", has_realm=None)
    return []


def _realm_creation(service: Service[ObjectStoreSpec]) -> list[Action]:
    if service.record.has_realm:
        return []
    store = service.ref.name
    realm, zone_group, zone = rgw_names.zone_flags(store)
    commands = [
        tool("radosgw-admin", "realm", "create", realm, harmless=[EEXIST]),
        tool("radosgw-admin", "zonegroup", "create", "--master", realm, zone_group, harmless=[EEXIST]),
        tool("radosgw-admin", "zone", "create", "--master", realm, zone_group, zone, harmless=[EEXIST]),
        rgw_names.radosgw_admin(store, "period", "update", "--commit"),
    ]
    return [
        service.ceph_action("create", f"the realm {store}", commands),
        *service.record.remember("that it has a realm", has_realm=True),
    ]
