"""Which OSDs are to run and where, and how their Deployments have to change for that."""

from __future__ import annotations

from dataclasses import replace

from ..._kube.scheduling import Node
from ..model.report import Osd
from ..restarts.changes import DaemonChanges, sort_changes
from ..restarts.osd_batches import batches_by_failure_domain
from . import claim_sizes, device_sets, topology
from .deployments import deployment
from .disks.disk import Disk
from .disks.state import ClusterWithDisks
from .disks.surveys import Survey
from .placement import OsdPlacement, Placements, crush_host, deployed_osds, is_portable
from .removal.candidates import stopped_for_removal


def osds_to_run(cluster: ClusterWithDisks) -> dict[int, OsdPlacement]:
    """The placement of every OSD that is to have a Deployment, by id.

    An OSD runs only if both its id and its uuid are in Ceph's map. One that has left the spec is kept.
    """
    deployed = {placement.id: placement for placement in deployed_osds(cluster)}
    if not cluster.report:
        return deployed
    placements = _osds_on_surveyed_disks(cluster)
    # An OSD that has a Deployment stays where that has it.
    for placement in deployed.values():
        osd = cluster.osds_by_uuid.get(placement.uuid)
        if osd and osd.id == placement.id and not osd.destroyed:
            device_class = osd.device_class or placement.device_class
            placements[osd.id] = replace(placement, device_class=device_class)
    placements = {osd_id: claim_sizes.with_growth(cluster, placement) for osd_id, placement in placements.items()}
    stopped = stopped_for_removal(cluster)
    return {osd_id: placements[osd_id] for osd_id in sorted(placements) if placements[osd_id].uuid not in stopped}


def _osds_on_surveyed_disks(cluster: ClusterWithDisks) -> dict[int, OsdPlacement]:
    surveys = [*cluster.stored.items(), *cluster.fresh.items()]
    of_nodes = [(place, survey) for place, survey in surveys if place in cluster.nodes]
    of_claims = [(place, survey) for place, survey in surveys if place not in cluster.nodes]
    placements = {}
    # A node sees the volume of a claim too while it is attached, so the claims have the last word.
    for place, survey in (*of_nodes, *of_claims):
        node = cluster.node_of(place, survey)
        if not node:
            continue
        # A logical volume that the spec lists has the last word, since its name leads to the disks below it.
        for disk in sorted(survey.disks, key=lambda disk: disk.mapper == "lvm"):
            for osd in cluster.osds_on(disk):
                placement = _first_placement(cluster, osd, disk, node, device_sets.claim_at(place))
                placements[osd.id] = _with_its_format(placement, survey)
    return placements


def _first_placement(cluster: ClusterWithDisks, osd: Osd, disk: Disk, node: Node, claim: str) -> OsdPlacement:
    placement = OsdPlacement(
        id=osd.id,
        uuid=osd.uuid,
        hostname=node.hostname,
        location=topology.crush_location(node, crush_host(cluster, node, claim)),
        device_class=osd.device_class or disk.detected_class,
        claim=claim,
    )
    if is_portable(cluster, claim):
        labels = {label: node.labels[label] for label in topology.LABELS if node.labels.get(label)}
        return replace(placement, hostname="", topology=labels)
    if claim:
        return placement
    return replace(placement, device=_lasting_name(disk))


def _with_its_format(placement: OsdPlacement, survey: Survey) -> OsdPlacement:
    parts = [part for part in survey.parts if part.uuid == placement.uuid]
    return replace(
        placement,
        is_lvm=any(part.volume for part in parts),
        encrypted=any(part.encrypted for part in parts),
        metadata_roles=tuple(sorted(part.role for part in parts if placement.claim and not part.is_data)),
    )


def _lasting_name(disk: Disk) -> str:
    """The disk's name under /dev/disk/by-id, if it has one.

    A loop, RAID or ZFS device goes by its kernel name, which tells the OSD's pod where else to look.
    """
    if disk.mapper:
        by_uuid = [name for name in disk.names if name.startswith("/dev/disk/by-id/dm-uuid-")]
        return (by_uuid or disk.lasting_names or [disk.path])[0]
    by_id = [name for name in disk.names if name.startswith("/dev/disk/by-id/")]
    if by_id and not disk.is_stacked:
        return by_id[0]
    return f"/dev/{disk.name}"


def deployment_changes(cluster: ClusterWithDisks, placements: Placements) -> DaemonChanges:
    """What the OSDs' Deployments need, with the restarts in the order of their failure domains."""
    wanted = {}
    for batch in batches_by_failure_domain(cluster, placements):
        for osd_id in batch:
            wanted[str(osd_id)] = deployment(cluster, placements[osd_id])
    osds = cluster.report.osds if cluster.report else {}
    return sort_changes(cluster, "osd", wanted, in_service=lambda osd_id: osds[int(osd_id)].up)
