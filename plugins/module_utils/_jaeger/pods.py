"""A pod's template, from the settings at the top of the spec and those of its component."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig, merged, present
from .._kube.ownership import owner_labels
from . import names
from .instance import Instance
from .spec_pods import PodSettings
from .wiring import Wiring

_OUTSIDE_THE_MESH = {"linkerd.io/inject": "disabled", "sidecar.istio.io/inject": "false"}


def unique(items: Iterable[Json], key: str) -> list[Json]:
    """The first one with each key."""
    first: dict[str, Json] = {}
    for item in items:
        first.setdefault(item[key], item)
    return list(first.values())


def nearest(layers: Sequence[PodSettings], field: str) -> Any:
    return next(filter(None, (getattr(layer, field) for layer in layers)), None)


def as_json(value: Any) -> Any:
    return value.as_json() if hasattr(value, "as_json") else value


def combined(layers: Sequence[PodSettings], field: str) -> dict[str, str]:
    return {key: value for layer in reversed(layers) for key, value in getattr(layer, field).items()}


def user_labels(layers: Sequence[PodSettings]) -> dict[str, str]:
    return {key: value for key, value in combined(layers, "labels").items() if key not in names.RESERVED_LABELS}


def resources(layers: Sequence[PodSettings]) -> Json:
    return merged(layers[-1].resources.as_json(), layers[0].resources.as_json())


def files(layers: Sequence[PodSettings], wiring: Wiring) -> tuple[list[Json], list[Json]]:
    """Volumes and mounts. Mounts are told apart by their path, so that one volume can be mounted twice."""
    volumes = unique([*(each for layer in layers for each in layer.volumes), *wiring.folders.values()], "name")
    mounts = [each.as_json() for layer in layers for each in layer.volume_mounts]
    if missing := sorted({each["name"] for each in mounts} - {each["name"] for each in volumes}):
        raise Refusal(f"volumeMounts names {', '.join(missing)}, which is not among the volumes")
    return volumes, unique([*mounts, *wiring.mounts], "mountPath")


def is_mounted(layers: Sequence[PodSettings], folder: str) -> bool:
    return any(each.mount_path.rstrip("/") == folder for layer in layers for each in layer.volume_mounts)


def pull_secrets(instance: Instance, layers: Sequence[PodSettings]) -> list[Json]:
    given = [each.as_json() for layer in layers for each in layer.image_pull_secrets]
    return unique([*given, *instance.images.pod_fields().get("imagePullSecrets", ())], "name")


def probes(layers: Sequence[PodSettings], port: int, path: str = "/") -> Json:
    check = {"httpGet": {"path": path, "port": port}}
    liveness = as_json(nearest(layers, "liveness_probe"))
    liveness = liveness or {"initialDelaySeconds": 5, "periodSeconds": 15, "failureThreshold": 5}
    # v1's health check was at / on the admin port, where v2 has none.
    is_v1_check = "httpGet" in liveness and path != "/" and liveness["httpGet"].get("path", "/") == "/"
    has_own_check = liveness.keys() & {"httpGet", "exec", "tcpSocket", "grpc"} and not is_v1_check
    return {
        "livenessProbe": liveness if has_own_check else liveness | check,
        "readinessProbe": {**check, "periodSeconds": 2, "timeoutSeconds": 2, "failureThreshold": 10},
    }


def template(
    instance: Instance,
    own: PodSettings,
    container: Json,
    wiring: Wiring,
    labels: Json,
    metrics_port: int | None = None,
    shares_volumes: bool = True,
    **pod_fields: Any,
) -> Json:
    layers = (own, instance.spec)
    volumes, mounts = files(layers if shares_volumes else layers[:1], wiring)
    container = {
        **container,
        "env": unique([*wiring.env, *container.get("env", ())], "name"),
        "volumeMounts": mounts,
        "resources": resources(layers),
        "imagePullPolicy": nearest(layers, "image_pull_policy"),
        "securityContext": as_json(nearest(layers, "container_security_context")),
    }
    pod = {
        "containers": [present(container)],
        "volumes": volumes,
        "serviceAccountName": nearest(layers, "service_account") or instance.ref.name,
        "affinity": as_json(nearest(layers, "affinity")),
        "tolerations": [each.as_json() for layer in layers for each in layer.tolerations],
        "securityContext": as_json(nearest(layers, "security_context")),
        "imagePullSecrets": pull_secrets(instance, layers),
        **pod_fields,
    }
    scraping = {"prometheus.io/scrape": str(bool(metrics_port)).lower(), "prometheus.io/port": str(metrics_port or "")}
    annotations = present(scraping) | _OUTSIDE_THE_MESH | combined(layers, "annotations")
    metadata = {"labels": user_labels(layers) | labels, "annotations": annotations}
    return {"metadata": metadata, "spec": {**present(pod), "enableServiceLinks": False}}


def env_from(secrets: Iterable[str]) -> list[Json]:
    return [{"secretRef": {"name": name}} for name in secrets]


def kept_selector(instance: Instance, kind: str, name: str, default: Json) -> Json:
    """Kubernetes cannot change a selector, and the Go operator's include the user's labels."""
    return dict(dig(instance.live(kind, name), "spec", "selector", "matchLabels", default=default))


def workload_metadata(instance: Instance, own: PodSettings, part: str, labels: Json) -> Json:
    layers = (own, instance.spec)
    all_labels = user_labels(layers) | labels | owner_labels(instance.ref, part)
    return {"metadata": present({"labels": all_labels, "annotations": combined(layers, "annotations")})}


def inputs(namespace: str, pod: Json) -> dict[Ref, bool]:
    """The Secrets and ConfigMaps that a pod reads, and whether it needs each to start."""
    projected = [source for each in pod.get("volumes", ()) for source in dig(each, "projected", "sources", default=())]
    holders = [*pod.get("volumes", ()), *projected]
    for container in pod["containers"]:
        holders += [*container.get("envFrom", ()), *(each.get("valueFrom", {}) for each in container.get("env", ()))]
    kinds = {"secret": "Secret", "secretRef": "Secret", "secretKeyRef": "Secret", "configMap": "ConfigMap"}
    return {
        Ref(kinds[key], namespace, source.get("secretName") or source.get("name", "")): not source.get("optional")
        for holder in holders
        for key, source in holder.items()
        if key in kinds
    }


def keys_read(source: Ref, volumes: Sequence[Json]) -> set[str]:
    """Those that the volumes take from one Secret or ConfigMap by name."""
    projected = [each for volume in volumes for each in dig(volume, "projected", "sources", default=())]
    field = {"Secret": "secret", "ConfigMap": "configMap"}.get(source.kind, "")
    uses = [holder[field] for holder in (*volumes, *projected) if field in holder]
    named = [use for use in uses if source.name in (use.get("secretName"), use.get("name"))]
    return {item["key"] for use in named for item in use.get("items", ())}
