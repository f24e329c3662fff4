"""CephBlockPool."""

from __future__ import annotations

from .._core.errors import Refusal
from .._core.objects import Json, Ref
from .._engine.context import Context
from .._engine.plan import Plan, in_turn
from .._kube.live import Live
from . import csi, names, pool_contents, pool_removal, pools
from .cluster import observe_cluster_in
from .service_step import Service, ServiceKind
from .spec_pools import NEEDS_REPLICAS, BlockPoolSpec

# What `rbd pool init` and a deleted image leave in a pool.
_BOOKKEEPING = {"rbd_info", "rbd_directory", "rbd_trash", "rbd_children", "rbd_mirroring", "rbd_namespace"}


def _pool(service: Service[BlockPoolSpec]) -> pools.WantedPool:
    return pools.WantedPool(service.spec.built_in_name or service.ref.name, service.spec, "rbd")


def _doomed(service: Service[BlockPoolSpec]) -> list[str]:
    return pool_removal.doomed(service, [_pool(service).name])


class BlockPool(ServiceKind[BlockPoolSpec]):
    name = names.POOL
    declaration = BlockPoolSpec

    def questions(self, service: Service[BlockPoolSpec], removing: bool) -> dict[str, Json]:
        if removing:
            return pool_removal.questions(service, _doomed(service))
        return pools.questions(service, [_pool(service)])

    def plan(self, service: Service[BlockPoolSpec]) -> Plan:
        pool = _pool(service)
        if service.spec.is_erasure_coded and pool.name in (".mgr", ".nfs", ".rgw.root"):
            raise Refusal(f"the pool {pool.name} {NEEDS_REPLICAS}")
        drivers = [] if service.spec.name else csi.users(service.cluster, "rbd")
        return in_turn(pools.plan_pools(service, [pool]), Plan(actions=drivers, details={"pool": pool.name}))

    def removal(self, service: Service[BlockPoolSpec]) -> Plan:
        doomed = _doomed(service)
        evidence = [pool_contents.of(service, name, _BOOKKEEPING) for name in doomed]
        return Plan(actions=pool_removal.actions(service, doomed, evidence))

    def said_of_a_stranger(self, ref: Ref, live: Live, context: Context) -> str:
        cluster = live.once(("cluster", ref.namespace), lambda: observe_cluster_in(ref.namespace, live, context))
        if not (cluster and cluster.report and ref.name in cluster.report.pools):
            return ""
        if owners := [each for each, record in cluster.dependants.items() if ref.name in record.get("pools", {})]:
            return f"the pool {ref.name} stays, because the {owners[0].kind} {owners[0].name} has it"
        return (
            f"the pool {ref.name} stays, because no record says that it is ours. "
            f"To delete it, first apply its manifest with -e adopt={ref.handle}"
        )
