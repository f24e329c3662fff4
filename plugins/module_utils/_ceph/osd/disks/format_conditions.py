"""What must hold before a disk is formatted as an OSD, in the order in which provisioning.py asks.

1. The step is not held back: see ../../guards.py, and the first three gates in ../restart_gates.py.
2. `is_osd_map_known` and `no_deleted_job_is_still_running` hold for the cluster.
3. The node or claim has no Job at work, and a survey that can be trusted (`trusted_survey` in state.py).
4. The spec selects the disk (selection.py).
5. DISK_CONDITIONS hold for it. Two kinds of disk may have a label, and need only the FITNESS_CONDITIONS beside their
   own: another cluster's OSD (foreign_disk_wipe_conditions.py), and our half-made OSD (half_made_osd_conditions.py).
   A disk that has some of its `osdsPerDevice` already gets the others in the free space of its volume group.
   If the OSD is to have its metadata elsewhere, that device is fit and has room (metadata_devices.py).
6. PLACE_CONDITIONS hold for its node or claim.
7. `topology_must_fit_into_crush` holds for all the nodes that get OSDs.
8. The `Destroy` action in _engine/safety/destruction.py requires that the survey was read just now, and calls the disk
   blank. The survey itself may be from an earlier run since the node's last boot, so the check on the node decides.
9. Until the Job's pod has started, the spec goes on selecting the disk (`is_still_wanted` in job_results.py).

The last checks run on the node, just before the write: `is_unused_and_as_ordered` in
../../programs/disk_preparation.py, which rests on `obstacle` in disk_survey.py. If ceph-volume then fails,
the unfinished label or the logical volumes that it has left are erased.

A rule with "must" in its name gives the reason why it does not hold, or empty text if it holds.
"""

from __future__ import annotations

import posixpath
from dataclasses import dataclass

from ...._kube import scheduling
from ...._kube.workloads import is_terminating
from ...pods.placement import placement_of
from .. import device_sets, topology
from ..placement import crush_host
from .disk import Disk
from .half_made_osd_conditions import is_our_half_made_osd
from .state import ClusterWithDisks
from .surveys import Survey

SMALLEST_BYTES = 5 * 10**9
_MOST_CONFLICTS_NAMED = 5


# The cluster


def is_osd_map_known(cluster: ClusterWithDisks) -> bool:
    """Whether surveyed disks can be judged. Without Ceph's map, our OSD's disk cannot be told from a stranger's."""
    return cluster.report is not None or not cluster.stored


def no_deleted_job_is_still_running(cluster: ClusterWithDisks) -> bool:
    return not cluster.pods_of_deleted_jobs


# The disk


@dataclass(frozen=True)
class Candidate:
    """A disk that exists, and that the spec selects."""

    cluster: ClusterWithDisks
    place: str
    disk: Disk

    @property
    def is_listed_by_name(self) -> bool:
        return bool(self.cluster.selections[self.place].devices)


def must_hold_no_osd_of_this_cluster(candidate: Candidate) -> str:
    cluster = candidate.cluster
    ours = [part for part in candidate.disk.parts if part.fsid == cluster.fsid or part.uuid in cluster.osds_by_uuid]
    if not ours:
        return ""
    if not ours[0].is_data:
        return "holds the metadata of OSDs"
    if osd := cluster.osds_by_uuid.get(ours[0].uuid):
        return f"holds osd.{osd.id}"
    for osd_id, note in cluster.record.replacing.items():
        if note.uuid == ours[0].uuid:
            return f"is the old disk of osd.{osd_id}, and can be taken out"
    return "holds an OSD that was removed from this cluster"


def must_hold_no_osd_of_another_cluster(candidate: Candidate) -> str:
    disk = candidate.disk
    if not disk.parts:
        return ""
    reason = f"holds an OSD of another Ceph cluster {disk.parts[0].fsid}".strip()
    return f"{reason}, and {disk.obstacle}" if disk.label and disk.obstacle else reason


def must_be_blank_readable_and_unused(candidate: Candidate) -> str:
    # The survey has looked for partitions, signatures and holders, and has opened the disk exclusively.
    return candidate.disk.obstacle


