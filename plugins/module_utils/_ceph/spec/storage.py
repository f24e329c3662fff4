"""The `storage` part of a CephCluster."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from ..._core.objects import FieldPath
from ..._core.spec import Finding, Section, ignored, option, refused, retired
from ..._kube.pod_specs import Resources
from .device_filters import in_pythons_syntax
from .device_sets import DeviceSet

_FROM_LABELS = "a node's place in CRUSH comes from its topology labels"
_NO_WEIGHT = "a new OSD is weighted by its size; set osd_crush_initial_weight in cephConfig"
DEVICE_CLASS = r"^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$"

# Rook passes over a smaller databaseSizeMB.
SMALLEST_DATABASE_MB = 1024
_MOST_OSDS_PER_DEVICE = 64
# The settings that a device takes from its node, and a node from the cluster.
_INHERITED = ("device_class", "osds_per_device", "encrypted_device", "metadata_device", "database_size")

# Ceph's defaults.
_NEAR_FULL_RATIO = 0.85
_BACKFILL_FULL_RATIO = 0.9
_FULL_RATIO = 0.95


def _whole_number(given: str | int | None) -> int | None:
    """Rook's settings are all text. None if it is not a number."""
    return int(given) if given is not None and re.fullmatch(r"[0-9]{1,12}", str(given)) else None


def _device_path(given: str) -> str:
    return given if given.startswith("/") else f"/dev/{given}"


class OsdConfig(Section):
    device_class: str | None = option("CRUSH device class; else hdd, ssd or nvme.", default=None, pattern=DEVICE_CLASS)
    osds_per_device: str | int | None = option("How many OSDs share each new disk, in equal parts.", default=None)
    encrypted_device: Literal["", "true", "false"] | bool | None = option(
        "Encrypt new OSDs with dm-crypt.", default=None
    )
    metadata_device: str | None = option(
        "A faster disk, partition or logical volume for the databases of new OSDs.", default=None
    )
    database_size: str | int | None = option(
        "Each OSD's share of the `metadataDevice`; else equal parts of it.", default=None, alias="databaseSizeMB"
    )
    wal_size: Any = ignored(
        "Rook does not use it either; the log lies with the database, on the metadataDevice", alias="walSizeMB"
    )
    journal_size: Any = retired("Rook 1.11", "BlueStore has no journal", alias="journalSizeMB")
    store_type: Any = retired("Rook 1.5", "every OSD is BlueStore", upstream_default="bluestore")
    crush_root: Any = refused(
        "OSDs go under the root 'default'; set pools apart with deviceClass", upstream_default="default"
    )
    initial_weight: Any = refused(_NO_WEIGHT)
    primary_affinity: Any = ignored("run ceph osd primary-affinity once the OSD exists", upstream_default="1")

    takes_any_key = True
    once_ignored = ("databaseSizeMB",)

    def within(self, outer: OsdConfig) -> OsdConfig:
        """These settings, with those of the node or the cluster wherever one is not set."""
        unset = [name for name in _INHERITED if getattr(self, name) in (None, "")]
        return replace(self, **{name: getattr(outer, name) for name in unset})

    @property
    def osd_count(self) -> int:
        return _whole_number(self.osds_per_device) or 1

    @property
    def is_encrypted(self) -> bool:
        return self.encrypted_device in (True, "true")

    @property
    def metadata_path(self) -> str:
        """The absolute path of the `metadataDevice`. Empty if there is none."""
        return _device_path(self.metadata_device) if self.metadata_device else ""

    @property
    def database_bytes(self) -> int:
        """0 if the size is left to us."""
        megabytes = _whole_number(self.database_size) or 0
        return megabytes * 2**20 if megabytes >= SMALLEST_DATABASE_MB else 0

    def findings(self) -> Iterator[Finding]:
        if self.osds_per_device and not 1 <= (_whole_number(self.osds_per_device) or 0) <= _MOST_OSDS_PER_DEVICE:
            yield Finding(("osdsPerDevice",), f"must be a whole number from 1 to {_MOST_OSDS_PER_DEVICE}")
        if self.metadata_path and not self.metadata_path.startswith("/dev/"):
            yield Finding(("metadataDevice",), "must be a device under /dev")
        if self.database_size and _whole_number(self.database_size) is None:
            yield Finding(("databaseSizeMB",), "must be a whole number of megabytes, such as 61440")
        elif _whole_number(self.database_size) and not self.database_bytes:
            yield Finding(("databaseSizeMB",), f"has no effect below {SMALLEST_DATABASE_MB}, as in Rook", fatal=False)
        if self.initial_weight == 0:  # without quotes, it would pass for a field that is not set
            yield Finding(("initialWeight",), f"has no effect: {_NO_WEIGHT}", fatal=False)


class Device(Section):
    name: str = option(
        "A disk, partition, multipath disk or logical volume: `sdb`, `/dev/disk/by-id/...` or `/dev/vg/lv`.", default=""
    )
    fullpath: str = option("The same, and it wins over `name`.", default="")
    config: OsdConfig = option(default=OsdConfig)
    old_full_path: Any = refused("Rook now passes over this spelling; write fullpath", alias="fullPath")

    @property
    def path(self) -> str:
        """The device's absolute path."""
        return _device_path(self.fullpath or self.name)

    def findings(self) -> Iterator[Finding]:
        field = ("fullpath",) if self.fullpath else ("name",)
        if not (self.name or self.fullpath):
            if not self.old_full_path:  # that spelling has a message of its own
                yield Finding(field, "is required")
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

    @property
    def configs(self) -> list[OsdConfig]:
        """The settings of each listed device, or else those of every disk that is selected."""
        return [device.config.within(self.config) for device in self.devices] or [self.config]

    @property
    def metadata_paths(self) -> list[str]:
        return sorted({config.metadata_path for config in self.configs if config.metadata_path})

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
    allow_osd_crush_weight_update: bool = option("Raise the weight of an OSD whose claim has grown.", default=False)
    flapping_restart_interval_hours: Any = ignored("Kubernetes restarts a flapping OSD with its usual back-off")
    topology_aware: Any = retired("Rook 1.1", _FROM_LABELS)
    node_count: Any = retired("Rook 1.5")
    volume_sources: Any = retired("Rook 1.6", "OSDs on claims come from storageClassDeviceSets")
    disruption_management: Any = retired("Rook 1.5", "it belongs beside storage, not in it")

    once_ignored = ("allowOsdCrushWeightUpdate",)

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.use_all_nodes and self.nodes:
            yield Finding(
                ("nodes",),
                "contradicts useAllNodes: true, under which Rook ignores this list and takes disks on every node. "
                "To use the list, write useAllNodes: false; to use every node, remove the list",
            )
        yield from self._differences_from_rook()
        yield from self._database_size_without_a_device()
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

    def _database_size_without_a_device(self) -> Iterator[Finding]:
        configs: dict[FieldPath, OsdConfig] = {}
        selections: dict[FieldPath, Selection] = {(): self}
        selections.update({("nodes", index): node for index, node in enumerate(self.nodes)})
        for path, selection in selections.items():
            configs[path] = selection.config
            configs.update({(*path, "devices", index): each.config for index, each in enumerate(selection.devices)})
        if any(config.metadata_device for config in configs.values()):
            return
        for path, config in configs.items():
            if config.database_bytes:
                yield Finding((*path, "config", "databaseSizeMB"), "has no effect without metadataDevice", fatal=False)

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
