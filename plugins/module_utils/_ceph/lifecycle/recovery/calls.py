"""Calling ../../programs/recovery in a pod. Programs, keys and replies travel by exec, so no log or object has them."""

from __future__ import annotations

import functools
import inspect
import json
import threading
from collections.abc import Callable
from typing import Any

from ...._core.errors import DaytwoError, NotNow
from ...._core.objects import Json
from ...._kube import destruction_guard
from ...._kube.client import Client
from ...._kube.pod_exec import ExecFailed, run_in_pod
from ...cluster_wide.program_sources import PROGRAMS
from ...programs import admin
from ...programs.recovery import (
    counters,
    csi_volumes,
    launcher,
    new_store,
    old_osds,
    old_stores,
    private_monitor,
    workbench,
)

_FOR_RECOVERY = (counters, csi_volumes, new_store, old_osds, old_stores, private_monitor, workbench)
# None of these writes to an old store or erases a disk. Any other function is sent only by a `Destroy` action.
_HARMLESS = (
    *(workbench.notes, old_stores.examine, old_osds.look, old_osds.examine, csi_volumes.list_all),
    *(new_store.read_maps_of, new_store.build, new_store.send, new_store.receive, new_store.install),
)
# The first line of stdin is the launcher, and the second is its request.
_LAUNCH = ("python3", "-c", "import json,sys;exec(json.loads(sys.stdin.buffer.readline().decode()))")
# In an ordinary module the sources come from an archive, which two threads cannot read at once.
_READING_SOURCES = threading.Lock()


@functools.cache
def _sources() -> dict[str, str]:
    """Each program's text, by its path below `programs`."""
    sources = {}
    for program in (admin, *PROGRAMS, *_FOR_RECOVERY):
        path = program.__name__.rpartition(".programs.")[2].replace(".", "/")
        sources[f"{path}.py"] = inspect.getsource(program)
    return sources


def call(client: Client, pod: Json, function: Callable[..., Any], arguments: Json, seconds: float) -> Any:
    """Runs the function in the pod's first container, and returns its result."""
    if function not in _HARMLESS:
        destruction_guard.require_allowed(f"run {function.__name__} in a pod")
    with _READING_SOURCES:
        sources, launcher_source = _sources(), inspect.getsource(launcher)
    request = {
        "sources": sources,
        "program": function.__module__.rpartition(".")[2],
        "function": function.__name__,
        "arguments": arguments,
    }
    stdin = f"{json.dumps(launcher_source)}\n{json.dumps(request)}\n"
    try:
        reply = json.loads(run_in_pod(client, pod, pod["spec"]["containers"][0]["name"], _LAUNCH, stdin, seconds))
    except ExecFailed as error:
        raise NotNow(f"a program to answer ({error})") from None
    if "failure" in reply:
        raise DaytwoError(f"on {pod['spec'].get('nodeName')}: {reply['failure']}")
    return reply["result"]
