"""CephBlockPool."""

from __future__ import annotations

from .._core.errors import Refusal
from .._core.objects import Json
from .._engine.plan import Plan, in_turn
from . import csi, names, pools
from .service_step import Service, ServiceKind
from .spec_pools import NEEDS_REPLICAS, BlockPoolSpec

# What `rbd pool init` and a deleted image leave in a pool.
_BOOKKEEPING = {"rbd_info", "rbd_directory", "rbd_trash", "rbd_children", "rbd_mirroring", "rbd_namespace"}


class BlockPool(ServiceKind[BlockPoolSpec]):
    name = names.POOL
    declaration = BlockPoolSpec

    def questions(self, service: Service[BlockPoolSpec], removing: bool) -> dict[str, Json]:
        is_open = removing and not service.confirmed and service.ref.name in service.report.pools
        return {"objects": pools.first_objects(service.ref.name)} if is_open else {}

    def plan(self, service: Service[BlockPoolSpec]) -> Plan:
        pool = pools.WantedPool(service.spec.built_in_name or service.ref.name, service.spec, "rbd")
        if service.spec.is_erasure_coded and pool.name in (".mgr", ".nfs", ".rgw.root"):
            raise Refusal(f"the pool {pool.name} {NEEDS_REPLICAS}")
        drivers = [] if service.spec.name else csi.users(service.cluster, "rbd")
        return in_turn(pools.plan_pools(service, [pool]), Plan(actions=drivers, details={"pool": pool.name}))

    def removal(self, service: Service[BlockPoolSpec]) -> Plan:
        if "objects" in service.answers:
            service.refuse_unconfirmed(pools.contents(service.ref.name, service.answers["objects"], _BOOKKEEPING))
        return Plan(actions=pools.removals(service))
