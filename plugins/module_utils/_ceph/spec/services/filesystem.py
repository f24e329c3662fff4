"""The specs of file systems and their subvolume groups."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import Any

from ...._core.objects import Json, Ref
from ...._core.spec import Finding, Section, ignored, option, refused
from ..health_check import ProbeSetting
from .daemons import Daemons
from .pools import MIRROR_CHECK, NAME, NEEDS_REPLICAS, NO_MIRRORING, NamedPool, size_findings


class MetadataServer(Daemons):
    active_count: int = option(ge=1, le=50)
    active_standby: bool = option("Each active daemon gets a standby that follows its journal.", default=False)
    cache_memory_limit_factor: float = option("The cache's share of the memory limit.", default=0.5, ge=0, le=1)
    cache_memory_request_factor: float = option("Its share of the request, without a limit.", default=0.8, ge=0, le=1)
    liveness_probe: ProbeSetting | None = None
    startup_probe: ProbeSetting | None = None

    @property
    def daemon_count(self) -> int:
        return 2 * self.active_count if self.active_standby else self.active_count


class FilesystemSpec(Section):
    metadata_pool: NamedPool
    data_pools: tuple[NamedPool, ...] = option("Pools can be added, and not removed.", min_length=1)
    metadata_server: MetadataServer
    preserve_pool_names: bool = option("Use the pools' names without the file system's in front.", default=False)
    preserve_filesystem_on_delete: bool = option("`delete` only stops its daemons.", default=False)
    preserve_pools_on_delete: bool = option("The same: pools without their file system are of no use.", default=False)
    mirroring: Any = refused(NO_MIRRORING, switch="enabled")
    status_check: Any = ignored(NO_MIRRORING, upstream_default=MIRROR_CHECK)

    def findings(self) -> Iterator[Finding]:
        if self.metadata_pool.is_erasure_coded:
            yield Finding(("metadataPool",), NEEDS_REPLICAS)
        if self.data_pools[0].is_erasure_coded:
            text = "must be replicated: Ceph keeps every file's backtrace in the first data pool. List this one second"
            yield Finding(("dataPools", 0), text)
        pool_names = [pool.name for pool in (self.metadata_pool, *self.data_pools) if pool.name]
        if len(set(pool_names)) < len(pool_names):
            yield Finding(("dataPools",), "two pools have the same name")


class Pinning(Section):
    distributed: int | None = option("The default, with 1.", default=None, ge=0, le=1)
    export: int | None = option(default=None, ge=-1, le=256)
    random: float | None = option(default=None, ge=0, le=1)

    admission = {
        "takes one of distributed, export and random": (
            "[has(self.distributed), has(self.export), has(self.random)].filter(given, given).size() <= 1"
        ),
    }

    def findings(self) -> Iterator[Finding]:
        if len(self.as_json()) > 1:
            yield Finding((), "takes one of distributed, export and random")


class SubVolumeGroupSpec(Section):
    filesystem_name: str = option(pattern=NAME)
    name: str | None = option("Default: the resource's name.", default=None, pattern=NAME)
    pinning: Pinning = option(default=Pinning)
    quota: str | int | None = None
    data_pool_name: str = option("It cannot change.", default="")
    cluster_id: str | None = option("How a StorageClass names it.", default=None, alias="clusterID", pattern=NAME)
    csi_metadata_rados_namespace: Any = refused(
        "CSI keeps its records in the RADOS namespace csi, and another is not implemented", upstream_default="csi"
    )

    def findings(self) -> Iterator[Finding]:
        return size_findings("quota", self.quota)


def name_in_ceph(group: Ref, given_spec: Json) -> str:
    return str(given_spec.get("name") or group.name)


def cluster_ids_of(group: Ref, given_spec: Json) -> list[str]:
    """The clusterIDs that mean a subvolume group: the spec's, or else both Rook's digest and a readable one."""
    if given := given_spec.get("clusterID"):
        return [str(given)]
    address = f"{group.namespace}-{given_spec.get('filesystemName')}-file-{name_in_ceph(group, given_spec)}"
    return [hashlib.sha256(address.encode()).hexdigest()[:32], f"{group.namespace}-{group.name}"]
