"""Finding a cluster's pods. Those that Rook made lack our labels."""

from __future__ import annotations

from ..._core.objects import Json, Ref, labels_of
from ..._kube.api_types import POD
from ..._kube.live import Live
from .. import names
from .cluster import ExistingCluster


def pods_of(cluster: ExistingCluster, live: Live) -> list[Json]:
    """The pods of its daemons and Jobs, and those of Rook's in which its daemons still run."""
    pods = live.owned(cluster.ref, POD)
    if cluster.takeover or cluster.inherited_daemons:
        namespace = cluster.ref.namespace
        for pod in live.items(POD, namespace, f"rook_cluster={namespace},{names.DAEMON_TYPE}"):
            if _was_taken_over(cluster, labels_of(pod)):
                pods[Ref.of(pod)] = pod
    return list(pods.values())


def _was_taken_over(cluster: ExistingCluster, labels: dict[str, str]) -> bool:
    for label, kind in names.OWNER_LABELS.items():
        if label in labels:
            return Ref(kind, cluster.ref.namespace, labels[label]) in cluster.dependants
    return labels[names.DAEMON_TYPE] in ("mon", "mgr", "osd")
