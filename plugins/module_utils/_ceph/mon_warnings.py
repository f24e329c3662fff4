"""What the monitors' step cannot mend by itself."""

from __future__ import annotations

from .._kube.scheduling import mismatch
from . import mon_membership, rolling
from .cluster import Cluster
from .placement import neighbour_at, placement_of


def warnings_about(cluster: Cluster) -> list[str]:
    placement = placement_of(cluster, "mon")
    warnings = [
        f"mon.{each.name} stays with its data on {each.node}, which {reason}"
        for each in cluster.monitors
        if each.node in cluster.nodes and (reason := mismatch(cluster.nodes[each.node], placement))
    ]
    if differing := [each.name for each in cluster.monitors if each.msgr2_only != cluster.spec.network.msgr2_only]:
        warnings.append(f"{rolling.listed('mon', differing)} keep the protocols that they were created with")
    if obstacle := mon_membership.migration_obstacle(cluster):
        warnings.append(f"the monitors stay on their old network for now: {obstacle}")
    return [*warnings, *_port_warnings(cluster), *_strangers(cluster)]


def _port_warnings(cluster: Cluster) -> list[str]:
    if cluster.neighbours is None and len(cluster.daemons("mon")) < cluster.spec.mon.wanted:
        return [
            "other namespaces' Deployments may not be listed, so another cluster's monitors may be on the same nodes. "
            "A new monitor does not start where its ports are taken"
        ]
    return [
        f"mon.{each.name} and a monitor of the cluster in {namespace} want the same ports on {each.node}, and "
        "whichever starts first gets them. Move one of the clusters to the pod network"
        for each in cluster.monitors
        if each.on_host and (namespace := neighbour_at(cluster, each.hostname, each.address))
    ]


def _strangers(cluster: Cluster) -> list[str]:
    known = {monitor.name for monitor in cluster.monitors}
    report = cluster.report
    return [
        f"mon.{name} is in Ceph's map and out of quorum, and nothing says where its data is. "
        f"If it is gone for good, run 'ceph mon remove {name}'"
        for name in (report.monitors if report else ())
        if report and name not in known and name not in report.quorum
    ]
