"""A pod's inputs: the Secrets and ConfigMaps that it reads."""

from __future__ import annotations

from collections.abc import Sequence

from ..._core.objects import Json, Ref, dig

# The fields of a volume, of `envFrom` and of `valueFrom` that name an input, with the input's kind.
_KINDS = {"secret": "Secret", "secretRef": "Secret", "secretKeyRef": "Secret", "configMap": "ConfigMap"}
_VOLUME_FIELDS = {"Secret": "secret", "ConfigMap": "configMap"}


def of_pod(namespace: str, pod: Json) -> dict[Ref, bool]:
    """Returns each input of the pod, and whether the pod needs it to start."""
    sources = _with_projected_sources(pod.get("volumes", ()))
    for container in pod["containers"]:
        sources += container.get("envFrom", ())
        sources += [variable.get("valueFrom", {}) for variable in container.get("env", ())]

    inputs = {}
    for source in sources:
        for field, reference in source.items():
            if field in _KINDS:
                name = reference.get("secretName") or reference.get("name", "")
                inputs[Ref(_KINDS[field], namespace, name)] = not reference.get("optional")
    return inputs


def keys_read(source: Ref, volumes: Sequence[Json]) -> set[str]:
    """Returns the keys that the volumes take by name from this Secret or ConfigMap."""
    field = _VOLUME_FIELDS.get(source.kind, "")
    keys: set[str] = set()
    for volume in _with_projected_sources(volumes):
        reference = volume.get(field, {})
        if source.name in (reference.get("secretName"), reference.get("name")):
            keys.update(item["key"] for item in reference.get("items", ()))
    return keys


def _with_projected_sources(volumes: Sequence[Json]) -> list[Json]:
    """Returns the volumes, and after them the sources of the projected ones, which have the same form."""
    sources = list(volumes)
    for volume in volumes:
        sources += dig(volume, "projected", "sources", default=())
    return sources
