"""Wipes a deleted cluster's disks and its monitors' folders."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Dict, Sequence

from .block_devices import Json
from .bluestore_labels import LABEL_BYTES, LABEL_OFFSETS, erase_labels, parse_label
from .disk_survey import OWN_SIGNATURE, signatures, survey

# The node's dataDirHostPath, in a Job that wipes.
HOST_FOLDER = Path("/host")
CHUNK_BYTES = 4 * 2**20
FLUSH_BYTES = 256 * 2**20
BLUEFS_SUPERBLOCK = range(LABEL_BYTES, 2 * LABEL_BYTES)


def overwrite(descriptor: int, start: int, end: int, source: str) -> None:
    position, flushed = start, start
    while position < end:
        length = min(CHUNK_BYTES, end - position)
        position += os.pwrite(descriptor, os.urandom(length) if source == "random" else bytes(length), position)
        if position - flushed >= FLUSH_BYTES or position == end:  # unwritten pages count against the pod's memory
            os.fsync(descriptor)
            flushed = position


def overwrite_all_but_the_label(descriptor: int, source: str, passes: int) -> None:
    """The label is how the next Job finds this disk, should this one be cut short."""
    size = os.lseek(descriptor, 0, os.SEEK_END)
    for _pass in range(passes):
        overwrite(descriptor, LABEL_BYTES, size, source)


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


def has_signature_over_bluefs(path: str) -> bool:
    """No client's data lies in that block, so a signature there is not from an image that the OSD stores."""
    offsets = subprocess.check_output(["wipefs", "--no-act", "--noheadings", "--output=OFFSET", path])
    return any(int(offset, 16) in BLUEFS_SUPERBLOCK for offset in offsets.split())


def has_found_another_use(path: str) -> bool:
    """Whether something was made over a removed OSD.

    A file system can leave a copy of the label further in. An md RAID leaves even the one in front.
    """
    with open(path, "rb", buffering=0) as device:
        starts_with_label = parse_label(device.read(LABEL_BYTES))
    if starts_with_label:
        return has_signature_over_bluefs(path)
    return bool(set(signatures(path)) - {OWN_SIGNATURE})


def open_unless_in_use(path: str) -> int:
    """Fails while an OSD still runs on the disk."""
    return os.open(path, os.O_RDWR | os.O_EXCL)


def wipe_disk(path: str, uuid: str, method: str, source: str, passes: int) -> None:
    if has_found_another_use(path):
        write_receipt(uuid, "reused")
        return
    descriptor = open_unless_in_use(path)
    try:
        if method == "complete":
            keep_label_in_front(descriptor)
            overwrite_all_but_the_label(descriptor, source, passes)
        write_receipt(uuid, method)
    finally:
        os.close(descriptor)
    erase_labels(path)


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


def wipe(method: str, source: str, passes: str, listed: Sequence[str]) -> None:
    disks = survey(listed)
    for disk in disks:
        if disk_carries_our_fsid(disk):
            wipe_disk(disk["path"], disk["label"]["uuid"], method, source, int(passes))
    for marker in HOST_FOLDER.glob("mon-*/data/cluster_fsid"):
        if folder_carries_our_fsid(marker):
            remove_monitor_folder(marker)
    unread = [disk for disk in disks if not disk["label"] and disk["obstacle"].startswith("cannot be read")]
    if unread:
        problems = "; ".join("{path} {obstacle}".format(**disk) for disk in unread)
        raise SystemExit(problems + ". It may hold this cluster's data; mend it or detach it")
