"""The block devices of a node, and which of them are safe to open."""

import contextlib
import glob
import os
import re
import stat
from pathlib import Path
from typing import Any, Dict, Iterator, List, Sequence, Tuple

Json = Dict[str, Any]
# A device's number, and every path to it.
Device = Tuple[int, List[str]]

# A pod that was given volume claims has their devices here, and looks at no other.
CLAIMED_DEVICE = "/mnt/osd"
CLAIMED_DEVICES = {"block": CLAIMED_DEVICE, "db": "/mnt/osd-db", "wal": "/mnt/osd-wal"}
# Reading these can hang, on storage that this very cluster serves.
NEVER_OPENED = re.compile(r"(rbd|nbd|drbd|sr|fd|ram|zram)\d")
# These may lie on anything, that storage included.
STACKED = re.compile(r"(loop|md|zd|dm-)\d")
# What a loop device is backed by if the kubelet made it for a pod's block volume.
PODS_VOLUME = re.compile(r"/volumeDevices/|^/dev/(rbd|nbd|drbd)")
# How the uuid of a device-mapper device begins, by what has made it.
MAPPERS = {"LVM-": "lvm", "mpath-": "multipath", "CRYPT-": "crypt"}


def claimed_devices() -> Dict[str, str]:
    """The paths of the pod's claims, by the part of the OSD that each is for."""
    return {role: path for role, path in CLAIMED_DEVICES.items() if os.path.exists(path)}


def is_claimed(names: List[str]) -> bool:
    return names[0] in CLAIMED_DEVICES.values()


def device_names(listed: Sequence[str]) -> Dict[int, List[str]]:
    """Every path to each block device. Only devices with a file in /dev exist for us."""
    if claimed_devices():
        return {os.stat(path).st_rdev: [path] for path in claimed_devices().values()}
    names: Dict[int, List[str]] = {}
    for path in sorted({*glob.glob("/dev/*"), *glob.glob("/dev/disk/*/*"), *glob.glob("/dev/mapper/*"), *listed}):
        with contextlib.suppress(OSError):
            status = os.stat(path)
            if stat.S_ISBLK(status.st_mode):
                names.setdefault(status.st_rdev, []).append(path)
    return names


def sysfs(number: int) -> Path:
    return Path("/sys/dev/block/{}:{}".format(os.major(number), os.minor(number))).resolve()


def sysfs_of(path: str) -> Path:
    return sysfs(os.stat(path).st_rdev)


def attribute(folder: Path, name: str) -> str:
    """The text of a file in sysfs. Empty if the device has no such file."""
    try:
        return (folder / name).read_text(errors="replace").strip()
    except OSError:
        return ""


def whole_disk(folder: Path) -> Path:
    return folder.parent if (folder / "partition").exists() else folder


def mapper_kind(folder: Path) -> str:
    """For a device-mapper device, one of the MAPPERS or "other". Empty for any other device."""
    if not folder.name.startswith("dm-"):
        return ""
    uuid = attribute(folder, "dm/uuid")
    return next((kind for start, kind in MAPPERS.items() if uuid.startswith(start)), "other")


def holders(folder: Path, kind: str) -> List[Path]:
    """The device-mapper devices of this kind that lie directly on the device."""
    above = [holder.resolve() for holder in folder.glob("holders/*")]
    return [holder for holder in above if mapper_kind(holder) == kind]


def devices_below(folder: Path) -> List[Path]:
    """All that the device is made of, down to the bottom of the stack."""
    below = []
    for lower in sorted(whole_disk(folder).glob("slaves/*")):
        below += [lower.resolve(), *devices_below(lower.resolve())]
    return below


def device_file(folder: Path) -> str:
    """A path to a device-mapper device. A pod on a claim has a /dev of its own, in which it may have to be made."""
    major, minor = attribute(folder, "dev").split(":")
    number = os.makedev(int(major), int(minor))
    path = "/dev/" + folder.name
    if not os.path.exists(path):
        os.mknod(path, stat.S_IFBLK | 0o600, number)
    return path


def hardware_id(folder: Path) -> str:
    part = (folder / "partition").read_text() if (folder / "partition").exists() else ""
    for name in ("wwid", "device/wwid"):
        with contextlib.suppress(OSError):
            return (whole_disk(folder) / name).read_bytes().hex() + part
    return ""


def model_and_serial(folder: Path) -> Tuple[str, str]:
    """What is printed on the physical disk, as far as it tells. A stacked device goes by the first disk below it."""
    stack = [whole_disk(each) for each in (folder, *devices_below(folder))]
    disk = next((each for each in stack if (each / "device").exists()), folder)
    model = "{} {}".format(attribute(disk, "device/vendor"), attribute(disk, "device/model"))
    serial = attribute(disk, "device/serial") or attribute(disk, "serial")
    if not serial:
        with contextlib.suppress(OSError):  # SCSI's page of the serial number, after a header of 4 bytes
            serial = (disk / "device/vpd_pg80").read_bytes()[4:].decode(errors="replace")
    return " ".join(model.split()), serial.strip(" \0\n")


def may_hang(folder: Path) -> bool:
    """Judged from sysfs alone, down to the bottom of the stack."""
    for each in (folder, *devices_below(folder)):
        whole = whole_disk(each)
        if NEVER_OPENED.match(whole.name) or PODS_VOLUME.search(attribute(whole, "loop/backing_file")):
            return True
    return False


def is_plain_disk(folder: Path, names: List[str]) -> bool:
    """A disk or a partition, or a loop device that the host has given a disk's name."""
    if is_claimed(names):
        return True
    short_names = [os.path.basename(name) for name in names if os.path.dirname(name) == "/dev"]
    return any(not STACKED.match(name) for name in short_names) and not may_hang(folder)


def all_devices(listed: Sequence[str]) -> Iterator[Device]:
    for number, names in device_names(listed).items():
        size = sysfs(number) / "size"
        if size.exists() and size.read_text().strip() != "0":
            yield number, names


def usable_devices(listed: Sequence[str]) -> Iterator[Device]:
    """The plain disks, the listed devices, and whatever a listed logical volume is made of."""
    devices = list(all_devices(listed))
    below_volumes = set()
    for number, names in devices:
        if set(names) & set(listed) and mapper_kind(sysfs(number)) == "lvm":
            below_volumes.update(devices_below(sysfs(number)))
    for number, names in devices:
        if is_plain_disk(sysfs(number), names) or set(names) & set(listed) or sysfs(number) in below_volumes:
            yield number, names
