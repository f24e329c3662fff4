"""Monitors' Deployments and Services, and what tells everyone where they are."""

from __future__ import annotations

import json
from collections.abc import Sequence

from .._core.objects import Json, dig, encoded, present
from .._kube.api_types import CONFIG_MAP, SECRET, SERVICE
from .._kube.ownership import owner_labels
from . import names, pods
from .cluster import Cluster
from .identity import with_cluster_metadata
from .keys import UNBORN
from .monitor import ADDRESS_FLAG, MSGR1_PORT, MSGR2_PORT, Monitor

# Kept when the cluster is deleted: these say where its data is.
ADDRESSES = "addresses"
_HISTORY = [pods.from_secret(key.upper(), names.CONNECTION, key) for key in ("has_had_quorum", "sole_survivor")]


def _ports(monitor: Monitor) -> dict[str, int]:
    return {"tcp-msgr2": MSGR2_PORT} | ({} if monitor.msgr2_only else {"tcp-msgr1": MSGR1_PORT})


def _container_ports(monitor: Monitor) -> list[Json]:
    """On the host network they make the scheduler keep a second monitor off that address."""
    return [
        {"name": name, "containerPort": port, "protocol": "TCP"}
        | ({"hostPort": port, "hostIP": monitor.address} if monitor.on_host else {})
        for name, port in _ports(monitor).items()
    ]


def service(cluster: Cluster, monitor: Monitor) -> Json:
    spec = {
        "selector": pods.daemon_selector(cluster, "mon", monitor.name),
        "ports": [{"name": name, "port": port} for name, port in _ports(monitor).items()],
        # A monitor is ready once it is in quorum, and needs its address to get there.
        "publishNotReadyAddresses": True,
        **present({"clusterIP": monitor.address}),
    }
    labels = pods.daemon_labels(cluster, "mon", monitor.name) | owner_labels(cluster.ref, ADDRESSES)
    return SERVICE.build(cluster.ref.namespace, names.daemon("mon", monitor.name), labels, spec=spec)


def directory(cluster: Cluster, monitors: Sequence[Monitor], named: int) -> list[Json]:
    hosts = ",".join(monitor.addresses for monitor in monitors)
    connection = {
        "mon_host": hosts,
        "mon_initial_members": ",".join(monitor.name for monitor in monitors),
        "has_had_quorum": "yes" if cluster.record.get("has_had_quorum") else "",
        "sole_survivor": dig(cluster.record.get("sole_survivor"), "name", default=""),
        "ceph.conf": f"[global]\nfsid = {(cluster.identity or UNBORN).fsid}\nmon_host = {hosts}\n",
    }
    nodes = {each.name: {"Name": each.node, "Hostname": each.hostname, "Address": each.address} for each in monitors}
    endpoints = {
        "data": ",".join(f"{each.name}={each.endpoint}" for each in monitors),
        "mapping": json.dumps({"node": nodes}),
        "maxMonId": str(named - 1),
        "outOfQuorum": "",
    }
    namespace, labels = cluster.ref.namespace, owner_labels(cluster.ref, ADDRESSES)
    return [
        SECRET.build(namespace, names.CONNECTION, labels, type="kubernetes.io/rook", data=encoded(connection)),
        with_cluster_metadata(cluster, CONFIG_MAP.build(namespace, names.ENDPOINTS, labels, data=endpoints)),
    ]


def deployment(cluster: Cluster, monitor: Monitor) -> Json:
    folder = f"{cluster.spec.data_dir_host_path.rstrip('/')}/mon-{monitor.name}"
    parent = pods.host_mount("mon-folder", "/var/lib/ceph/mon-folder", folder)
    store = pods.host_mount("ceph-daemon-data", f"/var/lib/ceph/mon/ceph-{monitor.name}", f"{folder}/data")
    shared = [*pods.DAEMON, pods.keyring_mount(names.MONITOR_KEYRING)]
    resources = pods.resources_of(cluster, "mon")
    port = f":{MSGR2_PORT}" if monitor.msgr2_only else ""
    arguments = [f"--keyring={pods.KEYRING_PATH}", f"{ADDRESS_FLAG}{monitor.address}{port}"]
    arguments.append("--default-mon-cluster-log-to-stderr=true")
    if not monitor.on_host:
        arguments.append(f"--public-bind-addr=$(ROOK_POD_IP){port}")
    daemon = pods.daemon_container(cluster, "mon", monitor.name, arguments, [*shared, store], resources)
    daemon["ports"] = _container_ports(monitor)
    command = pods.program("monitor_store", monitor.name, parent[1], pods.KEYRING_PATH)
    initialise = pods.container(cluster, "init-mon-fs", command, [*shared, parent], resources)
    labels = pods.daemon_labels(cluster, "mon", monitor.name) | {
        "mon_cluster": cluster.ref.namespace,
        "mon_daemon": "true",
    }
    pod = pods.template(
        cluster, "mon", labels, [daemon], [*shared, store, parent], hostname=monitor.hostname, on_host=monitor.on_host
    )
    pod["spec"]["initContainers"] = [{**initialise, "env": [*pods.ENVIRONMENT, *_HISTORY]}]
    return pods.daemon_deployment(cluster, "mon", monitor.name, pod)
