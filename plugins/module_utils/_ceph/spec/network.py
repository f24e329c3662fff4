"""The `network` part of a CephCluster."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator
from typing import Any, Literal

from .._core.objects import present
from .._core.spec import Finding, Section, ignored, option, refused, retired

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
        for name, ranges in (("public", self.public), ("cluster", self.cluster)):
            for index, text in enumerate(ranges):
                try:
                    network = ipaddress.ip_network(text if "/" in text else "", strict=False)
                except ValueError:
                    yield Finding((name, index), "must be an IPv4 range such as 192.168.0.0/24")
                else:
                    if network.version != 4:
                        yield Finding((name, index), f"is not supported: {_NO_IPV6}")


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
        """Daemons read these only when they start."""
        secure = "secure" if self.connections.encryption.enabled else ""
        modes = ("cluster", "service", "client", "mon_cluster", "mon_service", "mon_client")
        return present(
            {
                **{f"ms_{mode}_mode": secure for mode in modes},
                "ms_osd_compress_mode": "force" if self.connections.compression.enabled else "",
                "public_network": ",".join(self.address_ranges.public),
                "cluster_network": ",".join(self.address_ranges.cluster),
            }
        )

    def findings(self) -> Iterator[Finding]:
        if self.provider == "multus":
            yield Finding(("provider",), f"is not supported: {_NO_MULTUS}")
        elif not self.on_host and (self.address_ranges.public or self.address_ranges.cluster):
            yield Finding(("addressRanges",), "needs provider: host, as in Rook; add that, or remove the ranges")
