"""A monitor that runs on a copy of a store, alone, and that only this pod can reach.

That it starts shows that the store is whole. It asks for no key, so it also tells the keys that were lost.
"""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Iterator, Sequence

from ..disk_tools import Failed, last_lines, run
from .workbench import MEMORY, WORK

NAME = "recovery"
ADDRESSES = "[v2:127.0.0.1:3300,v1:127.0.0.1:6789]"
# The newer protocol may be set to encrypt, which it cannot without keys.
OLDER_ADDRESS = "[v1:127.0.0.1:6789]"
START_SECONDS = 600
# On the command line they win over whatever options the store holds.
SETTINGS = [
    "--conf=" + os.devnull,
    "--auth-cluster-required=none",
    "--auth-service-required=none",
    "--auth-client-required=none",
    "--ms-bind-msgr1=true",
    "--no-mon-config",
]
MONITOR_SETTINGS = [
    "--log-to-file=false",
    "--mon-cluster-log-to-file=false",
    "--mon-data-avail-crit=0",
    "--run-dir=" + str(MEMORY),
    "--crash-dir=" + str(WORK),
]
SOCKET = MEMORY / "monitor.asok"


class Damaged(Failed):
    """The fault is the store's, and not this pod's."""


def on_store(store: Path, *arguments: str) -> Sequence[str]:
    return ["ceph-mon", "--id", NAME, "--mon-data", str(store), *SETTINGS, *MONITOR_SETTINGS, *arguments]


def members_of(monitor_map: Path) -> Sequence[str]:
    lines = run("monmaptool", "--print", str(monitor_map)).splitlines()
    return [line.rpartition(" mon.")[2] for line in lines if line[:1].isdigit() and " mon." in line]


def make_sole_member(store: Path, name: str, addresses: str) -> None:
    """The store's own map is edited, since it also says which features and types of key the cluster has."""
    monitor_map = WORK / "monmap"
    run(*on_store(store, "--extract-monmap", str(monitor_map)))
    for member in members_of(monitor_map):
        run("monmaptool", str(monitor_map), "--rm", member)
    run("monmaptool", str(monitor_map), "--addv", name, addresses)
    run(*on_store(store, "--inject-monmap", str(monitor_map)))


def ceph(*words: str) -> str:
    return run("ceph", *words, "--mon-host=" + OLDER_ADDRESS, "--connect-timeout=60", *SETTINGS)


def ask(*words: str) -> Any:
    return json.loads(ceph(*words, "--format=json"))


def new_global_id() -> int:
    """The one that the monitor gives a client now."""
    import rados

    settings = {"mon_host": OLDER_ADDRESS, "auth_client_required": "none", "client_mount_timeout": "60"}
    with rados.Rados(conf=settings) as client:
        return int(client.get_instance_id())


def leads() -> bool:
    try:
        return bool(json.loads(run("ceph", "--admin-daemon", str(SOCKET), "mon_status"))["state"] == "leader")
    except (Failed, ValueError):
        return False


@contextlib.contextmanager
def running(store: Path, *arguments: str) -> Iterator[None]:
    make_sole_member(store, NAME, ADDRESSES)
    log = WORK / "monitor.log"
    with open(str(log), "wb") as output:
        command = on_store(store, "--foreground", "--admin-socket=" + str(SOCKET), *arguments)
        monitor = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not leads():
            if monitor.poll() == -signal.SIGKILL:
                raise Failed("a monitor on a copy of the store was killed, perhaps for lack of memory")
            if monitor.poll() is not None:
                raise Damaged("a monitor does not start on it: " + last_lines(log.read_bytes()[:2000]))
            if time.monotonic() > deadline:
                raise Failed("a monitor on a copy of the store was not ready within {} s".format(START_SECONDS))
            time.sleep(0.3)
        yield
    finally:
        monitor.terminate()
        try:
            monitor.wait(60)
        except subprocess.TimeoutExpired:
            monitor.kill()
            monitor.wait()
