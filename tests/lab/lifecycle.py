"""Bringing the whole lab up and down."""

from __future__ import annotations

import json
import shlex
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from . import control_plane, images, layout, network, nodes, programs
from .layout import MAIN, NODES, RUN, SETTINGS, Cluster, Node
from .processes import kubectl, say, wait_until
from .volumes import STORAGE_CLASS

TOOLS = layout.CHECKOUT / ".venv"
ENVIRONMENT = {
    "KUBECONFIG": str(layout.KUBECONFIG),
    "KUBECACHEDIR": str(RUN / "kubectl"),
    "ANSIBLE_COLLECTIONS_PATH": str(TOOLS / "collections"),
    "ANSIBLE_LOCALHOST_WARNING": "false",
    "ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
}
PATH = f"{TOOLS}/bin:{SETTINGS}/bin"


def prepare(wanted: Sequence[images.Image]) -> None:
    programs.install()
    down()  # running nodes hold the image store
    images.prepare(wanted)


def up(wanted: Sequence[images.Image] = images.BASE) -> None:
    """Start a fresh lab, in place of any that runs or was left behind."""
    started = begin(wanted, [MAIN])
    say("starting the control plane")
    control_plane.boot(MAIN)
    control_plane.start_dns()
    say(f"starting {', '.join(NODES)}")
    for node in NODES.values():
        nodes.assemble(node)
        nodes.power_on(node)
    finish(MAIN, NODES.values())
    say(f"ready after {time.monotonic() - started:.0f} s; use it with: . .lab/env")


def up_without_controllers() -> None:
    """The API server alone, for measuring its clients: controllers and pods would take both cores."""
    begin(images.BASE, [MAIN])
    control_plane.start_api(replace(MAIN, service_network="10.215.0.0/16"))


def begin(wanted: Sequence[images.Image], clusters: Sequence[Cluster]) -> float:
    """Returns the time at which the building was over."""
    prepare(wanted)
    started = time.monotonic()
    network.refuse_overlap()
    RUN.mkdir(mode=0o700)
    _write_settings()
    network.create_hub()
    control_plane.write_credentials(clusters)
    return started


def finish(cluster: Cluster, its_nodes: Iterable[Node]) -> None:
    kubectl("create", "--filename=-", stdin=json.dumps(STORAGE_CLASS), cluster=cluster)
    nodes.wait_until_ready(its_nodes, cluster)
    wait_until(lambda: kubectl("get", "serviceaccount/default", check=False, cluster=cluster), "the controllers")


def down() -> None:
    """Works from what is there, not from records, so it also cleans up after a killed lab."""
    for node in NODES.values():
        nodes.power_off(node)
    network.remove_hub()
    nodes.release_disks()
    nodes.remove_empty_cgroups()
    for folder in (RUN, SETTINGS):
        if folder.exists():
            shutil.rmtree(folder)


def _write_settings() -> None:
    (SETTINGS / "bin").mkdir(parents=True)
    for program in (programs.kubectl(), programs.helm()):
        (SETTINGS / "bin" / program.name).symlink_to(program)
    exports = [f"export {name}={shlex.quote(value)}" for name, value in ENVIRONMENT.items()]
    (SETTINGS / "env").write_text("\n".join([*exports, f'export PATH={shlex.quote(PATH)}:"$PATH"', ""]))
    (SETTINGS / "vars.yml").write_text(json.dumps({"image_overrides": images.overrides()}, indent=2) + "\n")
