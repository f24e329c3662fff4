"""Makes OSDs in ceph-volume's LVM mode.

The groups and volumes are made here and not by ceph-volume, so that each says from its first write whose it is.
Whatever a killed Job leaves is then provably ours: a physical volume by its uuid, a logical one by the tag UNFINISHED.
"""

import os
import uuid
from typing import Dict, List, Optional, Sequence, Set, Tuple

from .block_devices import Json, attribute, sysfs_of
from .bluestore_labels import erase_labels
from .disk_encryption import close_encrypted, read_header
from .disk_erasing import empty_volumes, give_up_volumes, volume_has_found_another_use
from .disk_lvm import (
    GROUP_PREFIX,
    HEADER_UUID,
    UNFINISHED,
    Group,
    Volume,
    active_device,
    is_of_this_cluster,
    is_our_group,
    lvm,
    mapper_uuid,
    mark_of_this_cluster,
    osd_part,
    read_groups,
    settings_for,
)
from .disk_survey import groups_on_node
from .disk_tools import Failed, run_ceph_volume

# An OSD's uuid, and the role of one of its parts: block, db or wal.
Part = Tuple[str, str]


def part_of(volume: Volume) -> Part:
    part = osd_part(volume) or {}
    return part.get("uuid", ""), part.get("role", "")


def may_discard(volume: Volume, leftovers: Set[Part]) -> bool:
    """Only what the order names. The data of a finished OSD is never discarded, even if an order should name it."""
    _uuid, role = part_of(volume)
    is_finished_data = role == "block" and UNFINISHED not in volume.tags
    return is_of_this_cluster(volume) and part_of(volume) in leftovers and not is_finished_data


def discard_leftovers(leftovers: Set[Part], listed: Sequence[str]) -> None:
    """Discards the volumes of half-made OSDs and the metadata of replaced ones, and any group of ours that is empty."""
    # The data's volume goes last, since its tag is the one that shows the whole OSD to be unfinished.
    for roles in (("db", "wal"), ("block",)):
        for group in groups_on_node(listed):
            doomed = [each for each in group.volumes if may_discard(each, leftovers) and part_of(each)[1] in roles]
            for volume in doomed:
                if volume_has_found_another_use(group, volume):
                    raise Failed("the logical volume {} has found another use, and is left alone".format(volume.name))
            if doomed or (is_our_group(group) and not group.volumes):
                empty_volumes(group, doomed)
                give_up_volumes(group, doomed)


def create_group(path: str) -> None:
    marked_uuid = mark_of_this_cluster() + uuid.uuid4().hex[:16]
    lvm([path], "pvcreate", "--norestorefile", "--uuid", marked_uuid, path)
    lvm([path], "vgcreate", GROUP_PREFIX + str(uuid.uuid4()), path)


def our_group_on(path: str) -> Group:
    return next(group for group in read_groups([path]) if is_our_group(group))


def extents_for(group: Group, wanted_bytes: int) -> int:
    """LVM keeps a little of each disk for itself, so the last volume may come out up to 1% smaller than planned."""
    if group.free_bytes < wanted_bytes * 0.99:
        raise Failed("the volume group {} has too little room".format(group.name))
    return min(wanted_bytes, group.free_bytes) // group.extent_bytes


def create_volume(disk: Json, wanted_bytes: int, name: str, tag: str) -> str:
    group = our_group_on(disk["path"])
    extents = extents_for(group, wanted_bytes)
    size = "--extents={}".format(extents)
    lvm([disk["path"]], "lvcreate", "--yes", size, "--name", name, "--addtag", tag, group.name)
    # Free space can still hold copies of an old label, far behind the start that LVM clears.
    erase_labels("/dev/{}/{}".format(group.name, name))
    return "{}/{}".format(group.name, name)


def take_listed_volume(disk: Json, tag: str, listed: Sequence[str]) -> str:
    wanted = attribute(sysfs_of(disk["path"]), "dm/uuid")
    for group in groups_on_node(listed):
        for volume in group.volumes:
            if mapper_uuid(volume) == wanted and not osd_part(volume):
                lvm(group.disks.values(), "lvchange", "--addtag", tag, volume.name)
                return volume.name
    raise Failed("LVM does not list {} as an unused logical volume".format(disk["path"]))


def unfinished_tag(osd_uuid: str, role: str) -> str:
    return "{}={}/{}/{}".format(UNFINISHED, os.environ["ROOK_FSID"], osd_uuid, role)


def volume_for(osd_uuid: str, role: str, disk: Json, wanted_bytes: int, listed: Sequence[str]) -> str:
    """The name of a volume on the disk, or of the disk itself if that is one, which is tagged as unfinished."""
    tag = unfinished_tag(osd_uuid, role)
    if disk["mapper"] == "lvm":
        return take_listed_volume(disk, tag, listed)
    return create_volume(disk, wanted_bytes, "osd-{}-{}".format(role, osd_uuid), tag)


def close_volumes(groups: List[Group], osd_uuid: str) -> None:
    """ceph-volume leaves them decrypted. The OSD's pod opens them with the key in its Secret, which proves that key."""
    for group in groups:
        for volume in group.volumes:
            folder = active_device(volume) if part_of(volume)[0] == osd_uuid else None
            if folder:
                close_encrypted(folder)


def make_osd(osd_uuid: str, osd_id: Optional[int], order: Json, disks: Dict[str, Json], listed: Sequence[str]) -> None:
    sizes = {"block": order["share"], **{each["role"]: each["share"] for each in order["metadata"]}}
    volumes = {role: volume_for(osd_uuid, role, disk, sizes[role], listed) for role, disk in disks.items()}
    groups = groups_on_node(listed)
    paths = [path for group in groups for path in group.disks.values()]

    arguments = ["--bluestore", "--no-systemd", "--osd-fsid", osd_uuid, "--crush-device-class", order["class"]]
    for role, name in volumes.items():
        arguments += ["--data" if role == "block" else "--block." + role, name]
    if order["encrypted"]:
        arguments.append("--dmcrypt")
    if osd_id is not None:
        arguments += ["--osd-id", str(osd_id)]
    run_ceph_volume("lvm", "prepare", *arguments, lvm_settings=settings_for(paths))

    close_volumes(groups, osd_uuid)
    for role in sorted(volumes, key=lambda role: role == "block"):
        header = read_header("/dev/" + volumes[role])
        header_tag = ["--addtag={}={}".format(HEADER_UUID, header.uuid)] if header else []
        lvm(paths, "lvchange", *header_tag, "--deltag", unfinished_tag(osd_uuid, role), volumes[role])


def make_osds(order: Json, disks: Dict[str, Json], listed: Sequence[str]) -> None:
    """Makes the order's OSDs. `disks` are by role, and each is blank or has a group of ours."""
    unfinished: Set[Part] = set()
    try:
        for disk in disks.values():
            if disk["mapper"] != "lvm" and not disk["group"]:
                create_group(disk["path"])
        for osd_id in order["ids"]:
            osd_uuid = str(uuid.uuid4())
            unfinished = {(osd_uuid, role) for role in disks}
            make_osd(osd_uuid, osd_id, order, disks, listed)
    except Failed as failure:
        try:
            discard_leftovers(unfinished, listed)
        except (Failed, OSError):
            raise failure from None  # the next Job discards them
        raise
