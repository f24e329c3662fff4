"""Which nodes get monitors, managers and OSDs."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .._core.errors import Refusal
from .._kube import scheduling
from .._kube.pod_specs import Placement
from .._kube.scheduling import Node
from . import names
from .cluster import Cluster
from .monitor import MONITOR_ADDRESS, Monitor

ZONE = "topology.kubernetes.io/zone"


def placement_of(cluster: Cluster, component: str) -> Placement:
    given = cluster.spec.placement
    alone = component in ("osd", "prepareosd") and cluster.spec.storage.only_apply_osd_placement
    specific = given.get(component) or (given.get("osd") if component == "prepareosd" else None)
    return scheduling.combined(None if alone else given.get("all"), specific)


def candidates(cluster: Cluster, component: str) -> list[Node]:
    placement = placement_of(cluster, component)
    return [node for node in cluster.nodes.values() if not (node.unavailable or scheduling.mismatch(node, placement))]


def _address_on(node: Node) -> str:
    return node.annotations.get(MONITOR_ADDRESS, node.address)


def neighbour_at(cluster: Cluster, hostname: str, address: str) -> str:
    """The namespace of another cluster whose monitor has the ports there."""
    return next((each.namespace for each in cluster.neighbours or () if each.is_in_the_way(hostname, address)), "")


def _occupant(cluster: Cluster, node: Node) -> str:
    namespace = neighbour_at(cluster, node.hostname, _address_on(node)) if cluster.spec.network.on_host else ""
    return namespace and f"has a host-network monitor of the cluster in {namespace}"


def _shortage(cluster: Cluster, component: str, count: int, on_host: bool) -> Refusal:
    placement = placement_of(cluster, component)
    reasons = {name: node.unavailable or scheduling.mismatch(node, placement) for name, node in cluster.nodes.items()}
    if component == "mon":
        reasons = {name: why or _occupant(cluster, cluster.nodes[name]) for name, why in reasons.items()}
    ruled_out = [f"{name} {reason}" for name, reason in reasons.items() if reason]
    way_out = "the host network allows one per node" if on_host else f"or set {component}.allowMultiplePerNode"
    return Refusal(
        f"{component}.count is {count}, but {len(reasons) - len(ruled_out)} nodes can take one"
        + (f" ({'; '.join(ruled_out[:5])})" if ruled_out else "")
        + f". Lower it or add nodes; {way_out}"
    )


def refuse_crowded_managers(cluster: Cluster) -> None:
    managers, on_host = cluster.spec.mgr, cluster.spec.managers_on_host
    needed = 1 if managers.allow_multiple_per_node and not on_host else managers.wanted
    if len(cluster.daemons("mgr")) < managers.wanted and len(candidates(cluster, "mgr")) < needed:
        raise _shortage(cluster, "mgr", managers.wanted, on_host)


def refuse_unplaceable_monitors(cluster: Cluster) -> None:
    """By where the monitors would end up, since one that leaves frees its node."""
    staying = [each for each in cluster.monitors if each.on_host == cluster.spec.network.on_host]
    try:
        place_monitors(cluster, [replace(each, retiring=False) for each in staying])
    except Refusal as shortage:
        is_moving = len(staying) < len(cluster.monitors)
        raise Refusal(f"the monitors cannot move to the other network: {shortage}") if is_moving else shortage from None
    for monitor in cluster.active_monitors:
        neighbour = neighbour_at(cluster, monitor.hostname, monitor.address) if monitor in staying else ""
        if neighbour and monitor.name not in cluster.daemons("mon"):
            raise Refusal(
                f"mon.{monitor.name} cannot start on {monitor.node}: a monitor of the cluster in {neighbour} has its "
                "ports. Move that cluster's monitors to the pod network, or delete it"
            )


def place_monitors(cluster: Cluster, beside: Sequence[Monitor] | None = None) -> list[Monitor]:
    """The monitors still to be added beside the stored ones, spread as widely as the placement allows."""
    present = cluster.monitors if beside is None else beside
    spec, placement = cluster.spec, placement_of(cluster, "mon")
    may_share = spec.mon.allow_multiple_per_node and not spec.network.on_host
    anti_affinity = placement.pod_anti_affinity.required if placement.pod_anti_affinity else ()
    domains = [
        *filter(None, [spec.mon.failure_domain_label]),
        *(term.topology_key for term in anti_affinity),
        *(constraint.topology_key for constraint in placement.topology_spread_constraints),
        ZONE,
    ]
    # A successor may share a node with the monitor that it replaces, but never an address.
    settled = [each for each in present if not each.retiring or (each.on_host and spec.network.on_host)]
    taken = [cluster.nodes[monitor.node] for monitor in settled if monitor.node in cluster.nodes]

    def crowding(node: Node) -> Iterable[object]:
        neighbours = [sum(other.labels.get(key) == node.labels.get(key) for other in taken) for key in domains]
        return (taken.count(node), *neighbours, -scheduling.preference(node, placement), node.name)

    added = []
    usable = [node for node in candidates(cluster, "mon") if not _occupant(cluster, node)]
    for name in _new_names(cluster, spec.mon.wanted - sum(not each.retiring for each in present)):
        free = [node for node in usable if may_share or node not in taken]
        if not free:
            raise _shortage(cluster, "mon", spec.mon.wanted, spec.network.on_host)
        taken.append(node := min(free, key=lambda node: tuple(crowding(node))))
        address = _address_on(node) if spec.network.on_host else ""
        if spec.network.on_host and not address:
            raise Refusal(
                f"the node {node.name} has no internal IPv4 address for a monitor. Name the address that it is to use: "
                f"kubectl annotate node {node.name} {MONITOR_ADDRESS}=ADDRESS"
            )
        added.append(Monitor(name, node.name, node.hostname, spec.network.on_host, spec.network.msgr2_only, address))
    return added


def _new_names(cluster: Cluster, count: int) -> list[str]:
    """Ceph's map may hold a monitor that the record has missed."""
    in_map = cluster.report.monitors if cluster.report else ()
    following = map(names.letters, itertools.count(cluster.record.get("monitors_named", 0)))
    return list(itertools.islice((name for name in following if name not in in_map), max(count, 0)))
