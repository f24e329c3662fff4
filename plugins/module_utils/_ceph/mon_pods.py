"""What the monitors' pods say for themselves while Ceph gives no report. Silence may only mean that they are slow."""

from __future__ import annotations

from .._core.objects import Json, dig, labels_of
from .._kube.api_types import POD
from .._kube.client import Client
from .._kube.live import Live
from .._kube.pod_exec import ExecFailed, run_in_pod
from .._kube.workloads import is_terminating
from . import pods
from .cluster import Site

_SECONDS = 15


def pods_by_monitor(site: Site, live: Live) -> dict[str, Json]:
    present = [pod for pod in live.owned(site.ref, POD).values() if not is_terminating(pod)]
    return {labels_of(pod)["mon"]: pod for pod in present if "mon" in labels_of(pod)}


def is_running(pod: Json | None) -> bool:
    return any(dig(each, "state", "running") for each in dig(pod, "status", "containerStatuses", default=()))


def has_been_in_quorum(pod: Json) -> bool:
    """Since its container last started, by the startup probe."""
    return any(each.get("started") for each in dig(pod, "status", "containerStatuses", default=()))


def says_it_is_out_of_quorum(client: Client, pod: Json) -> bool:
    question = pods.socket_question("mon", labels_of(pod)["mon"], "mon_status", "probing", "electing")
    try:
        run_in_pod(client, pod, "mon", question, "", _SECONDS)
    except ExecFailed:
        return False
    return True
