"""Finds an OSD's disks again when its pod starts, and fills the OSD's folder from them."""

import contextlib
import os
import shutil
import stat
import subprocess
from pathlib import Path
from typing import Any, Dict, List, Sequence, Tuple

from .block_devices import (
    STACKED,
    Device,
    all_devices,
    attribute,
    claimed_devices,
    devices_below,
    hardware_id,
    is_plain_disk,
    mapper_kind,
    may_hang,
    sysfs,
    sysfs_of,
    usable_devices,
)
from .bluestore_labels import read_label, size_in_label
from .disk_encryption import close_encrypted, grow_to_its_device, open_encrypted, read_header, remove_mapping
from .disk_lvm import (
    Group,
    Volume,
    activate_volume,
    active_device,
    mapped_devices,
    osd_part,
    physical_volumes,
    read_groups,
    was_made_for_an_osd,
)
from .disk_tools import Failed, run

ROTATED_KEY = Path("/etc/ceph-keyring/keyring")
# The name in the OSD's folder of the device with each role.
FILE_NAMES = {"block": "block", "db": "block.db", "wal": "block.wal"}


# A raw OSD on a node's disk


def devices_holding(uuid: str, devices: Sequence[Device]) -> List[str]:
    """Devices are asked one at a time, so that a broken one hides no other."""
    found: Dict[Any, str] = {}
    for number, names in devices:
        with contextlib.suppress(OSError):
            if not any(sysfs(number).glob("holders/*")) and (read_label(names[0]) or {}).get("uuid") == uuid:
                found.setdefault(hardware_id(sysfs(number)) or number, os.path.realpath(names[0]))
    return list(found.values())


def find_osd(uuid: str, last_known: str) -> List[str]:
    """As few devices as possible are read: one that waits for this OSD would keep it from ever starting."""
    devices = list(all_devices([last_known] if last_known else []))
    plain = [(number, names) for number, names in devices if is_plain_disk(sysfs(number), names)]
    local = [(number, names) for number, names in devices if not may_hang(sysfs(number))]
    known = [(number, names) for number, names in local if last_known in names]
    multipath = [each for each in local if mapper_kind(sysfs(each[0])) == "multipath"]
    # Loop, RAID and ZFS devices get new numbers too.
    may_be_stacked = not last_known or STACKED.match(os.path.basename(last_known))
    stacked = [each for each in local if each not in plain and not mapper_kind(sysfs(each[0]))]
    for candidates in (known, plain, multipath, stacked if may_be_stacked else []):
        found = devices_holding(uuid, candidates)
        if found:
            return found
    return []


def raw_device(osd_id: str, uuid: str, last_known: str) -> str:
    found = find_osd(uuid, last_known)
    if len(found) != 1:
        raise Failed("{} disks on this node hold osd.{} ({})".format(len(found), osd_id, uuid))
    return found[0]


# An OSD on logical volumes


def volumes_on(devices: Sequence[Device], uuid: str) -> Dict[str, Tuple[Group, Volume]]:
    """The OSD's volumes on these devices, by role."""
    found = {}
    for group in read_groups(physical_volumes(devices)):
        for volume in group.volumes:
            part = osd_part(volume)
            if part and part["uuid"] == uuid:
                found[part["role"]] = (group, volume)
    return found


def roles_of(block: Volume) -> List[str]:
    """The parts that the OSD was made with."""
    return ["block", *(role for role in ("db", "wal") if block.tags.get("ceph.{}_uuid".format(role)))]


def find_volumes(uuid: str, last_known: str) -> Dict[str, Tuple[Group, Volume]]:
    """Stacked devices are read only if the plain disks do not have the whole OSD."""
    listed = [last_known] if last_known else []
    found = volumes_on(list(usable_devices(listed)), uuid)
    if "block" in found and set(roles_of(found["block"][1])) <= set(found):
        return found
    no_volumes = [each for each in all_devices(listed) if mapper_kind(sysfs(each[0])) != "lvm"]
    return volumes_on(no_volumes, uuid)


def drop_stale_mapping(volume: Volume) -> None:
    """A disk that has gone and come back is a new device. Its volume would go on pointing at the old one."""
    folder = active_device(volume)
    if folder and not any(sysfs(number) in devices_below(folder) for number in volume.disks):
        close_encrypted(folder)
        remove_mapping(folder)


