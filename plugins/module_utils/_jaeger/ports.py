"""The ports on which Jaeger's programs listen by default."""

from __future__ import annotations

from typing import NamedTuple


class Port(NamedTuple):
    name: str
    number: int
    # The option that moves it.
    option: str
    protocol: str = "TCP"


# The collector's
ZIPKIN = Port("http-zipkin", 9411, "collector.zipkin.host-port")
JAEGER_GRPC = Port("grpc-jaeger", 14250, "collector.grpc-server.host-port")
JAEGER_HTTP = Port("http-c-binary-trft", 14268, "collector.http-server.host-port")
OTLP_GRPC = Port("grpc-otlp", 4317, "collector.otlp.grpc.host-port")
OTLP_HTTP = Port("http-otlp", 4318, "collector.otlp.http.host-port")

# The query server's
QUERY_HTTP = Port("http-query", 16686, "query.http-server.host-port")
QUERY_GRPC = Port("grpc-query", 16685, "query.grpc-server.host-port")

# The agent's
ZIPKIN_COMPACT = Port("zk-compact-trft", 5775, "processor.zipkin-compact.server-host-port", "UDP")
SAMPLING_HTTP = Port("http-config-rest", 5778, "http-server.host-port")
THRIFT_COMPACT = Port("jg-compact-trft", 6831, "processor.jaeger-compact.server-host-port", "UDP")
THRIFT_BINARY = Port("jg-binary-trft", 6832, "processor.jaeger-binary.server-host-port", "UDP")
AGENT_PORTS = (ZIPKIN_COMPACT, SAMPLING_HTTP, THRIFT_COMPACT, THRIFT_BINARY)

# Only in v2
SAMPLING_GRPC = Port("grpc-sampling", 5779, "")
V2_HEALTH_PORT = 13133


def admin_port(default: int) -> Port:
    """Returns the port for metrics and v1's health check. Each program has its own default."""
    return Port("admin-http", default, "admin.http.host-port")
