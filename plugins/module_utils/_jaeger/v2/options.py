"""Where each v1 option is in the configuration of v2."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..ports import JAEGER_GRPC, JAEGER_HTTP, OTLP_GRPC, OTLP_HTTP, QUERY_GRPC, QUERY_HTTP, ZIPKIN, Port
from ..spec.options import comma_separated, is_true

_MEBIBYTE = 2**20


class Key(NamedTuple):
    """The place of one v1 option in v2's configuration."""

    # Dotted, and relative to the section that the table is for.
    path: str
    # Turns the option's text into the value that v2 wants.
    convert: Callable[[str], Any] = str


# The key for each option, by the option's name without its prefix.
Table = Mapping[str, Key]


def _negated(text: str) -> bool:
    return not is_true(text)


def _one_of(values: Mapping[str, Any]) -> Callable[[str], Any]:
    return lambda text: values[text.lower()]


def _key_value_pairs(text: str) -> dict[str, str]:
    return dict(item.split("=", 1) for item in comma_separated(text))


def _mebibytes_rounded_up(byte_count: str) -> int:
    return (int(byte_count) + _MEBIBYTE - 1) // _MEBIBYTE


def _finite_number(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number


def _same_name(convert: Callable[[str], Any], *options: str, under: str = "") -> dict[str, Key]:
    """Returns the keys of options that keep their names in v2, with underscores for dashes."""
    return {option: Key(under + option.replace("-", "_"), convert) for option in options}


def _moved_under(path_prefix: str, table: Table) -> dict[str, Key]:
    return {option: Key(path_prefix + key.path, key.convert) for option, key in table.items()}


CLIENT_TLS = {
    "tls.enabled": Key("tls.insecure", _negated),
    "tls.ca": Key("tls.ca_file"),
    "tls.cert": Key("tls.cert_file"),
    "tls.key": Key("tls.key_file"),
    "tls.server-name": Key("tls.server_name_override"),
    "tls.skip-host-verify": Key("tls.insecure_skip_verify", is_true),
}
SERVER_TLS = {
    "cert": Key("cert_file"),
    "key": Key("key_file"),
    "client-ca": Key("client_ca_file"),
    **_same_name(comma_separated, "cipher-suites"),
    **_same_name(str, "min-version", "max-version", "reload-interval"),
}
_HTTP_SERVER = _same_name(str, "idle-timeout", "read-timeout", "read-header-timeout")
_CORS = _same_name(comma_separated, "cors.allowed-headers", "cors.allowed-origins")
_GRPC_SERVER = {
    "max-message-size": Key("max_recv_msg_size_mib", _mebibytes_rounded_up),
    **_same_name(str, "max-connection-age", "max-connection-age-grace", under="keepalive.server_parameters."),
}


class Listener(NamedTuple):
    """A port of a server, with the options that tune it."""

    port: Port
    # For some listeners, the TLS options have another prefix than the rest.
    tls_prefix: str
    table: Table

    @property
    def prefix(self) -> str:
        return self.port.option.removesuffix("host-port")


OTLP = {
    "grpc": Listener(OTLP_GRPC, "collector.otlp.grpc.tls.", _GRPC_SERVER),
    "http": Listener(OTLP_HTTP, "collector.otlp.http.tls.", _HTTP_SERVER | _CORS),
}
JAEGER_PROTOCOLS = {
    "grpc": Listener(JAEGER_GRPC, "collector.grpc.tls.", _GRPC_SERVER),
    "thrift_http": Listener(JAEGER_HTTP, "collector.http.tls.", _HTTP_SERVER),
}
ZIPKIN_LISTENER = Listener(ZIPKIN, "collector.zipkin.tls.", _HTTP_SERVER | _CORS)
QUERY_LISTENERS = {
    "http": Listener(QUERY_HTTP, "query.http.tls.", {}),
    "grpc": Listener(QUERY_GRPC, "query.grpc.tls.", {}),
}
THRIFT_UDP = {
    "server-queue-size": Key("queue_size", int),
    "server-max-packet-size": Key("max_packet_size", int),
    "server-socket-buffer-size": Key("socket_buffer_size", int),
    "workers": Key("workers", int),
}

MEMORY = _same_name(int, "max-traces")
BADGER = {
    "directory-key": Key("directories.keys"),
    "directory-value": Key("directories.values"),
    "span-store-ttl": Key("ttl.spans"),
    **_same_name(is_true, "ephemeral", "consistency", "read-only"),
    **_same_name(str, "maintenance-interval", "metrics-update-interval"),
}
GRPC = {"server": Key("endpoint"), "connection-timeout": Key("timeout"), **CLIENT_TLS}
CASSANDRA = {
    **_same_name(int, "port", "connections-per-host", "proto-version", under="connection."),
    **_same_name(str, "local-dc", "reconnect-interval", "socket-keep-alive", under="connection."),
    **_same_name(str, "username", "password", under="connection.auth.basic."),
    "basic.allowed-authenticators": Key("connection.auth.basic.allowed_authenticators", comma_separated),
    "connect-timeout": Key("connection.timeout"),
    **_moved_under("connection.", CLIENT_TLS),
    **_same_name(str, "keyspace", under="schema."),
    **_same_name(is_true, "disable-compression", under="schema."),
    **_same_name(str, "timeout", "consistency", under="query."),
    **_same_name(int, "max-retry-attempts", under="query."),
    **_same_name(str, "span-store-write-cache-ttl", "index.tag-blacklist", "index.tag-whitelist"),
    **_same_name(is_true, "index.logs", "index.tags", "index.process-tags"),
}
ELASTICSEARCH = {
    **_same_name(comma_separated, "server-urls", "remote-read-clusters"),
    **_same_name(str, "max-span-age", "service-cache-ttl", "log-level", "send-get-body-as"),
    **_same_name(int, "version", "max-doc-count"),
    **_same_name(is_true, "use-aliases", "use-ilm", "http-compression", "disable-health-check", "tags-as-fields.all"),
    **_same_name(str, "tags-as-fields.include", "tags-as-fields.config-file", "tags-as-fields.dot-replacement"),
    **_same_name(str, "username", "password", "password-file", under="auth.basic."),
    "password-reload-interval": Key("auth.basic.reload_interval"),
    "token-file": Key("auth.bearer_token.file_path"),
    "bearer-token-propagation": Key("auth.bearer_token.from_context", is_true),
    "bearer-token-reload-interval": Key("auth.bearer_token.reload_interval"),
    "api-key-file": Key("auth.api_key.file_path"),
    "api-key-allow-from-context": Key("auth.api_key.from_context", is_true),
    "api-key-reload-interval": Key("auth.api_key.reload_interval"),
    "sniffer": Key("sniffing.enabled", is_true),
    "sniffer-tls-enabled": Key("sniffing.use_https", is_true),
    "timeout": Key("query_timeout"),
    "create-index-templates": Key("create_mappings", is_true),
    "adaptive-sampling.lookback": Key("adaptive_sampling_lookback"),
    "bulk.size": Key("bulk_processing.max_bytes", int),
    "bulk.actions": Key("bulk_processing.max_actions", int),
    "bulk.workers": Key("bulk_processing.workers", int),
    "bulk.flush-interval": Key("bulk_processing.flush_interval"),
    "index-prefix": Key("indices.index_prefix"),
    # Misspelt in Jaeger.
    "prioirity-span-template": Key("indices.spans.priority", int),
    "prioirity-service-template": Key("indices.services.priority", int),
    "prioirity-dependencies-template": Key("indices.dependencies.priority", int),
    **CLIENT_TLS,
}
# Each family of indices, with its name in the option for how often a new one starts.
INDICES = {"spans": "spans", "services": "services", "dependencies": "", "sampling": "adaptive-sampling"}
INDEX_SIZES = {"num-shards": Key("shards", int), "num-replicas": Key("replicas", int)}

# v2's name for each of v1's encodings.
KAFKA_ENCODINGS = {"protobuf": "jaeger_proto", "json": "jaeger_json", "zipkin-thrift": "zipkin_thrift"}
_KAFKA_CLIENT = {
    **_same_name(comma_separated, "brokers"),
    **_same_name(str, "protocol-version"),
    "topic": Key("traces.topic"),
    "encoding": Key("traces.encoding", _one_of(KAFKA_ENCODINGS)),
}
KAFKA_PRODUCER = {
    **_KAFKA_CLIENT,
    "required-acks": Key("producer.required_acks", _one_of({"noack": 0, "local": 1, "all": -1})),
    "compression": Key("producer.compression", str.lower),
    "compression-level": Key("producer.compression_params.level", int),
    "max-message-bytes": Key("producer.max_message_bytes", int),
    "batch-max-messages": Key("producer.flush_max_messages", int),
}
KAFKA_CONSUMER = {
    **_KAFKA_CLIENT,
    **_same_name(str, "group-id", "client-id", "rack-id"),
    "fetch-max-message-bytes": Key("default_fetch_size", int),
}
KAFKA_SASL = _same_name(str, "username", "password", "mechanism")
KAFKA_KERBEROS = {
    **_same_name(str, "service-name", "realm", "username", "password", "config-file", "keytab-file"),
    **_same_name(is_true, "use-keytab", "disable-fast-negotiation"),
}

QUERY = {
    **_same_name(str, "base-path"),
    **_same_name(is_true, "bearer-token-propagation", "enable-tracing"),
    "ui-config": Key("ui.config_file"),
    "static-files": Key("ui.assets_path"),
    "log-static-assets-access": Key("ui.log_access", is_true),
    "max-clock-skew-adjustment": Key("max_clock_skew_adjust"),
}
PROMETHEUS = {
    "server-url": Key("endpoint"),
    "token-file": Key("token_file_path"),
    **_same_name(str, "connect-timeout"),
    **_same_name(is_true, "token-override-from-context"),
    "query.namespace": Key("metric_namespace"),
    "query.duration-unit": Key("latency_unit"),
    "query.normalize-calls": Key("normalize_calls", is_true),
    "query.normalize-duration": Key("normalize_duration", is_true),
    "query.extra-query-params": Key("extra_query_parameters", _key_value_pairs),
    **CLIENT_TLS,
}
SAMPLING_FILE = {
    "strategies-file": Key("path"),
    "strategies-reload-interval": Key("reload_interval"),
    **_same_name(_finite_number, "default-sampling-probability"),
}
ADAPTIVE_SAMPLING = {
    **_same_name(_finite_number, "target-samples-per-second", "delta-tolerance", "min-samples-per-second"),
    **_same_name(_finite_number, "initial-sampling-probability", "min-sampling-probability"),
    **_same_name(str, "calculation-interval", "leader-lease-refresh-interval", "follower-lease-refresh-interval"),
    **_same_name(int, "aggregation-buckets"),
    "buckets-for-calculation": Key("calculation_buckets", int),
    "delay": Key("calculation_delay"),
}
LOGS = {"log-level": Key("level"), "log-encoding": Key("encoding")}
