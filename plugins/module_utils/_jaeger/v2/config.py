"""The configuration of Jaeger v2 that means what a server's v1 settings mean."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from ..._core.objects import Json, present
from .. import ports
from ..instance import Instance
from ..roles import ALL_IN_ONE, INGESTER, Role
from ..spec.options import Settings
from . import backends
from . import options as tables
from .options import Listener
from .reader import OptionReader

# Leaving out an option with such a name would weaken security, or hide stored traces.
_ESSENTIAL = re.compile(r"tls|auth|token|passw|kerberos|tenan|archive|config.file", re.IGNORECASE)


class Translation(NamedTuple):
    config: Json
    # The passwords that the configuration reads from the container's variables.
    variables: dict[str, str]
    # The options that have no equivalent in v2, and that the server can do without.
    dropped: list[str]
    # Those that have none, and that it cannot do without.
    essential: list[str]


def translate(instance: Instance, role: Role, settings: Settings) -> Translation:
    reader = OptionReader(settings)
    config = _configuration(instance, role, reader)

    dropped = []
    essential = []
    for name in reader.unread():
        if _ESSENTIAL.search(name) and not _is_switched_off(name, settings):
            essential.append(name)
        else:
            dropped.append(name)
    return Translation(config, reader.variables, dropped, essential)


def _is_switched_off(name: str, settings: Settings) -> bool:
    """Whether the option belongs to a feature that is off, so that it had no effect in v1 either."""
    feature = re.match(r".*?(tls|archive|multi.tenancy)", name, re.IGNORECASE)
    if feature:
        return not settings.is_on(f"{feature[0]}.enabled")
    # Those of Kafka's chosen way to log in have been read, so this one is of another way.
    return bool(re.match(r"kafka.\w+.(kerberos|plaintext)", name, re.IGNORECASE))


def _configuration(instance: Instance, role: Role, reader: OptionReader) -> Json:
    extensions: Json = {}
    receivers: Json = {"nop": {}}
    processors: Json = {}
    exporters: Json = {"nop": {}}

    has_storage = instance.storage_type(role) != "kafka"
    if has_storage:
        extensions["jaeger_storage"] = backends.storage_extension(instance, role, reader)
        if role.collects or role is INGESTER:
            exporters = {"jaeger_storage_exporter": {"trace_storage": backends.MAIN}}
    else:
        # remote_sampling does not start without this extension, nor the extension without a backend.
        extensions["jaeger_storage"] = {"backends": {"unused": {"memory": {"max_traces": 1}}}}
        exporters = {"kafka": backends.kafka_exporter(reader)}

    if role is INGESTER:
        receivers = {"kafka": backends.kafka_receiver(instance, reader)}

    if role.collects:
        receivers = _span_receivers(role, reader)
        extensions["remote_sampling"] = _sampling_extension(reader, has_storage)
        if "adaptive" in extensions["remote_sampling"]:
            processors["adaptive_sampling"] = {}
        processors["batch"] = {}

    if role.queries:
        extensions["jaeger_query"] = _query_extension(reader, extensions["jaeger_storage"])

    extensions["healthcheckv2"] = {"use_v2": True, "http": {"endpoint": f"0.0.0.0:{ports.V2_HEALTH_PORT}"}}
    pipeline = present({"receivers": receivers, "processors": processors, "exporters": exporters})
    service = {
        "extensions": list(extensions),
        "pipelines": {"traces": {stage: list(members) for stage, members in pipeline.items()}},
        "telemetry": _telemetry(role, reader),
    }
    return {"service": service, "extensions": extensions, **pipeline}


def _telemetry(role: Role, reader: OptionReader) -> Json:
    host, _colon, port = reader.address(ports.admin_port(role.admin_port)).rpartition(":")
    for_prometheus = {"pull": {"exporter": {"prometheus": {"host": host, "port": int(port)}}}}
    return {
        "resource": {"service.name": role.container_name},
        "metrics": {"level": "detailed", "readers": [for_prometheus]},
        "logs": {"level": "info", "encoding": "json"} | reader.section("", tables.LOGS),
    }


def _listener(listener: Listener, reader: OptionReader) -> Json:
    server = {"endpoint": reader.address(listener.port), **reader.section(listener.prefix, listener.table)}
    if reader.is_on(f"{listener.tls_prefix}enabled"):
        server["tls"] = reader.section(listener.tls_prefix, tables.SERVER_TLS)
    return server


def _listeners(listeners: Mapping[str, Listener], reader: OptionReader) -> Json:
    return {protocol: _listener(listener, reader) for protocol, listener in listeners.items()}


def _udp_listener(port: ports.Port, reader: OptionReader) -> Json:
    tuning = reader.section(port.option.removesuffix("server-host-port"), tables.THRIFT_UDP)
    return {"endpoint": reader.address(port), **tuning}


def _span_receivers(role: Role, reader: OptionReader) -> Json:
    jaeger_protocols = _listeners(tables.JAEGER_PROTOCOLS, reader)
    if role is ALL_IN_ONE:
        jaeger_protocols["thrift_compact"] = _udp_listener(ports.THRIFT_COMPACT, reader)
        jaeger_protocols["thrift_binary"] = _udp_listener(ports.THRIFT_BINARY, reader)

    receivers = {}
    if reader.is_on("collector.otlp.enabled", default=True):
        receivers["otlp"] = {"protocols": _listeners(tables.OTLP, reader)}
    receivers["jaeger"] = {"protocols": jaeger_protocols}
    # An empty address turns Zipkin off.
    if reader.text(ports.ZIPKIN.option, default="on"):
        receivers["zipkin"] = _listener(tables.ZIPKIN_LISTENER, reader)
    return receivers


def _sampling_extension(reader: OptionReader, has_storage: bool) -> Json:
    listeners = {
        "http": {"endpoint": reader.address(ports.SAMPLING_HTTP)},
        "grpc": {"endpoint": reader.address(ports.SAMPLING_GRPC)},
    }
    # These are read for adaptive sampling too, so that they are not reported as having no equivalent.
    from_file = reader.section("sampling.", tables.SAMPLING_FILE)
    if has_storage and reader.text("sampling-config-type") == "adaptive":
        adaptive = {"sampling_store": backends.MAIN, **reader.section("sampling.", tables.ADAPTIVE_SAMPLING)}
        return {"adaptive": adaptive, **listeners}
    return {"file": from_file, **listeners}


def _query_extension(reader: OptionReader, storage_extension: Json) -> Json:
    storage = {"traces": backends.MAIN}
    if backends.ARCHIVE in storage_extension["backends"]:
        storage["traces_archive"] = backends.ARCHIVE
    if "metric_backends" in storage_extension:
        storage["metrics"] = backends.METRICS

    listeners = _listeners(tables.QUERY_LISTENERS, reader)
    headers = _response_headers(reader)
    if headers:
        listeners["http"]["response_headers"] = headers
    return {"storage": storage, **listeners, **reader.section("query.", tables.QUERY)}


def _response_headers(reader: OptionReader) -> dict[str, str]:
    values_by_name: dict[str, list[str]] = {}
    for header in reader.escaped_values("query.additional-headers"):
        name, _colon, value = header.partition(":")
        values_by_name.setdefault(name.strip(), []).append(value.strip())
    return {name: ", ".join(values) for name, values in values_by_name.items()}
