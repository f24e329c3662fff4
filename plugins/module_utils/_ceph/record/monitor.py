"""One monitor, and where it listens."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.objects import Json

# A node's annotation, for another address than its own.
MONITOR_ADDRESS = "network.rook.io/mon-ip"
ADDRESS_FLAG = "--public-addr="
MSGR1_PORT, MSGR2_PORT = 6789, 3300


@dataclass(frozen=True)
class Monitor:
    """Fixed for life: its data is on that node, and the others know it by that address."""

    name: str
    node: str
    hostname: str
    on_host: bool
    msgr2_only: bool
    address: str = ""
    # On its way out: it is not restarted or waited for, and is removed once the others are in quorum.
    retiring: bool = False

    @property
    def endpoint(self) -> str:
        return f"{self.address}:{MSGR2_PORT if self.msgr2_only else MSGR1_PORT}"

    @property
    def addresses(self) -> str:
        return f"[v2:{self.address}:{MSGR2_PORT}" + ("]" if self.msgr2_only else f",v1:{self.address}:{MSGR1_PORT}]")


def address_in(pod_spec: Json) -> str:
    """With the port, if the monitor has only one."""
    arguments = [argument for container in pod_spec["containers"] for argument in container.get("args", ())]
    return next((each.removeprefix(ADDRESS_FLAG) for each in arguments if each.startswith(ADDRESS_FLAG)), "")
