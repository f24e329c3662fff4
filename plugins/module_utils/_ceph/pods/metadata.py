"""The labels and annotations of Ceph's objects: ours, and those that the user asks for in the spec."""

from __future__ import annotations

from ..._core.objects import Json, dig, merged, present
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
    """The selector of a daemon's Deployment: the one that it has, which cannot change, or else Rook's."""
    live = dig(cluster.daemons(daemon_type), daemon_id, "spec", "selector", "matchLabels")
    return dict(live or rooks_selector(cluster.ref.namespace, daemon_type, daemon_id))


def rooks_selector(namespace: str, daemon_type: str, daemon_id: str) -> dict[str, str]:
    """Rook can update only a Deployment that has this selector."""
    selector = {"app": names.app(daemon_type), "rook_cluster": namespace}
    if daemon_type == "osd":
        return selector | {"ceph-osd-id": daemon_id}
    # The id of a metadata server or a gateway is its resource's name and a letter.
    resource_name = daemon_id.rpartition("-")[0]
    if daemon_type == "rgw":
        return selector | dict.fromkeys((names.DAEMON_ID, "rgw", "rook_object_store"), resource_name)
    by_type = {
        "mon": {"mon_cluster": namespace},
        "mgr": {"instance": daemon_id},
        "mds": {"rook_file_system": resource_name},
    }
    return selector | {names.DAEMON_ID: daemon_id, daemon_type: daemon_id} | by_type[daemon_type]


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
