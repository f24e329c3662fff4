"""Which of a node's disks become OSDs, and why the others do not."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from .._core.objects import Json
from .device_filters import matching
from .report import Osd
from .spec_storage import Selection, Storage, StorageNode

SMALLEST_BYTES = 5 * 10**9
# Not real disks, unless the host also gives them a disk's name. They are used only when listed.
_VIRTUAL = re.compile(r"(loop|md|zd|dm-)\d")


@dataclass(frozen=True)
class Disk:
    path: str
    names: Sequence[str]
    bytes: int
    partition: bool = False
    rotational: bool = False
    label: Json | None = None
    obstacle: str = ""
    usb: bool = False

    @property
    def short_names(self) -> list[str]:
        names = [posixpath.basename(name) for name in self.names if posixpath.dirname(name) == "/dev"]
        return [name for name in names if not _VIRTUAL.match(name)]

    @property
    def name(self) -> str:
        """As an administrator would call it: `sdb`, `loop3`."""
        return next(iter(self.short_names), posixpath.basename(self.path))

    @property
    def is_stacked(self) -> bool:
        return not self.short_names

    @property
    def uuid(self) -> str:
        return str(self.label["uuid"]) if self.label else ""

    @property
    def is_unreadable(self) -> bool:
        """It may carry any label."""
        return not self.label and self.obstacle.startswith("cannot be read")

    @property
    def kind(self) -> str:
        return "nvme" if "nvme" in self.path else "hdd" if self.rotational else "ssd"


@dataclass(frozen=True)
class Choice:
    """A selected disk, under the name that selected it."""

    name: str
    disk: Disk | None
    device_class: str | None


def selection_for(storage: Storage, node: StorageNode | None) -> Selection:
    if node is None:
        return storage
    config = replace(node.config, device_class=node.config.device_class or storage.config.device_class)
    if node.selects_anything:
        return replace(node, config=config)
    use_all = storage.use_all_devices and node.use_all_devices is not False
    return replace(storage, config=config, use_all_devices=use_all)


def chosen(selection: Selection, disks: Sequence[Disk]) -> list[Choice]:
    default_class = selection.config.device_class
    if not selection.devices:
        return [
            Choice(name, disk, default_class) for disk in disks for name in list(_matching_names(selection, disk))[:1]
        ]
    choices: dict[str, Choice] = {}
    for device in selection.devices:
        disk = next((disk for disk in disks if device.path in disk.names), None)
        choice = Choice(device.path, disk, device.config.device_class or default_class)
        choices.setdefault(disk.path if disk else device.path, choice)  # two names for one disk make one OSD
    return list(choices.values())


def _matching_names(selection: Selection, disk: Disk) -> Iterator[str]:
    if selection.device_filter:
        yield from (f"/dev/{name}" for name in matching(selection.device_filter, tuple(disk.short_names)))
    elif selection.device_path_filter:
        yield from matching(selection.device_path_filter, tuple(disk.names)) if disk.short_names else ()
    elif selection.use_all_devices and not disk.partition:
        yield from (f"/dev/{name}" for name in disk.short_names)


def osd_on(disk: Disk | None, osds_by_uuid: Mapping[str, Osd]) -> Osd | None:
    """By the identity on the disk, never by its name."""
    osd = osds_by_uuid.get(disk.uuid) if disk and disk.label and disk.label["finished"] else None
    return osd if osd and not osd.destroyed else None


def reason_to_skip(choice: Choice, selection: Selection, fsid: str, osds_by_uuid: Mapping[str, Osd]) -> str:
    """For a disk that is not one of our OSDs."""
    disk = choice.disk
    if disk is None:
        return "does not exist"
    if disk.label:
        unfinished = osds_by_uuid.get(disk.uuid)
        if unfinished and unfinished.never_started and not disk.label["finished"]:
            return ""  # ours, from a preparation that was cut short
        if disk.label["fsid"] == fsid:
            return "holds an OSD that was removed from this cluster"
        reason = f"holds an OSD of another Ceph cluster {disk.label['fsid']}".strip()
        return f"{reason}, and {disk.obstacle}" if disk.obstacle else reason
    return _unfit(disk, selection)


def could_be_wiped(disk: Disk, selection: Selection, fsid: str, osds_by_uuid: Mapping[str, Osd]) -> bool:
    """It holds a whole OSD that is provably another cluster's, and nothing else keeps it from becoming ours."""
    label = disk.label or {}
    is_foreign = label.get("finished") and label["fsid"] not in ("", fsid) and disk.uuid not in osds_by_uuid
    return bool(is_foreign) and not _unfit(disk, selection)


def wipe_handle(place: str, disk: Disk) -> str:
    """With the start of the OSD's uuid, so that a confirmation that lingers cannot mean the next disk in that bay."""
    return f"{place.replace(' ', '-')}/{disk.name}/{disk.uuid[:8]}"


def _unfit(disk: Disk, selection: Selection) -> str:
    if disk.obstacle:
        return disk.obstacle
    if posixpath.basename(disk.path).startswith("dm-"):
        return "is a device-mapper volume (LVM, multipath or encrypted), and OSDs on those are not implemented"
    if disk.partition and not selection.devices:
        return "is a partition, and those are used only when listed by name"
    if disk.usb and not selection.devices:
        return "is a USB disk, and those are used only when listed by name"
    return "is smaller than 5 GB" if disk.bytes < SMALLEST_BYTES else ""


def order_for(choice: Choice, options: Mapping[str, str]) -> Json:
    """`options` are Ceph's, for while the disk is formatted."""
    disk = choice.disk or Disk("", (), 0)
    is_whole_osd = bool(disk.label and disk.label["finished"])
    return {
        "name": choice.name,
        "bytes": disk.bytes,
        "class": choice.device_class or disk.kind,
        "unfinished": "" if is_whole_osd else disk.uuid,
        "given_up": disk.uuid if is_whole_osd else "",
        "options": dict(options),
    }
