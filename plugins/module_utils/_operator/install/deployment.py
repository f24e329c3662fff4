"""The objects of one installation. The installer, config/ and the OLM bundle all come from here."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ..._core.objects import Json, digest
from ..._core.yaml.writer import as_yaml
from ..._kube.api_types import CONFIG_MAP, DEPLOYMENT, SERVICE, SERVICE_ACCOUNT
from .. import permissions
from ..catalog import NAME, SERVED, Served
from ..crds import PART_OF
from ..settings import chosen

DEFAULT_NAMESPACE = "daytwo-system"
WATCH_NAMESPACE = "WATCH_NAMESPACE"
NAME_LABEL = "app.kubernetes.io/name"
WEBHOOK_SERVICE_PORT = 443
# The files from which the pod issues its own certificate. The first certificate is the one that fits the key.
AUTHORITY_CERTIFICATES = "authority.crt"
AUTHORITY_KEY = "authority.key"
_METRICS_SERVICE_PORT = 8383
# OLM mounts its own certificate under this name and at this path.
CERTIFICATE_MOUNT = {"name": "webhook-cert", "mountPath": "/tmp/k8s-webhook-server/serving-certs", "readOnly": True}


class Certificates(StrEnum):
    """Who gives the pod its certificate."""

    INSTALLER = "installer"
    CERT_MANAGER = "cert-manager"


@dataclass(frozen=True, kw_only=True)
class Installation:
    image: str
    # Of its Deployment and its leader's Lease. Only OLM's packages have another.
    name: str = NAME
    namespace: str = DEFAULT_NAMESPACE
    # Empty for all.
    watched: tuple[str, ...] = ()
    kinds: tuple[Served, ...] = tuple(SERVED.values())
    # The content of its configuration file.
    settings: Json = field(default_factory=dict)
    host_network: bool = False
    pull_secrets: tuple[str, ...] = ()
    # With none, OLM mounts a certificate, or the pod signs one itself.
    certificates: Certificates | None = None

    @property
    def selector(self) -> dict[str, str]:
        return {NAME_LABEL: self.name}

    @property
    def webhook_service_name(self) -> str:
        return f"{self.name}-webhook"

    @property
    def metrics_service_name(self) -> str:
        return f"{self.name}-metrics"

    @property
    def authority_secret_name(self) -> str:
        return f"{self.name}-authority"

    @property
    def tls_secret_name(self) -> str:
        return f"{self.name}-tls"

    @property
    def hostnames(self) -> list[str]:
        """The names in its serving certificate."""
        return [f"{name}.{self.namespace}.svc" for name in (self.webhook_service_name, self.metrics_service_name)]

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
        """Returns the operator's ServiceAccount, and the rights that it needs whatever it serves."""
        objects = [SERVICE_ACCOUNT.build(self.namespace, NAME, dict(PART_OF))]
        objects += permissions.grant(permissions.LEADER_ELECTION, f"{NAME}-election", self.namespace, self.namespace)
        if self._setting("metrics-secure"):
            objects += permissions.grant(permissions.CHECKING_CALLERS, f"{self.namespace}-metrics", self.namespace)
        return objects

    def configuration(self) -> Json:
        return CONFIG_MAP.build(self.namespace, NAME, dict(PART_OF), data={"config.yaml": as_yaml(self.settings)})

    def metrics_service(self) -> Json:
        return self._service(self.metrics_service_name, "metrics", _METRICS_SERVICE_PORT)

    def webhook_service(self) -> Json:
        return self._service(self.webhook_service_name, "webhook", WEBHOOK_SERVICE_PORT)

    def deployment(self) -> Json:
        metadata = {"labels": PART_OF | self.selector}
        if self.settings:
            metadata["annotations"] = {"daytwo.io/settings": digest(self.settings)}
        spec = {
            "replicas": 1,
            "strategy": {"type": "Recreate"},
            "selector": {"matchLabels": self.selector},
            "template": {"metadata": metadata, "spec": self._pod()},
        }
        return DEPLOYMENT.build(self.namespace, self.name, PART_OF | self.selector, spec=spec)

    def certificate_volume(self) -> Json:
        source: Json = {"secretName": self.tls_secret_name}
        if self.certificates is Certificates.INSTALLER:
            items = [{"key": file, "path": file} for file in (AUTHORITY_CERTIFICATES, AUTHORITY_KEY)]
            source = {"secretName": self.authority_secret_name, "items": items}
        return {"name": CERTIFICATE_MOUNT["name"], "secret": source}

    def _setting(self, name: str) -> Any:
        return chosen(name, None, {}, self.settings)

    def _service(self, name: str, port_name: str, port: int) -> Json:
        spec = {"selector": self.selector, "ports": [{"name": port_name, "port": port, "targetPort": port_name}]}
        return SERVICE.build(self.namespace, name, PART_OF | self.selector, spec=spec)

    def _pod(self) -> Json:
        pod: Json = {
            "serviceAccountName": self.name,
            # Their variables would be taken for settings.
            "enableServiceLinks": False,
            "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
            "terminationGracePeriodSeconds": 10,
            "containers": [self._container()],
            "volumes": [
                {"name": "tmp", "emptyDir": {}},
                # OLM's packages in one namespace share it.
                {"name": "settings", "configMap": {"name": NAME, "optional": True}},
            ],
        }
        if self.certificates:
            pod["volumes"].append(self.certificate_volume())
        if self.host_network:
            pod["hostNetwork"] = True
            pod["dnsPolicy"] = "ClusterFirstWithHostNet"
        if self.pull_secrets:
            pod["imagePullSecrets"] = [{"name": name} for name in self.pull_secrets]
        return pod

    def _container(self) -> Json:
        ports = {name: self._setting(f"{name}-port") for name in ("metrics", "health", "webhook")}
        mounts: list[Json] = [
            {"name": "tmp", "mountPath": "/tmp"},
            {"name": "settings", "mountPath": "/etc/daytwo", "readOnly": True},
        ]
        if self.certificates:
            mounts.append(CERTIFICATE_MOUNT)
        return {
            "name": "operator",
            "image": self.image,
            "env": [
                {"name": "OPERATOR_NAME", "value": self.name},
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
            "resources": {"requests": {"cpu": "200m", "memory": "384Mi"}, "limits": {"memory": "1536Mi"}},
            "securityContext": {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            },
            "volumeMounts": mounts,
        }
