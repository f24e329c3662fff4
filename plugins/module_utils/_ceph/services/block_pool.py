"""CephBlockPool: one pool, for RBD images or for Ceph's own use."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._engine.plan import Plan, in_turn
from ..._kube.live import Live
from .. import names
from ..csi import users as csi_users
from ..model.observe import observe_cluster_in
from ..spec.services.pools import NEEDS_REPLICAS, BlockPoolSpec
from . import bound_volumes
from .kind import ServiceKind
from .pools import contents as pool_contents
from .pools import planning as pool_planning
from .pools import removal as pool_removal
from .pools.edits import refuse_impossible_edits
from .pools.wanted import WantedPool
from .service import Service

# What `rbd pool init` and a deleted image leave in a pool.
_BOOKKEEPING = {"rbd_info", "rbd_directory", "rbd_trash", "rbd_children", "rbd_mirroring", "rbd_namespace"}
_METADATA_POOLS = (".mgr", ".nfs", ".rgw.root")


class BlockPool(ServiceKind[BlockPoolSpec]):
    name = names.POOL
    declaration = BlockPoolSpec

    def read_before_deletion(self, service: Service[BlockPoolSpec], live: Live) -> Json:
        return bound_volumes.read(live)

    def questions(self, service: Service[BlockPoolSpec], removing: bool) -> dict[str, Json]:
        if removing:
            return pool_removal.questions(service, _pools_to_delete(service))
        return pool_planning.questions(service, [_pool(service)])

    def plan(self, service: Service[BlockPoolSpec]) -> Plan:
        pool = _pool(service)
        _refuse_erasure_coded_metadata(pool)
        is_built_in = bool(service.spec.name)
        csi_keys = [] if is_built_in else csi_users.create_missing(service.cluster, "rbd")
        return in_turn(pool_planning.plan(service, [pool]), Plan(actions=csi_keys, details={"pool": pool.name}))

    def removal(self, service: Service[BlockPoolSpec]) -> Plan:
        pools = _pools_to_delete(service)
        service.require_consent(target for name in pools for target in bound_volumes.in_pool(service, name))
        evidence = [pool_contents.evidence(service, name, ignoring=_BOOKKEEPING) for name in pools]
        return Plan(actions=pool_removal.actions(service, pools, evidence))

    def refuse_what_can_never_be(self, service: Service[BlockPoolSpec]) -> None:
        _refuse_erasure_coded_metadata(_pool(service))
        refuse_impossible_edits(service, lambda each: [_pool(each)])

    def warning_without_record(self, ref: Ref, live: Live, context: Context) -> str:
        cluster = live.once(("cluster", ref.namespace), lambda: observe_cluster_in(ref.namespace, live, context))
        if not (cluster and cluster.report and ref.name in cluster.report.pools):
            return ""
        for owner, record in cluster.dependants.items():
            if ref.name in record.pools:
                return f"the pool {ref.name} stays, because the {owner.kind} {owner.name} has it"
        return (
            f"the pool {ref.name} stays, because no record says that it is ours. "
            f"To delete it, first apply its manifest with -e adopt={ref.handle}"
        )


def _pool(service: Service[BlockPoolSpec]) -> WantedPool:
    return WantedPool(service.spec.built_in_name or service.ref.name, service.spec, "rbd")


def _refuse_erasure_coded_metadata(pool: WantedPool) -> None:
    if pool.spec.is_erasure_coded and pool.name in _METADATA_POOLS:
        raise Refusal(f"the pool {pool.name} {NEEDS_REPLICAS}")


def _pools_to_delete(service: Service[BlockPoolSpec]) -> list[str]:
    return pool_removal.deletable(service, [_pool(service).name])
