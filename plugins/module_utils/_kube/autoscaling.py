"""An autoscaler's replica count is not drift."""

from __future__ import annotations

from .._core.objects import Json, Ref, dig, merged
from .api_types import AUTOSCALER
from .live import Live


def is_autoscaled(workload: Ref, live: Live) -> bool:
    for autoscaler in live.items(AUTOSCALER, workload.namespace):
        target = autoscaler["spec"]["scaleTargetRef"]
        if target["kind"] == workload.kind and target["name"] == workload.name:
            return True
    return False


def with_autoscaled_replicas(wanted: Json, existing: Json | None, live: Live) -> Json:
    """The wanted workload, with the number of replicas that it has now if an autoscaler sets that."""
    wanted_replicas = dig(wanted, "spec", "replicas")
    current_replicas = dig(existing, "spec", "replicas")
    if wanted_replicas is None or current_replicas is None or wanted_replicas == current_replicas:
        return wanted
    if not is_autoscaled(Ref.of(wanted), live):
        return wanted
    return merged(wanted, {"spec": {"replicas": current_replicas}})
