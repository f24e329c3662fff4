"""The objects of one installation. The installer, config/ and the OLM bundle all come from here."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._core.objects import Json, digest
from ..._core.yaml.writer import as_yaml
from ..._kube.api_types import CONFIG_MAP, DEPLOYMENT, SERVICE, SERVICE_ACCOUNT
from .. import permissions
from ..catalog import NAME, SERVED, Served
from ..crds import PART_OF

DEFAULT_NAMESPACE = "daytwo-system"
WATCH_NAMESPACE = "WATCH_NAMESPACE"
SELECTOR = {"app.kubernetes.io/name": NAME}
_PORTS = {"metrics": 8383, "health": 6789}


@dataclass(frozen=True, kw_only=True)
class Installation:
    image: str
    namespace: str = DEFAULT_NAMESPACE
    # Empty for all.
    watched: tuple[str, ...] = ()
    kinds: tuple[Served, ...] = tuple(SERVED.values())
    # The content of its configuration file.
    settings: Json = field(default_factory=dict)
    host_network: bool = False
    pull_secrets: tuple[str, ...] = ()

    @property
    def components(self) -> list[str]:
        return list(dict.fromkeys(served.component for served in self.kinds))

    def access(self, component: str) -> list[Json]:
        """Returns the roles and bindings that one component needs."""
        needs = permissions.needs_of(component, self.kinds)
        name = f"{self.namespace}-{component}"
        if not self.watched:
            return permissions.grant(permissions.folded([*needs.in_namespace, *needs.in_cluster]), name, self.namespace)
        objects = []
        for watched in dict.fromkeys(self.watched):
            objects += permissions.grant(needs.in_namespace, name, self.namespace, watched)
        if needs.in_cluster:
            objects += permissions.grant(needs.in_cluster, name, self.namespace)
        return objects

    def identity(self) -> list[Json]:
        """Returns the operator's ServiceAccount, and its right to take part in the leader election."""
        election = permissions.grant(permissions.LEADER_ELECTION, f"{NAME}-election", self.namespace, self.namespace)
        return [SERVICE_ACCOUNT.build(self.namespace, NAME, dict(PART_OF)), *election]

    def configuration(self) -> Json:
        return CONFIG_MAP.build(self.namespace, NAME, dict(PART_OF), data={"config.yaml": as_yaml(self.settings)})

    def metrics_service(self) -> Json:
        spec = {"selector": SELECTOR, "ports": [{"name": "metrics", "port": 8383, "targetPort": "metrics"}]}
        return SERVICE.build(self.namespace, f"{NAME}-metrics", PART_OF | SELECTOR, spec=spec)

    def deployment(self) -> Json:
        metadata = {"labels": PART_OF | SELECTOR}
        if self.settings:
            metadata["annotations"] = {"daytwo.io/settings": digest(self.settings)}
        spec = {
            "replicas": 1,
            "strategy": {"type": "Recreate"},
            "selector": {"matchLabels": SELECTOR},
            "template": {"metadata": metadata, "spec": self._pod()},
        }
        return DEPLOYMENT.build(self.namespace, NAME, PART_OF | SELECTOR, spec=spec)

    def _pod(self) -> Json:
        pod: Json = {
            "serviceAccountName": NAME,
            # Their variables would be taken for settings.
            "enableServiceLinks": False,
            "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
            "terminationGracePeriodSeconds": 10,
            "containers": [self._container()],
            "volumes": [
                {"name": "tmp", "emptyDir": {}},
                {"name": "settings", "configMap": {"name": NAME, "optional": True}},
            ],
        }
        if self.host_network:
            pod["hostNetwork"] = True
            pod["dnsPolicy"] = "ClusterFirstWithHostNet"
        if self.pull_secrets:
            pod["imagePullSecrets"] = [{"name": name} for name in self.pull_secrets]
        return pod

    def _container(self) -> Json:
        ports = {name: int(self.settings.get(f"{name}-port", default)) for name, default in _PORTS.items()}
        return {
            "name": "operator",
            "image": self.image,
            "env": [
                {"name": WATCH_NAMESPACE, "value": ",".join(self.watched)},
                {"name": "POD_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}},
            ],
            "ports": [{"name": name, "containerPort": port} for name, port in ports.items()],
            "livenessProbe": {
                "httpGet": {"path": "/healthz", "port": "health"},
                "periodSeconds": 20,
                "timeoutSeconds": 5,
            },
            "readinessProbe": {
                "httpGet": {"path": "/readyz", "port": "health"},
                "periodSeconds": 3,
                "timeoutSeconds": 3,
            },
            "resources": {"requests": {"cpu": "200m", "memory": "384Mi"}, "limits": {"memory": "768Mi"}},
            "securityContext": {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            },
            "volumeMounts": [
                {"name": "tmp", "mountPath": "/tmp"},
                {"name": "settings", "mountPath": "/etc/daytwo", "readOnly": True},
            ],
        }
