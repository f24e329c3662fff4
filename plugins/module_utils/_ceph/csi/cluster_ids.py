"""The clusterIDs by which classes and volumes name a cluster: its namespace, and those of its subvolume groups."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json, Ref
from .. import names
from ..model.cluster import ExistingCluster
from ..spec.services.filesystem import cluster_ids_of, name_in_ceph

# The specs of subvolume groups that win over their records. None stands for a group that is being deleted.
ChangingGroups = Mapping[Ref, Json | None]  # pylint: disable=unsupported-binary-operation


def groups_by_cluster_id(cluster: ExistingCluster, changing: ChangingGroups | None = None) -> dict[str, str]:
    """Each clusterID with its subvolume group. The first is the cluster's own, which names no group."""
    specs: dict[Ref, Json | None] = {}
    for ref, record in cluster.dependants.items():
        if ref.kind == names.SUBVOLUME_GROUP and not record.deleting:
            specs[ref] = record.spec
    specs.update(changing or {})

    groups = {cluster.ref.namespace: ""}
    for ref in sorted(specs):
        if spec := specs[ref]:
            groups |= dict.fromkeys(cluster_ids_of(ref, spec), name_in_ceph(ref, spec))
    return groups
