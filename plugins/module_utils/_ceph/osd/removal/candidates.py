"""Which OSDs may be removed. Only the user's word or a vanished disk starts a removal."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from ...._core.objects import Json
from ...model.admin import mgr
from ...model.report import Osd
from ...record.cluster import OsdRemoval
from .. import device_sets, vacancies
from ..disks.state import ClusterWithDisks
from ..placement import OsdPlacement, Placements, hostname_of
from ..weights import crush_weights
from . import lost_osds


def removals_under_way(cluster: ClusterWithDisks) -> dict[str, OsdRemoval]:
    """The record's notes of removals, as far as Ceph's map bears them out.

    An old record may name a removal that was called off. The notes go by uuid, because an id is used again as soon as
    it is free.
    """
    notes = cluster.record.removing
    if not notes or not cluster.report:
        return {}
    weights = crush_weights(cluster.report)
    under_way = {}
    for uuid, note in notes.items():
        osd = cluster.osds_by_uuid.get(uuid)
        if osd and not weights.get(osd.id):
            under_way[uuid] = replace(note, stopped=note.stopped and not osd.is_in)
    return under_way


def stopped_for_removal(cluster: ClusterWithDisks) -> set[str]:
    """The uuids of the OSDs whose pods may stop, because Ceph has said that they are safe to destroy."""
    return {uuid for uuid, note in removals_under_way(cluster).items() if note.stopped}


def candidates(cluster: ClusterWithDisks, placements: Placements, named: Collection[int]) -> list[Osd]:
    """Those that `remove_osds` names, those being removed, and with removeOSDsIfOutAndSafeToRemove the lost ones."""
    lost = lost_osds.lost(cluster, placements) if cluster.spec.remove_osds_if_out else {}
    lost = {osd: why for osd, why in lost.items() if not vacancies.is_being_replaced(cluster, osd.id)}
    under_way = removals_under_way(cluster)
    return [osd for osd in cluster.osds_by_uuid.values() if osd.id in named or osd.uuid in under_way or osd in lost]


def safe_to_destroy_questions(
    cluster: ClusterWithDisks, placements: Placements, named: Collection[int]
) -> dict[str, Json]:
    """The command to ask Ceph about each candidate, by its uuid."""
    return {
        osd.uuid: mgr("osd safe-to-destroy", ids=[str(osd.id)], format="plain")
        for osd in candidates(cluster, placements, named)
    }


def unselected(cluster: ClusterWithDisks, placements: Placements) -> list[int]:
    """The ids of the OSDs whose claim, node or disk the spec no longer names."""
    listed_hosts = {hostname_of(cluster, node.name) for node in cluster.spec.storage.nodes}
    return [osd.id for osd in placements.values() if not _is_selected(cluster, osd, listed_hosts)]


def _is_selected(cluster: ClusterWithDisks, osd: OsdPlacement, listed_hosts: set[str]) -> bool:
    """Whether the spec still names the OSD. In doubt it does, as on a node that merely lost a label."""
    if osd.claim:
        return device_sets.place_of(osd.claim) in cluster.selections
    if not cluster.spec.storage.use_all_nodes and osd.hostname not in listed_hosts:
        return False
    node = cluster.node(osd.hostname)
    if not node or node.name not in cluster.selections:
        return True
    survey = cluster.fresh.get(node.name) or cluster.stored_survey(node.name)
    if not survey.has_disk_of(osd.uuid):
        return True
    selected_disks = cluster.selected_disks(node.name, survey)
    return any(selected.disk and selected.disk.data_of(osd.uuid) for selected in selected_disks)
