"""Where the traces of a server with no note are: one that the Go operator or an earlier release made."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .._core.libraries import yaml
from .._core.objects import Json, Ref, dig
from . import v2_options as tables
from . import versions
from .badger import Files
from .location import Location, Server
from .options import Options, Settings, flattened
from .roles import Role
from .server_notes import container_of, runs_v2
from .spec_storage import PREFIXES

_OF_STORAGE = {
    "es": tables.ELASTICSEARCH,
    "cassandra": tables.CASSANDRA | {"servers": tables.Key("connection.servers")},
    "badger": tables.BADGER,
    "grpc-storage": tables.GRPC,
}
_ENCODINGS = {"jaeger_proto": "protobuf", "jaeger_json": "json", "zipkin_thrift": "zipkin-thrift"}
_FIRST_WITH_TODAYS_KEYSPACE = (1, 64)


def secrets_of(deployment: Json) -> list[str]:
    return [each["secretRef"]["name"] for each in container_of(deployment).get("envFrom", ()) if "secretRef" in each]


def location_of(
    role: Role, deployment: Json, existing: Mapping[Ref, Json], from_secrets: Mapping[str, str]
) -> Location | None:
    """None if it cannot be told."""
    ref, container = Ref.of(deployment), container_of(deployment)
    env = {each["name"]: each["value"] for each in container.get("env", ()) if "value" in each}
    if runs_v2(deployment):
        text = dig(existing.get(Ref("ConfigMap", ref.namespace, f"{ref.name}-configuration")), "data", "config.yaml")
        try:
            storage, options = _of_v2(yaml.safe_load(text or ""))
        except (yaml.YAMLError, LookupError, TypeError, AttributeError, ValueError):
            return None
    else:
        storage, options = env.get("SPAN_STORAGE_TYPE", "memory"), _of_v1(container, from_secrets)
    files = Files(deployment["spec"]["template"]["spec"].get("volumes", []), container.get("volumeMounts", []))
    storage = {"grpc-plugin": "grpc"}.get(storage, storage)
    return Server(role, ref.namespace, storage, Settings(options, {**from_secrets, **env}), files).location()


def _of_v1(container: Json, from_secrets: Mapping[str, str]) -> Options:
    flags = [argument.removeprefix("--").partition("=") for argument in container.get("args", ())]
    options: Options = {name: (value,) for name, _equals, value in flags}
    version = versions.of_image(container["image"])
    if version and version < _FIRST_WITH_TODAYS_KEYSPACE and "CASSANDRA_KEYSPACE" not in from_secrets:
        options.setdefault("cassandra.keyspace", ("jaeger_v1_test",))
    return options


def _of_v2(config: Json) -> tuple[str, Options]:
    """The translation, read backwards."""
    storage = "kafka"
    found: Json = {}
    backends = config["extensions"]["jaeger_storage"]["backends"]
    for name, suffix in (("main", ""), ("archive", "-archive")):
        if name in backends:
            ((storage, backend),) = backends[name].items()
            prefix = PREFIXES[storage] + suffix
            found |= {f"{prefix}.enabled": True, **_read(backend, prefix, _OF_STORAGE.get(PREFIXES[storage], {}))}
            found |= _index_names(backend.get("indices"))
    for side, client in (
        ("producer", dig(config, "exporters", "kafka")),
        ("consumer", dig(config, "receivers", "kafka")),
    ):
        if client:
            found |= _read(client, f"kafka.{side}", tables.KAFKA_CONSUMER)
            found[f"kafka.{side}.topic"] = client["traces"].get("topic") or client["traces"]["topics"][0]
            found[f"kafka.{side}.encoding"] = _ENCODINGS[client["traces"]["encoding"]]
    return storage, {name: tuple(map(_with_references, values)) for name, values in flattened(found).items()}


def _read(section: Json, prefix: str, table: tables.Table) -> dict[str, Any]:
    return {f"{prefix}.{option}": dig(section, *key.path.split(".")) for option, key in table.items()}


def _index_names(indices: Json | None) -> dict[str, str]:
    if not indices:
        return {}
    separator = indices["spans"]["date_layout"].removeprefix("2006").partition("01")[0]
    frequencies = {name: indices[name]["rollover_frequency"] for name in ("spans", "services")}
    return {"es.index-date-separator": separator} | {
        f"es.index-rollover-frequency-{name}": frequency for name, frequency in frequencies.items()
    }


def _with_references(value: str) -> str:
    return re.sub(r"\$\{env:(\w+)\}", r"$(\1)", value)
