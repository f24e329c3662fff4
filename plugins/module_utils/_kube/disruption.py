"""What a write to a workload does to the pods that it has, so that a plan can say so."""

from __future__ import annotations

from typing import Any

from .._core.objects import Json, dig
from . import drift
from .quantities import quantity

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
_AMOUNTS = ("limits", "requests", "sizeLimit")
RESTART = "its pods restart"


def effect_on_pods(live: Json, wanted: Json) -> str:
    """Says which of a workload's pods would stop or restart. It is empty if every pod goes on running."""
    if wanted["kind"] not in _WORKLOADS or not wanted["apiVersion"].startswith("apps/"):
        return ""
    running = dig(live, "spec", "replicas", default=1)
    remaining = dig(wanted, "spec", "replicas", default=running)
    if running and not remaining:
        return "its pods stop"
    effects = []
    if remaining < running:
        stopping = running - remaining
        verb = "stops" if stopping == 1 else "stop"
        effects.append(f"{stopping} of its {running} pods {verb}")
    if running and _replaces_pods_itself(wanted) and _has_new_template(live, wanted):
        effects.append(RESTART)
    return ", and ".join(effects)


def _replaces_pods_itself(workload: Json) -> bool:
    return bool(dig(workload, "spec", "updateStrategy", "type") != "OnDelete")


def _has_new_template(live: Json, wanted: Json) -> bool:
    current_template = dig(drift.our_view(live, wanted), "spec", "template")
    wanted_template = dig(wanted, "spec", "template")
    return bool(_as_stored(current_template) != _as_stored(wanted_template))


def _as_stored(value: Any, is_amount: bool = False) -> Any:
    """Makes a value fit for comparing, since the API server drops empty fields and respells amounts."""
    if isinstance(value, dict):
        fields = {key: _as_stored(item, is_amount or key in _AMOUNTS) for key, item in value.items()}
        return {key: item for key, item in fields.items() if item not in (None, "", {}, [])}
    if isinstance(value, list):
        return [_as_stored(item) for item in value]
    return quantity(value) if is_amount else value
