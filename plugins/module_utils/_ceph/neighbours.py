"""Other clusters' monitors on the host network. All monitors use the same ports, so an address can have only one."""

from __future__ import annotations

from dataclasses import dataclass

from .._core.objects import Json, Ref, dig
from .._kube.api_types import DEPLOYMENT
from .._kube.live import Live, unless_forbidden
from .._kube.scheduling import HOSTNAME
from . import names
from .monitor import MSGR1_PORT, MSGR2_PORT, address_in


@dataclass(frozen=True)
class Neighbour:
    namespace: str
    hostname: str
    # Empty if it claims the ports on every address of its node, as Rook's do.
    address: str = ""

    def is_in_the_way(self, hostname: str, address: str) -> bool:
        return address == self.address if self.address else hostname == self.hostname


def observe_neighbours(namespace: str, live: Live) -> list[Neighbour] | None:
    """None if they may not be listed. Deployments also show a monitor that is down for now."""
    found = unless_forbidden(lambda: live.items(DEPLOYMENT, "", f"app={names.app('mon')}"))
    if found is None:
        return None
    others = [body for body in found if Ref.of(body).namespace != namespace]
    return [neighbour_of(body) for body in others if dig(body, "spec", "template", "spec", "hostNetwork")]


def neighbour_of(deployment: Json) -> Neighbour:
    pod = deployment["spec"]["template"]["spec"]
    ports = [port for container in pod["containers"] for port in container.get("ports", ())]
    claims_every_address = any(
        port["containerPort"] in (MSGR1_PORT, MSGR2_PORT) and not port.get("hostIP") for port in ports
    )
    hostname = dig(pod, "nodeSelector", HOSTNAME, default="")
    address = "" if claims_every_address and hostname else address_in(pod).partition(":")[0]
    return Neighbour(Ref.of(deployment).namespace, hostname, address)
