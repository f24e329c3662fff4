"""What a driver must know to reach a cluster, in whichever form it is then told."""

from __future__ import annotations

from dataclasses import dataclass

from ..._kube.scheduling import HOSTNAME
from .. import names
from ..model.cluster import Cluster
from ..record.monitor import MSGR1_PORT, MSGR2_PORT
from ..releases import Version
from ..spec.csi import kernel_mode_in, split_options

# On this release, reads from replicas can corrupt data.
_NO_READ_AFFINITY = Version(20, 2, 0)


@dataclass(frozen=True)
class ClientSettings:
    namespace: str
    # Each as address:port.
    monitors: tuple[str, ...]
    kernel_mount_options: str = ""
    fuse_mount_options: str = ""
    # The node labels by which a client finds the nearest OSDs. Empty without read affinity.
    crush_location_labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, cluster: Cluster) -> ClientSettings:
        # The kernel speaks just one protocol, and takes the monitors' ports as they are.
        port = MSGR2_PORT if cluster.kernel_mode else MSGR1_PORT
        return cls(
            namespace=cluster.ref.namespace,
            monitors=tuple(f"{monitor.address}:{port}" for monitor in cluster.active_monitors if monitor.address),
            kernel_mount_options=with_mode(cluster.spec.csi.cephfs.kernel_mount_options, cluster.kernel_mode),
            fuse_mount_options=",".join(split_options(cluster.spec.csi.cephfs.fuse_mount_options)),
            crush_location_labels=_crush_location_labels(cluster),
        )

    def monitors_in_place_of(self, endpoints: list[str]) -> list[str]:
        """For a list that someone else wrote. If it has the newer protocol's port, its mount options count on that."""
        if endpoints and all(endpoint.endswith(f":{MSGR2_PORT}") for endpoint in endpoints):
            return [f"{_address(monitor)}:{MSGR2_PORT}" for monitor in self.monitors]
        return list(self.monitors)

    def shares_a_monitor_with(self, endpoints: list[str]) -> bool:
        """Whether a list of monitors that someone else wrote is this cluster's."""
        return bool(set(map(_address, self.monitors)) & set(map(_address, endpoints)))


def _address(endpoint: str) -> str:
    return endpoint.partition(":")[0]


def with_mode(options: str, mode: str) -> str:
    """The mount options with this `ms_mode`, unless they name one of the newer protocol already."""
    given = split_options(options)
    if not mode or kernel_mode_in(options):
        return ",".join(given)
    return ",".join([*(option for option in given if option != "ms_mode=legacy"), f"ms_mode={mode}"])


def _crush_location_labels(cluster: Cluster) -> tuple[str, ...]:
    read_affinity = cluster.spec.csi.read_affinity
    if not read_affinity.enabled or why_read_affinity_is_off(cluster):
        return ()
    return read_affinity.crush_location_labels or (HOSTNAME, *names.TOPOLOGY_LABELS)


def why_read_affinity_is_off(cluster: Cluster) -> str:
    """The warning for a cluster that asks for read affinity and must not have it, or ""."""
    is_affected = cluster.release and cluster.release.version == _NO_READ_AFFINITY
    if cluster.spec.csi.read_affinity.enabled and is_affected:
        return f"csi.readAffinity stays off, because it can corrupt data on Ceph {_NO_READ_AFFINITY}; upgrade Ceph"
    return ""
