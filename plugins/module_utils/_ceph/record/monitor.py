"""One monitor, and where it listens."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..._core.objects import Json
from ..._engine.record_keys import ONLY_IF_SET

# A node's annotation that gives its monitor another address than the node's own.
MONITOR_ADDRESS = "network.rook.io/mon-ip"
ADDRESS_FLAG = "--public-addr="
SEAT_LABEL = "daytwo.io/mon-seat"
MSGR1_PORT = 6789
MSGR2_PORT = 3300


@dataclass(frozen=True)
class Monitor:
    """A monitor's place is fixed for life: its data is on that node, and the others know it by that address.

    Only one on a claim and on the pod network can move. Its node is the one on which it was last seen, or "".
    """

    name: str
    node: str
    # The node's label kubernetes.io/hostname, by which the pod is pinned to it.
    hostname: str
    # Whether it is on the host network.
    on_host: bool
    msgr2_only: bool
    # On the pod network it is empty until Kubernetes has given the monitor's Service an address.
    address: str = ""
    # On its way out: it is not restarted or waited for, and is removed once the others are in quorum.
    retiring: bool = False
    # The claim that holds its store, if that is not in a folder of its node.
    claim: str = field(default="", metadata=ONLY_IF_SET)
    # Of a monitor that can move: it shares a node only with one of the same seat, which is the one that it replaces.
    seat: str = field(default="", metadata=ONLY_IF_SET)

    @property
    def can_move(self) -> bool:
        return bool(self.claim) and not self.on_host

    def is_on(self, hostname: str) -> bool:
        return bool(hostname) and self.hostname == hostname

    @property
    def endpoint(self) -> str:
        """Its address and one port, as Rook's ConfigMap of endpoints lists it."""
        port = MSGR2_PORT if self.msgr2_only else MSGR1_PORT
        return f"{self.address}:{port}"

    @property
    def addresses(self) -> str:
        """Its entry in the option mon_host."""
        if self.msgr2_only:
            return f"[v2:{self.address}:{MSGR2_PORT}]"
        return f"[v2:{self.address}:{MSGR2_PORT},v1:{self.address}:{MSGR1_PORT}]"


def address_in(pod_spec: Json) -> str:
    """Returns the public address in a monitor's pod, or "". It ends in a port if the monitor has only one."""
    for container in pod_spec["containers"]:
        for argument in container.get("args", ()):
            if argument.startswith(ADDRESS_FLAG):
                return str(argument.removeprefix(ADDRESS_FLAG))
    return ""