def mapped_device_must_be_a_logical_volume_or_multipath(candidate: Candidate) -> str:
    is_mapped = posixpath.basename(candidate.disk.path).startswith("dm-") or candidate.disk.mapper
    if is_mapped and candidate.disk.mapper not in ("lvm", "multipath"):
        return "is a device-mapper device, and of those only logical volumes and whole multipath disks are used"
    return ""


def partition_must_be_listed_by_name(candidate: Candidate) -> str:
    if candidate.disk.partition and not candidate.is_listed_by_name:
        return "is a partition, and those are used only when listed by name"
    return ""


def usb_disk_must_be_listed_by_name(candidate: Candidate) -> str:
    if candidate.disk.usb and not candidate.is_listed_by_name:
        return "is a USB disk, and those are used only when listed by name"
    return ""


def must_be_large_enough(candidate: Candidate) -> str:
    if candidate.disk.bytes < SMALLEST_BYTES:
        return "is smaller than 5 GB"
    return ""


# No confirmation lifts these.
FITNESS_CONDITIONS = (
    must_be_blank_readable_and_unused,
    mapped_device_must_be_a_logical_volume_or_multipath,
    partition_must_be_listed_by_name,
    usb_disk_must_be_listed_by_name,
    must_be_large_enough,
)

DISK_CONDITIONS = (
    must_hold_no_osd_of_this_cluster,
    must_hold_no_osd_of_another_cluster,
    *FITNESS_CONDITIONS,
)


def reason_to_skip_disk(cluster: ClusterWithDisks, place: str, disk: Disk | None) -> str:
    """Why a selected disk that is not one of our OSDs may not be formatted. Empty if it may."""
    if disk is None:
        return "does not exist"
    candidate = Candidate(cluster, place, disk)
    conditions = FITNESS_CONDITIONS if is_our_half_made_osd(cluster, disk) else DISK_CONDITIONS
    for condition in conditions:
        if reason := condition(candidate):
            return reason
    return ""


def reason_not_to_split(disk: Disk, osd_count: int) -> str:
    """Why the disk cannot have this many OSDs. Empty if it can."""
    if osd_count > 1 and disk.mapper == "lvm":
        return "is a logical volume, which holds one OSD; set osdsPerDevice to 1 for it"
    if disk.bytes // osd_count < SMALLEST_BYTES:
        return f"is too small for {osd_count} OSDs of at least 5 GB each"
    return ""


# The node or the claim


def node_must_be_available(cluster: ClusterWithDisks, place: str) -> str:
    node = cluster.nodes.get(place)
    return node.unavailable if node else ""


def node_must_fit_the_placement_of_the_job(cluster: ClusterWithDisks, place: str) -> str:
    node = cluster.nodes.get(place)
    return scheduling.mismatch(node, placement_of(cluster, "prepareosd")) if node else ""


def claim_must_not_be_terminating(cluster: ClusterWithDisks, place: str) -> str:
    claims = device_sets.claims_of_osd(cluster.claims, device_sets.claim_at(place))
    leaving = [role for role, claim in claims.items() if is_terminating(claim)]
    if not leaving:
        return ""
    return "is being deleted" if "block" in leaving else "has a claim for metadata that is being deleted"


PLACE_CONDITIONS = (
    node_must_be_available,
    node_must_fit_the_placement_of_the_job,
    claim_must_not_be_terminating,
)


def reason_to_skip_place(cluster: ClusterWithDisks, place: str) -> str:
    """Why no Job may start at this node or claim. Empty if one may."""
    for condition in PLACE_CONDITIONS:
        if reason := condition(cluster, place):
            return reason
    return ""


# All places together


def topology_must_fit_into_crush(cluster: ClusterWithDisks, places: list[str]) -> str:
    chains = {}
    for place in places:
        if node := cluster.node_of(place, cluster.trusted_survey(place) or Survey()):
            host = crush_host(cluster, node, device_sets.claim_at(place))
            chains[place] = topology.chain_of(node, host)
    conflicts = topology.conflicts(chains, cluster.report) if chains else []
    if not conflicts:
        return ""
    named = "; ".join(conflicts[:_MOST_CONFLICTS_NAMED])
    return (
        f"no disk is formatted, because CRUSH cannot hold the nodes' topology labels: {named}. "
        "Change or remove a label, as in: kubectl label --overwrite node NODE topology.rook.io/rack=NAME"
    )
