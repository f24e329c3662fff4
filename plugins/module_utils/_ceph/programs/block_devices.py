"""The block devices of a node, and which of them are safe to open."""

import contextlib
import glob
import os
import re
import stat
from pathlib import Path
from typing import Any, Dict, Iterator, List, Sequence, Tuple

Json = Dict[str, Any]

# A pod that was given a volume claim has its device here, and looks at no other.
CLAIMED_DEVICE = "/mnt/osd"
# Reading these can hang, on storage that this very cluster serves.
NEVER_OPENED = re.compile(r"(rbd|nbd|drbd|sr|fd|ram|zram)\d")
# These may lie on anything, that storage included.
STACKED = re.compile(r"(loop|md|zd|dm-)\d")
# What a loop device is backed by if the kubelet made it for a pod's block volume.
PODS_VOLUME = re.compile(r"/volumeDevices/|^/dev/(rbd|nbd|drbd)")


def device_names(listed: Sequence[str]) -> Dict[int, List[str]]:
    """Every path to each block device. Only devices with a file in /dev exist for us."""
    if os.path.exists(CLAIMED_DEVICE):
        return {os.stat(CLAIMED_DEVICE).st_rdev: [CLAIMED_DEVICE]}
    names: Dict[int, List[str]] = {}
    for path in sorted({*glob.glob("/dev/*"), *glob.glob("/dev/disk/*/*"), *listed}):
        with contextlib.suppress(OSError):
            status = os.stat(path)
            if stat.S_ISBLK(status.st_mode):
                names.setdefault(status.st_rdev, []).append(path)
    return names


def sysfs(number: int) -> Path:
    return Path("/sys/dev/block/{}:{}".format(os.major(number), os.minor(number))).resolve()


def hardware_id(folder: Path) -> str:
    whole, part = (
        (folder.parent, (folder / "partition").read_text()) if (folder / "partition").exists() else (folder, "")
    )
    for name in ("wwid", "device/wwid"):
        with contextlib.suppress(OSError):
            return (whole / name).read_bytes().hex() + part
    return ""


def may_hang(folder: Path) -> bool:
    """Judged from sysfs alone, down to the bottom of the stack."""
    whole = folder.parent if (folder / "partition").exists() else folder
    backing_file = whole / "loop/backing_file"
    if NEVER_OPENED.match(whole.name) or (backing_file.exists() and PODS_VOLUME.search(backing_file.read_text())):
        return True
    return any(may_hang(lower.resolve()) for lower in whole.glob("slaves/*"))


def is_plain_disk(folder: Path, names: List[str]) -> bool:
    """A disk or a partition, or a loop device that the host has given a disk's name."""
    if names == [CLAIMED_DEVICE]:
        return True
    short_names = [os.path.basename(name) for name in names if os.path.dirname(name) == "/dev"]
    return any(not STACKED.match(name) for name in short_names) and not may_hang(folder)


def all_devices(listed: Sequence[str]) -> Iterator[Tuple[int, List[str]]]:
    for number, names in device_names(listed).items():
        size = sysfs(number) / "size"
        if size.exists() and size.read_text().strip() != "0":
            yield number, names


def usable_devices(listed: Sequence[str]) -> Iterator[Tuple[int, List[str]]]:
    for number, names in all_devices(listed):
        if is_plain_disk(sysfs(number), names) or set(names) & set(listed):
            yield number, names
