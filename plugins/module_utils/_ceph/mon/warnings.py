"""What the monitors' step cannot mend by itself."""

from __future__ import annotations

from ..._kube.scheduling import mismatch
from .. import names
from ..model.cluster import Cluster
from ..pods.placement import neighbour_at, placement_of
from . import leaving


def warnings_about(cluster: Cluster) -> list[str]:
    return [
        *_nodes_outside_the_placement(cluster),
        *_other_protocols_than_the_spec(cluster),
        *_stuck_as_they_are(cluster),
        *_ports_shared_with_other_clusters(cluster),
        *_unknown_monitors_in_the_map(cluster),
    ]


def _nodes_outside_the_placement(cluster: Cluster) -> list[str]:
    placement = placement_of(cluster, "mon")
    warnings = []
    for monitor in cluster.monitors:
        node = cluster.nodes.get(monitor.node)
        if node and not monitor.can_move and (reason := mismatch(node, placement)):
            warnings.append(f"mon.{monitor.name} stays with its data on {monitor.node}, which {reason}")
    return warnings


def _other_protocols_than_the_spec(cluster: Cluster) -> list[str]:
    differing = [monitor.name for monitor in cluster.monitors if monitor.msgr2_only != cluster.spec.network.msgr2_only]
    if not differing:
        return []
    return [f"{names.list_daemons('mon', differing)} keep the protocols that they were created with"]


def _stuck_as_they_are(cluster: Cluster) -> list[str]:
    obstacle = leaving.obstacle_to_replacing_misfits(cluster)
    if not obstacle:
        return []
    if any(monitor.on_host != cluster.spec.network.on_host for monitor in cluster.active_monitors):
        return [f"the monitors stay on their old network for now: {obstacle}"]
    return [f"the monitors' stores stay where they are for now, since each successor needs a free node: {obstacle}"]


def _ports_shared_with_other_clusters(cluster: Cluster) -> list[str]:
    if cluster.neighbours is None and len(cluster.daemons("mon")) < cluster.spec.mon.wanted:
        return [
            "other namespaces' Deployments may not be listed, so another cluster's monitors may be on the same nodes. "
            "A new monitor does not start where its ports are taken"
        ]
    warnings = []
    for monitor in cluster.monitors:
        if monitor.on_host and (namespace := neighbour_at(cluster, monitor.hostname, monitor.address)):
            warnings.append(
                f"mon.{monitor.name} and a monitor of the cluster in {namespace} want the same ports on "
                f"{monitor.node}, and whichever starts first gets them. Move one of the clusters to the pod network"
            )
    return warnings


def _unknown_monitors_in_the_map(cluster: Cluster) -> list[str]:
    if not cluster.report:
        return []
    recorded = {monitor.name for monitor in cluster.monitors}
    return [
        f"mon.{name} is in Ceph's map and out of quorum, and nothing says where its data is. "
        f"If it is gone for good, run 'ceph mon remove {name}'"
        for name in cluster.report.monitors
        if name not in recorded and name not in cluster.report.quorum
    ]
