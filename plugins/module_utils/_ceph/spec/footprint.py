"""The names that each Ceph kind takes in Kubernetes and in Ceph, as far as its spec tells.

What users may provide themselves is not among them: rook-config-override, the ServiceAccounts, the dashboard's
password, the toolbox, and the shape of the pool .rgw.root.
"""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.footprints import Need
from ..._core.kinds import Resource
from ..._core.objects import Ref
from .. import names
from .cluster import CephClusterSpec
from .services.client import ClientSpec
from .services.filesystem import FilesystemSpec, SubVolumeGroupSpec, cluster_ids_of
from .services.object_store import BucketClaimSpec, ObjectStoreSpec, ObjectUserSpec
from .services.pools import BlockPoolSpec

_GROUPS = {
    "Deployment": "apps",
    "PodDisruptionBudget": "policy",
    "Role": "rbac.authorization.k8s.io",
    "RoleBinding": "rbac.authorization.k8s.io",
    "ServiceMonitor": "monitoring.coreos.com",
    "PrometheusRule": "monitoring.coreos.com",
    "CephConnection": "csi.ceph.io",
    "ClientProfile": "csi.ceph.io",
}
POOL = "Ceph pool"
_STORES_METADATA = ("control", "meta", "log", "otp", "buckets.index", "buckets.non-ec")


def _named(owner: Ref, kind: str, *wanted: str, is_pattern: bool = False) -> list[Need]:
    return [Need(kind, owner.namespace, name, _GROUPS.get(kind, ""), is_pattern) for name in wanted]


def _daemon(owner: Ref, daemon_type: str, daemon_id: str) -> list[Need]:
    name = names.daemon(daemon_type, daemon_id)
    return [*_named(owner, "Deployment", name), *_named(owner, "Secret", f"{name}-keyring")]


def of_cluster(cluster: Resource[CephClusterSpec]) -> Iterator[Need]:
    ref, spec = cluster.ref, cluster.spec
    yield Need("Ceph cluster of the namespace", "", ref.namespace)
    yield from _named(ref, "Secret", names.IDENTITY, names.CONNECTION, names.MONITOR_KEYRING, names.ADMIN_KEYRING)
    yield from _named(ref, "Secret", names.BOOTSTRAP_KEYRING, names.CRASH_KEYRING)
    yield from _named(ref, "ConfigMap", names.ENDPOINTS, names.PROGRAMS, "rook-ceph-csi-config")
    yield from _named(ref, "CephConnection", ref.namespace)
    yield from _named(ref, "ClientProfile", ref.namespace)
    yield from _named(ref, "Deployment", "rook-ceph-mon-[a-z]", "rook-ceph-osd-[0-9]+", is_pattern=True)
    if not spec.network.on_host:
        yield from _named(ref, "Service", "rook-ceph-mon-[a-z]", is_pattern=True)
    if spec.mon.volume_claim_template:
        yield from _named(ref, "PersistentVolumeClaim", "rook-ceph-mon-[a-z]", is_pattern=True)
    for index in range(spec.mgr.wanted):
        yield from _daemon(ref, "mgr", names.letters(index))
    if spec.mgr.wanted > 1:
        yield from _named(ref, "Role", "rook-ceph-mgr-role-label")
        yield from _named(ref, "RoleBinding", "rook-ceph-mgr-role-label")
    if spec.disruption_management.manage_pod_budgets:
        budgets = ("rook-ceph-mon-pdb", "rook-ceph-mgr-pdb", names.app("osd"), names.DOWN_AND_OUT_BUDGET)
        yield from _named(ref, "PodDisruptionBudget", *budgets)
        yield from _named(ref, "Deployment", names.RECOVERY_WATCHER)
    if spec.dashboard.enabled:
        yield from _named(ref, "Service", "rook-ceph-mgr-dashboard")
    if not spec.monitoring.metrics_disabled:
        yield from _named(ref, "Service", names.app("mgr"))
    if spec.monitoring.enabled:
        yield from _named(ref, "ServiceMonitor", names.app("mgr"))
        yield from _named(ref, "PrometheusRule", "rook-ceph-alerts")
    if not spec.csi.skip_user_creation:
        yield from _named(ref, "Secret", "rook-csi-(rbd|cephfs)-(node|provisioner)", is_pattern=True)


def of_block_pool(pool: Resource[BlockPoolSpec]) -> Iterator[Need]:
    yield from _named(pool.ref, POOL, pool.spec.built_in_name or pool.name)


def of_filesystem(filesystem: Resource[FilesystemSpec]) -> Iterator[Need]:
    ref, spec = filesystem.ref, filesystem.spec
    pools = {"metadata": spec.metadata_pool} | {f"data{index}": pool for index, pool in enumerate(spec.data_pools)}
    for fallback, pool in pools.items():
        name = pool.name if pool.name and spec.preserve_pool_names else f"{ref.name}-{pool.name or fallback}"
        yield from _named(ref, POOL, name)
    servers = spec.metadata_server
    for index in range(servers.active_count * (1 + servers.active_standby)):
        yield from _daemon(ref, "mds", f"{ref.name}-{names.letters(index)}")


def of_subvolume_group(group: Resource[SubVolumeGroupSpec]) -> Iterator[Need]:
    ref, spec = group.ref, group.spec
    yield from _named(ref, "subvolume group", f"{spec.filesystem_name}/{spec.name or ref.name}")
    yield from _named(ref, "ClientProfile", *cluster_ids_of(ref, group.given_spec))


def of_object_store(store: Resource[ObjectStoreSpec]) -> Iterator[Need]:
    ref = store.ref
    # A store with no pools in its spec uses those that others make.
    if store.given_spec.get("metadataPool"):
        yield from _named(ref, POOL, *(f"{ref.name}.rgw.{suffix}" for suffix in _STORES_METADATA))
    if store.given_spec.get("dataPool"):
        yield from _named(ref, POOL, f"{ref.name}.rgw.buckets.data")
    yield from _named(ref, "Service", names.daemon("rgw", ref.name))
    yield from _daemon(ref, "rgw", f"{ref.name}-a")


def of_object_user(user: Resource[ObjectUserSpec]) -> Iterator[Need]:
    yield from _named(user.ref, "Secret", f"rook-ceph-object-user-{user.spec.store}-{user.name}")


def of_bucket_claim(claim: Resource[BucketClaimSpec]) -> Iterator[Need]:
    yield from _named(claim.ref, "Secret", claim.name)
    yield from _named(claim.ref, "ConfigMap", claim.name)
    if claim.spec.bucket_name:
        yield Need("bucket", "", claim.spec.bucket_name, scope=claim.spec.storage_class_name)


def of_client(client: Resource[ClientSpec]) -> Iterator[Need]:
    ref, spec = client.ref, client.spec
    yield from _named(ref, "Ceph user", f"client.{spec.name or ref.name}")
    if not spec.remove_secret:
        yield from _named(ref, "Secret", spec.secret_name or f"rook-ceph-client-{ref.name}")
