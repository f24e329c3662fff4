"""The managers' Deployments, and the Services that follow the active one."""

from __future__ import annotations

from ..._core.objects import Json, merged
from ..._kube.api_types import ROLE, ROLE_BINDING, SERVICE
from ..._kube.scheduling import HOSTNAME
from .. import names
from ..model.cluster import Cluster
from ..pods.containers import ENVIRONMENT, ceph_container, daemon_container, program_command, resources_of
from ..pods.deployments import daemon_deployment, disruption_budgets
from ..pods.keyrings import keyring_name
from ..pods.metadata import common_labels, daemon_labels, with_users_metadata
from ..pods.mounts import (
    DAEMON_MOUNTS,
    KEYRING_PATH,
    PROGRAMS_MOUNT,
    Mount,
    empty_dir_mount,
    keyring_mount,
    projected_mount,
)
from ..pods.templates import pod_template

_DEFAULT_METRICS_PORT = 9283
_APP = names.app("mgr")
# The Role and RoleBinding that let the sidecar set the label mgr_role.
_LABELLING_ROLE = "rook-ceph-mgr-role-label"
_API_TOKEN_MOUNT = projected_mount(
    "api-access",
    "/var/run/secrets/kubernetes.io/serviceaccount",
    [{"serviceAccountToken": {"path": "token"}}, {"configMap": {"name": "kube-root-ca.crt"}}],
)


def manager_service(cluster: Cluster, name: str, part: str, port: Json) -> Json:
    """Builds a Service that leads to the active manager."""
    selector = {"app": _APP, "rook_cluster": cluster.ref.namespace, "mgr_role": "active"}
    labels = common_labels(cluster, _APP, part)
    body = SERVICE.build(cluster.ref.namespace, name, labels, spec={"selector": selector, "ports": [port]})
    return with_users_metadata(cluster, part, body)


def supporting_objects(cluster: Cluster) -> list[Json]:
    """Builds the Service for metrics and, if there are standbys, their budget and the sidecar's rights."""
    objects = []
    if _has_standbys(cluster):
        objects += disruption_budgets(cluster, "mgr", "rook-ceph-mgr-pdb", may_be_down=1)
    if not cluster.spec.monitoring.metrics_disabled:
        objects.append(manager_service(cluster, _APP, "mgr", {"name": "http-metrics", "port": _metrics_port(cluster)}))
    if _has_standbys(cluster):
        objects += _rights_to_label_pods(cluster)
    return objects


def deployment(cluster: Cluster, name: str) -> Json:
    spec = cluster.spec
    keyring = keyring_mount(keyring_name("mgr", name))
    mounts = [*DAEMON_MOUNTS, keyring, empty_dir_mount("ceph-daemon-data", f"/var/lib/ceph/mgr/ceph-{name}")]
    arguments = [f"--keyring={KEYRING_PATH}"]
    if cluster.binds_to_pod_address("mgr", spec.managers_on_host):
        arguments.append("--public-addr=$(ROOK_POD_IP)")
    containers = [daemon_container(cluster, "mgr", name, arguments, mounts, resources_of(cluster, "mgr"))]
    labels = daemon_labels(cluster, "mgr", name) | {"instance": name, "mgr_role": "active"}
    if _has_standbys(cluster):
        labels["mgr_role"] = "standby"
        containers.append(_sidecar(cluster, name, keyring))
        mounts.append(_API_TOKEN_MOUNT)

    pod = pod_template(cluster, "mgr", labels, containers, mounts, on_host=spec.managers_on_host)
    if not spec.monitoring.metrics_disabled and not spec.annotations.get("mgr"):
        scrape = {"prometheus.io/scrape": "true", "prometheus.io/port": str(_metrics_port(cluster))}
        pod = merged({"metadata": {"annotations": scrape}}, pod)
    if _has_standbys(cluster):
        _keep_apart(pod, strictly=spec.managers_on_host or not spec.mgr.allow_multiple_per_node)
    return daemon_deployment(cluster, "mgr", name, pod)


def _has_standbys(cluster: Cluster) -> bool:
    return cluster.spec.mgr.wanted > 1


def _metrics_port(cluster: Cluster) -> int:
    return cluster.spec.monitoring.port or _DEFAULT_METRICS_PORT


def _sidecar(cluster: Cluster, name: str, keyring: Mount) -> Json:
    """Builds the container that labels the active manager's pod. Only it gets a token for the Kubernetes API."""
    command = program_command("manager_role", name, KEYRING_PATH)
    mounts = [PROGRAMS_MOUNT, keyring, _API_TOKEN_MOUNT]
    container = ceph_container(cluster, "watch-active", command, mounts, resources_of(cluster, "mgr-sidecar"))
    return {**container, "env": ENVIRONMENT}


def _rights_to_label_pods(cluster: Cluster) -> list[Json]:
    namespace = cluster.ref.namespace
    labels = common_labels(cluster, _APP, "mgr")
    rule = {"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "patch"]}
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": _LABELLING_ROLE}
    account = {"kind": "ServiceAccount", "name": names.MANAGER_ACCOUNT, "namespace": namespace}
    return [
        ROLE.build(namespace, _LABELLING_ROLE, labels, rules=[rule]),
        ROLE_BINDING.build(namespace, _LABELLING_ROLE, labels, roleRef=role, subjects=[account]),
    ]


def _keep_apart(pod: Json, strictly: bool) -> None:
    """Adds to the pod, in place, that it must not or should not share a node with another manager."""
    term = {"labelSelector": {"matchLabels": {"app": _APP}}, "topologyKey": HOSTNAME}
    anti_affinity = pod["spec"].setdefault("affinity", {}).setdefault("podAntiAffinity", {})
    if strictly:
        anti_affinity.setdefault("requiredDuringSchedulingIgnoredDuringExecution", []).append(term)
    else:
        preference = {"weight": 50, "podAffinityTerm": term}
        anti_affinity.setdefault("preferredDuringSchedulingIgnoredDuringExecution", []).append(preference)
