"""The monitors' Deployments and Services, and the objects from which everyone learns where they are."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from ..._core.objects import Json, encoded, merged
from ..._kube.api_types import CONFIG_MAP, SECRET, SERVICE
from ..._kube.ownership import owner_labels
from ..._kube.scheduling import Node
from .. import names
from ..model.cluster import Cluster
from ..model.keys import PLACEHOLDER_IDENTITY
from ..pods.containers import (
    ENVIRONMENT,
    ceph_container,
    daemon_container,
    env_from_secret,
    program_command,
    resources_of,
)
from ..pods.deployments import daemon_deployment
from ..pods.metadata import daemon_labels, with_cluster_metadata
from ..pods.mounts import DAEMON_MOUNTS, KEYRING_PATH, Mount, claim_mount, host_mount, keyring_mount
from ..pods.templates import pod_template
from ..record.monitor import ADDRESS_FLAG, MSGR1_PORT, MSGR2_PORT, SEAT_LABEL, Monitor
from .moving import apart_from_others

# The part of the objects that are kept when the cluster is deleted, because they say where its data is.
ADDRESSES = "addresses"
# Where the init container sees the folder that holds the monitor's store.
_FOLDER_PATH = "/var/lib/ceph/mon-folder"
# From these the init container learns whether it may make an empty store, or must rewrite the monitor map.
# Rook drops both keys after a hand-back, when these pods may still have to start.
_QUORUM_HISTORY = [
    env_from_secret("HAS_HAD_QUORUM", names.CONNECTION, "has_had_quorum", is_optional=True),
    env_from_secret("SOLE_SURVIVOR", names.CONNECTION, "sole_survivor", is_optional=True),
]


def monitor_service(cluster: Cluster, monitor: Monitor) -> Json:
    """Builds the Service that gives a monitor on the pod network its lasting address."""
    spec = {
        "selector": {"app": names.app("mon"), "rook_cluster": cluster.ref.namespace, names.DAEMON_ID: monitor.name},
        "ports": [{"name": name, "port": port} for name, port in _ports(monitor).items()],
        # A monitor is ready once it is in quorum, and needs its address to get there.
        "publishNotReadyAddresses": True,
    }
    if monitor.address:
        spec["clusterIP"] = monitor.address
    labels = daemon_labels(cluster, "mon", monitor.name) | owner_labels(cluster.ref, ADDRESSES)
    return SERVICE.build(cluster.ref.namespace, names.daemon("mon", monitor.name), labels, spec=spec)


def address_lists(cluster: Cluster, monitors: Sequence[Monitor], names_used: int) -> list[Json]:
    """Builds the Secret rook-ceph-config and the ConfigMap rook-ceph-mon-endpoints, which list these monitors."""
    return [_connection_secret(cluster, monitors), _endpoints_config_map(cluster, monitors, names_used)]


def _connection_secret(cluster: Cluster, monitors: Sequence[Monitor]) -> Json:
    fsid = (cluster.identity or PLACEHOLDER_IDENTITY).fsid
    mon_host = ",".join(monitor.addresses for monitor in monitors)
    survivor = cluster.record.sole_survivor
    data = {
        "mon_host": mon_host,
        "mon_initial_members": ",".join(monitor.name for monitor in monitors),
        "has_had_quorum": "yes" if cluster.record.has_had_quorum else "",
        "sole_survivor": survivor.name if survivor else "",
        "ceph.conf": f"[global]\nfsid = {fsid}\nmon_host = {mon_host}\n",
    }
    labels = owner_labels(cluster.ref, ADDRESSES)
    return SECRET.build(cluster.ref.namespace, names.CONNECTION, labels, type="kubernetes.io/rook", data=encoded(data))


def _endpoints_config_map(cluster: Cluster, monitors: Sequence[Monitor], names_used: int) -> Json:
    data = {
        "data": ",".join(f"{monitor.name}={monitor.endpoint}" for monitor in monitors),
        "mapping": mapping(cluster.nodes, monitors),
        "maxMonId": str(names_used - 1),
        "outOfQuorum": "",
    }
    if on_claims := [monitor.name for monitor in monitors if monitor.claim]:
        data["onClaims"] = ",".join(on_claims)
    labels = owner_labels(cluster.ref, ADDRESSES)
    return with_cluster_metadata(cluster, CONFIG_MAP.build(cluster.ref.namespace, names.ENDPOINTS, labels, data=data))


def mapping(nodes: Mapping[str, Node], monitors: Sequence[Monitor]) -> str:
    """The monitors' nodes, as rook-ceph-mon-endpoints lists them."""
    return json.dumps({"node": {monitor.name: _place_of(monitor, nodes.get(monitor.node)) for monitor in monitors}})


