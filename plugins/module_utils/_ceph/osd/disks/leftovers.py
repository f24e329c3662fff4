"""The logical volumes that may be discarded when their disk is formatted.

They are those of our half-made OSDs (half_made_osd_conditions.py), and the metadata of an OSD that ceph_replace_osd has
destroyed. The data of a replaced or removed OSD is never among them.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from .. import vacancies
from .disk import Disk, Part
from .half_made_osd_conditions import half_made_volumes
from .state import ClusterWithDisks
from .surveys import Survey


def leftover_volumes(cluster: ClusterWithDisks, survey: Survey) -> list[Part]:
    destroyed = vacancies.destroyed_uuids(cluster)
    ours = [part for part in survey.parts if part.volume and part.fsid == cluster.fsid]
    replaced_metadata = [part for part in ours if part.uuid in destroyed and not part.is_data]
    return [*half_made_volumes(cluster, survey), *replaced_metadata]


def without_leftovers(cluster: ClusterWithDisks, survey: Survey) -> Survey:
    """The survey as it will be once they are discarded."""
    leftovers = leftover_volumes(cluster, survey)
    return replace(survey, disks=tuple(_without(disk, leftovers) for disk in survey.disks))


def _without(disk: Disk, leftovers: Collection[Part]) -> Disk:
    staying = tuple(volume for volume in disk.volumes if volume not in leftovers)
    freed = sum(volume.bytes for volume in disk.volumes if volume in leftovers)
    is_all_ours = disk.group or (disk.mapper == "lvm" and disk.volumes)
    if is_all_ours and not staying:
        return replace(disk, volumes=(), group=None, obstacle="")
    if disk.group:
        return replace(disk, volumes=staying, group={**disk.group, "free_bytes": disk.group["free_bytes"] + freed})
    return disk


def to_discard(cluster: ClusterWithDisks, survey: Survey, paths: Sequence[str]) -> list[list[str]] | None:
    """The `leftovers` of an order that writes to these disks. A half-made OSD goes whole, from whichever disks."""
    disks = [disk for disk in map(survey.disk_named, paths) if disk]
    if not any(disk.group or disk.volumes for disk in disks):
        return None
    leftovers = leftover_volumes(cluster, survey)
    uuids = {volume.uuid for disk in disks for volume in disk.volumes if volume in leftovers}
    return [[volume.uuid, volume.role] for volume in leftovers if volume.uuid in uuids]
