"""What must hold before a half-made OSD is cleaned up. A preparation that failed or was cut short leaves one.

There are three things to clean up:

- Its logical volumes are discarded when their disk is next formatted (`half_made_volumes`). On the node,
  ../../programs/disk_lvm_preparation.py checks their tags once more (`may_discard`).
- Its disk is formatted again if all LABEL_CONDITIONS hold. They excuse its label; all else in format_conditions.py
  still holds. On the node, ../../programs/disk_preparation.py examines the disk once more. It erases the label only if
  the disk is unused, and the label is unfinished and has the very uuid (`may_erase`).
- Its id is purged from Ceph's map if no Job runs or is about to start, and SURVEY_CONDITIONS and ID_CONDITIONS hold.
  half_made_osd_cleanup.py does that with `osd purge-new`, which Ceph itself refuses for an OSD that has ever run.

All go through the `Destroy` action in _engine/safety/destruction.py, which refuses evidence that is not fresh.
"""

from __future__ import annotations

from ...model.report import Osd
from .. import vacancies
from .disk import Disk, Part
from .state import ClusterWithDisks
from .surveys import Survey


def label_is_unfinished(cluster: ClusterWithDisks, disk: Disk) -> bool:
    return bool(disk.label) and not disk.has_finished_osd


def label_is_not_of_a_metadata_device(cluster: ClusterWithDisks, disk: Disk) -> bool:
    """Such a label never says that it is finished."""
    return all(part.is_data for part in disk.parts)


def label_is_of_our_osd_that_never_started(cluster: ClusterWithDisks, disk: Disk) -> bool:
    return has_never_started(cluster, disk.uuid)


def has_never_started(cluster: ClusterWithDisks, osd_uuid: str) -> bool:
    """Whether Ceph gave this uuid to an OSD of ours that has never been up."""
    osd = cluster.osds_by_uuid.get(osd_uuid)
    return (osd is not None and osd.never_started) or osd_uuid in vacancies.successors_that_never_ran(cluster)


LABEL_CONDITIONS = (
    label_is_unfinished,
    label_is_not_of_a_metadata_device,
    label_is_of_our_osd_that_never_started,
)


def is_our_half_made_osd(cluster: ClusterWithDisks, disk: Disk) -> bool:
    return all(condition(cluster, disk) for condition in LABEL_CONDITIONS)


def half_made_volumes(cluster: ClusterWithDisks, survey: Survey) -> list[Part]:
    """All the logical volumes of our OSDs that have a volume which is still tagged as unfinished, and never ran."""
    ours = [part for part in survey.parts if part.volume and part.fsid == cluster.fsid]
    unfinished = {part.uuid for part in ours if not part.finished}
    never_ran = {uuid for uuid in unfinished if uuid not in cluster.osds_by_uuid or has_never_started(cluster, uuid)}
    return [part for part in ours if part.uuid in never_ran]


def no_preparation_is_under_way(cluster: ClusterWithDisks) -> bool:
    return not any(survey.preparing for survey in cluster.stored.values())


def a_preparation_failed_or_was_cut_short(cluster: ClusterWithDisks) -> bool:
    return bool(surveys_after_a_failure(cluster))


def ceph_answers(cluster: ClusterWithDisks) -> bool:
    return cluster.report is not None


def every_disk_there_could_be_read(cluster: ClusterWithDisks) -> bool:
    """Whether the surveys after a failure are complete. A disk that cannot be read may carry the OSD."""
    return not any(survey.has_unreadable_disk for survey in surveys_after_a_failure(cluster).values())


SURVEY_CONDITIONS = (
    no_preparation_is_under_way,
    a_preparation_failed_or_was_cut_short,
    ceph_answers,
    every_disk_there_could_be_read,
)


def may_purge_unused_ids(cluster: ClusterWithDisks) -> bool:
    return all(condition(cluster) for condition in SURVEY_CONDITIONS)


def osd_never_started(cluster: ClusterWithDisks, osd: Osd) -> bool:
    return osd.never_started


def osd_is_on_no_disk(cluster: ClusterWithDisks, osd: Osd) -> bool:
    return osd.uuid not in cluster.osds_with_a_disk


def osd_is_not_half_made_on_a_skipped_disk(cluster: ClusterWithDisks, osd: Osd) -> bool:
    """Only the id shows that the label is ours, should the disk become free again."""
    return not any(osd.uuid in skipped_half_made_osds(cluster, survey) for survey in cluster.stored.values())


def osd_has_no_deployment(cluster: ClusterWithDisks, osd: Osd) -> bool:
    return str(osd.id) not in cluster.daemons("osd")


def id_is_not_kept_for_a_replacement(cluster: ClusterWithDisks, osd: Osd) -> bool:
    return not vacancies.is_being_replaced(cluster, osd.id)


ID_CONDITIONS = (
    osd_never_started,
    id_is_not_kept_for_a_replacement,
    osd_is_on_no_disk,
    osd_is_not_half_made_on_a_skipped_disk,
    osd_has_no_deployment,
)


def is_unused_id(cluster: ClusterWithDisks, osd: Osd) -> bool:
    return all(condition(cluster, osd) for condition in ID_CONDITIONS)


def skipped_half_made_osds(cluster: ClusterWithDisks, survey: Survey) -> list[str]:
    """The uuids of our half-made OSDs whose disk is in use, or holds something else."""
    return [disk.uuid for disk in survey.disks if disk.obstacle and is_our_half_made_osd(cluster, disk)]


def surveys_after_a_failure(cluster: ClusterWithDisks) -> dict[str, Survey]:
    """The stored surveys of the places where a preparation failed or was cut short."""
    return {place: survey for place, survey in cluster.stored.items() if survey.may_have_orphans}
