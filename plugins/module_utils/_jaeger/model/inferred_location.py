"""Where the traces of a server with no note are: one that the Go operator or an earlier release made."""

from __future__ import annotations

from collections.abc import Mapping

from ..._core.libraries import yaml
from ..._core.objects import Json, Ref, dig
from .. import versions
from ..pods.volumes import PodFiles
from ..roles import Role
from ..spec.options import Options, Settings
from ..storage.location import Location, Locator
from ..v2 import back_to_v1, config_file
from ..v2.back_to_v1 import StorageOptions
from .servers import container_of, runs_v2

# Before this version, Cassandra's default keyspace was jaeger_v1_test.
_FIRST_WITH_TODAYS_KEYSPACE = (1, 64)


def infer_location(
    role: Role, deployment: Json, existing: Mapping[Ref, Json], secret_variables: Mapping[str, str]
) -> Location | None:
    """Works the location out from the server's flags or configuration file. It is None if it cannot be told."""
    ref = Ref.of(deployment)
    container = container_of(deployment)
    env = {variable["name"]: variable["value"] for variable in container.get("env", ()) if "value" in variable}

    if runs_v2(deployment):
        storage = _storage_of_v2(ref, existing)
    else:
        storage = StorageOptions(env.get("SPAN_STORAGE_TYPE", "memory"), _options_of_v1(container, secret_variables))
    if not storage:
        return None

    storage_type = "grpc" if storage.storage_type == "grpc-plugin" else storage.storage_type
    settings = Settings(storage.options, {**secret_variables, **env})
    files = PodFiles(deployment["spec"]["template"]["spec"].get("volumes", []), container.get("volumeMounts", []))
    return Locator(role, ref.namespace, storage_type, settings, files).location()


def _options_of_v1(container: Json, secret_variables: Mapping[str, str]) -> Options:
    options: Options = {}
    for argument in container.get("args", ()):
        name, _equals, value = argument.removeprefix("--").partition("=")
        options[name] = (value,)
    version = versions.of_image(container["image"])
    if version and version < _FIRST_WITH_TODAYS_KEYSPACE and "CASSANDRA_KEYSPACE" not in secret_variables:
        options.setdefault("cassandra.keyspace", ("jaeger_v1_test",))
    return options


def _storage_of_v2(deployment: Ref, existing: Mapping[Ref, Json]) -> StorageOptions | None:
    """Reads the server's configuration file. It returns None if that is missing, or is not as we write it."""
    config_map = existing.get(Ref("ConfigMap", deployment.namespace, config_file.config_map_name(deployment.name)))
    text = dig(config_map, "data", config_file.NAME, default="")
    try:
        return back_to_v1.storage_options(yaml.safe_load(text))
    except (yaml.YAMLError, LookupError, TypeError, AttributeError, ValueError):
        return None
