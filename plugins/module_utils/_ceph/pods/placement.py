"""Which nodes get monitors, managers and OSDs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._kube import scheduling
from ..._kube.pod_specs import Placement
from ..._kube.scheduling import Node
from .. import names
from ..model.cluster import Cluster
from ..record.monitor import MONITOR_ADDRESS, Monitor

ZONE = "topology.kubernetes.io/zone"
_MOST_NODES_IN_A_MESSAGE = 5


def placement_of(cluster: Cluster, component: str) -> Placement:
    """Returns the spec's placement for a component, combined with that for `all`."""
    given = cluster.spec.placement
    for_all = given.get("all")
    specific = given.get(component)
    if component == "prepareosd" and not specific:
        specific = given.get("osd")
    if component in ("osd", "prepareosd") and cluster.spec.storage.only_apply_osd_placement:
        for_all = None
    return scheduling.combined(for_all, specific)


def candidates(cluster: Cluster, component: str) -> list[Node]:
    """Returns the nodes that are available and match the component's placement."""
    placement = placement_of(cluster, component)
    return [node for node in cluster.nodes.values() if not _objection_to(node, placement)]


def neighbour_at(cluster: Cluster, hostname: str, address: str) -> str:
    """Returns the namespace of another cluster whose monitor has the ports there, or ""."""
    for neighbour in cluster.neighbours or ():
        if neighbour.is_in_the_way(hostname, address):
            return neighbour.namespace
    return ""


def refuse_crowded_managers(cluster: Cluster) -> None:
    """Refuses a spec that asks for more managers, if there are too few nodes for them."""
    managers = cluster.spec.mgr
    on_host = cluster.spec.managers_on_host
    if len(cluster.daemons("mgr")) >= managers.wanted:
        return
    may_share_a_node = managers.allow_multiple_per_node and not on_host
    nodes_needed = 1 if may_share_a_node else managers.wanted
    if len(candidates(cluster, "mgr")) < nodes_needed:
        raise _too_few_nodes(cluster, "mgr", managers.wanted, on_host)


def refuse_unplaceable_monitors(cluster: Cluster) -> None:
    """Refuses a spec whose monitors do not all fit.

    It goes by where the monitors would end up, since one that leaves frees its node.
    """
    staying = [monitor for monitor in cluster.monitors if not cluster.misfit_of(monitor)]
    try:
        place_monitors(cluster, beside=[replace(monitor, retiring=False) for monitor in staying])
    except Refusal as refusal:
        if any(monitor.on_host != cluster.spec.network.on_host for monitor in cluster.monitors):
            raise Refusal(f"the monitors cannot move to the other network: {refusal}") from None
        raise
    for monitor in staying:
        if not monitor.retiring and monitor.name not in cluster.daemons("mon"):
            _refuse_start_on_taken_ports(cluster, monitor)


def _refuse_start_on_taken_ports(cluster: Cluster, monitor: Monitor) -> None:
    if neighbour := neighbour_at(cluster, monitor.hostname, monitor.address):
        raise Refusal(
            f"mon.{monitor.name} cannot start on {monitor.node}: a monitor of the cluster in {neighbour} has its "
            "ports. Move that cluster's monitors to the pod network, or delete it"
        )


def place_monitors(cluster: Cluster, beside: Sequence[Monitor] | None = None) -> list[Monitor]:
    """Chooses nodes for the monitors that are still to be added, spread as widely as the placement allows.

    They are added to `beside`, or else to the monitors in the record. Raises a Refusal if one of them finds no node.
    """
    spec = cluster.spec
    present = cluster.monitors if beside is None else beside
    active = [monitor for monitor in present if not monitor.retiring]
    placement = placement_of(cluster, "mon")
    may_share_a_node = spec.mon.allow_multiple_per_node and not spec.network.on_host
    usable = [node for node in candidates(cluster, "mon") if not _neighbour_on(cluster, node)]
    taken = _nodes_taken_by(cluster, present)
    added: list[Monitor] = []
    for name in _unused_names(cluster, count=spec.mon.wanted - len(active)):
        free = [node for node in usable if may_share_a_node or node not in taken]
        if not free:
            raise _too_few_nodes(cluster, "mon", spec.mon.wanted, spec.network.on_host)
        best = min(free, key=lambda node: _rank(cluster, placement, node, taken))
        taken.append(best)
        added.append(_new_monitor(cluster, name, best, beside=[*present, *added]))
    return added


