"""What a write to a workload does to the pods that it has, so that a plan can say so."""

from __future__ import annotations

from typing import Any

from .._core.objects import Json, dig
from . import drift
from .pod_specs import quantity

_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
_AMOUNTS = ("limits", "requests", "sizeLimit")
RESTART = "its pods restart"


def effect_on_pods(live: Json, wanted: Json) -> str:
    """Empty if every pod goes on running."""
    if wanted["kind"] not in _WORKLOADS or not wanted["apiVersion"].startswith("apps/"):
        return ""
    running = dig(live, "spec", "replicas", default=1)
    remaining = dig(wanted, "spec", "replicas", default=running)
    if running and not remaining:
        return "its pods stop"
    effects = []
    if remaining < running:
        effects.append(f"{running - remaining} of its {running} pods {'stops' if running - remaining == 1 else 'stop'}")
    if running and _replaces_pods_itself(wanted) and _has_new_template(live, wanted):
        effects.append(RESTART)
    return ", and ".join(effects)


def _replaces_pods_itself(workload: Json) -> bool:
    return bool(dig(workload, "spec", "updateStrategy", "type") != "OnDelete")


def _has_new_template(live: Json, wanted: Json) -> bool:
    ours = dig(drift.our_view(live, wanted), "spec", "template")
    return bool(_as_stored(ours) != _as_stored(dig(wanted, "spec", "template")))


def _as_stored(value: Any, is_amount: bool = False) -> Any:
    """The API server drops empty fields, and has its own way of writing an amount."""
    if isinstance(value, dict):
        fields = {key: _as_stored(item, is_amount or key in _AMOUNTS) for key, item in value.items()}
        return {key: item for key, item in fields.items() if item not in (None, "", {}, [])}
    if isinstance(value, list):
        return [_as_stored(item) for item in value]
    return quantity(value) if is_amount else value
