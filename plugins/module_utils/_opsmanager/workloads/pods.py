"""What the pods of a StatefulSet are doing, and restarting them."""

from __future__ import annotations

from dataclasses import replace

from ..._core.objects import Json, Ref, annotation, dig, labels_of
from ..._engine.actions import Delete
from ..._engine.plan import Action
from ..._kube.workloads import REVISION_LABEL, is_terminating, pod_is_ready

# A digest of the template from which a pod was made.
TEMPLATE_ANNOTATION = "daytwo.io/template"


def _container_statuses(pod: Json | None) -> list[Json]:
    return list(dig(pod, "status", "containerStatuses", default=()))


def container_status(pod: Json | None, name: str) -> Json:
    for status in _container_statuses(pod):
        if status["name"] == name:
            return status
    return {}


def runs(pod: Json | None, container: str) -> bool:
    """Whether this container runs, in a pod that is not being deleted."""
    if not pod or is_terminating(pod):
        return False
    return dig(container_status(pod, container), "state", "running") is not None


def is_on_silent_node(pod: Json) -> bool:
    """Whether the pod's node has stopped reporting. Its containers then keep the state that they last had."""
    return not pod_is_ready(pod) and all(status.get("ready") for status in _container_statuses(pod))


def is_observed(stateful_set: Json | None) -> bool:
    """Whether the StatefulSet's controller has seen its last change, and so makes new pods from that template."""
    if stateful_set is None:
        return False
    return bool(dig(stateful_set, "status", "observedGeneration") == stateful_set["metadata"]["generation"])


def is_outdated(pod: Json, wanted: Json, live: Json | None) -> bool:
    """Whether the pod was made from another template than that of the `wanted` StatefulSet."""
    template = annotation(wanted["spec"]["template"], TEMPLATE_ANNOTATION)
    if annotation(pod, TEMPLATE_ANNOTATION) != template:
        return True
    # Until a change is written, the StatefulSet's revision is of the template that is being left.
    is_written = annotation(dig(live, "spec", "template"), TEMPLATE_ANNOTATION) == template
    if not is_written or not is_observed(live):
        return False
    revision = dig(live, "status", "updateRevision")
    return revision is not None and revision != labels_of(pod).get(REVISION_LABEL)


def restart(pod: Json, reason: str) -> Action:
    return Delete("restart", str(Ref.of(pod)), reason, pod)


def restart_stuck(pod: Json) -> Action:
    return restart(pod, "it does not run as it is")


def if_still_stuck(restarts: list[Action]) -> list[Action]:
    """Returns the restarts of stuck pods as they are foreseen before the change that may mend those pods."""
    return [replace(action, reason="", only_if="it still does not run by then") for action in restarts]
