"""What the monitors' pods say for themselves while Ceph gives no report. Silence may only mean that they are slow."""

from __future__ import annotations

from ..._core.objects import Json, dig, labels_of
from ..._kube.client import Client
from ..._kube.live import Live
from ..._kube.pod_exec import ExecFailed, run_in_pod
from ..._kube.workloads import is_terminating
from ..model.cluster import ExistingCluster
from ..model.daemon_pods import pods_of
from ..pods.health_probes import admin_socket_command

_TIMEOUT_SECONDS = 15


def pods_by_monitor(cluster: ExistingCluster, live: Live) -> dict[str, Json]:
    """Returns the monitors' pods that are not terminating, by the monitor's name."""
    pods = [pod for pod in pods_of(cluster, live) if not is_terminating(pod)]
    return {labels_of(pod)["mon"]: pod for pod in pods if "mon" in labels_of(pod)}


def is_running(pod: Json | None) -> bool:
    return any(dig(status, "state", "running") for status in dig(pod, "status", "containerStatuses", default=()))


def has_been_in_quorum(pod: Json) -> bool:
    """Whether the monitor has been in quorum since its container last started, which its startup probe shows."""
    return any(status.get("started") for status in dig(pod, "status", "containerStatuses", default=()))


def says_it_is_out_of_quorum(client: Client, pod: Json) -> bool:
    """Asks the monitor through its admin socket. One that does not answer has not said so."""
    command = admin_socket_command("mon", labels_of(pod)["mon"], "mon_status", "probing", "electing")
    try:
        run_in_pod(client, pod, "mon", command, "", _TIMEOUT_SECONDS)
    except ExecFailed:
        return False
    return True


def maybe_in_quorum(cluster: ExistingCluster, live: Live) -> frozenset[str]:
    """Returns the monitors that were in quorum, and do not say that they have left it."""
    return frozenset(
        name
        for name, pod in pods_by_monitor(cluster, live).items()
        if has_been_in_quorum(pod) and not says_it_is_out_of_quorum(live.client, pod)
    )
