"""Which nodes get monitors, managers and OSDs."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.errors import Refusal
from .._kube import scheduling
from .._kube.pod_specs import Placement
from .._kube.scheduling import Node
from . import names
from .cluster import Cluster, Monitor

ZONE = "topology.kubernetes.io/zone"
MONITOR_ADDRESS = "network.rook.io/mon-ip"


def placement_of(cluster: Cluster, component: str) -> Placement:
    given = cluster.spec.placement
    alone = component in ("osd", "prepareosd") and cluster.spec.storage.only_apply_osd_placement
    specific = given.get(component) or (given.get("osd") if component == "prepareosd" else None)
    return scheduling.combined(None if alone else given.get("all"), specific)


def candidates(cluster: Cluster, component: str) -> list[Node]:
    placement = placement_of(cluster, component)
    return [node for node in cluster.nodes.values() if not (node.unavailable or scheduling.mismatch(node, placement))]


def _shortage(cluster: Cluster, component: str, count: int, on_host: bool) -> Refusal:
    placement = placement_of(cluster, component)
    reasons = {name: node.unavailable or scheduling.mismatch(node, placement) for name, node in cluster.nodes.items()}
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


def place_monitors(cluster: Cluster) -> list[Monitor]:
    """The monitors still to be added, spread as widely as the placement allows."""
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
    settled = [each for each in cluster.monitors if not each.retiring or (each.on_host and spec.network.on_host)]
    taken = [cluster.nodes[monitor.node] for monitor in settled if monitor.node in cluster.nodes]

    def crowding(node: Node) -> Iterable[object]:
        neighbours = [sum(other.labels.get(key) == node.labels.get(key) for other in taken) for key in domains]
        return (taken.count(node), *neighbours, -scheduling.preference(node, placement), node.name)

    added = []
    next_index = cluster.record.get("monitors_named", 0)
    for index in range(next_index, next_index + spec.mon.wanted - len(cluster.active_monitors)):
        free = [node for node in candidates(cluster, "mon") if may_share or node not in taken]
        if not free:
            raise _shortage(cluster, "mon", spec.mon.wanted, spec.network.on_host)
        taken.append(node := min(free, key=lambda node: tuple(crowding(node))))
        address = node.annotations.get(MONITOR_ADDRESS, node.address) if spec.network.on_host else ""
        if spec.network.on_host and not address:
            raise Refusal(
                f"the node {node.name} has no internal IPv4 address for a monitor. Name the address that it is to use: "
                f"kubectl annotate node {node.name} {MONITOR_ADDRESS}=ADDRESS"
            )
        added.append(
            Monitor(
                names.letters(index), node.name, node.hostname, spec.network.on_host, spec.network.msgr2_only, address
            )
        )
    return added
