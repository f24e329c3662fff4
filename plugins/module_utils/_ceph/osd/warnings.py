"""What the OSDs' step warns about."""

from __future__ import annotations

from collections.abc import Collection

from .. import names
from ..model.inherited import why_it_keeps_its_pod
from . import device_sets, drains, encryption_keys, topology
from .disks.formatting import SkippedDisk
from .disks.state import ClusterWithDisks
from .disks.surveys import Survey
from .placement import Placements
from .removal.candidates import removals_under_way, unselected

_MOST_SKIPPED_NAMED = 5


def about_skipped_disks(cluster: ClusterWithDisks, skipped: list[SkippedDisk]) -> list[str]:
    """A disk that was asked for by name, or awaits a confirmation, gets its own warning. All others share one."""
    warnings = []
    others = []
    for disk in skipped:
        if cluster.selections[disk.place].devices or disk.wipe_handle:
            warnings.append(str(disk))
        else:
            others.append(str(disk))
    if others:
        shared = "; ".join(others[:_MOST_SKIPPED_NAMED])
        if len(others) > _MOST_SKIPPED_NAMED:
            shared += f"; and {len(others) - _MOST_SKIPPED_NAMED} more, listed under skipped_disks"
        warnings.append(shared)
    return warnings


def about_osds_in_rooks_pods(cluster: ClusterWithDisks) -> list[str]:
    return [
        f"osd.{osd_id} keeps Rook's pod, and is not upgraded, because {reason}. Replace it with ceph_replace_osd"
        for osd_id, deployment in cluster.daemons("osd").items()
        if (reason := why_it_keeps_its_pod(deployment))
    ]


def about_changed_topology(cluster: ClusterWithDisks, placements: Placements) -> list[str]:
    nodes_by_hostname = {node.hostname: node for node in cluster.nodes.values()}
    relabelled = set()
    for osd in placements.values():
        node = nodes_by_hostname.get(osd.hostname)
        if node and osd.location != topology.crush_location(node, osd.hostname):
            relabelled.add(osd.hostname)
    return [
        f"the topology labels of {host} have changed; its place in CRUSH stays until you run ceph osd crush move"
        for host in sorted(relabelled)
    ]


def about_fragile_release(cluster: ClusterWithDisks) -> list[str]:
    if not cluster.release or not cluster.release.version.options_for_new_osds:
        return []
    return [
        f"OSDs that Ceph {cluster.release.version} made with bluestore_elastic_shared_blobs can crash for good, above "
        "all in erasure-coded pools. New ones are made without it; for the others, upgrade to 19.2.4 or later"
    ]


def about_osds_that_could_be_removed(cluster: ClusterWithDisks, placements: Placements) -> list[str]:
    """Names the OSDs that have left the spec or are down and out, unless they are being removed."""
    under_way = removals_under_way(cluster)
    ids_by_state = {
        "kept, although the spec no longer selects the disk": unselected(cluster, placements),
        "down and out": drains.down_and_out(cluster, placements),
    }
    warnings = []
    for state, all_ids in ids_by_state.items():
        osd_ids = [osd_id for osd_id in all_ids if placements[osd_id].uuid not in under_way]
        if osd_ids:
            value = ",".join(f"osd.{osd_id}" for osd_id in osd_ids)
            warnings.append(
                f"{names.list_daemons('osd', osd_ids)}: {state}. To remove for good, add -e remove_osds={value}"
            )
    return warnings


def about_unreadable_disks(cluster: ClusterWithDisks) -> list[str]:
    """Names the disks that cannot be read on a node where an OSD is down, since one may be that OSD's."""
    warnings = []
    for node, placements in cluster.deployed_by_node.items():
        for placement in placements:
            osd = cluster.osds_by_uuid.get(placement.uuid)
            if not osd or osd.up:
                continue
            survey = cluster.current_survey(node) or Survey()
            warnings += [
                f"{disk.name} on {node} {disk.obstacle}. "
                f"If it is the disk of osd.{placement.id}, which is down, replace it"
                for disk in survey.disks
                if disk.is_unreadable
            ]
    return warnings


def about_other_formats(cluster: ClusterWithDisks) -> list[str]:
    """Names the OSDs that were made before the spec asked for encryption or a metadata device."""
    unencrypted = []
    without_metadata = []
    for place in cluster.selections:
        survey = cluster.trusted_survey(place) or Survey()
        device_set = device_sets.set_of(cluster, device_sets.claim_at(place))
        has_templates_for_metadata = device_set is not None and len(device_set.templates) > 1
        for selected in cluster.selected_disks(place, survey):
            wants_metadata = selected.config.metadata_path or has_templates_for_metadata
            for osd in cluster.osds_on(selected.disk):
                parts = [part for part in survey.parts if part.uuid == osd.uuid]
                if selected.config.is_encrypted and not any(part.encrypted for part in parts):
                    unencrypted.append(osd.id)
                if wants_metadata and all(part.is_data for part in parts):
                    without_metadata.append(osd.id)
    ids_by_state = {"not encrypted": unencrypted, "no metadata found on another device": without_metadata}
    return [
        f"{names.list_daemons('osd', sorted(osd_ids))}: {state}. An OSD keeps the format that it was made with; "
        "to change that, replace it with ceph_replace_osd"
        for state, osd_ids in ids_by_state.items()
        if osd_ids
    ]


def about_lost_keys(cluster: ClusterWithDisks, placements: Placements, not_in_monitors: Collection[str]) -> list[str]:
    """Names the encrypted OSDs whose key is nowhere in the cluster."""
    warnings = []
    for osd in placements.values():
        secret = encryption_keys.secret_name(osd.claim or osd.uuid)
        if osd.encrypted and not cluster.get("Secret", secret) and (osd.claim or osd.uuid in not_in_monitors):
            warnings.append(f"osd.{osd.id} cannot start without the Secret {secret}; put it back with ceph_restore")
    return warnings
