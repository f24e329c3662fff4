"""Nodes that are dead, gone or cordoned. Each gives one finding, for all that is on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...._core.objects import Json, Ref, condition, dig, labels_of
from ...._kube.scheduling import HOSTNAME
from ..commands import Commands
from ..findings import Depth, Finding, Remedy, Severity
from ..parts import Parts, is_node_ready, refs_of
from ..words import duration, is_or_are, listed, seconds_since


@dataclass(frozen=True)
class _Node:
    """A node with our pods that run on it or wait for it."""

    name: str
    # Empty if Kubernetes does not have it.
    body: Json
    tenants: Sequence[tuple[Parts, Json]]

    @property
    def title(self) -> str:
        cluster = self.tenants[0][0].cluster
        return f"{self.name} in {cluster}" if cluster else self.name


def findings(all_parts: Sequence[Parts], commands: Commands) -> Iterator[Finding]:
    for node in _nodes_with_our_pods(all_parts):
        in_its_cluster = commands.in_cluster(node.tenants[0][0].cluster)
        for cause in (_node_that_is_gone, _dead_node, _cordoned_node):
            if finding := cause(node, in_its_cluster):
                yield finding
                break


def _node_that_is_gone(node: _Node, commands: Commands) -> Finding | None:
    if node.body:
        return None
    remedies = [Remedy("If the node is to come back, join it under the same name."), *_after_its_loss(node)]
    return _finding("dead-node", node, f"Kubernetes has no node {node.title}", "bound to it", remedies)


def _dead_node(node: _Node, commands: Commands) -> Finding | None:
    if is_node_ready(node.body):
        return None
    ready = condition(node.body, "Ready")
    since = ready.get("lastTransitionTime") or node.body["metadata"]["creationTimestamp"]
    how_long = duration(seconds_since(since, node.tenants[0][0].now))
    describe = Remedy("See what it last reported:", commands.kubectl("", "describe", "node", node.name))
    if ready.get("status") == "False":  # its kubelet still reports, so it is not lost
        state = f"{node.title} has not been ready for {how_long} ({ready.get('message') or ready.get('reason')})"
        mend = Remedy("Mend what its kubelet complains of. Its pods then return by themselves.")
        return _finding("dead-node", node, state, "on it", [mend, describe])
    remedies = [
        Remedy(
            "Bring the node back: check its power, its network and its kubelet. Its pods then return by themselves.",
        ),
        describe,
        Remedy(
            "If it is lost for good, and certainly switched off, give it up:",
            commands.kubectl("", "delete", "node", node.name),
        ),
        *_after_its_loss(node),
    ]
    return _finding("dead-node", node, f"{node.title} has been unreachable for {how_long}", "on it", remedies)


def _cordoned_node(node: _Node, commands: Commands) -> Finding | None:
    """A cordon harms only the pods that wait for the node."""
    waiting = [(parts, pod) for parts, pod in node.tenants if not pod["spec"].get("nodeName")]
    if not dig(node.body, "spec", "unschedulable") or not waiting:
        return None
    remedy = Remedy("When the work on the node is done:", commands.kubectl("", "uncordon", node.name))
    blocked = _Node(node.name, node.body, waiting)
    return _finding("cordoned-node", blocked, f"{node.title} is cordoned", "waiting for it", [remedy])


def _finding(code: str, node: _Node, state: str, relation: str, remedies: Sequence[Remedy]) -> Finding:
    titles: dict[Ref, set[str]] = defaultdict(set)
    explains: set[Ref] = set()
    for parts, pod in node.tenants:
        titles[parts.owner].add(parts.title_of(pod))
        explains |= parts.affected_by([pod])
    if len(titles) == 1:
        who = listed(sorted(*titles.values()))
    else:
        who = listed(f"{listed(sorted(its_titles))} of {owner}" for owner, its_titles in titles.items())
    verb = is_or_are(sum(len(its_titles) for its_titles in titles.values()))
    return Finding(
        code=code,
        severity=Severity.ERROR,
        depth=Depth.NODE,
        resources=list(titles),
        cause=f"{state}; {who} {verb} {relation}",
        remedies=remedies,
        about=refs_of(pod for _parts, pod in node.tenants),
        explains=frozenset(explains),
        as_symptom=state,
    )


def _after_its_loss(node: _Node) -> list[Remedy]:
    remedies: list[Remedy] = []
    for parts in {parts.labelled: parts for parts, _pod in node.tenants}.values():
        remedies += parts.after_losing([pod for its_parts, pod in node.tenants if its_parts is parts])
    return remedies


def _nodes_with_our_pods(all_parts: Sequence[Parts]) -> list[_Node]:
    tenants: dict[tuple[str, str], list[tuple[Parts, Json]]] = defaultdict(list)
    for parts in all_parts:
        if parts.nodes is None:
            continue
        for pod in parts.pods:
            if name := node_of(pod, parts):
                tenants[parts.cluster, name].append((parts, pod))
    nodes = []
    for (_cluster, name), on_it in sorted(tenants.items()):
        in_its_cluster = on_it[0][0].nodes or {}
        nodes.append(_Node(name, in_its_cluster.get(name, {}), on_it))
    return nodes


def node_of(pod: Json, parts: Parts) -> str:
    """The node on which the pod runs, or for which it waits. Empty if any node will do."""
    if name := pod["spec"].get("nodeName"):
        return str(name)
    if hostname := dig(pod, "spec", "nodeSelector", HOSTNAME):
        named = [name for name, node in (parts.nodes or {}).items() if labels_of(node).get(HOSTNAME) == hostname]
        return named[0] if named else str(hostname)
    return _dead_node_of_its_forerunner(pod, parts)


def _dead_node_of_its_forerunner(pod: Json, parts: Parts) -> str:
    """A pod that replaces one on a dead node may fit nowhere else, as when its volume is there."""
    if condition(pod, "PodScheduled").get("reason") != "Unschedulable":
        return ""
    its_workload = parts.affected_by([pod]) - {parts.owner}
    for other in parts.pods:
        if parts.is_on_a_dead_node(other) and its_workload & parts.affected_by([other]):
            return str(other["spec"]["nodeName"])
    return ""
