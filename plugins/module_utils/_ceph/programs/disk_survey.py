"""What is on each disk, and why it must not be written. Nothing here writes."""

import errno
import os
import re
import subprocess
from pathlib import Path
from typing import Any, Dict, List, Optional, Sequence

from .block_devices import (
    Json,
    attribute,
    hardware_id,
    holders,
    is_claimed,
    mapper_kind,
    may_hang,
    model_and_serial,
    sysfs,
    usable_devices,
    whole_disk,
)
from .bluestore_labels import read_label
from .disk_encryption import opened, our_subsystem, read_header
from .disk_lvm import Group, is_our_group, mapper_uuid, osd_part, physical_volumes, read_groups
from .disk_tools import Failed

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


def label_and_obstacle(path: str, folder: Path) -> Json:
    label = read_label(path)
    # Any other label may be in use by its own cluster, or be a leftover inside something that was made since.
    if is_our_finished_osd(label):
        return {"label": label}
    try:
        return {"label": label, "obstacle": obstacle(path, folder)}
    except OSError as error:
        return {"label": label, "obstacle": words_for(error)}
    except subprocess.CalledProcessError:
        return {"label": label, "obstacle": "cannot be examined"}


def words_for(error: OSError) -> str:
    return "is in use" if error.errno == errno.EBUSY else "cannot be read: {}".format(error.strerror)


def content_of_claim(path: str, folder: Path) -> Json:
    """A volume that this cluster has encrypted is judged by what is inside."""
    header = read_header(path)
    if not header or header.subsystem != our_subsystem():
        return label_and_obstacle(path, folder)
    if not header.has_key_slots:
        return {}
    with opened(path) as decrypted:
        content = label_and_obstacle(decrypted, sysfs(os.stat(decrypted).st_rdev))
    if content["label"]:
        content["label"]["encrypted"] = True
    return content


def content_by_lvm(number: int, groups: Sequence[Group]) -> Json:
    """The OSDs' logical volumes that are on this device, or that it is. Also the room in a group of ours."""
    content: Json = {}
    own_uuid = attribute(sysfs(number), "dm/uuid")
    for group in groups:
        here = [volume for volume in group.volumes if number in volume.disks or mapper_uuid(volume) == own_uuid]
        parts = [part for part in map(osd_part, here) if part]
        if parts:
            content["volumes"] = parts
        if number in group.disks and is_our_group(group):
            content["group"] = {"bytes": group.bytes, "free_bytes": group.free_bytes}
    return content


def content_of(number: int, names: List[str], path: str, groups: Sequence[Group]) -> Json:
    folder = sysfs(number)
    if is_claimed(names):
        return content_of_claim(path, folder)
    if may_hang(folder):
        return {"obstacle": "is not a local disk"}
    for multipath in holders(folder, "multipath"):
        return {"obstacle": "is a path of the multipath disk /dev/mapper/" + attribute(multipath, "dm/name")}
    by_lvm = content_by_lvm(number, groups)
    if by_lvm:  # an OSD may be opening it this moment, so it is not probed
        return {"obstacle": "holds an OSD's logical volume", **by_lvm}
    return label_and_obstacle(path, folder)


def describe(number: int, names: List[str], groups: Sequence[Group] = ()) -> Json:
    folder, path = sysfs(number), os.path.realpath(names[0])
    model, serial = model_and_serial(folder)
    disk = {
        "path": path,
        "names": names,
        "bytes": int((folder / "size").read_text()) * 512,
        "partition": (folder / "partition").exists(),
        "rotational": attribute(whole_disk(folder), "queue/rotational") == "1",
        "usb": any(re.fullmatch(r"usb\d+", part) for part in folder.parts),
        "mapper": "" if is_claimed(names) else mapper_kind(folder),
        "model": model,
        "serial": serial,
        "label": None,
        "obstacle": "",
        "volumes": [],
        "group": None,
    }
    try:
        return {**disk, **content_of(number, names, path, groups)}
    except OSError as error:
        return {**disk, "obstacle": words_for(error)}
    except Failed as failure:
        return {**disk, "obstacle": "cannot be read: {}".format(failure)}


def groups_on_node(listed: Sequence[str]) -> List[Group]:
    return read_groups(physical_volumes(usable_devices(listed)))


def survey(listed: Sequence[str]) -> List[Json]:
    devices = list(usable_devices(listed))
    of_lvm = physical_volumes(devices)
    try:
        groups, lvm_failure = read_groups(of_lvm), ""
    except Failed as failure:
        groups, lvm_failure = [], str(failure)

    disks = []
    first_paths: Dict[Any, str] = {}
    for number, names in devices:
        disk = describe(number, names, groups)
        if lvm_failure and (disk["path"] in of_lvm or disk["mapper"] == "lvm"):
            disk.update(label=None, obstacle="cannot be read: " + lvm_failure)
        first = first_paths.setdefault(hardware_id(sysfs(number)) or number, disk["path"])
        if first != disk["path"] and not (disk["label"] or disk["obstacle"]):
            disk["obstacle"] = "has the same hardware id as " + first
        disks.append(disk)
    return disks
