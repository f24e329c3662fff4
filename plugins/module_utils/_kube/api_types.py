"""Where each kind lives in the API. The kinds that we write ourselves need no discovery."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from .._core.objects import Json, present


class ApiType(NamedTuple):
    api_version: str
    kind: str
    plural: str
    namespaced: bool = True

    def path(self, namespace: str = "", name: str = "") -> str:
        """The URL's path for one object, for all of a namespace, or for all of the cluster."""
        scope = f"/namespaces/{quote(namespace, safe='')}" if namespace and self.namespaced else ""
        item = f"/{quote(name, safe='')}" if name else ""
        return f"{version_path(self.api_version)}{scope}/{self.plural}{item}"

    def build(self, namespace: str, name: str, labels: Json | None = None, **content: object) -> Json:
        """Makes an object of this kind. `content` gives its other top-level fields, such as `spec`."""
        metadata = present({"name": name, "namespace": namespace, "labels": labels})
        return {"apiVersion": self.api_version, "kind": self.kind, "metadata": metadata, **content}


def version_path(api_version: str) -> str:
    is_of_core_group = "/" not in api_version
    return f"/api/{quote(api_version)}" if is_of_core_group else f"/apis/{quote(api_version)}"


_RBAC = "rbac.authorization.k8s.io/v1"
_STORAGE = "storage.k8s.io/v1"
_ADMISSION = "admissionregistration.k8s.io/v1"
CONFIG_MAP = ApiType("v1", "ConfigMap", "configmaps")
EVENT = ApiType("v1", "Event", "events")
NAMESPACE = ApiType("v1", "Namespace", "namespaces", namespaced=False)
NODE = ApiType("v1", "Node", "nodes", namespaced=False)
CLAIM = ApiType("v1", "PersistentVolumeClaim", "persistentvolumeclaims")
VOLUME = ApiType("v1", "PersistentVolume", "persistentvolumes", namespaced=False)
POD = ApiType("v1", "Pod", "pods")
SECRET = ApiType("v1", "Secret", "secrets")
SERVICE = ApiType("v1", "Service", "services")
SERVICE_ACCOUNT = ApiType("v1", "ServiceAccount", "serviceaccounts")
DEPLOYMENT = ApiType("apps/v1", "Deployment", "deployments")
DAEMON_SET = ApiType("apps/v1", "DaemonSet", "daemonsets")
STATEFUL_SET = ApiType("apps/v1", "StatefulSet", "statefulsets")
AUTOSCALER = ApiType("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
JOB = ApiType("batch/v1", "Job", "jobs")
CRON_JOB = ApiType("batch/v1", "CronJob", "cronjobs")
INGRESS = ApiType("networking.k8s.io/v1", "Ingress", "ingresses")
LEASE = ApiType("coordination.k8s.io/v1", "Lease", "leases")
DISRUPTION_BUDGET = ApiType("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
ROLE = ApiType(_RBAC, "Role", "roles")
ROLE_BINDING = ApiType(_RBAC, "RoleBinding", "rolebindings")
CLUSTER_ROLE = ApiType(_RBAC, "ClusterRole", "clusterroles", namespaced=False)
CLUSTER_ROLE_BINDING = ApiType(_RBAC, "ClusterRoleBinding", "clusterrolebindings", namespaced=False)
CRD = ApiType("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", namespaced=False)
STORAGE_CLASS = ApiType(_STORAGE, "StorageClass", "storageclasses", namespaced=False)
CSI_DRIVER = ApiType(_STORAGE, "CSIDriver", "csidrivers", namespaced=False)
VOLUME_ATTACHMENT = ApiType(_STORAGE, "VolumeAttachment", "volumeattachments", namespaced=False)
MUTATING_WEBHOOKS = ApiType(
    _ADMISSION, "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", namespaced=False
)
VALIDATING_WEBHOOKS = ApiType(
    _ADMISSION, "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", namespaced=False
)

# All of the above, by apiVersion and kind.
KNOWN = {(api.api_version, api.kind): api for api in list(globals().values()) if isinstance(api, ApiType)}
