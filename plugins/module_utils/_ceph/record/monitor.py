"""One monitor, and where it listens."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.objects import Json

# A node's annotation that gives its monitor another address than the node's own.
MONITOR_ADDRESS = "network.rook.io/mon-ip"
ADDRESS_FLAG = "--public-addr="
MSGR1_PORT = 6789
MSGR2_PORT = 3300


@dataclass(frozen=True)
class Monitor:
    """A monitor's place is fixed for life: its data is on that node, and the others know it by that address."""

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
