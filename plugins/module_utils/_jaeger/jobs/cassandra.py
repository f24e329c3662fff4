"""The Job that creates Cassandra's schema, and Cassandra's address in the forms that the jobs take.

A server takes a port from `cassandra.port` or from behind each host. The jobs' programs each know only one way.
"""

from __future__ import annotations

from typing import NamedTuple

from ..._core.objects import Json
from ..instance import Instance
from ..pods.effective_settings import as_json
from ..spec.durations import whole_seconds
from ..spec.options import Settings
from ..spec.storage import CassandraSchema
from .builder import JobBuilder

_SERVERS = "cassandra.servers"
_PORT = "cassandra.port"


class _Address(NamedTuple):
    host: str
    # Empty if none is given.
    port: str


def schema_job(builder: JobBuilder) -> Json:
    instance = builder.instance
    settings = builder.settings
    schema = instance.spec.storage.cassandra_create_schema

    address = _address_for_cqlsh(settings)
    options = {
        "KEYSPACE": "cassandra.keyspace",
        "CASSANDRA_USERNAME": "cassandra.username",
        "CASSANDRA_PASSWORD": "cassandra.password",
    }
    values = {
        "CQLSH_HOST": address.host,
        "CQLSH_PORT": address.port,
        "MODE": schema.mode,
        "DATACENTER": schema.datacenter,
        "TRACE_TTL": _trace_ttl_seconds(schema),
    }
    if settings.is_on("cassandra.tls.enabled"):
        values["CQLSH_SSL"] = "--ssl"
        values["SSL_VALIDATE"] = not settings.is_on("cassandra.tls.skip-host-verify")
        options["SSL_CERTFILE"] = "cassandra.tls.ca"

    return builder.setup_job(
        suffix="cassandra-schema-job",
        component="cronjob-cassandra-schema",
        section=instance.spec.server(instance.writer),
        container={
            "name": "cassandra-schema",
            "image": instance.tool_image("jaeger-cassandra-schema", schema.image),
            "env": builder.env(options, values),
        },
        target_options=[_SERVERS, "cassandra.keyspace"],
        spec={
            "activeDeadlineSeconds": whole_seconds(schema.timeout or "24h") or None,
            "ttlSecondsAfterFinished": schema.ttl_seconds_after_finished,
            "template": {"spec": {"affinity": as_json(schema.affinity)}},
        },
    )


def keyspace_settings(instance: Instance) -> list[str | int] | None:
    """Returns the settings that a keyspace keeps from the Job that made it, or None for another storage."""
    if instance.spec.storage.kind != "cassandra":
        return None
    schema = instance.spec.storage.cassandra_create_schema
    return [schema.mode, schema.datacenter, _trace_ttl_seconds(schema)]


def _trace_ttl_seconds(schema: CassandraSchema) -> int:
    return whole_seconds(schema.trace_ttl or "48h")


def _address_for_cqlsh(settings: Settings) -> _Address:
    first = _addresses(settings)[0]
    if first.port:
        return first
    return _Address(settings.first_for_pod(_SERVERS), settings.for_pod(_PORT))


def contact_points_for_spark(settings: Settings) -> str:
    """Returns the servers with a port behind each. Spark reads it only there, and only if all have the same."""
    if _PORT not in settings:
        return settings.for_pod(_SERVERS)
    points = []
    for address in _addresses(settings):
        is_ipv6 = ":" in address.host
        host = f"[{address.host}]" if is_ipv6 else address.host
        port = address.port or settings.for_pod(_PORT)
        points.append(f"{host}:{port}")
    return ",".join(points)


def _addresses(settings: Settings) -> list[_Address]:
    return [_parse_address(server.strip()) for server in settings.get(_SERVERS).split(",")]


def _parse_address(server: str) -> _Address:
    host, colon, port = server.rpartition(":")
    is_within_ipv6 = ":" in host and not host.endswith("]")
    if colon and not is_within_ipv6:
        return _Address(host.strip("[]"), port)
    return _Address(server.strip("[]"), "")
