"""Merging what users write under `statefulSet` and `podTemplate`, the way Kubernetes merges a patch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._core.objects import Json, dig


def _by(*path: str) -> Callable[[Any], Any]:
    return lambda item: dig(item, *path)


_IDENTITIES: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("containers", "initContainers", "env", "volumes", "imagePullSecrets"), _by("name")),
    "ports": lambda port: dig(port, "containerPort") or dig(port, "port"),
    "volumeClaimTemplates": _by("metadata", "name"),
    "volumeMounts": lambda mount: str(dig(mount, "mountPath")).rstrip("/"),
}
# An item of these has one source, so two cannot be blended.
_REPLACED_WHOLE = ("env", "volumes", "volumeMounts")
_HANDLERS = {"exec", "httpGet", "tcpSocket", "grpc"}


def overridden(base: Json, overlay: Json) -> Json:
    replaces_handler = _HANDLERS & overlay.keys()
    result = {key: value for key, value in base.items() if not (replaces_handler and key in _HANDLERS - overlay.keys())}
    for key, value in overlay.items():
        old = result.get(key)
        if isinstance(value, dict) and isinstance(old, dict):
            result[key] = overridden(old, value)
        elif key in _IDENTITIES and isinstance(value, list) and isinstance(old, list):
            result[key] = _merged_list(key, old, value)
        else:
            result[key] = value
    return result


def _merged_list(key: str, old: list[Any], new: list[Any]) -> list[Any]:
    identity = _IDENTITIES[key]
    items = {str(identity(item)): item for item in old}
    for item in new:
        name = str(identity(item))
        blends = name in items and key not in _REPLACED_WHOLE and isinstance(item, dict)
        items[name] = overridden(items[name], item) if blends else item
    return list(items.values())
