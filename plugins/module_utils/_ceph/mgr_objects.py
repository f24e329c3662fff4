"""Managers' Deployments, and the Services that follow the active one."""

from __future__ import annotations

from .._core.objects import Json, merged
from .._kube.api_types import ROLE, ROLE_BINDING, SERVICE
from .._kube.scheduling import HOSTNAME
from . import names, pods
from .cluster import Cluster

METRICS_PORT = 9283
_APP = names.app("mgr")
_LABELLER = "rook-ceph-mgr-role-label"
_TOKEN: pods.Mount = (
    "api-access",
    "/var/run/secrets/kubernetes.io/serviceaccount",
    {
        "projected": {
            "sources": [{"serviceAccountToken": {"path": "token"}}, {"configMap": {"name": "kube-root-ca.crt"}}]
        }
    },
)


def keyring_name(name: str) -> str:
    return f"{names.daemon('mgr', name)}-keyring"


def service(cluster: Cluster, name: str, part: str, port: Json) -> Json:
    selector = {"app": _APP, "rook_cluster": cluster.ref.namespace, "mgr_role": "active"}
    body = SERVICE.build(
        cluster.ref.namespace, name, pods.labels(cluster, _APP, part), spec={"selector": selector, "ports": [port]}
    )
    return pods.with_users_metadata(cluster, part, body)


def surroundings(cluster: Cluster) -> list[Json]:
    objects = pods.budgets(cluster, "mgr", "rook-ceph-mgr-pdb", 1) if cluster.spec.mgr.wanted > 1 else []
    if not cluster.spec.monitoring.metrics_disabled:
        objects.append(
            service(
                cluster, _APP, "mgr", {"name": "http-metrics", "port": cluster.spec.monitoring.port or METRICS_PORT}
            )
        )
    if cluster.spec.mgr.wanted > 1:
        namespace, labels = cluster.ref.namespace, pods.labels(cluster, _APP, "mgr")
        rule = {"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "patch"]}
        role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": _LABELLER}
        account = {"kind": "ServiceAccount", "name": names.MANAGER_ACCOUNT, "namespace": namespace}
        objects.append(ROLE.build(namespace, _LABELLER, labels, rules=[rule]))
        objects.append(ROLE_BINDING.build(namespace, _LABELLER, labels, roleRef=role, subjects=[account]))
    return objects


def deployment(cluster: Cluster, name: str) -> Json:
    spec = cluster.spec
    keyring = pods.keyring_mount(keyring_name(name))
    data: pods.Mount = ("ceph-daemon-data", f"/var/lib/ceph/mgr/ceph-{name}", {"emptyDir": {}})
    mounts = [*pods.DAEMON, keyring, data]
    arguments = [f"--keyring={pods.KEYRING_PATH}"]
    if cluster.binds_to_pod_address("mgr", spec.managers_on_host):
        arguments.append("--public-addr=$(ROOK_POD_IP)")
    containers = [pods.daemon_container(cluster, "mgr", name, arguments, mounts, pods.resources_of(cluster, "mgr"))]
    has_standbys = spec.mgr.wanted > 1
    if has_standbys:
        # Only this container gets a token for the Kubernetes API.
        command = pods.program("manager_role", name, pods.KEYRING_PATH)
        resources = pods.resources_of(cluster, "mgr-sidecar")
        sidecar = pods.container(cluster, "watch-active", command, [pods.PROGRAMS, keyring, _TOKEN], resources)
        containers.append({**sidecar, "env": pods.ENVIRONMENT})
        mounts.append(_TOKEN)
    labels = pods.daemon_labels(cluster, "mgr", name) | {
        "instance": name,
        "mgr_role": "standby" if has_standbys else "active",
    }
    pod = pods.template(cluster, "mgr", labels, containers, mounts, on_host=spec.managers_on_host)
    if not spec.monitoring.metrics_disabled and not spec.annotations.get("mgr"):
        scrape = {"prometheus.io/scrape": "true", "prometheus.io/port": str(spec.monitoring.port or METRICS_PORT)}
        pod = merged({"metadata": {"annotations": scrape}}, pod)
    if has_standbys:
        _keep_apart(pod, strictly=spec.managers_on_host or not spec.mgr.allow_multiple_per_node)
    return pods.daemon_deployment(cluster, "mgr", name, pod)


def _keep_apart(pod: Json, strictly: bool) -> None:
    term = {"labelSelector": {"matchLabels": {"app": _APP}}, "topologyKey": HOSTNAME}
    rules = pod["spec"].setdefault("affinity", {}).setdefault("podAntiAffinity", {})
    strength, rule = ("required", term) if strictly else ("preferred", {"weight": 50, "podAffinityTerm": term})
    rules.setdefault(f"{strength}DuringSchedulingIgnoredDuringExecution", []).append(rule)
