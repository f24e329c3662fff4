"""What a driver must know to reach a cluster, in whichever form it is then told."""

from __future__ import annotations

from dataclasses import dataclass

from ..._kube.scheduling import HOSTNAME
from .. import names
from ..model.cluster import Cluster
from ..record.monitor import MSGR1_PORT, MSGR2_PORT
from ..releases import Version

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
        kernel_options = _kernel_mount_options(cluster)
        # The kernel speaks just one protocol, and takes the monitors' ports as they are.
        speaks_msgr2 = any(option.startswith("ms_mode=") and option != "ms_mode=legacy" for option in kernel_options)
        port = MSGR2_PORT if speaks_msgr2 else MSGR1_PORT
        return cls(
            namespace=cluster.ref.namespace,
            monitors=tuple(f"{monitor.address}:{port}" for monitor in cluster.active_monitors if monitor.address),
            kernel_mount_options=",".join(kernel_options),
            fuse_mount_options=",".join(split_options(cluster.spec.csi.cephfs.fuse_mount_options)),
            crush_location_labels=_crush_location_labels(cluster),
        )

    def shares_a_monitor_with(self, endpoints: list[str]) -> bool:
        """Whether a list of monitors that someone else wrote is this cluster's."""
        return bool(set(map(_address, self.monitors)) & set(map(_address, endpoints)))


def _address(endpoint: str) -> str:
    return endpoint.partition(":")[0]


def split_options(text: str) -> list[str]:
    return [option.strip() for option in text.split(",") if option.strip()]


def _kernel_mount_options(cluster: Cluster) -> list[str]:
    """The user's options. Unless they name a mode, it is the one that the monitors need."""
    network = cluster.spec.network
    options = split_options(cluster.spec.csi.cephfs.kernel_mount_options)
    if any(option.startswith("ms_mode=") for option in options):
        return options
    if network.connections.encryption.enabled:
        return [*options, "ms_mode=secure"]
    if network.msgr2_only or any(monitor.msgr2_only for monitor in cluster.active_monitors):
        return [*options, "ms_mode=prefer-crc"]
    return options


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
