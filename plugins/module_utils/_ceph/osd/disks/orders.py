"""What a Job is told about each disk that it is to format, and in which format. programs/disk_preparation.py reads it.

As in Rook, an OSD on a node's disk is raw unless it is encrypted, shares its disk, has a metadata device or lies on a
logical volume. Those are made by `ceph-volume lvm`. An OSD on a claim is always raw.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypedDict

from ...record.cluster import OsdReplacement
from .disk import Disk
from .selection import SelectedDisk

# LVM's unit, of which it keeps about one for itself on each disk.
EXTENT_BYTES = 4 * 2**20
# So a volume may come out this much smaller than planned.
NEARLY = 0.99


class MetadataOrder(TypedDict):
    # `db` or `wal`.
    role: str
    name: str
    bytes: int
    # The size of each OSD's logical volume on it. 0 for the volume of a claim, which is used as it is.
    share: int
    # The uuid in a label that the Job may erase.
    unfinished: str


Order = TypedDict(
    "Order",
    {
        "name": str,
        "bytes": int,
        "class": str,
        # The uuid of our own half-made OSD, whose label the Job may erase.
        "unfinished": str,
        # The uuid of another cluster's OSD, which the user has confirmed may be wiped.
        "given_up": str,
        # Ceph's options for while the disk is formatted.
        "options": dict[str, str],
        # One entry for each OSD to make: the vacant id that it takes, or None for a new one.
        "ids": list[int | None],
        # The size of each OSD's logical volume. 0 for a raw OSD.
        "share": int,
        "encrypted": bool,
        "claim": str,
        "metadata": list[MetadataOrder],
        # The uuid and the role of each logical volume to discard first. None if the disks have nothing of LVM.
        "leftovers": list[list[str]] | None,  # pylint: disable=unsupported-binary-operation
    },
)


def usable_bytes(disk: Disk) -> int:
    """What logical volumes can take of the disk in all."""
    if disk.group:
        return int(disk.group["bytes"])
    return disk.bytes if disk.mapper == "lvm" else (disk.bytes // EXTENT_BYTES - 1) * EXTENT_BYTES


def free_bytes(disk: Disk) -> int:
    return int(disk.group["free_bytes"]) if disk.group else usable_bytes(disk)


def osds_to_make(selected: SelectedDisk) -> int:
    """How many of its `osdsPerDevice` the disk lacks, and has room for."""
    disk = selected.disk
    count = selected.config.osd_count
    if not disk or not disk.parts:
        return count
    if not disk.group:
        return 0 if disk.volumes or disk.has_finished_osd else count
    fitting = int(free_bytes(disk) / (usable_bytes(disk) // count * NEARLY))
    return max(0, min(count - len(disk.volumes), fitting))


def is_for_lvm(selected: SelectedDisk) -> bool:
    config = selected.config
    is_logical_volume = selected.disk is not None and selected.disk.mapper == "lvm"
    return config.is_encrypted or config.osd_count > 1 or bool(config.metadata_path) or is_logical_volume


def new_osds(selected: SelectedDisk) -> int:
    """How many OSDs a disk gets that is to be formatted. One that is wiped first gets them all."""
    return osds_to_make(selected) or selected.config.osd_count


def order_for(selected: SelectedDisk, metadata: list[MetadataOrder], options: Mapping[str, str], claim: str) -> Order:
    disk = selected.disk or Disk(selected.name, [], 0)
    is_lvm = is_for_lvm(selected) and not claim
    return {
        "name": selected.name,
        "bytes": disk.bytes,
        "class": selected.device_class or disk.detected_class,
        "unfinished": "" if disk.has_finished_osd else disk.uuid,
        "given_up": disk.uuid if disk.has_finished_osd else "",
        "options": dict(options),
        "ids": [None] * new_osds(selected),
        "share": usable_bytes(disk) // selected.config.osd_count if is_lvm else 0,
        "encrypted": selected.config.is_encrypted,
        "claim": claim,
        "metadata": metadata,
        "leftovers": None,
    }


def paths_of(order: Order) -> list[str]:
    """All the devices that the order writes to."""
    return [order["name"], *(metadata["name"] for metadata in order["metadata"])]


def is_as_the_spec_says(order: Order, selected_disks: Sequence[SelectedDisk]) -> bool:
    """Whether the order has the format that the spec asks for by now. The order of an earlier release has none."""
    selected = next((each for each in selected_disks if each.name == order["name"]), None)
    if not selected or "share" not in order or order["encrypted"] != selected.config.is_encrypted:
        return False
    if order["claim"]:
        return True
    wanted_paths = [selected.config.metadata_path] if selected.config.metadata_path else []
    wanted_share = usable_bytes(selected.disk) // selected.config.osd_count if selected.disk else 0
    is_same_share = abs(order["share"] - wanted_share) <= EXTENT_BYTES if is_for_lvm(selected) else not order["share"]
    return paths_of(order)[1:] == wanted_paths and is_same_share


def in_words(order: Order, replacements: Mapping[str, OsdReplacement]) -> list[str]:
    """What the plan says about the order. Nothing for a new raw OSD that has its disk to itself."""
    count = len(order["ids"])
    facts = []
    if vacant := [f"osd.{osd_id}" for osd_id in order["ids"] if osd_id is not None]:
        facts.append(f"replaces {', '.join(vacant)}")
    if order["share"]:
        facts.append(f"{count} OSDs of {_gibibytes(order['share'])} on LVM" if count > 1 else "on LVM")
    if order["encrypted"]:
        facts.append("encrypted")
    for metadata in order["metadata"]:
        what = "database" if metadata["role"] == "db" else "log"
        size = _gibibytes(metadata["share"] or metadata["bytes"])
        facts.append(f"{'each ' if count > 1 else ''}with a {what} of {size} on {metadata['name']}")
    erased = {uuid for uuid, _role in order["leftovers"] or ()} | {each["unfinished"] for each in order["metadata"]}
    facts += [
        f"erases the old metadata of osd.{osd_id}" for osd_id, note in replacements.items() if note.uuid in erased
    ]
    return [f"{order['name']}: {', '.join(facts)}"] if facts else []


def _gibibytes(size: int) -> str:
    return f"{size / 2**30:.1f} GiB"
