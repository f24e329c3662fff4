"""What we add to a container so that it can reach something: options, variables and files."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._core.objects import Json
from ..spec.options import Options, Settings, with_implied_tls


@dataclass(frozen=True)
class Extras:
    # The user's own options beat these.
    options: Options = field(default_factory=dict)
    env: tuple[Json, ...] = ()
    # Each volume, by the folder at which it is mounted.
    folders: dict[str, Json] = field(default_factory=dict)

    def __add__(self, other: Extras) -> Extras:
        return Extras(self.options | other.options, self.env + other.env, self.folders | other.folders)

    @property
    def mounts(self) -> list[Json]:
        return [{"name": volume["name"], "mountPath": path, "readOnly": True} for path, volume in self.folders.items()]

    def added_to(self, user_settings: Settings) -> Settings:
        """Returns the settings that the program runs with: the user's, and ours for what the user has not set."""
        our_options = {name: value for name, value in self.options.items() if name not in user_settings}
        our_variables = {variable["name"]: variable.get("value", "") for variable in self.env}
        options = with_implied_tls(our_options | user_settings.options)
        return Settings(options, {**user_settings.variables, **our_variables})


def secret_volume(name: str, secret: str) -> Json:
    return {"name": name, "secret": {"secretName": secret}}


def config_volume(name: str, config_map: str, key: str, file: str) -> Json:
    return {"name": name, "configMap": {"name": config_map, "items": [{"key": key, "path": file}]}}


def env_from_secret_key(variable: str, secret: str, key: str) -> Json:
    return {"name": variable, "valueFrom": {"secretKeyRef": {"name": secret, "key": key}}}


def as_env(values: Json) -> tuple[Json, ...]:
    """Returns a container's variables for these values. One that is None or empty is left out."""
    env = []
    for name, value in values.items():
        if value in (None, ""):
            continue
        text = str(value).lower() if isinstance(value, bool) else str(value)
        env.append({"name": name, "value": text})
    return tuple(env)
