"""Kubernetes objects as plain dicts."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

Json = dict[str, Any]
FieldPath = tuple[str | int, ...]  # pylint: disable=unsupported-binary-operation

# What a namespace can be called.
DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")


class Ref(NamedTuple):
    """Names one object. One that belongs to no namespace has "" for it."""

    kind: str
    namespace: str
    name: str

    @classmethod
    def of(cls, body: Json) -> Ref:
        metadata = body["metadata"]
        return cls(body["kind"], metadata.get("namespace", ""), metadata["name"])

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"

    @property
    def handle(self) -> str:
        """How a user names the object in a variable."""
        return "/".join(part for part in self if part)


def dig(value: Any, *keys: str, default: Any = None) -> Any:
    """The value under these keys, or the default if any of them is missing or null."""
    for key in keys:
        if not isinstance(value, Mapping) or value.get(key) is None:
            return default
        value = value[key]
    return value


def uid_of(body: Json) -> str:
    return str(dig(body, "metadata", "uid", default=""))


def labels_of(body: Json) -> dict[str, str]:
    labels: dict[str, str] = dig(body, "metadata", "labels", default={})
    return labels


def annotation(body: Json | None, key: str) -> str:
    return str(dig(body, "metadata", "annotations", key, default=""))


def condition(body: Json, name: str) -> Json:
    """The condition of this type in the object's status, or an empty mapping."""
    conditions: list[Json] = dig(body, "status", "conditions", default=())
    for entry in conditions:
        if entry["type"] == name:
            return entry
    return {}


def group_of(api_version: str) -> str:
    """The API group, such as `apps` for `apps/v1`. It is empty for the core group."""
    return api_version.rpartition("/")[0]


def merged(base: Json, overlay: Json) -> Json:
    """A copy of `base` with `overlay` laid over it. Mappings are merged at any depth, and all else is replaced."""
    result = dict(base)
    for key, value in overlay.items():
        both_maps = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_maps else value
    return result


def without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [without_nulls(item) for item in value]
    return value


def present(fields: Json) -> Json:
    """Keeps only the fields that have something in them. Zero and false are dropped too."""
    return {key: value for key, value in fields.items() if value}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:20]


def dotted(path: FieldPath) -> str:
    """Writes a path as users do, such as `spec.nodes[0].name`."""
    steps = [f"[{part}]" if isinstance(part, int) else f".{part}" for part in path]
    return "".join(steps).lstrip(".")


def encoded(values: Mapping[str, str | bytes]) -> dict[str, str]:
    """The values in base64, as a Secret's `data` holds them."""
    contents = {key: value.encode() if isinstance(value, str) else value for key, value in values.items()}
    return {key: base64.b64encode(content).decode() for key, content in contents.items()}


def decoded(secret: Json | None) -> dict[str, str]:
    """A Secret's `data` as text."""
    data = dig(secret, "data", default={})
    return {key: base64.b64decode(value).decode(errors="replace") for key, value in data.items()}
