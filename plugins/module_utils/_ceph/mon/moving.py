"""Monitors that are pinned to no node, because their stores are on claims and their addresses are their Services'."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from ..._engine.record import Remember
from ..._engine.record_keys import as_json
from ..._kube.live import Live
from ..._kube.pod_specs import LabelSelector, Placement, PodAffinity, PodAffinityTerm, PodPreference, Requirement
from ..._kube.scheduling import HOSTNAME
from .. import names
from ..model.cluster import Cluster
from ..pods.placement import domain_labels, placement_of
from ..record.monitor import SEAT_LABEL, Monitor
from .pod_reports import pods_by_monitor


def apart_from_others(cluster: Cluster, monitor: Monitor) -> Placement:
    """The spec's placement, with rules that spread the monitors as we spread those that are pinned."""
    placement = placement_of(cluster, "mon")
    given = placement.pod_anti_affinity or PodAffinity()
    all_monitors = LabelSelector(match_labels={"app": names.app("mon")})
    domains = dict.fromkeys([HOSTNAME, *domain_labels(cluster, placement)])
    terms = [PodAffinityTerm(topology_key=label, label_selector=all_monitors) for label in domains]
    preferred = (*given.preferred, *(PodPreference(weight=100, pod_affinity_term=term) for term in terms))

    required = given.required
    if not cluster.spec.mon.allow_multiple_per_node:
        in_another_seat = (
            Requirement(key=SEAT_LABEL, operator="Exists"),
            Requirement(key=SEAT_LABEL, operator="NotIn", values=(monitor.seat,)),
        )
        others = LabelSelector(match_expressions=in_another_seat)
        required = (*required, PodAffinityTerm(topology_key=HOSTNAME, label_selector=others))
    return replace(placement, pod_anti_affinity=PodAffinity(required=required, preferred=preferred))


def read_nodes(cluster: Cluster, live: Live) -> dict[str, str]:
    """The node of each monitor whose pod has been scheduled. Nothing is read unless a monitor can move."""
    pods = pods_by_monitor(cluster, live) if any(monitor.can_move for monitor in cluster.monitors) else {}
    return {name: pod["spec"]["nodeName"] for name, pod in pods.items() if pod["spec"].get("nodeName")}


def with_present_nodes(cluster: Cluster, nodes_by_monitor: Mapping[str, str]) -> list[Monitor]:
    """All monitors, with those that can move on the nodes where their pods are."""
    monitors = []
    for monitor in cluster.monitors:
        node = cluster.nodes.get(nodes_by_monitor.get(monitor.name, ""))
        # One that lands on the node in maintenance must not be stopped with it, since Ceph was not asked about that.
        if monitor.can_move and node and node.hostname != cluster.host_in_maintenance:
            monitors.append(replace(monitor, node=node.name, hostname=node.hostname))
        else:
            monitors.append(monitor)
    return monitors


def note_nodes(cluster: Cluster, nodes_by_monitor: Mapping[str, str]) -> Remember | None:
    """Stores where they run, for a maintenance and a failover, which must know that also while a pod is gone."""
    monitors = with_present_nodes(cluster, nodes_by_monitor)
    if monitors == cluster.monitors:
        return None
    return Remember("store", "on which nodes the monitors run", "", cluster.record, {"monitors": as_json(monitors)})
