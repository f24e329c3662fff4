"""The labels and annotations of Ceph's objects: ours, and those that the user asks for in the spec."""

from __future__ import annotations

from ..._core.objects import Json, merged, present
from ..._kube.ownership import owner_labels
from .. import names
from ..model.cluster import Cluster, ExistingCluster

# The resource that a daemon belongs to, where that is not the CephCluster.
_RESOURCE_OF = {"mds": "cephfilesystems.ceph.rook.io", "rgw": "cephobjectstores.ceph.rook.io"}


def common_labels(cluster: ExistingCluster, app: str, part: str) -> dict[str, str]:
    return {"app": app, "rook_cluster": cluster.ref.namespace, **owner_labels(cluster.ref, part)}


def daemon_labels(cluster: ExistingCluster, daemon_type: str, daemon_id: str) -> dict[str, str]:
    return {
        **common_labels(cluster, names.app(daemon_type), daemon_type),
        names.DAEMON_TYPE: daemon_type,
        names.DAEMON_ID: daemon_id,
        daemon_type: daemon_id,
        "app.kubernetes.io/name": f"ceph-{daemon_type}",
        "app.kubernetes.io/instance": daemon_id,
        "app.kubernetes.io/component": _RESOURCE_OF.get(daemon_type, "cephclusters.ceph.rook.io"),
        "app.kubernetes.io/part-of": cluster.ref.name,
    }


def daemon_selector(cluster: ExistingCluster, daemon_type: str, daemon_id: str) -> dict[str, str]:
    return {"app": names.app(daemon_type), "rook_cluster": cluster.ref.namespace, names.DAEMON_ID: daemon_id}


def with_users_metadata(cluster: Cluster, component: str, body: Json) -> Json:
    """Adds the spec's labels and annotations for `all` and for this component. Ours win: selectors depend on them."""
    labels = cluster.spec.labels
    annotations = cluster.spec.annotations
    given = {
        "labels": labels.get("all", {}) | labels.get(component, {}),
        "annotations": annotations.get("all", {}) | annotations.get(component, {}),
    }
    return merged({"metadata": present(given)}, body)


def with_cluster_metadata(cluster: Cluster, body: Json) -> Json:
    """Adds the spec's labels and annotations for `clusterMetadata`, to which those for `all` do not apply."""
    given = {
        "labels": cluster.spec.labels.get("clusterMetadata"),
        "annotations": cluster.spec.annotations.get("clusterMetadata"),
    }
    return merged({"metadata": present(given)}, body)


def with_annotation(body: Json, key: str, value: str) -> Json:
    return merged(body, {"metadata": {"annotations": {key: value}}})
