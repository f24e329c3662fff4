"""How other releases of v1 differ from the one in known.py. Flags that were renamed are in renames.py."""

from __future__ import annotations

from fnmatch import fnmatchcase

from .renames import RENAMES

# The first minor version whose flags are known. The last, 1.76, has the same as 1.75.
OLDEST = 18

# Patterns of flags, by the minor version that brought them. Where several fit a flag, the latest counts.
_ADDED = {
    19: ("es.sniffer-tls-enabled", "es.tags-as-fields.include", "*.batch-min-messages", "*.server-socket-buffer-size"),
    20: ("es.max-doc-count", "query.*-server.host-port"),
    22: ("collector.http.tls.*", "query.*.tls.*", "es.index-date-separator", "es.use-ilm", "*.plaintext.mechanism"),
    23: ("es.index-rollover-frequency-*", "es.log-level", "es.remote-read-clusters"),
    26: ("collector.grpc-server.max-message-size", "es.send-get-body-as"),
    29: ("kafka.consumer.rack-id",),
    30: ("collector.grpc-server.max-connection-age*", "grpc-storage.*"),
    33: ("*.tls.cipher-suites", "*.tls.max-version", "*.tls.min-version"),
    35: ("admin.http.tls.*", "collector.otlp.*", "collector.zipkin.tls.*"),
    36: ("collector.enable-span-size-metrics",),
    37: ("multi-tenancy.*",),
    42: ("collector.*.idle-timeout", "collector.*.read-timeout", "collector.*.read-header-timeout"),
    44: ("collector.zipkin.keep-alive", "prometheus.token-file", "query.log-static-assets-access"),
    46: ("prometheus.query.*",),
    47: ("*.kerberos.disable-fast-negotiation", "prometheus.query.normalize-*"),
    48: ("collector.*.cors.*",),
    49: ("prometheus.token-override-from-context", "query.enable-tracing"),
    50: ("es.password-file",),
    51: ("collector.otlp.*.tls.reload-interval",),
    52: ("es.prioirity-*",),
    55: ("es.*adaptive-sampling*",),
    56: ("kafka.*max-message-bytes",),
    58: ("es.service-cache-ttl",),
    59: ("cassandra.basic.allowed-authenticators", "log-encoding"),
    66: (
        "admin.*.tls.reload-interval",
        "query.*.tls.reload-interval",
        "collector.grpc.tls.reload-interval",
        "collector.http.tls.reload-interval",
        "collector.zipkin.tls.reload-interval",
        "sampling.default-sampling-probability",
        "cassandra-archive.index.*",
        "cassandra-archive.span-store-write-cache-ttl",
    ),
    68: ("feature-gates", "prometheus.query.extra-query-params"),
    69: ("es.http-compression",),
    70: ("es.disable-health-check",),
    72: ("es.api-key-*", "es.bearer-token-*", "es.password-reload-interval"),
}
# The last minor version that had each flag that is gone.
LAST_SEEN = {
    **{rename.old: rename.since - 1 for rename in RENAMES if not rename.programs},
    "es-archive.max-span-age": 22,
    "badger.truncate": 28,
    "multi_tenancy.enabled": 36,
    "multi_tenancy.header": 36,
    "multi_tenancy.tenants": 36,
    "grpc-storage-plugin.binary": 57,
    "grpc-storage-plugin.configuration-file": 57,
    "grpc-storage-plugin.log-level": 57,
}


def first_seen(flag: str) -> int:
    """Returns the minor version that brought this flag, or 0 if the oldest known release has it."""
    # An archive's flag came together with the same flag of the main storage.
    main_flag = flag.replace("-archive.", ".", 1)
    first = 0
    for minor, patterns in _ADDED.items():
        if any(fnmatchcase(flag, pattern) or fnmatchcase(main_flag, pattern) for pattern in patterns):
            first = max(first, minor)
    return first
