"""The objects that tell the CSI drivers where the monitors are, and which subvolume group each clusterID means."""

from __future__ import annotations

import json
from collections.abc import Mapping

from ..._core.objects import Json, Ref
from ..._engine.converge import converge
from ..._engine.plan import Action
from ..._kube.api_types import CONFIG_MAP, ApiType
from ..._kube.live import Live
from ..._kube.ownership import owner_labels
from .. import names
from ..model.cluster import Cluster

PART = "csi"
# The kinds of ceph-csi-operator.
CONNECTION = ApiType("csi.ceph.io/v1", "CephConnection", "cephconnections")
PROFILE = ApiType("csi.ceph.io/v1", "ClientProfile", "clientprofiles")


def read_operator_objects(cluster: Cluster, live: Live) -> dict[Ref, Json] | None:
    """The cluster's CephConnection and ClientProfiles, or None if ceph-csi-operator's kinds are not installed."""
    if live.serves(CONNECTION) and live.serves(PROFILE):
        return live.owned(cluster.ref, CONNECTION, PROFILE)
    return None


def changes(
    cluster: Cluster,
    operator_objects: Mapping[Ref, Json] | None,
    changing_groups: Mapping[Ref, Json | None] | None = None,
) -> list[Action]:
    """The writes that bring the drivers' configuration up to date.

    `changing_groups` holds the specs of subvolume groups that win over their records. None deletes a group.
    """
    groups = _groups_by_cluster_id(cluster, changing_groups or {})
    wanted = [_config_map(cluster, groups)]
    existing = dict(cluster.existing)
    if operator_objects is not None:
        wanted.append(_ceph_connection(cluster))
        wanted += [_client_profile(cluster, name, group) for name, group in groups.items()]
        existing.update(operator_objects)
    return converge(wanted, existing, PART)


def cluster_id(group: Ref, given_spec: Json) -> str:
    """The clusterID by which a StorageClass names this subvolume group."""
    return str(given_spec.get("clusterID") or f"{group.namespace}-{group.name}")


def _name_in_ceph(group: Ref, given_spec: Json) -> str:
    return str(given_spec.get("name") or group.name)


def _groups_by_cluster_id(cluster: Cluster, changing_groups: Mapping[Ref, Json | None]) -> dict[str, str]:
    """Each clusterID with its subvolume group. The first is the cluster's own, which names no group."""
    specs: dict[Ref, Json | None] = {}
    for ref, record in cluster.dependants.items():
        if ref.kind == names.SUBVOLUME_GROUP and not record.deleting:
            specs[ref] = record.spec
    specs.update(changing_groups)

    groups = {cluster.ref.namespace: ""}
    for ref in sorted(specs):
        if spec := specs[ref]:
            groups[cluster_id(ref, spec)] = _name_in_ceph(ref, spec)
    return groups


def _monitor_endpoints(cluster: Cluster) -> list[str]:
    return [monitor.endpoint for monitor in cluster.monitors if monitor.address and not monitor.retiring]


def _config_map(cluster: Cluster, groups: Mapping[str, str]) -> Json:
    """The configuration for drivers that run without ceph-csi-operator."""
    monitors = _monitor_endpoints(cluster)
    entries = []
    for name, group in groups.items():
        entry: Json = {"clusterID": name, "monitors": monitors}
        if group:
            entry["cephFS"] = {"subvolumeGroup": group}
        entries.append(entry)
    data = {"config.json": json.dumps(entries)}
    return CONFIG_MAP.build(cluster.ref.namespace, "rook-ceph-csi-config", owner_labels(cluster.ref, PART), data=data)


def _ceph_connection(cluster: Cluster) -> Json:
    namespace = cluster.ref.namespace
    read_affinity = cluster.spec.csi.read_affinity
    spec: Json = {}
    if monitors := _monitor_endpoints(cluster):
        spec["monitors"] = monitors
    if read_affinity.enabled:
        spec["readAffinity"] = {"crushLocationLabels": list(read_affinity.crush_location_labels)}
    return CONNECTION.build(namespace, namespace, owner_labels(cluster.ref, PART), spec=spec)


def _client_profile(cluster: Cluster, name: str, group: str) -> Json:
    namespace = cluster.ref.namespace
    spec: Json = {"cephConnectionRef": {"name": namespace}}
    if group:
        spec["cephFs"] = {"subVolumeGroup": group}
    return PROFILE.build(namespace, name, owner_labels(cluster.ref, PART), spec=spec)
