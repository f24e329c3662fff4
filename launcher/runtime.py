"""How ansible-operator is run. It watches the resources, holds their finalizers, and elects the leader."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.objects import Json

COLLECTION = Path(__file__).resolve().parents[1]
# For each kind. Only a deletion keeps one of these for longer than a moment.
EVENTS_AT_ONCE = 16


def watches(kinds: list[str]) -> list[dict[str, Any]]:
    every = {each["kind"]: each for each in yaml.safe_load((COLLECTION / "watches.yaml").read_bytes())}
    for name in set(kinds) - every.keys():
        raise InvalidInput(f"kinds: {name} is unknown; there are {', '.join(every)}")
    wanted = {*kinds, *(["SidecarSweep"] if "Jaeger" in kinds else [])}
    return [watch for name, watch in every.items() if name in wanted or not kinds]


def install_gate(folder: Path) -> None:
    gate = Path(__file__).with_name("gate.py").read_text()
    program = folder / "ansible-runner"
    program.write_text(f"#!{sys.executable} -IS\n{gate}")
    program.chmod(0o755)


def start(settings: Json, folder: Path) -> subprocess.Popen[bytes]:
    install_gate(folder)
    watches_file = folder / "watches.yaml"
    watches_file.write_text(json.dumps(watches(settings["kinds"])))
    flags = {
        "watches-file": watches_file,
        "max-concurrent-reconciles": EVENTS_AT_ONCE,
        "leader-elect": str(settings["leader-elect"]).lower(),
        "leader-election-id": settings["operator-name"],
        "metrics-bind-address": 0,
        "health-probe-bind-address": f":{settings['health-port']}",
        # At `info` it has several lines for each event, and none says more than ours.
        "zap-log-level": "debug" if settings["log-level"] == "debug" else "error",
        "ansible-log-events": "nothing",
    }
    environment = {
        **os.environ,
        "PATH": f"{folder}:{os.environ['PATH']}",
        "WATCH_NAMESPACE": ",".join(settings["watch-namespace"]),
    }
    command = ["ansible-operator", "run", *(f"--{name}={value}" for name, value in flags.items())]
    return subprocess.Popen(command, env=environment, cwd=COLLECTION)
