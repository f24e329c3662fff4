"""Erasing the logical volumes and LUKS headers of OSDs. Whoever calls this has decided that they may go."""

import contextlib
import os
import subprocess
from typing import Iterator, List

from .block_devices import sysfs_of
from .bluestore_labels import LABEL_BYTES, erase_labels, parse_label
from .disk_encryption import HEADER_BYTES, close_encrypted, read_header
from .disk_lvm import (
    HEADER_UUID,
    UNFINISHED,
    Group,
    Volume,
    activate_volume,
    is_our_group,
    lvm,
    was_made_for_an_osd,
)
from .disk_survey import OWN_SIGNATURE, signatures

BLUEFS_SUPERBLOCK = range(LABEL_BYTES, 2 * LABEL_BYTES)
CHUNK_BYTES = 4 * 2**20
FLUSH_BYTES = 256 * 2**20
# The label and the metadata of a physical volume lie within this.
LVM_BYTES = 2**20
NO_KEY_SLOTS = b'{"keyslots": {}}'


@contextlib.contextmanager
def open_unless_in_use(path: str) -> Iterator[int]:
    """Fails while an OSD still runs on the device."""
    descriptor = os.open(path, os.O_RDWR | os.O_EXCL)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def size_of(descriptor: int) -> int:
    return os.lseek(descriptor, 0, os.SEEK_END)


def overwrite(descriptor: int, start: int, end: int, source: str = "zero") -> None:
    position, flushed = start, start
    while position < end:
        length = min(CHUNK_BYTES, end - position)
        position += os.pwrite(descriptor, os.urandom(length) if source == "random" else bytes(length), position)
        if position - flushed >= FLUSH_BYTES or position == end:  # unwritten pages count against the pod's memory
            os.fsync(descriptor)
            flushed = position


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


def volume_has_found_another_use(group: Group, volume: Volume) -> bool:
    """A volume keeps its tags when somebody makes something else on it."""
    path = activate_volume(group, volume)
    header = read_header(path)
    if header and volume.tags.get("ceph.encrypted") == "1":
        return header.uuid != volume.tags.get(HEADER_UUID, header.uuid)
    return has_found_another_use(path)


def erase_start(path: str) -> None:
    """Erases a LUKS header with its key slots, or BlueStore's labels. The start, which names the owner, is last."""
    close_encrypted(sysfs_of(path))
    with open_unless_in_use(path) as descriptor:
        if read_header(path):
            # Should this be cut short, the rest of the header then says that there is nothing to open.
            os.pwrite(descriptor, NO_KEY_SLOTS.ljust(LABEL_BYTES, b"\0"), LABEL_BYTES)
            os.fsync(descriptor)
        overwrite(descriptor, 2 * LABEL_BYTES, min(HEADER_BYTES, size_of(descriptor)))
        erase_labels(path)
        overwrite(descriptor, 0, 2 * LABEL_BYTES)


def takes_the_whole_disk(group: Group, volumes: List[Volume]) -> bool:
    return is_our_group(group) and len(volumes) == len(group.volumes)


def empty_volumes(group: Group, volumes: List[Volume]) -> None:
    """Their tags stay, so the next Job finds them again if this one is cut short."""
    for volume in volumes:
        erase_start(activate_volume(group, volume))


def deactivate_group(group: Group) -> None:
    if group.volumes:
        lvm(group.disks.values(), "vgchange", "--activate=n", group.name)


def give_up_volumes(group: Group, volumes: List[Volume]) -> None:
    """Removes emptied volumes, or only their tags if they are the user's. A disk with nothing left becomes blank."""
    paths = list(group.disks.values())
    if takes_the_whole_disk(group, volumes):
        deactivate_group(group)
        # In one write, where LVM's own commands would take three and could be cut short between them.
        with open_unless_in_use(paths[0]) as descriptor:
            overwrite(descriptor, 0, LVM_BYTES)
        return
    for volume in volumes:
        if was_made_for_an_osd(volume):
            lvm(paths, "lvremove", "--yes", volume.name)
        else:
            ours = [key for key in volume.tags if key.startswith("ceph.") or key in (UNFINISHED, HEADER_UUID)]
            lvm(paths, "lvchange", *["--deltag={}={}".format(key, volume.tags[key]) for key in ours], volume.name)
