"""A four-node Kubernetes cluster on this machine."""

from __future__ import annotations

import argparse
import sys

from . import guest, images, lifecycle, nodes, stores
from .layout import NODES
from .processes import LabError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.lab", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("build", help="remove any running lab, and fill the cache for the next")
    commands.add_parser("up", help="start a fresh lab")
    commands.add_parser("down", help="remove the lab, keeping the cache")
    commands.add_parser("guest", help="add a virtual machine with two blank disks to the running lab")
    serve = commands.add_parser("serve", help="start a storage for Jaeger in the running lab")
    serve.add_argument("stores", nargs="+", choices=stores.STORES)
    for name in ("cut", "restore"):
        commands.add_parser(name, help=f"{name} a node's power").add_argument("node", choices=NODES)
    arguments = parser.parse_args()
    if arguments.command == "build":
        lifecycle.prepare(images.IMAGES)
    elif arguments.command == "up":
        lifecycle.up(images.IMAGES)
    elif arguments.command == "guest":
        guest.start([guest.Disk("first"), guest.Disk("second")])
    elif arguments.command == "serve":
        stores.serve(*arguments.stores)
    elif arguments.command == "down":
        lifecycle.down()
    else:
        node = NODES[arguments.node]
        nodes.power_off(node)
        if arguments.command == "restore":
            nodes.power_on(node)
            nodes.wait_until_ready([node])


if __name__ == "__main__":
    try:
        main()
    except LabError as error:
        sys.exit(f"lab: {error}")
