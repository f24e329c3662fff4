"""What a container needs to reach something: options, variables and files."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._core.objects import Json
from .options import Options


@dataclass(frozen=True)
class Wiring:
    # The user's own options beat these.
    options: Options = field(default_factory=dict)
    env: tuple[Json, ...] = ()
    # Each volume, by the folder at which it is mounted.
    folders: dict[str, Json] = field(default_factory=dict)

    def __add__(self, other: Wiring) -> Wiring:
        return Wiring(self.options | other.options, self.env + other.env, self.folders | other.folders)

    @property
    def mounts(self) -> list[Json]:
        return [{"name": each["name"], "mountPath": path, "readOnly": True} for path, each in self.folders.items()]


def secret_volume(name: str, secret: str) -> Json:
    return {"name": name, "secret": {"secretName": secret}}


def config_volume(name: str, config_map: str, key: str, file: str) -> Json:
    return {"name": name, "configMap": {"name": config_map, "items": [{"key": key, "path": file}]}}


def from_secret(variable: str, secret: str, key: str) -> Json:
    return {"name": variable, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}


def variables(values: Json) -> tuple[Json, ...]:
    texts = {name: str(value).lower() if isinstance(value, bool) else value for name, value in values.items()}
    return tuple({"name": name, "value": str(value)} for name, value in texts.items() if value not in (None, ""))
