"""The spec of a pool: of a CephBlockPool, and within file systems and object stores."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ...._core.spec import Finding, Section, ignored, option, refused, retired
from ...._kube.quantities import quantity
from ..storage import DEVICE_CLASS

NAME = r"^[A-Za-z0-9_.][-A-Za-z0-9_.]*$"
NO_MIRRORING = "mirroring is not implemented"
MIRROR_CHECK = {"mirror": {"interval": "60s"}}
_ONE_CHUNK_EACH = "rules that put several chunks in one failure domain are not implemented"
NEEDS_REPLICAS = "must be replicated: Ceph cannot keep this metadata in an erasure-coded pool"


def size_findings(name: str, value: object) -> Iterator[Finding]:
    """Refuses a field that is set, and is not a Kubernetes quantity."""
    if value not in (None, "") and quantity(value) is None:
        yield Finding((name,), "must be a quantity such as 10Gi")


class Replicated(Section):
    size: int = option("Copies of the data.", default=0, ge=0, le=10)
    require_safe_replica_size: bool = option("Refuse a size of 1.", default=False)
    target_size_ratio: float = option("The share of the cluster that the pool is expected to take.", default=0.0, ge=0)
    replicas_per_failure_domain: Any = refused(
        "rules that put several copies in one failure domain are not implemented; without it each copy gets its own",
        upstream_default=1,
    )
    sub_failure_domain: Any = ignored("it counts only with a replicasPerFailureDomain above 1")
    # Users write it, and the nearest name would make it the number of copies.
    min_size: Any = ignored("Rook has no such field either; write min_size under the pool's parameters")
    hybrid_storage: Any = refused("pools over two device classes are not implemented; name one in deviceClass")

    admission = {
        "size 1 loses data with any disk; it needs requireSafeReplicaSize: false": (
            "self.?size.orValue(0) != 1 || !self.?requireSafeReplicaSize.orValue(false)"
        ),
    }

    def findings(self) -> Iterator[Finding]:
        if self.size == 1 and self.require_safe_replica_size:
            yield Finding(("size",), "1 loses data with any disk; it needs requireSafeReplicaSize: false")


class ErasureCoded(Section):
    data_chunks: int = option(default=0, ge=0)
    coding_chunks: int = option(default=0, ge=0)
    algorithm: Literal["", "isa", "jerasure"] = option("Default: Ceph's.", default="")
    stripe_unit: str | int | None = None
    crush_num_failure_domains: Any = refused(_ONE_CHUNK_EACH)
    crush_osds: Any = refused(_ONE_CHUNK_EACH, alias="crushOSDsPerFailureDomain")

    admission = {
        "needs at least 2 dataChunks and 1 codingChunks": (
            "self.?dataChunks.orValue(0) + self.?codingChunks.orValue(0) == 0"
            " || self.?dataChunks.orValue(0) >= 2 && self.?codingChunks.orValue(0) >= 1"
        ),
    }

    def findings(self) -> Iterator[Finding]:
        yield from size_findings("stripeUnit", self.stripe_unit)
        is_given = self.data_chunks or self.coding_chunks
        has_enough_chunks = self.data_chunks >= 2 and self.coding_chunks >= 1
        if is_given and not has_enough_chunks:
            yield Finding((), "needs at least 2 dataChunks and 1 codingChunks")


class PoolQuotas(Section):
    max_size: str | int | None = None
    max_bytes: int = option("The older form of `maxSize`.", default=0, ge=0)
    max_objects: int = option(default=0, ge=0)

    def findings(self) -> Iterator[Finding]:
        return size_findings("maxSize", self.max_size)


class Pool(Section):
    failure_domain: str = option("The CRUSH type that each copy has its own of.", default="host", pattern=NAME)
    crush_root: str = option(default="default", pattern=NAME)
    device_class: str | None = option(default=None, pattern=DEVICE_CLASS)
    enable_crush_updates: bool = option("Let a change to the three above move a replicated pool's data.", default=False)
    replicated: Replicated = option(default=Replicated)
    erasure_coded: ErasureCoded = option(default=ErasureCoded)
    parameters: dict[str, str] = option("For `ceph osd pool set`.", default=dict)
    compression_mode: Literal["", "none", "passive", "aggressive", "force"] = option(
        "The older form of a parameter.", default=""
    )
    quotas: PoolQuotas = option(default=PoolQuotas)
    application: str = option("In place of the usual `rbd`, `cephfs` or `rgw`.", default="")
    enable_rbd_stats: Any = ignored("set mgr/prometheus/rbd_stats_pools in cephConfig", alias="enableRBDStats")
    mirroring: Any = refused(NO_MIRRORING, upstream_default={"mode": "image"}, switch="enabled")
    status_check: Any = ignored(NO_MIRRORING, upstream_default=MIRROR_CHECK)
    annotations: Any = retired("Rook 1.5")

    admission = {
        "needs either replicated.size or erasureCoded": (
            "(self.?replicated.?size.orValue(0) > 0) != (self.?erasureCoded.?dataChunks.orValue(0) > 0)"
        ),
    }

    @property
    def is_erasure_coded(self) -> bool:
        return bool(self.erasure_coded.data_chunks)

    def findings(self) -> Iterator[Finding]:
        if self.is_erasure_coded and self.replicated.size:
            yield Finding((), "has both replicated.size and erasureCoded; keep one")
        elif not (self.is_erasure_coded or self.replicated.size):
            yield Finding((), "needs either replicated.size or erasureCoded")
        if self.parameters.get("size", "") not in ("", str(self.replicated.size)):
            yield Finding(("parameters", "size"), "contradicts the pool's own size; set it in replicated.size alone")
        if self.parameters.get("crush_rule"):
            text = "is not supported: the pool's rule is made from crushRoot, failureDomain and deviceClass; use those"
            yield Finding(("parameters", "crush_rule"), text)


class NamedPool(Pool):
    name: str | None = option("The pool's name in Ceph, or the end of it.", default=None, pattern=NAME)


class BlockPoolSpec(Pool):
    name: Literal["", ".mgr", ".nfs", ".rgw.root", ".nvmeof", "device_health_metrics"] = option(
        "For one of Ceph's built-in pools. The last is the old name of `.mgr`.", default=""
    )

    @property
    def built_in_name(self) -> str:
        """Today's name of the built-in pool that the spec names. It is empty for an ordinary pool."""
        return ".mgr" if self.name == "device_health_metrics" else self.name

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.name != self.built_in_name:
            yield Finding(("name",), "is taken to mean .mgr, as Ceph has called this pool since 17", fatal=False)
