"""A block device, as a survey found it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...._core.objects import Json

# Not real disks, unless the host also gives them a disk's name. They are used only when listed.
_VIRTUAL = re.compile(r"(loop|md|zd|dm-)\d")


@dataclass(frozen=True)
class Disk:
    """One device. programs/disk_survey.py prints these fields, and they are stored under these names."""

    path: str
    names: Sequence[str]
    bytes: int
    partition: bool = False
    rotational: bool = False
    # Its BlueStore label, with `uuid`, `fsid` and `finished`.
    label: Json | None = None
    # Why it must not be written, apart from the label: "has partitions", "holds xfs", "is in use".
    obstacle: str = ""
    usb: bool = False

    @property
    def short_names(self) -> list[str]:
        """Its names directly under /dev, such as `sdb`, without those of virtual devices."""
        names = [posixpath.basename(name) for name in self.names if posixpath.dirname(name) == "/dev"]
        return [name for name in names if not _VIRTUAL.match(name)]

    @property
    def name(self) -> str:
        """What an administrator would call it: `sdb`, `loop3`."""
        short_names = self.short_names
        return short_names[0] if short_names else posixpath.basename(self.path)

    @property
    def is_stacked(self) -> bool:
        """Whether it is a loop, RAID, ZFS or device-mapper device."""
        return not self.short_names

    @property
    def uuid(self) -> str:
        """The uuid of the OSD in its label. Empty if it has no label."""
        return str(self.label["uuid"]) if self.label else ""

    @property
    def fsid(self) -> str:
        """The cluster that its label names. Empty if it has no label, or a damaged one."""
        return str(self.label["fsid"]) if self.label else ""

    @property
    def has_finished_osd(self) -> bool:
        """Whether ceph-volume has made a whole OSD on it, for whichever cluster."""
        return bool(self.label and self.label["finished"])

    def is_labelled_by(self, fsid: str) -> bool:
        return bool(self.label) and self.fsid == fsid

    @property
    def is_unreadable(self) -> bool:
        """Whether the survey could not read it. It may then carry any label."""
        return not self.label and self.obstacle.startswith("cannot be read")

    @property
    def detected_class(self) -> str:
        """Its CRUSH device class, unless the spec gives one."""
        if "nvme" in self.path:
            return "nvme"
        return "hdd" if self.rotational else "ssd"
