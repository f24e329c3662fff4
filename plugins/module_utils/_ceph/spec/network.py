"""The `network` part of a CephCluster."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator
from typing import Any, Literal

from ..._core.objects import present
from ..._core.spec import Finding, Section, ignored, option, refused, retired

_NO_MULTUS = "Multus networks are not implemented; for a separate network, use provider: host with addressRanges"
_NO_IPV6 = "only IPv4 is implemented"


class Switch(Section):
    enabled: bool = False


class Connections(Section):
    encryption: Switch = option("Encrypt everything on the wire. Implies `requireMsgr2`.", default=Switch)
    compression: Switch = option("Compress traffic between OSDs. Implies `requireMsgr2`.", default=Switch)
    require_msgr2: bool = option("Listen with protocol 2 only.", default=False)


class AddressRanges(Section):
    public: tuple[str, ...] = option("Networks for clients' traffic. Host network only.", default=())
    cluster: tuple[str, ...] = option("Networks for replication. Host network only.", default=())

    def findings(self) -> Iterator[Finding]:
        yield from _range_findings("public", self.public)
        yield from _range_findings("cluster", self.cluster)


def _range_findings(field: str, ranges: tuple[str, ...]) -> Iterator[Finding]:
    for index, text in enumerate(ranges):
        version = _ip_version_of_range(text)
        if version is None:
            yield Finding((field, index), "must be an IPv4 range such as 192.168.0.0/24")
        elif version != 4:
            yield Finding((field, index), f"is not supported: {_NO_IPV6}")


def _ip_version_of_range(text: str) -> int | None:
    """Answers 4 or 6, or None if the text is no range. A single address is none."""
    if "/" not in text:
        return None
    try:
        return ipaddress.ip_network(text, strict=False).version
    except ValueError:
        return None


class Network(Section):
    provider: Literal["", "host", "multus"] = option("`host`, or empty for the pod network.", default="")
    host_network: bool = option("The older way to say `provider: host`.", default=False)
    connections: Connections = option(default=Connections)
    address_ranges: AddressRanges = option(default=AddressRanges)
    selectors: Any = ignored("it is read only with provider: multus")
    ip_family: Any = refused(_NO_IPV6, upstream_default="IPv4")
    dual_stack: Any = ignored("daemons listen on IPv4 alone")
    multi_cluster_service: Any = refused("Services are not exported to other clusters", switch="enabled")
    ports: Any = retired("Rook 1.0")

    @property
    def on_host(self) -> bool:
        return self.host_network or self.provider == "host"

    @property
    def msgr2_only(self) -> bool:
        return (
            self.connections.require_msgr2
            or self.connections.encryption.enabled
            or self.connections.compression.enabled
        )

    @property
    def ceph_options(self) -> dict[str, str]:
        """The options for Ceph that this section implies. Daemons read them only when they start."""
        options = {}
        if self.connections.encryption.enabled:
            for connection in ("cluster", "service", "client", "mon_cluster", "mon_service", "mon_client"):
                options[f"ms_{connection}_mode"] = "secure"
        if self.connections.compression.enabled:
            options["ms_osd_compress_mode"] = "force"
        options["public_network"] = ",".join(self.address_ranges.public)
        options["cluster_network"] = ",".join(self.address_ranges.cluster)
        return present(options)

    def findings(self) -> Iterator[Finding]:
        if self.provider == "multus":
            yield Finding(("provider",), f"is not supported: {_NO_MULTUS}")
        elif not self.on_host and (self.address_ranges.public or self.address_ranges.cluster):
            yield Finding(("addressRanges",), "needs provider: host, as in Rook; add that, or remove the ranges")
