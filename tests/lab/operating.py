"""The operator in the lab: installing it, and reading its metrics."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import re
import signal
import ssl
import urllib.request
from pathlib import Path
from typing import Any

from . import images, operator_image
from .layout import NODES
from .playbooks import Run, play
from .processes import descendants, kubectl, processes_in

NAMESPACE, NAME = "daytwo-system", "daytwo-operator"


def install(*arguments: str, settings: dict[str, Any] | None = None, **variables: Any) -> Run:
    """After `operator_image.load`."""
    all_settings = {"variables": {"image_overrides": images.overrides()}, **(settings or {})}
    given = {"operator_image": operator_image.NAME, "operator_settings": all_settings, **variables}
    return play("operator_install", *arguments, **given)


def pod() -> dict[str, Any]:
    found = json.loads(kubectl("-n", NAMESPACE, "get", "pods", "-l", f"app.kubernetes.io/name={NAME}", "-o", "json"))
    (running,) = [each for each in found["items"] if "deletionTimestamp" not in each["metadata"]]
    return dict(running)


@functools.cache
def _token_of_a_reader(_pod_uid: str) -> str:
    kubectl("-n", NAMESPACE, "create", "serviceaccount", "prometheus", check=False)
    binding = ("--clusterrole=daytwo-metrics-reader", f"--serviceaccount={NAMESPACE}:prometheus")
    kubectl("create", "clusterrolebinding", "prometheus", *binding, check=False)
    return kubectl("-n", NAMESPACE, "create", "token", "prometheus", "--duration=2h").strip()


def metrics(port: int = 8383) -> dict[str, float]:
    running = pod()
    # By the pod's address, for which no certificate is made.
    tls = ssl.create_default_context()
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    headers = {"Authorization": f"Bearer {_token_of_a_reader(running['metadata']['uid'])}"}
    request = urllib.request.Request(f"https://{running['status']['podIP']}:{port}/metrics", headers=headers)
    with direct.open(request, timeout=5) as reply:
        return {name: float(value) for name, value in re.findall(r"(?m)^([^#].*) (\S+)$", reply.read().decode())}


def total(*names: str) -> float:
    """Over the controllers, but for the sweep, which runs by the clock."""
    return sum(value for key, value in metrics().items() if key.partition("{")[0] in names and "sweep" not in key)


def is_idle() -> bool:
    return not total("workqueue_depth", "controller_runtime_active_workers")


def processes() -> dict[int, str]:
    """The command line of each process in its container, by the id that it has on this machine."""
    node = NODES[pod()["spec"]["nodeName"]]
    on_the_node = _command_lines([pid for parent in processes_in(node.netns) for pid in descendants(parent)])
    (first,) = [pid for pid, command in on_the_node.items() if command.startswith("/tini -- python3 -m launcher")]
    return _command_lines([first, *descendants(first)])


def kill(part_of_the_command: str = "") -> None:
    """Ends processes of its container with no warning."""
    for pid, command in processes().items():
        if part_of_the_command in command:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def _command_lines(pids: list[int]) -> dict[int, str]:
    found = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            found[pid] = Path(f"/proc/{pid}/cmdline").read_text().replace("\0", " ")
    return found
