"""The `storage` part of a CephCluster."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..._core.spec import Finding, Section, ignored, option, refused, retired
from ..._kube.pod_specs import Resources
from .device_filters import in_pythons_syntax
from .device_sets import DeviceSet

_NEEDS_LVM = "it needs ceph-volume's LVM mode, and only raw mode is implemented"
_FROM_LABELS = "a node's place in CRUSH comes from its topology labels"
_NO_WEIGHT = "a new OSD is weighted by its size; set osd_crush_initial_weight in cephConfig"
_NEEDS_METADATA_DEVICE = "it sizes a volume on a metadataDevice"
_DEVICE_MAPPER = re.compile(r"/dev/(mapper/|dm-|disk/by-id/dm-)")
# LVM names its volumes /dev/<group>/<volume>. These folders are udev's, for other things.
_LOGICAL_VOLUME = re.compile(r"/dev/(?!(disk|md|zvol)/)[^/]+/")
DEVICE_CLASS = r"^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"

# Ceph's defaults.
_NEAR_FULL_RATIO = 0.85
_BACKFILL_FULL_RATIO = 0.9
_FULL_RATIO = 0.95


class OsdConfig(Section):
    device_class: str | None = option("CRUSH device class; else hdd, ssd or nvme.", default=None, pattern=DEVICE_CLASS)
    osds_per_device: Any = refused(f"{_NEEDS_LVM}; remove it, or list partitions", upstream_default="1")
    encrypted_device: Any = refused(f"encryption is not implemented; {_NEEDS_LVM}", upstream_default="false")
    metadata_device: Any = refused(f"{_NEEDS_LVM}; without it, each OSD keeps its metadata on its own disk")
    database_size: Any = ignored(_NEEDS_METADATA_DEVICE, alias="databaseSizeMB")
    wal_size: Any = ignored(_NEEDS_METADATA_DEVICE, alias="walSizeMB")
    journal_size: Any = retired("Rook 1.11", "BlueStore has no journal", alias="journalSizeMB")
    store_type: Any = retired("Rook 1.5", "every OSD is BlueStore", upstream_default="bluestore")
    crush_root: Any = refused(
        "OSDs go under the root 'default'; set pools apart with deviceClass", upstream_default="default"
    )
    initial_weight: Any = refused(_NO_WEIGHT)
    primary_affinity: Any = ignored("run ceph osd primary-affinity once the OSD exists", upstream_default="1")

    takes_any_key = True

    def findings(self) -> Iterator[Finding]:
        if self.initial_weight == 0:  # without quotes, it would pass for a field that is not set
            yield Finding(("initialWeight",), f"has no effect: {_NO_WEIGHT}", fatal=False)


class Device(Section):
    name: str = option("A disk or partition: `sdb`, `/dev/sdb` or `/dev/disk/by-id/...`.", default="")
    fullpath: str = option("The same, and it wins over `name`.", default="")
    config: OsdConfig = option(default=OsdConfig)
    old_full_path: Any = refused("Rook now passes over this spelling; write fullpath", alias="fullPath")

    @property
    def path(self) -> str:
        """The device's absolute path."""
        given = self.fullpath or self.name
        return given if given.startswith("/") else f"/dev/{given}"

    def findings(self) -> Iterator[Finding]:
        field = ("fullpath",) if self.fullpath else ("name",)
        if not (self.name or self.fullpath):
            if not self.old_full_path:  # that spelling has a message of its own
                yield Finding(field, "is required")
        elif _DEVICE_MAPPER.match(self.path):
            yield Finding(
                field,
                "is a device-mapper device (a logical volume, a multipath disk or an encrypted volume), "
                "and OSDs on those are not implemented; name a disk or a partition",
            )
        elif _LOGICAL_VOLUME.match(self.path):
            yield Finding(
                field,
                f"is named like a logical volume: {_NEEDS_LVM}. "
                "If it is a link to a disk or a partition, give its name under /dev/disk",
            )
        elif not self.path.startswith("/dev/"):
            yield Finding(field, "must be a device under /dev")


class Selection(Section):
    devices: tuple[Device, ...] = option("Disks by name. They win over the filters.", default=())
    device_filter: str = option("A regular expression for disks' short names. POSIX classes work.", default="")
    device_path_filter: str = option("A regular expression for any of a disk's paths.", default="")
    use_all_devices: bool | None = option("Every blank whole disk.", default=None)
    config: OsdConfig = option("A key that is like none of these gives a warning.", default=OsdConfig)
    volume_claim_templates: Any = ignored(
        "Rook does not use it either; OSDs on claims come from storageClassDeviceSets"
    )
    directories: Any = retired("Rook 1.2", "an OSD needs a disk or a partition, and these folders get none")
    location: Any = retired("Rook 1.1", _FROM_LABELS)

    @property
    def selects_anything(self) -> bool:
        return bool(self.devices or self.device_filter or self.device_path_filter or self.use_all_devices)

    @property
    def selectors(self) -> dict[str, object]:
        """The fields that can select disks, with their values. The first that is set wins."""
        return {
            "devices": self.devices,
            "deviceFilter": self.device_filter,
            "devicePathFilter": self.device_path_filter,
            "useAllDevices": self.use_all_devices,
        }

    @property
    def selectors_in_use(self) -> list[str]:
        """The names of the selectors that are set, the winner first."""
        return [name for name, value in self.selectors.items() if value]

    def findings(self) -> Iterator[Finding]:
        in_use = self.selectors_in_use
        for name in in_use[1:]:
            yield Finding((name,), f"has no effect beside {in_use[0]}", fatal=False)
        filters = {"deviceFilter": self.device_filter, "devicePathFilter": self.device_path_filter}
        for name, pattern in filters.items():
            try:
                re.compile(in_pythons_syntax(pattern))
            except (re.error, OverflowError, RecursionError, ValueError) as error:
                yield Finding((name,), f"is not a regular expression: {error}")


