"""Where each v1 option is in the configuration of v2."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .options import is_true
from .roles import JAEGER_GRPC, JAEGER_HTTP, OTLP_GRPC, OTLP_HTTP, QUERY_GRPC, QUERY_HTTP, ZIPKIN, Port


class Key(NamedTuple):
    # Dotted, and relative to the section that the table is for.
    path: str
    convert: Callable[[str], Any] = str


Table = Mapping[str, Key]


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _negated(text: str) -> bool:
    return not is_true(text)


def _one_of(values: Mapping[str, Any]) -> Callable[[str], Any]:
    return lambda text: values[text.lower()]


def _pairs(text: str) -> dict[str, str]:
    return dict(item.split("=", 1) for item in listed(text))


def _mebibytes(text: str) -> int:
    return -(-int(text) // 2**20)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _same(convert: Callable[[str], Any], *options: str, under: str = "") -> dict[str, Key]:
    return {option: Key(under + option.replace("-", "_"), convert) for option in options}


def within(option_prefix: str, path_prefix: str, table: Table) -> dict[str, Key]:
    return {option_prefix + name: Key(path_prefix + key.path, key.convert) for name, key in table.items()}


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
    **_same(listed, "cipher-suites"),
    **_same(str, "min-version", "max-version", "reload-interval"),
}
_HTTP_SERVER = _same(str, "idle-timeout", "read-timeout", "read-header-timeout")
_CORS = within("cors.", "cors.", _same(listed, "allowed-headers", "allowed-origins"))
_GRPC_SERVER = {
    "max-message-size": Key("max_recv_msg_size_mib", _mebibytes),
    **_same(str, "max-connection-age", "max-connection-age-grace", under="keepalive.server_parameters."),
}


class Listener(NamedTuple):
    port: Port
    # The prefix of its TLS options, which for two of them differs from that of the others.
    tls: str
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

MEMORY = _same(int, "max-traces")
BADGER = {
    "directory-key": Key("directories.keys"),
    "directory-value": Key("directories.values"),
    "span-store-ttl": Key("ttl.spans"),
    **_same(is_true, "ephemeral", "consistency", "read-only"),
    **_same(str, "maintenance-interval", "metrics-update-interval"),
}
GRPC = {"server": Key("endpoint"), "connection-timeout": Key("timeout"), **CLIENT_TLS}
CASSANDRA = {
    **_same(int, "port", "connections-per-host", "proto-version", under="connection."),
    **_same(str, "local-dc", "reconnect-interval", "socket-keep-alive", under="connection."),
    **_same(str, "username", "password", under="connection.auth.basic."),
    "basic.allowed-authenticators": Key("connection.auth.basic.allowed_authenticators", listed),
    "connect-timeout": Key("connection.timeout"),
    **within("", "connection.", CLIENT_TLS),
    **_same(str, "keyspace", under="schema."),
    **_same(is_true, "disable-compression", under="schema."),
    **_same(str, "timeout", "consistency", under="query."),
    **_same(int, "max-retry-attempts", under="query."),
    **_same(str, "span-store-write-cache-ttl", "index.tag-blacklist", "index.tag-whitelist"),
    **_same(is_true, "index.logs", "index.tags", "index.process-tags"),
}
ELASTICSEARCH = {
    **_same(listed, "server-urls", "remote-read-clusters"),
    **_same(str, "max-span-age", "service-cache-ttl", "log-level", "send-get-body-as"),
    **_same(int, "version", "max-doc-count"),
    **_same(is_true, "use-aliases", "use-ilm", "http-compression", "disable-health-check", "tags-as-fields.all"),
    **_same(str, *(f"tags-as-fields.{name}" for name in ("include", "config-file", "dot-replacement"))),
    **_same(str, "username", "password", "password-file", under="auth.basic."),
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

_KAFKA_CLIENT = {
    **_same(listed, "brokers"),
    **_same(str, "protocol-version"),
    "topic": Key("traces.topic"),
    "encoding": Key(
        "traces.encoding",
        _one_of({"protobuf": "jaeger_proto", "json": "jaeger_json", "zipkin-thrift": "zipkin_thrift"}),
    ),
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
    **_same(str, "group-id", "client-id", "rack-id"),
    "fetch-max-message-bytes": Key("default_fetch_size", int),
}
KAFKA_SASL = _same(str, "username", "password", "mechanism")
KAFKA_KERBEROS = {
    **_same(str, "service-name", "realm", "username", "password", "config-file", "keytab-file"),
    **_same(is_true, "use-keytab", "disable-fast-negotiation"),
}

QUERY = {
    **_same(str, "base-path"),
    **_same(is_true, "bearer-token-propagation", "enable-tracing"),
    "ui-config": Key("ui.config_file"),
    "static-files": Key("ui.assets_path"),
    "log-static-assets-access": Key("ui.log_access", is_true),
    "max-clock-skew-adjustment": Key("max_clock_skew_adjust"),
}
PROMETHEUS = {
    "server-url": Key("endpoint"),
    "token-file": Key("token_file_path"),
    **_same(str, "connect-timeout"),
    **_same(is_true, "token-override-from-context"),
    "query.namespace": Key("metric_namespace"),
    "query.duration-unit": Key("latency_unit"),
    "query.normalize-calls": Key("normalize_calls", is_true),
    "query.normalize-duration": Key("normalize_duration", is_true),
    "query.extra-query-params": Key("extra_query_parameters", _pairs),
    **CLIENT_TLS,
}
SAMPLING_FILE = {
    "strategies-file": Key("path"),
    "strategies-reload-interval": Key("reload_interval"),
    **_same(_finite, "default-sampling-probability"),
}
ADAPTIVE_SAMPLING = {
    **_same(_finite, "target-samples-per-second", "delta-tolerance", "min-samples-per-second"),
    **_same(_finite, "initial-sampling-probability", "min-sampling-probability"),
    **_same(str, "calculation-interval", "leader-lease-refresh-interval", "follower-lease-refresh-interval"),
    **_same(int, "aggregation-buckets"),
    "buckets-for-calculation": Key("calculation_buckets", int),
    "delay": Key("calculation_delay"),
}
LOGS = {"log-level": Key("level"), "log-encoding": Key("encoding")}
