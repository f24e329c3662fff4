"""How a Deployment asks for an agent, and how one that has it is marked. The operator's main process imports this."""

from __future__ import annotations

from ..._core.objects import Json, annotation, labels_of
from .. import names

# The annotation with which a Deployment or its Namespace asks for an agent.
ASK = "sidecar.jaegertracing.io/inject"
# The label of a Deployment that has been given one.
INJECTED = "sidecar.jaegertracing.io/injected"
# The annotation that says what we added, so that exactly that can be taken out again.
NOTE = "daytwo.io/sidecar"
# Who writes the agent. Not the manager that applies ordinary objects, whose next apply would remove it.
MANAGER = "daytwo-sidecar"


def is_jaegers_own(deployment: Json) -> bool:
    return labels_of(deployment).get(names.PART_OF_LABEL) == "jaeger"


def asked_for(deployment: Json, namespace: Json | None) -> str:
    """Returns the name of the instance that the Deployment asks for, "true" for any instance, or nothing."""
    own = annotation(deployment, ASK).strip()
    of_the_namespace = annotation(namespace, ASK).strip()

    asked = own or of_the_namespace
    # A Deployment that takes any instance leaves the choice to its Namespace.
    if own.lower() == "true" and of_the_namespace.lower() not in ("", "false"):
        asked = of_the_namespace

    if asked.lower() == "false":
        return ""
    if asked.lower() == "true":
        return "true"
    return asked
