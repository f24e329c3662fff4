"""Where the monitors can be read from other than the record: a ConfigMap, the Deployments, and Ceph's monitor map."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from ..._core.objects import Json, dig, labels_of
from ..._kube.scheduling import HOSTNAME, Node
from .. import names
from ..record.monitor import MONITOR_ADDRESS, MSGR2_PORT, SEAT_LABEL, Monitor, address_in
from .cluster import ExistingCluster


def _endpoints(cluster: ExistingCluster) -> Json:
    return dict(dig(cluster.get("ConfigMap", names.ENDPOINTS), "data", default={}))


def names_used_by_endpoints(cluster: ExistingCluster) -> int:
    """Returns how many monitors have ever been named, according to rook-ceph-mon-endpoints."""
    last_index = _endpoints(cluster).get("maxMonId", "")
    return int(last_index) + 1 if re.fullmatch("[0-9]{1,4}", last_index) else 0


def endpoints_by_name(cluster: ExistingCluster) -> dict[str, str]:
    """Returns the address and port of each monitor in rook-ceph-mon-endpoints."""
    entries = [entry.partition("=") for entry in _endpoints(cluster).get("data", "").split(",") if entry]
    return {name: endpoint for name, _equals, endpoint in entries}


def in_endpoints(cluster: ExistingCluster) -> dict[str, Monitor]:
    """Returns the monitors in rook-ceph-mon-endpoints, which outlives `delete`. If it is mangled, it lists none."""
    endpoints = _endpoints(cluster)
    monitors = {}
    try:
        places = json.loads(endpoints["mapping"])["node"]
        for entry in endpoints["data"].split(","):
            name, endpoint = entry.split("=")
            address, port = endpoint.split(":")
            is_on_a_claim = name in endpoints.get("onClaims", "").split(",")
            can_move = is_on_a_claim and places[name] is None
            monitors[name] = Monitor(
                name,
                node="" if can_move else places[name]["Name"],
                hostname="" if can_move else places[name]["Hostname"],
                claim=names.daemon("mon", name) if is_on_a_claim else "",
                seat=name if can_move else "",
                on_host=not cluster.get("Service", names.daemon("mon", name)),
                msgr2_only=int(port) == MSGR2_PORT,
                address=address,
            )
    except (KeyError, TypeError, ValueError):
        return {}
    return monitors


def in_deployments(cluster: ExistingCluster, nodes: Mapping[str, Node]) -> dict[str, Monitor]:
    """Returns the monitors whose Deployments name an address, and a node or a claim."""
    node_by_hostname = {node.hostname: node.name for node in nodes.values()}
    monitors = {}
    for name, deployment in cluster.daemons("mon").items():
        pod_spec = deployment["spec"]["template"]["spec"]
        address, _colon, port = address_in(pod_spec).partition(":")
        hostname = dig(pod_spec, "nodeSelector", HOSTNAME, default="")
        claims = [dig(volume, "persistentVolumeClaim", "claimName") for volume in pod_spec.get("volumes", ())]
        claim = next(filter(None, claims), "")
        if address and (hostname or claim):
            monitors[name] = Monitor(
                name,
                node=node_by_hostname.get(hostname, hostname),
                hostname=hostname,
                on_host=bool(pod_spec.get("hostNetwork")),
                msgr2_only=bool(port),
                address=address,
                claim=claim,
                seat=labels_of(deployment).get(SEAT_LABEL, ""),
            )
    return monitors


def in_monitor_map(cluster: ExistingCluster, nodes: Mapping[str, Node]) -> dict[str, Monitor]:
    """Returns the monitors in Ceph's map that are out of quorum, and whose address is that of a node.

    After a restore from an older export, only the map knows them. An address shows the node only on the host network.
    """
    if not cluster.report:
        return {}
    node_by_address = {node.annotations.get(MONITOR_ADDRESS, node.address): node for node in nodes.values()}
    monitors = {}
    for entry in cluster.report.monitor_map.get("mons", ()):
        name = entry["name"]
        if name in cluster.report.quorum:  # with no Deployment of ours, someone else runs it
            continue
        endpoints = dig(entry, "public_addrs", "addrvec", default=())
        address = endpoints[0]["addr"].partition(":")[0] if endpoints else ""
        if address and address in node_by_address:
            node = node_by_address[address]
            monitors[name] = Monitor(
                name, node.name, node.hostname, on_host=True, msgr2_only=len(endpoints) == 1, address=address
            )
    return monitors
