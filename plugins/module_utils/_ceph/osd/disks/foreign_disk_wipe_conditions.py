"""What must hold before `confirm_wipe` wipes a disk with another cluster's OSD, and formats it for ours.

CONDITIONS and `user_has_confirmed_this_very_disk` take the place of the DISK_CONDITIONS in format_conditions.py; all
else there still holds. After them:

- The `Destroy` action in _engine/safety/destruction.py asks for the confirmation again.
- A Job whose pod has not started is deleted by a run without the confirmation (`is_still_wanted` in job_results.py).
- On the node, ../../programs/disk_preparation.py examines the disk again (`is_unused_and_as_ordered`). It erases it
  only if it is unused, has the ordered size, and still carries that very uuid and another cluster's fsid.

The wipe of our own disks, when a cluster is deleted, has its conditions in ../../lifecycle/deletion/wipe_conditions.py.
"""

from __future__ import annotations

from .disk import Disk
from .format_conditions import FITNESS_CONDITIONS, Candidate
from .state import ClusterWithDisks


def spec_allows_wiping_other_clusters_disks(candidate: Candidate) -> bool:
    return candidate.cluster.spec.cleanup_policy.wipe_devices_from_other_clusters


def disk_holds_a_finished_osd(candidate: Candidate) -> bool:
    return candidate.disk.has_finished_osd


def label_names_another_cluster(candidate: Candidate) -> bool:
    """Whether the OSD is provably not ours. A damaged label names no cluster, and so proves nothing."""
    return candidate.disk.fsid not in ("", candidate.cluster.fsid)


def osd_is_not_in_our_map(candidate: Candidate) -> bool:
    return candidate.disk.uuid not in candidate.cluster.osds_by_uuid


def disk_is_otherwise_fit_for_an_osd(candidate: Candidate) -> bool:
    return not any(condition(candidate) for condition in FITNESS_CONDITIONS)


CONDITIONS = (
    spec_allows_wiping_other_clusters_disks,
    disk_holds_a_finished_osd,
    label_names_another_cluster,
    osd_is_not_in_our_map,
    disk_is_otherwise_fit_for_an_osd,
)


def wipe_handle(cluster: ClusterWithDisks, place: str, disk: Disk | None) -> str:
    """The value of `confirm_wipe` that wipes this disk. Empty unless all the conditions hold.

    It has the start of the OSD's uuid, so that a confirmation that lingers cannot mean the next disk in that bay.
    """
    if disk is None:
        return ""
    candidate = Candidate(cluster, place, disk)
    if not all(condition(candidate) for condition in CONDITIONS):
        return ""
    return f"{place.replace(' ', '-')}/{disk.name}/{disk.uuid[:8]}"


def user_has_confirmed_this_very_disk(cluster: ClusterWithDisks, place: str, disk: Disk | None) -> bool:
    """Whether the disk is to be wiped: all the conditions hold, and this run's `confirm_wipe` names it."""
    handle = wipe_handle(cluster, place, disk)
    return bool(handle) and handle in cluster.confirmed_wipes
