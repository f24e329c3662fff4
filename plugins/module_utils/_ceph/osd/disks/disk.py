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
class Part:
    """A part of an OSD: a whole device with a BlueStore label, or a logical volume."""

    uuid: str
    # Empty if the label is damaged, or is that of a raw metadata device, which names only its OSD.
    fsid: str
    finished: bool
    bytes: int
    # `block` for the OSD's data. `db` and `wal` are its metadata.
    role: str = "block"
    encrypted: bool = False
    # The logical volume, as GROUP/VOLUME. Empty for a whole device.
    volume: str = ""

    @property
    def is_data(self) -> bool:
        return self.role == "block"


@dataclass(frozen=True)
class Disk:
    """One device. programs/disk_survey.py prints these fields, and they are stored under these names."""

    path: str
    names: Sequence[str]
    bytes: int
    partition: bool = False
    rotational: bool = False
    # Its BlueStore label, with `uuid`, `fsid` and `finished`, and where they apply `role` and `encrypted`.
    label: Json | None = None
    # Why it must not be written, apart from the label: "has partitions", "holds xfs", "is in use".
    obstacle: str = ""
    usb: bool = False
    # For a device-mapper device: `lvm`, `multipath`, `crypt` or `other`.
    mapper: str = ""
    model: str = ""
    serial: str = ""
    # The OSDs' logical volumes that lie on it. A logical volume lists itself.
    volumes: tuple[Part, ...] = ()
    # The `bytes` and `free_bytes` of its volume group, if that holds nothing but this cluster's volumes.
    group: Json | None = None

    @classmethod
    def of(cls, fields: Json) -> Disk:
        volumes = tuple(Part(**volume) for volume in fields.get("volumes", ()))
        return cls(**{**fields, "volumes": volumes})

    @property
    def parts(self) -> tuple[Part, ...]:
        """What it holds of OSDs, in any format and of whichever cluster."""
        if self.label:
            return (Part(**{"bytes": self.bytes, **self.label}),)
        return self.volumes

    def data_of(self, osd_uuid: str) -> Part | None:
        return next((part for part in self.parts if part.is_data and part.uuid == osd_uuid), None)

    @property
    def lasting_names(self) -> list[str]:
        """Its names without /dev/dm-N, which after a reboot may be any other volume."""
        return [name for name in self.names if not name.startswith("/dev/dm-")]

    @property
    def description(self) -> str:
        """What it takes to find the physical disk."""
        facts = [f"model {self.model}"] if self.model else []
        if self.serial:
            facts.append(f"serial {self.serial}")
        facts.append(f"{self.bytes / 2**30:.0f} GiB")
        facts += [name for name in self.names if name.startswith("/dev/disk/by-path/")][:1]
        path = f"/dev/{self.name}" if self.short_names else (self.lasting_names or [self.path])[-1]
        return f"{path} ({', '.join(facts)})"

    @property
    def short_names(self) -> list[str]:
        """Its names directly under /dev, such as `sdb`, without those of virtual devices."""
        names = [posixpath.basename(name) for name in self.names if posixpath.dirname(name) == "/dev"]
        return [name for name in names if not _VIRTUAL.match(name)]

    @property
    def name(self) -> str:
        """What an administrator would call it: `sdb`, `loop3`, `mpatha`."""
        mapped = [posixpath.basename(name) for name in self.names if name.startswith("/dev/mapper/")]
        return (self.short_names or mapped or [posixpath.basename(self.path)])[0]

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
        """Whether ceph-volume has made a whole raw OSD on it, for whichever cluster."""
        return bool(self.label and self.label["finished"])

    def is_labelled_by(self, fsid: str) -> bool:
        return any(part.fsid == fsid for part in self.parts)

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