class StorageNode(Selection):
    name: str = option("The node's name or its `kubernetes.io/hostname` label.")
    resources: Resources | None = option("For this node's OSDs, in place of `resources.osd`.", default=None)


class Storage(Selection):
    use_all_nodes: bool = option("Every node that the OSD placement allows.", default=False)
    nodes: tuple[StorageNode, ...] = option(
        "A node that selects no disks itself takes the cluster's selection.", default=()
    )
    only_apply_osd_placement: bool = option(
        "Leave `placement.all` out for OSDs.", default=False, alias="onlyApplyOSDPlacement"
    )
    allow_device_class_update: bool = option("Let a changed `deviceClass` reach existing OSDs.", default=False)
    osd_max_updates_in_parallel: int = option("The most OSDs that restart together.", default=20, ge=1)
    full_ratio: float | None = option("Usage at which writes stop.", default=None, ge=0, le=1)
    backfill_full_ratio: float | None = option("Usage at which backfill stops.", default=None, ge=0, le=1)
    near_full_ratio: float | None = option("Usage at which Ceph warns.", default=None, ge=0, le=1)
    storage_class_device_sets: tuple[DeviceSet, ...] = option("OSDs on block volume claims.", default=())
    store: Any = refused(
        "only BlueStore is implemented; write type: bluestore",
        upstream_default={"type": "bluestore", "updateStore": "yes-really-update-store"},
    )
    migration: Any = ignored("OSDs are never rebuilt in place")
    schedule_always: Any = ignored("a node that is cordoned or down gets its OSDs from a later run")
    allow_osd_crush_weight_update: Any = ignored("CRUSH weights are left alone")
    flapping_restart_interval_hours: Any = ignored("Kubernetes restarts a flapping OSD with its usual back-off")
    topology_aware: Any = retired("Rook 1.1", _FROM_LABELS)
    node_count: Any = retired("Rook 1.5")
    volume_sources: Any = retired("Rook 1.6", "OSDs on claims come from storageClassDeviceSets")
    disruption_management: Any = retired("Rook 1.5", "it belongs beside storage, not in it")

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.use_all_nodes and self.nodes:
            yield Finding(
                ("nodes",),
                "contradicts useAllNodes: true, under which Rook ignores this list and takes disks on every node. "
                "To use the list, write useAllNodes: false; to use every node, remove the list",
            )
        yield from self._differences_from_rook()
        yield from _duplicate_findings("nodes", [node.name for node in self.nodes])
        set_names = [device_set.stem for device_set in self.storage_class_device_sets]
        yield from _duplicate_findings("storageClassDeviceSets", set_names)
        if not self._ratios_rise():
            text = "nearFullRatio, backfillFullRatio and fullRatio (0.85, 0.9, 0.95) must rise in that order"
            yield Finding((), text)
        if not (self._selects_disks_on_nodes() or self.storage_class_device_sets):
            yield Finding((), "selects no disk on any node, so the cluster gets no OSD", fatal=False)

    def _differences_from_rook(self) -> Iterator[Finding]:
        """Warns of each node for which Rook would select other disks than we do.

        We go by the node's own selector. Rook first fills the node's unset selectors from the cluster's.
        """
        for index, node in enumerate(self.nodes):
            if not node.selectors_in_use:
                continue
            ours = node.selectors_in_use[0]
            rooks_selectors = [name for name, value in node.selectors.items() if value or self.selectors[name]]
            rooks = rooks_selectors[0]
            if ours != rooks:
                text = f"selects this node's disks. Rook would go by storage.{rooks}; for that, remove this line"
                yield Finding(("nodes", index, ours), text, fatal=False)

    def _ratios_rise(self) -> bool:
        near_full = self.near_full_ratio or _NEAR_FULL_RATIO
        backfill_full = self.backfill_full_ratio or _BACKFILL_FULL_RATIO
        full = self.full_ratio or _FULL_RATIO
        return near_full <= backfill_full <= full

    def _selects_disks_on_nodes(self) -> bool:
        if not (self.use_all_nodes or self.nodes):
            return False
        return self.selects_anything or any(node.selects_anything for node in self.nodes)


def _duplicate_findings(field: str, names: Sequence[str]) -> Iterator[Finding]:
    for index, name in enumerate(names):
        if name in names[:index]:
            yield Finding((field, index, "name"), f"{name} is listed twice; merge the entries or rename one")
