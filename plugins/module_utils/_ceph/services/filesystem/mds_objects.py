"""The Kubernetes objects of a file system's metadata servers."""

from __future__ import annotations

from ...._core.objects import Json, labels_of
from ...._kube.live import Live
from ...._kube.quantities import quantity
from ...._kube.workloads import is_terminating
from ... import names
from ...model.cluster import Cluster
from ...model.daemon_pods import pods_of
from ...pods import containers, keyrings, metadata, service_pods
from ...pods.mounts import DAEMON_MOUNTS, KEYRING_PATH, Mount, keyring_mount
from ...spec.services.filesystem import MetadataServer

# Its value is the name of the file system.
LABEL = "rook_file_system"


def daemon_ids(filesystem: str, spec: MetadataServer) -> list[str]:
    return [f"{filesystem}-{names.letters(index)}" for index in range(spec.daemon_count)]


def deployment(cluster: Cluster, filesystem: str, spec: MetadataServer, daemon_id: str) -> Json:
    on_host = cluster.spec.network.on_host
    keyring = keyring_mount(keyrings.keyring_name("mds", daemon_id))
    data: Mount = ("ceph-daemon-data", f"/var/lib/ceph/mds/ceph-{daemon_id}", {"emptyDir": {}})
    mounts = [*DAEMON_MOUNTS, keyring, data]

    arguments = [f"--keyring={KEYRING_PATH}", f"--mds-join-fs={filesystem}"]
    if cluster.binds_to_pod_address("mds", on_host):
        arguments.append("--public-addr=$(ROOK_POD_IP)")
    if cache_bytes := _cache_bytes(spec):
        arguments.append(f"--mds-cache-memory-limit={cache_bytes}")

    probes = {"startupProbe": spec.startup_probe, "livenessProbe": spec.liveness_probe}
    container = containers.daemon_container(cluster, "mds", daemon_id, arguments, mounts, spec.resources, probes=probes)
    labels = {
        **metadata.daemon_labels(cluster, "mds", daemon_id),
        LABEL: filesystem,
        "app.kubernetes.io/part-of": filesystem,
    }
    pod = service_pods.template(cluster, "mds", spec, labels, container, mounts, on_host)
    return service_pods.deployment(cluster, "mds", daemon_id, spec, pod)


def _cache_bytes(spec: MetadataServer) -> int:
    """The cache's share of the memory limit, or else of the request. It is 0 if there is neither."""
    limit = float(quantity(spec.resources.limits.get("memory")) or 0)
    request = float(quantity(spec.resources.requests.get("memory")) or 0)
    share_of_limit = limit * spec.cache_memory_limit_factor
    share_of_request = request * spec.cache_memory_request_factor
    return int(share_of_limit or share_of_request)


def deployed(cluster: Cluster, filesystem: str) -> dict[str, Json]:
    """The file system's existing Deployments, by daemon id."""
    return {name: body for name, body in cluster.daemons("mds").items() if labels_of(body).get(LABEL) == filesystem}


def existing(cluster: Cluster, filesystem: str) -> list[Json]:
    """The file system's existing disruption budget and Deployments."""
    return [*service_pods.existing_budgets(cluster, "mds", filesystem), *deployed(cluster, filesystem).values()]


def read_stopping_daemons(cluster: Cluster, live: Live) -> list[str]:
    """The ids of the daemons whose pods are being deleted, on nodes that still run them."""
    stopping = []
    for pod in pods_of(cluster, live):
        labels = labels_of(pod)
        if labels.get(names.DAEMON_TYPE) != "mds" or not is_terminating(pod):
            continue
        node = cluster.nodes.get(pod["spec"].get("nodeName", ""))
        if node and node.ready:
            stopping.append(labels[names.DAEMON_ID])
    return stopping
