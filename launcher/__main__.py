"""The image's entry point. It turns the settings into ansible-operator's flags and files, and becomes that program."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._operator.settings import VARIABLES

from . import gate
from .settings import read_settings

COLLECTION = Path(__file__).resolve().parents[1]
_LOGGED_EVENTS = {"debug": "everything", "info": "nothing", "error": "nothing"}


def watches(kinds: list[str]) -> list[dict[str, Any]]:
    every = {each["kind"]: each for each in yaml.safe_load((COLLECTION / "watches.yaml").read_bytes())}
    for name in set(kinds) - every.keys():
        raise InvalidInput(f"kinds: {name} is unknown; there are {', '.join(every)}")
    wanted = {*kinds, *(["SidecarSweep"] if "Jaeger" in kinds else [])}
    return [watch for name, watch in every.items() if name in wanted or not kinds]


def playbook_variables(settings: Mapping[str, Any], own_namespace: str) -> dict[str, Any]:
    watched = settings["watch-namespace"]
    ours = {
        "watch_namespaces": watched,
        "shared_namespaces": [own_namespace, *settings["shared-namespaces"]],
        "sweep_namespace": own_namespace if own_namespace in watched or not watched else min(watched),
        "own_namespace": own_namespace,
        "otlp_endpoint": settings["otlp-endpoint"] if settings["tracing-enabled"] else "",
        **{f"{name}_period": settings[f"{name}-period"] for name in ("resync", "heal", "sweep")},
    }
    return {**settings[VARIABLES], "daytwo_settings": ours}


def command(settings: Mapping[str, Any], watches_file: Path) -> list[str]:
    flags = {
        "watches-file": watches_file,
        "max-concurrent-reconciles": settings["max-concurrent-reconciles"],
        "leader-elect": str(settings["leader-elect"]).lower(),
        "leader-election-id": "daytwo-operator",
        "metrics-bind-address": f":{settings['metrics-port']}",
        "health-probe-bind-address": f":{settings['health-port']}",
        "zap-log-level": settings["log-level"],
        "ansible-log-events": _LOGGED_EVENTS[settings["log-level"]],
        "ansible-verbosity": 0,
    }
    return ["ansible-operator", "run", *(f"--{name}={value}" for name, value in flags.items())]


def main() -> None:
    settings = read_settings(sys.argv[1:], os.environ)
    watches_file = gate.FOLDER / "watches.yaml"
    gate.install(
        shutil.which("ansible-runner") or "ansible-runner",
        settings["max-concurrent-reconciles"],
        playbook_variables(settings, os.environ.get("POD_NAMESPACE", "default")),
    )
    watches_file.write_text(json.dumps(watches(settings["kinds"])))
    environment = {
        **os.environ,
        "PATH": f"{gate.FOLDER}:{os.environ['PATH']}",
        "WATCH_NAMESPACE": ",".join(settings["watch-namespace"]),
        "ANSIBLE_HOME": str(gate.FOLDER / "ansible"),
    }
    os.chdir(COLLECTION)  # the playbook's path starts here
    os.execvpe("ansible-operator", command(settings, watches_file), environment)


if __name__ == "__main__":
    try:
        main()
    except InvalidInput as error:
        sys.exit(f"daytwo-operator: {error}")
