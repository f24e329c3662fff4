"""The label by which a disk is known as an OSD's."""

import contextlib
import os
import struct
from typing import Optional

from .block_devices import Json, sysfs

LABEL_MAGIC = b"bluestore block device\n"
LABEL_BYTES = 4096
# Since Ceph 19 there are copies, so a disk whose start was wiped can still hold a whole OSD.
LABEL_OFFSETS = (0, 2**30, 10 * 2**30, 100 * 2**30, 1000 * 2**30)
# By the description in a label. The label of such a device names its OSD, but no cluster.
METADATA_ROLES = {"bluefs db": "db", "bluefs wal": "wal"}


def parse_label(block: bytes) -> Optional[Json]:
    if not block.startswith(LABEL_MAGIC):
        return None
    position = 60 + 6 + 16 + 8 + 8  # the text header, then encoding header, uuid, size and birth time

    def number() -> int:
        nonlocal position
        position += 4
        return int(struct.unpack_from("<I", block, position - 4)[0])

    def text() -> str:
        nonlocal position
        length = number()
        position += length
        return block[position - length : position].decode(errors="replace")

    description, fields = "", {}
    with contextlib.suppress(struct.error):  # a damaged label still marks the disk as used
        description = text()
        for _index in range(number()):
            key = text()
            fields[key] = text()
    uuid = block[len(LABEL_MAGIC) : 59].decode(errors="replace")
    if description in METADATA_ROLES:
        return {"uuid": uuid, "fsid": "", "finished": False, "role": METADATA_ROLES[description]}
    return {"uuid": uuid, "fsid": fields.get("ceph_fsid", ""), "finished": "whoami" in fields and "ready" in fields}


def read_label(path: str) -> Optional[Json]:
    # Further into a disk that has partitions, a label is a partition's own.
    offsets = LABEL_OFFSETS[:1] if any(sysfs(os.stat(path).st_rdev).glob("*/partition")) else LABEL_OFFSETS
    with open(path, "rb", buffering=0) as device:
        labels = (parse_label(os.pread(device.fileno(), LABEL_BYTES, offset)) for offset in offsets)
        return next(filter(None, labels), None)


def size_in_label(path: str) -> int:
    """The bytes that BlueStore takes the device to have. It is endless if the label in front is damaged."""
    with open(path, "rb", buffering=0) as device:
        block = device.read(LABEL_BYTES)
    return int(struct.unpack_from("<Q", block, 60 + 6 + 16)[0]) if parse_label(block) else 2**64


def erase_labels(path: str) -> None:
    with open(path, "r+b", buffering=0) as device:
        for offset in reversed(LABEL_OFFSETS):  # the one in front says that the disk has found no other use
            if parse_label(os.pread(device.fileno(), LABEL_BYTES, offset)):
                os.pwrite(device.fileno(), bytes(LABEL_BYTES), offset)
        os.fsync(device.fileno())
