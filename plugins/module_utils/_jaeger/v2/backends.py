"""The parts of v2's configuration that say where spans go: the storage, and Kafka."""

from __future__ import annotations

import re

from ..._core.objects import Json, merged
from ..instance import Instance
from ..roles import Role
from ..spec.options import comma_separated
from . import options as tables
from .reader import OptionReader

# Our names for the backends of the extension jaeger_storage.
MAIN = "main"
ARCHIVE = "archive"
METRICS = "metrics"
# v1's memory storage had no limit by default; v2's must have one.
MAX_TRACES = 1_000_000
# From this version on, the Kafka receiver takes a list of topics.
_FIRST_WITH_TOPICS = (2, 14)


def storage_extension(instance: Instance, role: Role, reader: OptionReader) -> Json:
    storage = instance.spec.storage
    backends = {MAIN: {storage.kind: _backend(storage.prefix, f"{storage.prefix}.", reader)}}
    # In Elasticsearch the archive's indices have a suffix, which v2 cannot be told.
    if storage.prefix != "es" and reader.is_on(f"{storage.prefix}-archive.enabled"):
        backends[ARCHIVE] = {storage.kind: _backend(storage.prefix, f"{storage.prefix}-archive.", reader)}

    extension = {"backends": backends}
    if role.queries and reader.text("metrics-storage-type") == "prometheus":
        prometheus = {"endpoint": "http://localhost:9090"} | reader.section("prometheus.", tables.PROMETHEUS)
        extension["metric_backends"] = {METRICS: {"prometheus": prometheus}}
    return extension


def _backend(family: str, prefix: str, reader: OptionReader) -> Json:
    if family == "memory":
        return _memory(prefix, reader)
    if family == "badger":
        return _badger(prefix, reader)
    if family == "cassandra":
        return _cassandra(prefix, reader)
    if family == "es":
        return _elasticsearch(prefix, reader)
    return merged(_without_tls(), reader.section(prefix, tables.GRPC))


def _without_tls() -> Json:
    return {"tls": {"insecure": True}}


def _memory(prefix: str, reader: OptionReader) -> Json:
    limit = reader.section(prefix, tables.MEMORY).get("max_traces")
    return {"max_traces": limit or MAX_TRACES}


def _badger(prefix: str, reader: OptionReader) -> Json:
    # Each version would put the directories beside its own program, so v2 is told where v1 had them.
    v1_directories = {"keys": "/go/bin/data/keys", "values": "/go/bin/data/values"}
    return merged({"ephemeral": True, "directories": v1_directories}, reader.section(prefix, tables.BADGER))


def _cassandra(prefix: str, reader: OptionReader) -> Json:
    port = reader.text(f"{prefix}port", "9042")
    servers = []
    for host in comma_separated(reader.escaped_text(f"{prefix}servers", "127.0.0.1")):
        # v2 takes a bare host name only with a port.
        is_bare_name = not re.search("[.:]", host)
        servers.append(f"{host}:{port}" if is_bare_name else host)
    defaults = {"connection": {**_without_tls(), "servers": servers}}
    return merged(defaults, reader.section(prefix, tables.CASSANDRA))


def _elasticsearch(prefix: str, reader: OptionReader) -> Json:
    defaults = {**_without_tls(), "indices": _indices(reader)}
    return merged(defaults, reader.section(prefix, tables.ELASTICSEARCH))


def _indices(reader: OptionReader) -> Json:
    """Spells out how each family of indices is named, because the stored traces are found by those names."""
    indices = {}
    for family, name_in_v1 in tables.INDICES.items():
        frequency = "day"
        if name_in_v1:
            frequency = reader.text(f"es.index-rollover-frequency-{name_in_v1}", "day").lower()
        # Go writes a date's layout with these numbers for the year, month, day and hour.
        date_fields = ["2006", "01", "02"]
        if frequency == "hour":
            date_fields.append("15")
        layout = reader.text("es.index-date-separator", "-").join(date_fields)
        sizes = reader.section("es.", tables.INDEX_SIZES)
        indices[family] = {"date_layout": layout, "rollover_frequency": frequency, **sizes}
    return indices


def kafka_exporter(reader: OptionReader) -> Json:
    return _kafka_client(reader, "kafka.producer.", tables.KAFKA_PRODUCER)


def kafka_receiver(instance: Instance, reader: OptionReader) -> Json:
    """Returns a receiver that goes on from v1's offsets, and marks a message as read only once it is stored."""
    receiver: Json = {
        "group_id": "jaeger-ingester",
        "client_id": "jaeger-ingester",
        "initial_offset": "earliest",
        "message_marking": {"after": True, "on_error": False, "on_permanent_error": True},
        "error_backoff": {"enabled": True, "initial_interval": "1s", "max_interval": "30s", "multiplier": 2},
        **_kafka_client(reader, "kafka.consumer.", tables.KAFKA_CONSUMER),
    }
    if instance.version >= _FIRST_WITH_TOPICS:
        traces = receiver["traces"]
        receiver["traces"] = {"topics": [traces["topic"]], "encoding": traces["encoding"]}
    return receiver


def _kafka_client(reader: OptionReader, prefix: str, table: tables.Table) -> Json:
    v1_defaults = {"traces": {"topic": "jaeger-spans", "encoding": "jaeger_proto"}}
    client = merged(v1_defaults, reader.section(prefix, table))

    authentication = reader.text(f"{prefix}authentication").lower()
    if reader.is_on(f"{prefix}tls.enabled") or authentication == "tls":
        tls = reader.section(prefix, tables.CLIENT_TLS).get("tls", {})
        client["tls"] = tls | {"insecure": False}
    if authentication == "plaintext":
        sasl = reader.section(f"{prefix}plaintext.", tables.KAFKA_SASL)
        client["auth"] = {"sasl": {"mechanism": "PLAIN"} | sasl}
    elif authentication == "kerberos":
        defaults = {
            "service_name": "kafka",
            "config_file": "/etc/krb5.conf",
            "keytab_file": "/etc/security/kafka.keytab",
        }
        client["auth"] = {"kerberos": defaults | reader.section(f"{prefix}kerberos.", tables.KAFKA_KERBEROS)}
    return client
