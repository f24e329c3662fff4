"""Where the lab keeps things, and its addresses."""

from __future__ import annotations

import ipaddress
import os
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
RECIPES = SOURCE / "recipes"
CHECKOUT = SOURCE.parents[1]
SETTINGS = CHECKOUT / ".lab"
KUBECONFIG = SETTINGS / "kubeconfig"

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "daytwo-lab"
PROGRAMS = CACHE / "programs"
IMAGE_STORE = CACHE / "image-store"
# One lab per machine: any checkout can find, and clean up, what another one left.
RUN = CACHE / "run"
AUDIT_LOG = RUN / "audit.log"
SYSTEM_KUBECONFIG = RUN / "system.kubeconfig"
VOLUMES = "/var/lib/lab-volumes"

HUB = "daytwo-hub"
HOST_LINK = "daytwo0"
HUB_ADDRESS = "10.213.0.1"
HOST_ADDRESS = "10.213.0.2"
NODE_NETWORK = "10.213.0.0/24"
POD_NETWORK = "10.214.0.0/16"
SERVICE_NETWORK = "10.215.0.0/22"
API_SERVER = f"https://{HUB_ADDRESS}:6443"
USER = "lab-admin"

DISKS = ("sdb", "sdc")
DISK_BYTES = 8 * 2**30
# Loop devices from this number up are the lab's, for its kubelets.
FIRST_SPARE_LOOP = 7000


@dataclass(frozen=True)
class Node:
    number: int

    @property
    def name(self) -> str:
        return f"node-{self.number}"

    @property
    def netns(self) -> str:
        return f"daytwo-{self.name}"

    @property
    def address(self) -> str:
        return f"10.213.0.{10 + self.number}"

    @property
    def hardware_address(self) -> str:
        return f"02:d2:00:00:00:{self.number:02x}"

    @property
    def pod_network(self) -> str:
        return f"10.214.{self.number}.0/24"

    @property
    def folder(self) -> Path:
        return RUN / self.name

    def disk_file(self, disk: str) -> Path:
        return self.folder / f"{disk}.img"


NODES = {node.name: node for node in map(Node, range(1, 5))}
# A virtual machine, for the tests that ask for it.
GUEST = Node(5)


@dataclass(frozen=True)
class Cluster:
    """Where a control plane runs."""

    name: str
    netns: str
    address: str
    service_network: str
    folder: Path

    @property
    def api_server(self) -> str:
        return f"https://{self.address}:6443"

    @property
    def api_service_address(self) -> str:
        return str(ipaddress.ip_network(self.service_network)[1])

    @property
    def system_kubeconfig(self) -> Path:
        return self.folder / SYSTEM_KUBECONFIG.name


MAIN = Cluster("lab", HUB, HUB_ADDRESS, SERVICE_NETWORK, RUN)
# In place of the main cluster: three of one machine each, which holds the control plane too.
MESH = {
    Cluster(name, node.netns, node.address, f"10.215.{node.number}.0/24", RUN / name): node
    for name, node in zip(("east", "west", "north"), NODES.values(), strict=False)
}
