"""What is on each disk, and why it must not be written. Nothing here writes."""

import errno
import os
import re
import subprocess
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence

from .block_devices import CLAIMED_DEVICE, Json, hardware_id, may_hang, sysfs, usable_devices
from .bluestore_labels import read_label

OWN_SIGNATURE = "ceph_bluestore"


def signatures(path: str) -> List[str]:
    found = subprocess.check_output(["wipefs", "--no-act", "--noheadings", "--output=TYPE", path])
    return sorted(set(found.decode().split()))


def obstacle(path: str, folder: Path) -> str:
    """Why a disk must not be written, apart from any BlueStore label."""
    if any(folder.glob("*/partition")):
        return "has partitions"
    found = [each for each in signatures(path) if each != OWN_SIGNATURE]
    if found:
        return "has a partition table" if {"dos", "gpt"} & set(found) else "holds " + ", ".join(found)
    if any(folder.glob("holders/*")):
        return "is part of another device"
    if (folder / "ro").read_text().strip() == "1":
        return "is read-only"
    if (folder / "partition").exists():
        whole = "/dev/" + folder.parent.name
        if read_label(whole) or set(signatures(whole)) - {"dos", "gpt", "PMBR"}:
            return "lies on a disk that is in use as a whole"
    os.close(os.open(path, os.O_RDONLY | os.O_EXCL))
    return ""


def is_our_finished_osd(label: Optional[Json]) -> bool:
    return bool(label and label["finished"] and label["fsid"] == os.environ["ROOK_FSID"])


def describe(number: int, names: List[str]) -> Json:
    folder, path = sysfs(number), os.path.realpath(names[0])
    is_partition = (folder / "partition").exists()
    disk = {
        "path": path,
        "names": names,
        "bytes": int((folder / "size").read_text()) * 512,
        "partition": is_partition,
        "rotational": ((folder.parent if is_partition else folder) / "queue/rotational").read_text().strip() == "1",
        "usb": any(re.fullmatch(r"usb\d+", part) for part in folder.parts),
        "label": None,
        "obstacle": "",
    }
    if names != [CLAIMED_DEVICE] and may_hang(folder):
        return {**disk, "obstacle": "is not a local disk"}
    try:
        disk["label"] = label = read_label(path)
        # Any other label may be in use by its own cluster, or be a leftover inside something that was made since.
        if not is_our_finished_osd(label):
            disk["obstacle"] = obstacle(path, folder)
    except OSError as error:
        disk["obstacle"] = "is in use" if error.errno == errno.EBUSY else "cannot be read: {}".format(error.strerror)
    except subprocess.CalledProcessError:
        disk["obstacle"] = "cannot be examined"
    return disk


def survey(listed: Sequence[str]) -> List[Json]:
    disks = []
    first_paths: Dict[Any, str] = {}
    for number, names in usable_devices(listed):
        disk = describe(number, names)
        first = first_paths.setdefault(hardware_id(sysfs(number)) or number, disk["path"])
        if first != disk["path"] and not (disk["label"] or disk["obstacle"]):
            disk["obstacle"] = "has the same hardware id as " + first
        disks.append(disk)
    return disks
