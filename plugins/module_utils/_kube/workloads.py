"""Whether pods and their workloads are ready."""

from __future__ import annotations

from typing import NamedTuple

from .._core.objects import Json, condition, dig, labels_of

REVISION_LABEL = "controller-revision-hash"


def is_terminating(body: Json) -> bool:
    return bool(dig(body, "metadata", "deletionTimestamp"))


def pod_is_ready(pod: Json) -> bool:
    return condition(pod, "Ready").get("status") == "True" and not is_terminating(pod)


class Counts(NamedTuple):
    """How many pods a workload has in each state."""

    wanted: int
    existing: int
    updated: int
    available: int


def rollout_counts(workload: Json) -> Counts:
    status = workload.get("status", {})
    if workload["kind"] == "DaemonSet":
        return Counts(
            wanted=status.get("desiredNumberScheduled", 0),
            existing=status.get("currentNumberScheduled", 0),
            updated=status.get("updatedNumberScheduled", 0),
            available=status.get("numberAvailable", 0),
        )
    return Counts(
        wanted=workload["spec"]["replicas"],
        existing=status.get("replicas", 0),
        updated=status.get("updatedReplicas", 0),
        available=status.get("availableReplicas", 0),
    )


def is_rolled_out(workload: Json | None) -> bool:
    """Whether every pod of the workload has the current template and is available."""
    if not workload:
        return False
    if dig(workload, "status", "observedGeneration", default=0) < workload["metadata"]["generation"]:
        return False
    counts = rollout_counts(workload)
    return counts.wanted == counts.existing == counts.updated == counts.available


def selects(workload: Json, pod: Json) -> bool:
    """Whether the pod has the labels of the workload's selector. Without `matchLabels`, no pod has."""
    required = dig(workload, "spec", "selector", "matchLabels")
    return required is not None and required.items() <= labels_of(pod).items()
