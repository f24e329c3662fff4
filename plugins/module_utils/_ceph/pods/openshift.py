"""OpenShift admits pods with host folders and raw disks only from service accounts that may use its privileged SCC."""

from __future__ import annotations

from ..._engine.actions import Create
from ..._engine.plan import Action
from ..._kube.api_types import ROLE_BINDING, ApiType
from ..._kube.live import Live
from ..._kube.ownership import as_ordinary
from .. import names
from ..model.cluster import Cluster

_CONSTRAINTS = ApiType("security.openshift.io/v1", "SecurityContextConstraints", "securitycontextconstraints", False)
_GRANT = "rook-ceph-privileged"
PRIVILEGED = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "system:openshift:scc:privileged"}


def is_openshift(live: Live) -> bool:
    return live.serves(_CONSTRAINTS)


def lacks_grant(namespace: str, live: Live) -> bool:
    """Whether this is OpenShift, and the RoleBinding is neither in the cluster nor in the manifests."""
    return is_openshift(live) and not live.given(ROLE_BINDING, namespace, _GRANT)


def grant(cluster: Cluster) -> list[Action]:
    """Creates the RoleBinding. It is then left to the user, who may bind constraints of their own under its name."""
    namespace = cluster.ref.namespace
    accounts = [{"kind": "ServiceAccount", "name": name, "namespace": namespace} for name in names.SERVICE_ACCOUNTS]
    binding = ROLE_BINDING.build(namespace, _GRANT, roleRef=PRIVILEGED, subjects=accounts)
    return [Create.of(as_ordinary(binding), "so that OpenShift admits Ceph's pods")]