def lvm_devices(osd_id: str, uuid: str, last_known: str) -> Dict[str, str]:
    """The OSD's devices by role, active and decrypted."""
    found = find_volumes(uuid, last_known)
    if "block" not in found:
        raise Failed("no logical volume on this node holds osd.{} ({})".format(osd_id, uuid))
    for _group, volume in found.values():
        drop_stale_mapping(volume)
    _group, block = found["block"]
    devices = {}
    for role in roles_of(block):
        # The uuid of a logical volume, or of a partition that ceph-volume has used as it is.
        device_uuid = block.tags["ceph.{}_uuid".format(role)]
        path = activate_volume(*found[role]) if role in found else "/dev/disk/by-partuuid/" + device_uuid
        if not os.path.exists(path):
            raise Failed("the disk with the {} of osd.{} is not on this node".format(FILE_NAMES[role], osd_id))
        devices[role] = open_encrypted(path, device_uuid) if block.tags.get("ceph.encrypted") == "1" else path
    return devices


# An OSD on claims


def claims_devices(osd_id: str, uuid: str) -> Dict[str, str]:
    """The OSD's devices by role, decrypted."""
    devices = {}
    for role, path in claimed_devices().items():
        devices[role] = path
        if read_header(path):
            devices[role] = open_encrypted(path)
            grow_to_its_device(devices[role])
        if (read_label(devices[role]) or {}).get("uuid") != uuid:
            raise Failed("the volume at {} does not hold osd.{} ({})".format(path, osd_id, uuid))
    return devices


def has_grown(device: str) -> bool:
    return int(attribute(sysfs_of(device), "size")) * 512 > size_in_label(device) * 1.001


def use_new_room(folder: Path, devices: Dict[str, str]) -> None:
    if any(has_grown(device) for device in devices.values()):
        run("ceph-bluestore-tool", "bluefs-bdev-expand", "--path", str(folder))


# The OSD's folder


def fill_folder(osd_id: str, devices: Dict[str, str], own_device_files: bool) -> Path:
    folder = Path("/var/lib/ceph/osd/ceph-" + osd_id)
    for leftover in folder.iterdir():
        leftover.unlink()
    subprocess.check_call(
        ["ceph-bluestore-tool", "prime-osd-dir", "--no-mon-config", "--dev", devices["block"], "--path", str(folder)]
    )
    if ROTATED_KEY.exists():
        (folder / "keyring").write_bytes(ROTATED_KEY.read_bytes())
    for role, device in devices.items():
        if own_device_files:
            os.mknod(str(folder / FILE_NAMES[role]), stat.S_IFBLK | 0o600, os.stat(device).st_rdev)
        else:
            (folder / FILE_NAMES[role]).symlink_to(device)
    return folder


def give_to_ceph(folder: Path) -> None:
    for path in [folder, *folder.iterdir()]:
        shutil.chown(str(path), "ceph", "ceph")


def activate(osd_id: str, uuid: str, last_known: str = "") -> None:
    if claimed_devices():
        devices = claims_devices(osd_id, uuid)
        # Each container gets its own file for a claim, which only root may open.
        folder = fill_folder(osd_id, devices, own_device_files=True)
        use_new_room(folder, devices)
    else:
        folder = fill_folder(osd_id, {"block": raw_device(osd_id, uuid, last_known)}, own_device_files=False)
    give_to_ceph(folder)


def activate_lvm(osd_id: str, uuid: str, last_known: str = "") -> None:
    # The node's udev gives a device-mapper device back to root whenever it has been written.
    give_to_ceph(fill_folder(osd_id, lvm_devices(osd_id, uuid, last_known), own_device_files=True))


# After the OSD has stopped for good


def close(uuid: str, last_known: str = "") -> None:
    """Has the kernel forget the OSD's key and let go of its disk. Nothing is written, and `activate` undoes it."""
    if claimed_devices():
        for path in claimed_devices().values():
            close_encrypted(sysfs_of(path))
        return
    # By the name that the volume was given, because a disk that has died or is gone shows no tags.
    name_ends = "-osd--block--" + uuid.replace("-", "--")
    to_remove = {folder for folder in mapped_devices() if attribute(folder, "dm/name").endswith(name_ends)}
    to_close = set(to_remove)
    for _group, volume in find_volumes(uuid, last_known).values():
        folder = active_device(volume)
        if folder:
            to_close.add(folder)
        if folder and was_made_for_an_osd(volume):
            to_remove.add(folder)
    for folder in to_close:
        close_encrypted(folder)
    for folder in to_remove:
        remove_mapping(folder)
