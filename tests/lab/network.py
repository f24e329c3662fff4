"""The lab's private network: a hub with a bridge, and a namespace per node."""

from __future__ import annotations

import contextlib
import ipaddress
import json
from collections.abc import Iterable, Iterator

from .layout import (
    GUEST,
    HOST_ADDRESS,
    HOST_LINK,
    HUB,
    HUB_ADDRESS,
    NODE_NETWORK,
    NODES,
    POD_NETWORK,
    SERVICE_NETWORK,
    Cluster,
    Node,
)
from .processes import LabError, kill_all_in, run, wait_until


def _ip(netns: str | None, *commands: str) -> None:
    run("ip", *(("-n", netns) if netns else ()), "-batch", "-", stdin="\n".join(commands))


def refuse_overlap() -> None:
    ours = [ipaddress.ip_network(network) for network in (NODE_NETWORK, POD_NETWORK, SERVICE_NETWORK)]
    for route in json.loads(run("ip", "-json", "-4", "route")):
        if route["dst"] != "default" and any(ipaddress.ip_network(route["dst"]).overlaps(mine) for mine in ours):
            raise LabError(f"this machine routes {route['dst']}, which overlaps the lab's addresses")


def create_hub() -> None:
    """The hub has no default route, so nothing in the lab can reach outside it."""
    _ip(
        None,
        f"netns add {HUB}",
        f"link add {HOST_LINK} type veth peer name host netns {HUB}",
        f"addr add {HOST_ADDRESS}/24 dev {HOST_LINK}",
        f"link set {HOST_LINK} up",
        f"route add {SERVICE_NETWORK} via {NODES['node-1'].address}",
        *_routes_to_pods(),
    )
    _ip(
        HUB,
        "link set lo up",
        # Without an address of its own a bridge borrows a port's, and a power cut would hide the API server.
        "link add br0 address 02:d2:00:00:00:fe type bridge",
        f"addr add {HUB_ADDRESS}/24 dev br0",
        "link set br0 up",
        "link set host master br0 up",
        *_routes_to_pods(),
    )
    run("ip", "netns", "exec", HUB, "sysctl", "-qew", "net.bridge.bridge-nf-call-iptables=0", "net.ipv4.ip_forward=0")


def plug(node: Node) -> None:
    _ip(None, f"netns add {node.netns}")
    _ip(
        HUB,
        f"link add {node.name} type veth peer name eth0 address {node.hardware_address} netns {node.netns}",
        f"link set {node.name} master br0 up",
    )
    _ip(node.netns, *setup_of(node))
    run("ip", "netns", "exec", node.netns, "sysctl", "-qw", "net.ipv4.ip_forward=1")


def add_tap(node: Node) -> None:
    """The cable of a virtual machine."""
    _ip(HUB, f"tuntap add {node.name} mode tap", f"link set {node.name} master br0 up")


def setup_of(node: Node) -> list[str]:
    """The commands for `ip` that give a node its address and routes."""
    return [
        "link set lo up",
        f"addr add {node.address}/24 dev eth0",
        "link set eth0 up",
        f"route add default via {HUB_ADDRESS}",
        *_routes_to_pods(but=node),
    ]


def _routes_to_pods(but: Node | None = None) -> list[str]:
    return [f"route add {node.pod_network} via {node.address}" for node in (*NODES.values(), GUEST) if node != but]


@contextlib.contextmanager
def cut_off(node: Node) -> Iterator[None]:
    """It keeps running, and hears nobody."""
    _ip(HUB, f"link set {node.name} nomaster")
    try:
        yield
    finally:
        _ip(HUB, f"link set {node.name} master br0")


def route_services(netns: str | None, clusters: Iterable[Cluster]) -> None:
    _ip(netns, *(f"route add {cluster.service_network} via {cluster.address}" for cluster in clusters))


def unplug(node: Node) -> None:
    # The cable goes first: a machine without power closes no connection.
    run("ip", "-n", HUB, "link", "del", node.name, check=False)
    _remove(node.netns)


def remove_hub() -> None:
    run("ip", "link", "del", HOST_LINK, check=False)
    _remove(HUB)
    wait_until(lambda: HOST_LINK not in run("ip", "link"), "the lab's link to go")


def _remove(netns: str) -> None:
    kill_all_in(netns)
    run("ip", "netns", "del", netns, check=False)
