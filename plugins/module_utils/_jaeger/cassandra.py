"""Cassandra's address, for the jobs. A server takes a port from `cassandra.port` or from behind each host."""

from __future__ import annotations

from .options import Settings

_SERVERS, _PORT = "cassandra.servers", "cassandra.port"


def first_host_and_port(settings: Settings) -> tuple[str, str]:
    """For cqlsh. The port is empty if none is given."""
    host, port = _servers(settings)[0]
    if port:
        return host, port
    return settings.first_for_pod(_SERVERS), settings.for_pod(_PORT)


def contact_points(settings: Settings) -> str:
    """For Spark, which reads a port only from behind the hosts, and only if all of them have the same."""
    if _PORT not in settings:
        return settings.for_pod(_SERVERS)
    points = [(f"[{host}]" if ":" in host else host, port) for host, port in _servers(settings)]
    return ",".join(f"{host}:{port or settings.for_pod(_PORT)}" for host, port in points)


def _servers(settings: Settings) -> list[tuple[str, str]]:
    servers = []
    for server in (each.strip() for each in settings.get(_SERVERS).split(",")):
        host, colon, port = server.rpartition(":")
        has_port = colon and (":" not in host or host.endswith("]"))  # else the colon is part of an IPv6 address
        servers.append((host.strip("[]"), port) if has_port else (server.strip("[]"), ""))
    return servers
