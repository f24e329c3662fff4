"""Where new OSDs get their database and their log: a share of a `metadataDevice`, or claims of their own.

A disk whose metadata has no place is skipped. It never becomes an OSD without, since that could not be mended later.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from ...programs.block_devices import CLAIMED_DEVICES
from ...spec.storage import SMALLEST_DATABASE_MB
from .. import device_sets, vacancies
from . import format_conditions, leftovers
from .disk import Disk
from .half_made_osd_conditions import has_never_started
from .orders import EXTENT_BYTES, NEARLY, MetadataOrder, free_bytes, new_osds, usable_bytes
from .selection import SelectedDisk
from .state import ClusterWithDisks
from .surveys import Survey

# The conditions for a disk that holds data, without those on how it is selected and on its size.
CONDITIONS = (
    format_conditions.must_hold_no_osd_of_this_cluster,
    format_conditions.must_hold_no_osd_of_another_cluster,
    format_conditions.must_be_blank_readable_and_unused,
    format_conditions.mapped_device_must_be_a_logical_volume_or_multipath,
)


@dataclass
class Shares:
    # Both are by the name of the disk for the data.
    orders: dict[str, list[MetadataOrder]] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)


def reason_not_to_use(cluster: ClusterWithDisks, place: str, survey: Survey, path: str) -> str:
    """Why no metadata may be written to this device. Empty if it is blank, or has only our metadata in its group."""
    disk = survey.disk_named(path)
    if not disk:
        return "does not exist"
    if disk.group and all(volume.role == "db" for volume in disk.volumes):
        return ""
    if device_sets.claim_at(place) and _has_leftover_label(cluster, disk):
        return disk.obstacle
    candidate = format_conditions.Candidate(cluster, place, disk)
    return next((reason for condition in CONDITIONS if (reason := condition(candidate))), "")


def _has_leftover_label(cluster: ClusterWithDisks, disk: Disk) -> bool:
    """Whether the volume has the metadata of a replaced or half-made OSD. It is asked only if the data is blank."""
    if not disk.label or disk.parts[0].is_data:
        return False
    return disk.uuid in vacancies.destroyed_uuids(cluster) or has_never_started(cluster, disk.uuid)


def share_out(cluster: ClusterWithDisks, place: str, as_surveyed: Survey, ready: Sequence[SelectedDisk]) -> Shares:
    """Finds a place for the metadata of each disk that is otherwise ready to be formatted."""
    shares = Shares()
    survey = leftovers.without_leftovers(cluster, as_surveyed)
    if device_sets.claim_at(place):
        for selected in ready:
            _use_the_claims(cluster, place, survey, selected, shares)
        return shares
    # What is still free on each metadata device, by its real path.
    room: dict[str, int] = {}
    for selected in ready:
        path = selected.config.metadata_path
        disk = survey.disk_named(path)
        if path and (reason := reason_not_to_use(cluster, place, survey, path)):
            shares.refusals[selected.name] = f"needs the metadataDevice {path}, which {reason}"
        elif disk:
            room.setdefault(disk.path, free_bytes(disk))
            _take_a_share(selected, disk, _size_of_share(cluster, place, as_surveyed, selected, ready), room, shares)
            _add_advice_on_removed_osds(cluster, selected, disk, shares)
    return shares


def _use_the_claims(
    cluster: ClusterWithDisks, place: str, survey: Survey, selected: SelectedDisk, shares: Shares
) -> None:
    data_claim = device_sets.claim_at(place)
    for role in device_sets.claims_of_osd(cluster.claims, data_claim):
        if role == "block":
            continue
        path = CLAIMED_DEVICES[role]
        disk = survey.disk_named(path)
        if reason := reason_not_to_use(cluster, place, survey, path):
            claim = device_sets.claim_for(cluster.claims, role, data_claim)
            shares.refusals[selected.name] = f"needs the volume of {claim}, which {reason}"
        elif disk:
            order = MetadataOrder(role=role, name=path, bytes=disk.bytes, share=0, unfinished=disk.uuid)
            shares.orders.setdefault(selected.name, []).append(order)


def _size_of_share(
    cluster: ClusterWithDisks, place: str, as_surveyed: Survey, selected: SelectedDisk, ready: Sequence[SelectedDisk]
) -> int:
    """`databaseSizeMB`, or the size of the shares that the device has, or else an equal part of it."""
    path = selected.config.metadata_path
    disk = as_surveyed.disk_named(path) or Disk(path, [], 0)
    if disk.mapper == "lvm":
        return disk.bytes
    if selected.config.database_bytes:
        return selected.config.database_bytes
    if earlier := [volume.bytes for volume in disk.volumes if volume.finished]:
        return max(earlier)
    # A listed disk that is missing or skipped for now gets its part too.
    listed = cluster.selected_disks(place, as_surveyed) if cluster.selection_at(place).devices else []
    sharing = [each for each in listed if not cluster.osds_on(each.disk) and each.name not in disk.names] or ready
    sharing = [each for each in sharing if each.config.metadata_path in disk.names]
    sized = sum(each.config.database_bytes * new_osds(each) for each in sharing)
    others = sum(new_osds(each) for each in sharing if not each.config.database_bytes)
    return max(0, usable_bytes(disk) - sized) // max(others, 1) // EXTENT_BYTES * EXTENT_BYTES


def _take_a_share(selected: SelectedDisk, disk: Disk, share: int, room: dict[str, int], shares: Shares) -> None:
    path = selected.config.metadata_path
    count = new_osds(selected)
    if disk.mapper == "lvm" and (count > 1 or not room[disk.path]):
        problem = "is a logical volume, and so serves one OSD only"
    elif share < SMALLEST_DATABASE_MB * 2**20 * NEARLY:
        problem = "is too small to give each of its OSDs 1 GiB"
    elif room[disk.path] < share * (count - 1 + NEARLY):
        problem = f"has {room[disk.path] / 2**30:.1f} GiB free, and not {share * count / 2**30:.1f} GiB"
    else:
        room[disk.path] = max(0, room[disk.path] - share * count)
        order = MetadataOrder(role="db", name=path, bytes=disk.bytes, share=share, unfinished="")
        shares.orders[selected.name] = [order]
        return
    shares.refusals[selected.name] = f"needs the metadataDevice {path}, which {problem}"


def _add_advice_on_removed_osds(cluster: ClusterWithDisks, selected: SelectedDisk, disk: Disk, shares: Shares) -> None:
    if selected.name not in shares.refusals or not disk.group:
        return
    if unused := [volume.volume for volume in disk.volumes if volume.uuid not in cluster.osds_by_uuid]:
        shares.refusals[selected.name] += (
            f". To free the shares of removed OSDs, run there: lvremove {' '.join(unused)}"
        )
    else:
        shares.refusals[selected.name] += ". To give it the share of a failed OSD, run ceph_replace_osd"
