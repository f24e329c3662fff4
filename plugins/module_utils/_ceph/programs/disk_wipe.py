"""Wipes a deleted cluster's disks and its monitors' folders."""

import os
import re
import shutil
from pathlib import Path
from typing import Dict, List, NamedTuple, Sequence

from .block_devices import Json, claimed_devices, sysfs_of
from .bluestore_labels import LABEL_BYTES, LABEL_OFFSETS, erase_labels, parse_label
from .disk_encryption import close_encrypted, is_encrypted_by_this_cluster
from .disk_erasing import (
    LVM_BYTES,
    deactivate_group,
    empty_volumes,
    erase_start,
    give_up_volumes,
    has_found_another_use,
    open_unless_in_use,
    overwrite,
    size_of,
    takes_the_whole_disk,
    volume_has_found_another_use,
)
from .disk_lvm import Group, Volume, activate_volume, is_of_this_cluster, osd_part
from .disk_survey import groups_on_node, survey

# The node's dataDirHostPath, in a Job that wipes.
HOST_FOLDER = Path("/host")


class Sanitize(NamedTuple):
    method: str
    source: str
    passes: int


def overwrite_from(start: int, descriptor: int, how: Sanitize) -> None:
    """What lies before the start is how the next Job finds this disk, should this one be cut short."""
    for _pass in range(how.passes):
        overwrite(descriptor, start, size_of(descriptor), how.source)


def keep_label_in_front(descriptor: int) -> None:
    """Where only a copy further in is left, which is about to be overwritten."""
    blocks = (os.pread(descriptor, LABEL_BYTES, offset) for offset in LABEL_OFFSETS)
    os.pwrite(descriptor, next(block for block in blocks if parse_label(block)), 0)
    os.fsync(descriptor)


def receipts_folder() -> Path:
    return HOST_FOLDER / ("wiped-" + os.environ["ROOK_FSID"])


def write_receipt(uuid: str, method: str) -> None:
    """Once the label is gone, only this tells a wiped disk from a missing one. A claim's Job needs none."""
    if not HOST_FOLDER.is_dir():
        return
    folder = receipts_folder()
    folder.mkdir(exist_ok=True)
    with open(str(folder / re.sub(r"[^\w-]", "_", uuid)), "w", encoding="utf-8") as file:
        file.write(method)
        file.flush()
        os.fsync(file.fileno())


def read_receipts() -> Dict[str, str]:
    return {path.name: path.read_text() for path in receipts_folder().glob("*") if path.stat().st_size}


def receipt_name(part: Json) -> str:
    """The OSD's uuid for its data, and UUID-db or UUID-wal for its metadata."""
    role = part.get("role", "block")
    return str(part["uuid"]) if role == "block" else "{}-{}".format(part["uuid"], role)


def wipe_disk(path: str, receipt: str, how: Sanitize) -> None:
    if has_found_another_use(path):
        write_receipt(receipt, "reused")
        return
    with open_unless_in_use(path) as descriptor:
        if how.method == "complete":
            keep_label_in_front(descriptor)
            overwrite_from(LABEL_BYTES, descriptor, how)
        write_receipt(receipt, how.method)
    erase_labels(path)


def overwrite_volumes(group: Group, volumes: List[Volume], how: Sanitize) -> None:
    """On a disk that is all ours, the free space is overwritten too. It may have held the share of a replaced OSD."""
    if takes_the_whole_disk(group, volumes):
        deactivate_group(group)
        starts = dict.fromkeys(group.disks.values(), LVM_BYTES)
    else:
        starts = {activate_volume(group, volume): 0 for volume in volumes}
    for path, start in starts.items():
        with open_unless_in_use(path) as descriptor:
            overwrite_from(start, descriptor, how)


def wipe_group(group: Group, how: Sanitize) -> None:
    """Wipes the volumes that carry this cluster's fsid. Any others in the group stay as they are."""
    ours = []
    for volume in filter(is_of_this_cluster, group.volumes):
        if volume_has_found_another_use(group, volume):
            write_receipt(receipt_name(osd_part(volume) or {}), "reused")
        else:
            ours.append(volume)
    if not ours and not takes_the_whole_disk(group, ours):
        return
    empty_volumes(group, ours)
    if how.method == "complete":
        overwrite_volumes(group, ours, how)
    for volume in ours:
        write_receipt(receipt_name(osd_part(volume) or {}), how.method)
    give_up_volumes(group, ours)


def wipe_encrypted_claim(path: str, how: Sanitize) -> None:
    """It takes no key. Without its header, nothing on the volume can be decrypted."""
    if how.method == "complete":
        close_encrypted(sysfs_of(path))
        with open_unless_in_use(path) as descriptor:
            overwrite_from(LABEL_BYTES, descriptor, how)
    erase_start(path)


def remove_monitor_folder(marker: Path) -> None:
    """The marker says whose folder it is, so it goes last."""
    data, folder = marker.parent, marker.parent.parent
    for path in [*data.iterdir(), *folder.iterdir()]:
        if path in (marker, data):
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(str(path))
        else:
            path.unlink()
    shutil.rmtree(str(folder))


def disk_carries_our_fsid(disk: Json) -> bool:
    return bool(disk["label"] and disk["label"]["fsid"] == os.environ["ROOK_FSID"])


def folder_carries_our_fsid(marker: Path) -> bool:
    return marker.read_text() == os.environ["ROOK_FSID"]


def raw_disks_to_wipe(disks: List[Json]) -> List[Json]:
    """The label of a metadata device names only its OSD, so it is wiped before the disk that shows whose that is."""
    data = [disk for disk in disks if disk_carries_our_fsid(disk)]
    uuids = {disk["label"]["uuid"] for disk in data}
    labelled = [disk for disk in disks if disk["label"] and disk not in data]
    metadata = [disk for disk in labelled if "role" in disk["label"] and disk["label"]["uuid"] in uuids]
    return [*metadata, *data]


def wipe(method: str, source: str, passes: str, listed: Sequence[str]) -> None:
    how = Sanitize(method, source, int(passes))
    for path in claimed_devices().values():
        if is_encrypted_by_this_cluster(path):
            wipe_encrypted_claim(path, how)
    disks = survey(listed)
    for disk in raw_disks_to_wipe(disks):
        wipe_disk(disk["path"], receipt_name(disk["label"]), how)
    if any(disk["volumes"] or disk["group"] for disk in disks):
        for group in groups_on_node(listed):
            wipe_group(group, how)
    for marker in HOST_FOLDER.glob("mon-*/data/cluster_fsid"):
        if folder_carries_our_fsid(marker):
            remove_monitor_folder(marker)
    unread = [disk for disk in disks if not disk["label"] and disk["obstacle"].startswith("cannot be read")]
    if unread:
        problems = "; ".join("{path} {obstacle}".format(**disk) for disk in unread)
        raise SystemExit(problems + ". It may hold this cluster's data; mend it or detach it")
