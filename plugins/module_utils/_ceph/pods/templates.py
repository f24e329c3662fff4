"""The template of a pod that runs Ceph's image, for daemons and Jobs alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..._core.objects import Json, present
from ..._kube import scheduling
from ..._kube.pod_specs import Placement
from .. import names
from ..model.cluster import Cluster
from .metadata import with_users_metadata
from .mounts import Mount
from .placement import placement_of

_ACCOUNTS = {
    "mgr": names.MANAGER_ACCOUNT,
    "osd": names.OSD_ACCOUNT,
    "prepareosd": names.OSD_ACCOUNT,
    "cmdreporter": names.PROBE_ACCOUNT,
}
# SELinux keeps the usual type of container away from the host's folders. Nodes without it ignore this.
_MAY_USE_HOST_FOLDERS = {"seLinuxOptions": {"type": "spc_t"}}
_NODE_CONDITION_TAINT = "node.kubernetes.io/"
_LEAVE_A_DEAD_NODE_SOON = [
    {"key": f"{_NODE_CONDITION_TAINT}{state}", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 5}
    for state in ("unreachable", "not-ready")
]


def pod_template(
    cluster: Cluster,
    component: str,
    pod_labels: dict[str, str],
    containers: Sequence[Json],
    mounts: Sequence[Mount],
    *,
    hostname: str = "",
    on_host: bool = False,
    placed_like: str = "",
    own_placement: Placement | None = None,
) -> Json:
    """Builds a pod with the spec's settings for this component, such as `mon` or `prepareosd`.

    `hostname` pins it to a node. It follows the placement of the component, unless `placed_like` names another or
    `own_placement` gives one.
    """
    priority_classes = cluster.spec.priority_class_names
    spec: Json = {
        "containers": list(containers),
        "volumes": [{"name": volume, **source} for volume, _path, source in mounts],
        "serviceAccountName": _ACCOUNTS.get(component, names.DEFAULT_ACCOUNT),
    }
    if any("hostPath" in volume for volume in spec["volumes"]):
        spec["securityContext"] = _MAY_USE_HOST_FOLDERS
    spec["priorityClassName"] = priority_classes.get(component) or priority_classes.get("all")
    if hostname:
        spec["nodeSelector"] = {scheduling.HOSTNAME: hostname}
    if on_host:
        spec["hostNetwork"] = True
        spec["dnsPolicy"] = "ClusterFirstWithHostNet"
    placement = own_placement or placement_of(cluster, placed_like or component)
    spec.update(_scheduling_fields(placement, is_pinned=bool(hostname)))
    spec.update(cluster.images.pod_fields())

    spec = present(spec)
    spec["automountServiceAccountToken"] = False
    spec["enableServiceLinks"] = False
    return with_users_metadata(cluster, component, {"metadata": {"labels": pod_labels}, "spec": spec})


def _scheduling_fields(placement: Placement, is_pinned: bool) -> Json:
    if is_pinned:  # its data is on that node, whatever the node's labels say by now
        return scheduling.pod_fields(replace(placement, node_affinity=None, topology_spread_constraints=()))
    fields = scheduling.pod_fields(placement)
    if not _tolerates_node_conditions(placement):
        fields["tolerations"] = fields.get("tolerations", []) + _LEAVE_A_DEAD_NODE_SOON
    return fields


def _tolerates_node_conditions(placement: Placement) -> bool:
    """Whether the user has said how the pod bears a node's troubles. A toleration with no key covers every taint."""
    return any(
        not toleration.key or toleration.key.startswith(_NODE_CONDITION_TAINT) for toleration in placement.tolerations
    )