def _place_of(monitor: Monitor, node: Node | None) -> Json | None:
    if monitor.can_move:
        return None
    # Rook takes a monitor whose own address stands here for one on the host network.
    address_of_node = node.address if node else ""
    address = monitor.address if monitor.on_host else address_of_node
    return {"Name": monitor.node, "Hostname": monitor.hostname, "Address": address}


def deployment(cluster: Cluster, monitor: Monitor) -> Json:
    folder, store = _folder_and_store(cluster, monitor)
    shared = [*DAEMON_MOUNTS, keyring_mount(names.MONITOR_KEYRING)]
    resources = resources_of(cluster, "mon")

    make_store = program_command("monitor_store", monitor.name, _FOLDER_PATH, KEYRING_PATH)
    init_container = ceph_container(cluster, "init-mon-fs", make_store, [*shared, folder], resources)
    init_container["env"] = [*ENVIRONMENT, *_QUORUM_HISTORY]

    daemon = daemon_container(cluster, "mon", monitor.name, _arguments(monitor), [*shared, store], resources)
    daemon["ports"] = _container_ports(monitor)

    labels = daemon_labels(cluster, "mon", monitor.name) | {"mon_cluster": cluster.ref.namespace, "mon_daemon": "true"}
    mounts = [*shared, folder] if monitor.claim else [*shared, store, folder]
    if monitor.claim:
        daemon["volumeMounts"][-1]["subPath"] = "data"
    if monitor.can_move:
        labels[SEAT_LABEL] = monitor.seat
        pod = pod_template(cluster, "mon", labels, [daemon], mounts, own_placement=apart_from_others(cluster, monitor))
    else:
        pod = pod_template(cluster, "mon", labels, [daemon], mounts, hostname=monitor.hostname, on_host=monitor.on_host)
    pod["spec"]["initContainers"] = [init_container]
    body = daemon_deployment(cluster, "mon", monitor.name, pod)
    return merged(body, {"spec": {"replicas": 0}}) if monitor.is_on(cluster.host_in_maintenance) else body


def _folder_and_store(cluster: Cluster, monitor: Monitor) -> tuple[Mount, Mount]:
    """The store is the folder's `data`. The init container builds it beside that, and so needs the whole folder."""
    store_path = f"/var/lib/ceph/mon/ceph-{monitor.name}"
    if monitor.claim:
        volume = "ceph-daemon-data"
        return claim_mount(volume, _FOLDER_PATH, monitor.claim), claim_mount(volume, store_path, monitor.claim)
    host_folder = f"{cluster.spec.data_dir_host_path.rstrip('/')}/mon-{monitor.name}"
    folder = host_mount("mon-folder", _FOLDER_PATH, host_folder)
    return folder, host_mount("ceph-daemon-data", store_path, f"{host_folder}/data")


def _arguments(monitor: Monitor) -> list[str]:
    port = f":{MSGR2_PORT}" if monitor.msgr2_only else ""
    arguments = [
        f"--keyring={KEYRING_PATH}",
        f"{ADDRESS_FLAG}{monitor.address}{port}",
        "--default-mon-cluster-log-to-stderr=true",
    ]
    if not monitor.on_host:  # its public address is its Service's, to which it cannot bind
        arguments.append(f"--public-bind-addr=$(ROOK_POD_IP){port}")
    return arguments


def _ports(monitor: Monitor) -> dict[str, int]:
    if monitor.msgr2_only:
        return {"tcp-msgr2": MSGR2_PORT}
    return {"tcp-msgr2": MSGR2_PORT, "tcp-msgr1": MSGR1_PORT}


def _container_ports(monitor: Monitor) -> list[Json]:
    ports = []
    for name, number in _ports(monitor).items():
        port = {"name": name, "containerPort": number, "protocol": "TCP"}
        if monitor.on_host:  # so that the scheduler keeps a second monitor off that address
            port["hostPort"] = number
            port["hostIP"] = monitor.address
        ports.append(port)
    return ports