def _nodes_taken_by(cluster: Cluster, monitors: Sequence[Monitor]) -> list[Node]:
    """Returns each monitor's node. A successor may share a node with a retiring monitor, but never an address."""
    taken = []
    for monitor in monitors:
        would_share_its_address = monitor.on_host and cluster.spec.network.on_host
        if monitor.retiring and not would_share_its_address:
            continue
        if monitor.node in cluster.nodes:
            taken.append(cluster.nodes[monitor.node])
    return taken


class _Rank(NamedTuple):
    """How well a node suits a new monitor. The lowest wins, and an earlier field outweighs all later ones."""

    monitors_on_the_node: int
    monitors_in_each_domain: list[int]
    negated_preference: int
    name: str


def _rank(cluster: Cluster, placement: Placement, node: Node, taken: list[Node]) -> _Rank:
    monitors_in_each_domain = []
    for label in domain_labels(cluster, placement):
        domains_taken = [other.labels.get(label) for other in taken]
        monitors_in_each_domain.append(domains_taken.count(node.labels.get(label)))
    return _Rank(taken.count(node), monitors_in_each_domain, -scheduling.preference(node, placement), node.name)


def domain_labels(cluster: Cluster, placement: Placement) -> list[str]:
    """Returns the nodes' labels over which monitors are spread, the most important first."""
    labels = []
    if cluster.spec.mon.failure_domain_label:
        labels.append(cluster.spec.mon.failure_domain_label)
    if placement.pod_anti_affinity:
        labels.extend(term.topology_key for term in placement.pod_anti_affinity.required)
    labels.extend(constraint.topology_key for constraint in placement.topology_spread_constraints)
    return [*labels, ZONE]


def _unused_names(cluster: Cluster, count: int) -> list[str]:
    """Returns the next names for monitors. It skips those in Ceph's map, which may hold one that the record missed."""
    in_map = cluster.report.monitors if cluster.report else ()
    unused: list[str] = []
    index = cluster.record.monitors_named
    while len(unused) < count:
        if names.letters(index) not in in_map:
            unused.append(names.letters(index))
        index += 1
    return unused


def _new_monitor(cluster: Cluster, name: str, node: Node, beside: Sequence[Monitor]) -> Monitor:
    network = cluster.spec.network
    claim = names.daemon("mon", name) if cluster.spec.mon.volume_claim_template else ""
    if claim and not network.on_host:
        # The node only shows that there is room. The scheduler chooses one, as it alone knows where a volume can be.
        return Monitor(name, "", "", False, network.msgr2_only, claim=claim, seat=_vacated_seat(beside) or name)
    address = _monitor_address_on(node) if network.on_host else ""
    if network.on_host and not address:
        raise Refusal(
            f"the node {node.name} has no internal IPv4 address for a monitor. Name the address that it is to use: "
            f"kubectl annotate node {node.name} {MONITOR_ADDRESS}=ADDRESS"
        )
    return Monitor(name, node.name, node.hostname, network.on_host, network.msgr2_only, address, claim=claim)


def _vacated_seat(monitors: Sequence[Monitor]) -> str:
    """Returns the seat of a retiring monitor that has no successor yet, or ""."""
    taken = {monitor.seat for monitor in monitors if not monitor.retiring}
    return next((monitor.seat for monitor in monitors if monitor.seat and monitor.seat not in taken), "")


def _monitor_address_on(node: Node) -> str:
    return node.annotations.get(MONITOR_ADDRESS, node.address)


def _neighbour_on(cluster: Cluster, node: Node) -> str:
    """Returns the namespace of another cluster whose monitor keeps ours off this node, or ""."""
    if not cluster.spec.network.on_host:
        return ""
    return neighbour_at(cluster, node.hostname, _monitor_address_on(node))


def _objection_to(node: Node, placement: Placement) -> str:
    """Says why a pod cannot go on this node, as the rest of a sentence about it, or "" if it can."""
    return node.unavailable or scheduling.mismatch(node, placement)


def _too_few_nodes(cluster: Cluster, component: str, count: int, on_host: bool) -> Refusal:
    placement = placement_of(cluster, component)
    ruled_out = []
    for name, node in cluster.nodes.items():
        if objection := _objection_to(node, placement):
            ruled_out.append(f"{name} {objection}")
        elif component == "mon" and (namespace := _neighbour_on(cluster, node)):
            ruled_out.append(f"{name} has a host-network monitor of the cluster in {namespace}")
    problem = f"{component}.count is {count}, but {len(cluster.nodes) - len(ruled_out)} nodes can take one"
    if ruled_out:
        problem += f" ({'; '.join(ruled_out[:_MOST_NODES_IN_A_MESSAGE])})"
    advice = "the host network allows one per node" if on_host else f"or set {component}.allowMultiplePerNode"
    return Refusal(f"{problem}. Lower it or add nodes; {advice}")
