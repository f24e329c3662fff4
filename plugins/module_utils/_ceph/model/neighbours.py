"""Other clusters' monitors on the host network. All monitors use the same ports, so an address can have only one."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.objects import Json, Ref, dig
from ..._kube.api_types import DEPLOYMENT
from ..._kube.live import Live, unless_forbidden
from ..._kube.scheduling import HOSTNAME
from .. import names
from ..record.monitor import MSGR1_PORT, MSGR2_PORT, address_in


@dataclass(frozen=True)
class Neighbour:
    """A monitor of another cluster that is on the host network."""

    namespace: str
    hostname: str
    # Empty if it claims the ports on every address of its node, as Rook's do.
    address: str = ""

    def is_in_the_way(self, hostname: str, address: str) -> bool:
        """Whether it has the ports that a monitor on this node and address would need."""
        if self.address:
            return address == self.address
        return hostname == self.hostname


def observe_neighbours(namespace: str, live: Live) -> list[Neighbour] | None:
    """Lists the host-network monitors of other namespaces, or returns None if that is forbidden.

    It goes by Deployments, which also show a monitor that is down for now.
    """
    deployments = unless_forbidden(lambda: live.items(DEPLOYMENT, "", f"app={names.app('mon')}"))
    if deployments is None:
        return None
    others = [deployment for deployment in deployments if Ref.of(deployment).namespace != namespace]
    return [_neighbour_of(other) for other in others if dig(other, "spec", "template", "spec", "hostNetwork")]


def _neighbour_of(deployment: Json) -> Neighbour:
    namespace = Ref.of(deployment).namespace
    pod_spec = deployment["spec"]["template"]["spec"]
    hostname = dig(pod_spec, "nodeSelector", HOSTNAME, default="")
    if _claims_every_address(pod_spec) and hostname:
        return Neighbour(namespace, hostname)
    address, _colon, _port = address_in(pod_spec).partition(":")
    return Neighbour(namespace, hostname, address)


def _claims_every_address(pod_spec: Json) -> bool:
    for container in pod_spec["containers"]:
        for port in container.get("ports", ()):
            if port["containerPort"] in (MSGR1_PORT, MSGR2_PORT) and not port.get("hostIP"):
                return True
    return False
