"""Small builders for the parts of a pod's template."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.objects import Json

UNPRIVILEGED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


def literal(value: object) -> str:
    """Returns a value as text for an argument or a variable, where Kubernetes would otherwise expand $(NAME)."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text.replace("$", "$$")


def variables(values: Mapping[str, object]) -> list[Json]:
    return [{"name": name, "value": literal(value)} for name, value in values.items()]


def variable_from_field(name: str, path: str) -> Json:
    return {"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}}


def mount(volume: str, path: str, sub_path: str = "") -> Json:
    volume_mount = {"name": volume, "mountPath": path}
    if sub_path:
        volume_mount["subPath"] = sub_path
    return volume_mount


def secret_volume(volume: str, secret: str, **options: object) -> Json:
    return {"name": volume, "secret": {"secretName": secret, "defaultMode": 0o440, **options}}


def empty_volume(volume: str) -> Json:
    return {"name": volume, "emptyDir": {}}
