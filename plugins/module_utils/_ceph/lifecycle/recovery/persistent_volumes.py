"""PersistentVolumes for the volumes that ceph-csi has made, with the handles that the driver gave them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...._core.objects import Json, dig, present
from ...._kube.api_types import VOLUME
from ...._kube.live import Live, unless_forbidden
from ...csi import users
from ...csi.classes import VolumeClass
from ...csi.cluster_ids import groups_by_cluster_id
from ...csi.drivers import CEPHFS, RBD, Driver
from ...model.cluster import ExistingCluster
from ...names import DEFAULT_GROUP

_KUBERNETES = "csi.storage.k8s.io/"
_HANDLE = re.compile(r"0001-[0-9a-f]{4}-(?P<cluster>.+)-(?P<location>[0-9a-f]{16})-[0-9a-f-]{36}")
# Each reference in a volume, with its use as a class names it and the role of our own Secret for that.
_SECRETS = {
    "nodeStageSecretRef": ("node-stage", "node"),
    "controllerExpandSecretRef": ("controller-expand", "provisioner"),
}


@dataclass(frozen=True, kw_only=True)
class HeldVolume:
    """programs/recovery/csi_volumes.py prints these fields."""

    # Of its PersistentVolume.
    name: str
    uuid: str
    # The name of its RBD image or of its subvolume.
    image: str
    # The id of its pool or of its file system.
    location: int
    pool: str = ""
    bytes: int = 0
    # The namespace of its claim, if the driver has noted it.
    owner: str = ""
    # The key service that encrypts it.
    kms: str = ""
    metadata: Mapping[str, str] = field(default_factory=dict)
    # Why it gets no PersistentVolume.
    problem: str = ""
    # Of an image: the pool that lists it, and the file system in it if one was recognised.
    journal_pool: str = ""
    format: str = ""
    # Of a subvolume.
    filesystem: str = ""
    group: str = ""
    path: str = ""

    @property
    def driver_type(self) -> str:
        return CEPHFS if self.filesystem else RBD

    @property
    def claim(self) -> dict[str, str]:
        """The claim that it is kept for. With none, any new claim of its class could be given its data."""
        return {
            "namespace": self.metadata.get(f"{_KUBERNETES}pvc/namespace") or self.owner or "default",
            "name": self.metadata.get(f"{_KUBERNETES}pvc/name") or self.name,
        }

    @property
    def knows_its_claim(self) -> bool:
        return f"{_KUBERNETES}pvc/name" in self.metadata

    def __str__(self) -> str:
        if self.filesystem:
            return f"the subvolume {self.image} of {self.filesystem}"
        return f"the image {self.pool}/{self.image}"


def handle(cluster_id: str, volume: HeldVolume) -> str:
    return f"0001-{len(cluster_id):04x}-{cluster_id}-{volume.location:016x}-{volume.uuid}"


def observe_fscids(cluster: ExistingCluster, live: Live) -> dict[str, int]:
    return fscids_in(unless_forbidden(lambda: live.items_with_given(VOLUME)) or (), cluster)


def fscids_in(volumes: Sequence[Json], cluster: ExistingCluster) -> dict[str, int]:
    """The file systems' ids by name, as the handles of this cluster's PersistentVolumes hold them."""
    cluster_ids = groups_by_cluster_id(cluster)
    found = {}
    for volume in volumes:
        source = dig(volume, "spec", "csi", default={})
        match = _HANDLE.fullmatch(source.get("volumeHandle", ""))
        name = dig(source, "volumeAttributes", "fsName")
        if match and name and match["cluster"] in cluster_ids:
            found[name] = int(match["location"], 16)
    return found


def _cluster_ids_for(volume: HeldVolume, cluster: ExistingCluster) -> list[str]:
    """The clusterIDs under which the driver finds it. For a subvolume, that takes the right group."""
    groups = groups_by_cluster_id(cluster)
    return [each for each, group in groups.items() if not volume.filesystem or (group or DEFAULT_GROUP) == volume.group]


def obstacle(volume: HeldVolume, cluster: ExistingCluster) -> str:
    """Why it gets no PersistentVolume. Empty if it gets one."""
    if volume.problem or _cluster_ids_for(volume, cluster):
        return volume.problem
    return f"no CephFilesystemSubVolumeGroup gives its group {volume.group} a clusterID"


def _class_of(volume: HeldVolume, cluster_ids: Sequence[str], classes: Sequence[VolumeClass]) -> VolumeClass | None:
    for each in classes:
        if each.is_for_snapshots or each.driver.type != volume.driver_type or each.cluster_id not in cluster_ids:
            continue
        is_encrypted = each.parameters.get("encrypted") == "true"
        place = each.parameters.get("fsName" if volume.filesystem else "pool")
        if place == (volume.filesystem or volume.journal_pool) and is_encrypted == bool(volume.kms):
            return each
    return None


def persistent_volume(volume: HeldVolume, cluster: ExistingCluster, classes: Sequence[VolumeClass]) -> Json:
    """It follows the first StorageClass that could have made it. With none, it has Rook's usual names."""
    namespace = cluster.ref.namespace
    cluster_ids = _cluster_ids_for(volume, cluster)
    its_class = _class_of(volume, cluster_ids, classes)
    cluster_id = its_class.cluster_id if its_class else cluster_ids[0]
    driver = its_class.driver if its_class else Driver(namespace, volume.driver_type)
    source = {
        "driver": driver.name,
        "volumeHandle": handle(cluster_id, volume),
        "fsType": volume.format,
        "volumeAttributes": {**_attributes(volume, its_class), "clusterID": cluster_id},
    }
    for reference, (use, role) in _SECRETS.items():
        secret = its_class.secrets.get(use) if its_class else None
        ours = {"name": users.secret_name(driver.type, role), "namespace": namespace}
        source[reference] = {"name": secret.name, "namespace": secret.namespace} if secret else ours
    spec = {
        "accessModes": ["ReadWriteMany" if volume.filesystem else "ReadWriteOnce"],
        "capacity": {"storage": _quantity(volume.bytes)},
        "claimRef": volume.claim,
        "persistentVolumeReclaimPolicy": "Retain",
        "storageClassName": its_class.ref.name if its_class else "",
        # The driver would format an image in which it finds no file system.
        "volumeMode": "Filesystem" if volume.filesystem or volume.format else "Block",
        "csi": present(source),
    }
    return VOLUME.build("", volume.name, spec=spec)


def _attributes(volume: HeldVolume, its_class: VolumeClass | None) -> dict[str, str]:
    parameters = its_class.parameters if its_class else {}
    attributes = {name: value for name, value in parameters.items() if not name.startswith(_KUBERNETES)}
    if volume.kms:
        attributes |= {"encrypted": "true", "encryptionKMSID": volume.kms}
    if volume.filesystem:
        return attributes | {"fsName": volume.filesystem, "subvolumeName": volume.image, "subvolumePath": volume.path}
    places = {"pool": volume.pool, "journalPool": volume.journal_pool, "imageName": volume.image}
    return {"imageFeatures": "layering"} | attributes | places


def _quantity(size: int) -> str:
    mebibytes = max(-(-size // 2**20), 1)
    return f"{mebibytes}Mi" if mebibytes % 1024 else f"{mebibytes // 1024}Gi"
