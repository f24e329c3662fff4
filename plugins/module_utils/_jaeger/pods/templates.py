"""A pod's template, and what the workloads around one have in common."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..._core.objects import Json, dig, present
from ..._kube.ownership import owner_labels
from ..instance import Instance
from ..ports import Port
from ..spec.options import Settings
from ..spec.pods import PodSettings
from .effective_settings import EffectiveSettings
from .extras import Extras
from .volumes import pod_files, unique_by

_OUTSIDE_THE_MESH = {"linkerd.io/inject": "disabled", "sidecar.istio.io/inject": "false"}
_PROBE_HANDLERS = {"httpGet", "exec", "tcpSocket", "grpc"}
_PORT_NAME_LENGTH = 15


def jaeger_pod_template(
    instance: Instance,
    own: PodSettings,
    container: Json,
    extras: Extras,
    labels: Json,
    metrics_port: int | None = None,
    takes_top_volumes: bool = True,
    **pod_fields: Any,
) -> Json:
    """Builds the template of a pod with this one container. `own` is the pod's section of the spec."""
    settings = EffectiveSettings(own, instance.spec)
    files = pod_files([own, instance.spec] if takes_top_volumes else [own], extras)
    container = {
        **container,
        "env": unique_by("name", [*extras.env, *container.get("env", ())]),
        "volumeMounts": files.mounts,
        "resources": settings.resources,
        "imagePullPolicy": settings.image_pull_policy,
        "securityContext": settings.container_security_context,
    }
    pull_secrets = [*settings.image_pull_secrets, *instance.images.pod_fields().get("imagePullSecrets", ())]
    pod = {
        "containers": [present(container)],
        "volumes": files.volumes,
        "serviceAccountName": settings.service_account or instance.ref.name,
        "affinity": settings.affinity,
        "tolerations": settings.tolerations,
        "securityContext": settings.security_context,
        "imagePullSecrets": unique_by("name", pull_secrets),
        **pod_fields,
    }
    metadata = {
        "labels": settings.labels | labels,
        "annotations": _prometheus_annotations(metrics_port) | _OUTSIDE_THE_MESH | settings.annotations,
    }
    return {"metadata": metadata, "spec": {**present(pod), "enableServiceLinks": False}}


def _prometheus_annotations(metrics_port: int | None) -> dict[str, str]:
    if not metrics_port:
        return {"prometheus.io/scrape": "false"}
    return {"prometheus.io/scrape": "true", "prometheus.io/port": str(metrics_port)}


def probes(instance: Instance, own: PodSettings, port: int, path: str = "/") -> Json:
    """Returns a container's liveness and readiness probes, for the health check at this port and path."""
    health_check = {"httpGet": {"path": path, "port": port}}
    liveness = EffectiveSettings(own, instance.spec).liveness_probe
    if not liveness:
        liveness = {"initialDelaySeconds": 5, "periodSeconds": 15, "failureThreshold": 5}
    if not _has_usable_handler(liveness, path):
        liveness = liveness | health_check
    readiness = {**health_check, "periodSeconds": 2, "timeoutSeconds": 2, "failureThreshold": 10}
    return {"livenessProbe": liveness, "readinessProbe": readiness}


def _has_usable_handler(probe: Json, health_path: str) -> bool:
    """Whether the probe says what to check, and this version of Jaeger can answer that."""
    # v1's health check was at / on the admin port, where v2 has none.
    asks_for_the_root = "httpGet" in probe and probe["httpGet"].get("path", "/") == "/"
    if asks_for_the_root and health_path != "/":
        return False
    return bool(probe.keys() & _PROBE_HANDLERS)


def container_ports(ports: Iterable[Port], settings: Settings) -> list[Json]:
    declared = []
    for port in ports:
        name = port.name[:_PORT_NAME_LENGTH].rstrip("-")
        declared.append({"name": name, "containerPort": settings.port(port), "protocol": port.protocol})
    return unique_by("containerPort", declared)


def env_from(secret_names: Iterable[str]) -> list[Json]:
    return [{"secretRef": {"name": name}} for name in secret_names]


def existing_selector(instance: Instance, kind: str, name: str, default: Json) -> Json:
    """Returns the selector that the workload has in the cluster, or the default for a new workload.

    Kubernetes cannot change a selector, and the Go operator's include the user's labels.
    """
    workload = instance.existing_object(kind, name)
    return dict(dig(workload, "spec", "selector", "matchLabels", default=default))


def workload_metadata(instance: Instance, own: PodSettings, part: str, labels: Json) -> Json:
    """Returns an object's labels and annotations, the user's included, in a form that can be merged into it."""
    settings = EffectiveSettings(own, instance.spec)
    all_labels = settings.labels | labels | owner_labels(instance.ref, part)
    return {"metadata": present({"labels": all_labels, "annotations": settings.annotations})}
