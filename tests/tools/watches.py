"""Writes watches.yaml, which tells ansible-operator the kinds to watch."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from plugins.module_utils._core.objects import Json
from plugins.module_utils._core.yaml.writer import as_yaml
from plugins.module_utils._operator.catalog import FINALIZER, SERVED, SWEEP, Served
from tests.lab.layout import CHECKOUT


def _watch(served: Served) -> Json:
    finalizer = {"name": FINALIZER, "vars": {"daytwo_finalizing": True}}
    return {
        "group": served.group,
        "version": served.version,
        "kind": served.name,
        "playbook": "playbooks/operator/reconcile.yml",
        "vars": {"daytwo_kind": served.name, "daytwo_finalizing": False},
        **({} if served is SWEEP else {"finalizer": finalizer}),
        "manageStatus": False,
        "snakeCaseParameters": False,
        "watchAnnotationsChanges": True,
        # The launcher watches those, by their labels.
        "watchDependentResources": False,
    }


def files() -> dict[Path, str]:
    watches: Any = [_watch(served) for served in SERVED.values()]
    return {CHECKOUT / "watches.yaml": f"---\n# Written by make docs.\n{as_yaml(watches)}"}
