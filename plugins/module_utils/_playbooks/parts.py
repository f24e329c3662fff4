"""The parts of `apply` and `delete`, in their order, and when each is needed.

A part is a file in playbooks/tasks. A run includes only those that its manifests need, so it prints no skipped tasks.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._ceph.kinds import SERVICES
from .._core.resources import Manifests


class Part(NamedTuple):
    name: str
    # The whole-component role that runs it. Empty if all of them do.
    component: str = ""
    # It is needed for a resource of this kind.
    kind: str = ""
    # It is also needed for an ordinary object of one of these kinds.
    object_kinds: Sequence[str] = ()

    def is_needed_for(self, kinds: set[str], object_kinds: set[str]) -> bool:
        if not self.kind:
            return bool(object_kinds)
        return self.kind in kinds or not object_kinds.isdisjoint(self.object_kinds)


_SERVICES = [Part(f"ceph_services/{service.module}", "ceph", service.name) for service in SERVICES]

OBJECTS = Part("objects")
TO_APPLY = (
    OBJECTS,
    Part("ceph_cluster", "ceph", "CephCluster"),
    *_SERVICES,
    Part("ceph_csi_drivers", "ceph", "CephCluster", ("StorageClass", "VolumeSnapshotClass")),
    # A Deployment or a Namespace may ask for a sidecar, or no longer ask.
    Part("jaeger", "jaeger", "Jaeger", ("Deployment", "Namespace")),
    Part("opsmanager", "opsmanager", "MongoDBOpsManager"),
    Part("elasticweb", "elasticweb", "ElasticWeb"),
)
TO_DELETE = (
    Part("elasticweb", "elasticweb", "ElasticWeb"),
    Part("opsmanager_absent", "opsmanager", "MongoDBOpsManager"),
    Part("jaeger_absent", "jaeger", "Jaeger"),
    *reversed(_SERVICES),
    Part("ceph_absent", "ceph", "CephCluster"),
    Part("objects_absent"),
)

# For a run with `manifest_set`.
JOIN_SET = "join_set"
PRUNE = "prune"
# After a deletion.
LEAVE_SETS = "leave_sets"


def needed(parts: Sequence[Part], manifests: Manifests, component: str | None = None) -> list[str]:
    """Names the parts that these manifests need, of all components or of one."""
    kinds = {body["kind"] for body in manifests.resources}
    object_kinds = {body["kind"] for body in manifests.objects}
    of_the_component = [part for part in parts if not component or part.component in ("", component)]
    return [part.name for part in of_the_component if part.is_needed_for(kinds, object_kinds)]
