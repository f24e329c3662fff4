"""Merging what users write under `statefulSet` and `podTemplate`, the way Kubernetes merges a patch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..._core.objects import Json, dig


def _name(item: Any) -> Any:
    return dig(item, "name")


# The lists that are merged item by item, each with what identifies an item.
_MERGE_KEYS: dict[str, Callable[[Any], Any]] = {
    "containers": _name,
    "initContainers": _name,
    "env": _name,
    "volumes": _name,
    "imagePullSecrets": _name,
    "ports": lambda port: dig(port, "containerPort") or dig(port, "port"),
    "volumeClaimTemplates": lambda claim: dig(claim, "metadata", "name"),
    "volumeMounts": lambda mount: str(dig(mount, "mountPath")).rstrip("/"),
}
# An item of these has one source, so two cannot be blended.
_REPLACED_WHOLE = ("env", "volumes", "volumeMounts")
# A probe or a hook has only one of these.
_HANDLERS = {"exec", "httpGet", "tcpSocket", "grpc"}


def overridden(base: Json, overlay: Json) -> Json:
    result = dict(base)
    if _HANDLERS & overlay.keys():
        for other_handler in _HANDLERS - overlay.keys():
            result.pop(other_handler, None)
    for key, value in overlay.items():
        old = result.get(key)
        if isinstance(value, dict) and isinstance(old, dict):
            result[key] = overridden(old, value)
        elif key in _MERGE_KEYS and isinstance(value, list) and isinstance(old, list):
            result[key] = _merged_list(key, old, value)
        else:
            result[key] = value
    return result


def _merged_list(key: str, old: list[Any], new: list[Any]) -> list[Any]:
    merge_key_of = _MERGE_KEYS[key]
    items = {str(merge_key_of(item)): item for item in old}
    for item in new:
        name = str(merge_key_of(item))
        if name in items and key not in _REPLACED_WHOLE and isinstance(item, dict):
            items[name] = overridden(items[name], item)
        else:
            items[name] = item
    return list(items.values())
