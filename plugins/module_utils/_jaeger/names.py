"""The Go operator's names and labels, which clients, dashboards and adopted objects depend on."""

from __future__ import annotations

import re

from .._core.objects import Json, Ref
from .._kube.api_types import ApiType
from .._kube.ownership import owner_labels

KIND = "Jaeger"
JAEGER = ApiType("jaegertracing.io/v1", KIND, "jaegers")
ROUTE = ApiType("route.openshift.io/v1", "Route", "routes")
CONSOLE_LINK = ApiType("console.openshift.io/v1", "ConsoleLink", "consolelinks", namespaced=False)

NAME_LABEL = "app.kubernetes.io/name"
INSTANCE_LABEL = "app.kubernetes.io/instance"
COMPONENT_LABEL = "app.kubernetes.io/component"
PART_OF_LABEL = "app.kubernetes.io/part-of"
MANAGED_BY_LABEL = "app.kubernetes.io/managed-by"

# The label that says which operator acts on a Jaeger resource, and the value that means us.
OPERATED_BY = "jaegertracing.io/operated-by"
OUR_IDENTITY = "daytwo.operators"
# How the name of each Deployment of our operator begins.
OUR_OPERATORS_PREFIX = "daytwo-"
# The annotation on what we have adopted from the Go operator.
INHERITED = "daytwo.io/inherited"

# A part is the set of objects that one step keeps. The servers' parts are in roles.py.
INSTANCE_PART = "instance"
STORAGE_PART = "storage"
AGENT_PART = "agent"
INGRESS_PART = "ingress"
JOBS_PART = "jobs"
# An adopted object has this part until a step applies it, or the last step prunes it.
INHERITED_PART = "inherited"

LABEL_LENGTH = 63
CRON_JOB_LENGTH = 52


def truncated(name: str, suffix: str = "", length: int = LABEL_LENGTH) -> str:
    """Returns the name with its suffix. The name is cut so that both fit into the length."""
    room = length - len(suffix)
    return (name[:room] + suffix).rstrip(".-")


def dns_name(name: str, suffix: str = "", length: int = LABEL_LENGTH) -> str:
    """Returns the truncated name, with a dash for each character that a DNS label may not have."""
    return re.sub("[^a-z0-9]", "-", truncated(name, suffix, length))


def standard_labels(owner: Ref, name: str, component: str) -> dict[str, str]:
    """Returns the labels that the Go operator gives every object, and by which Services find their pods."""
    return {
        "app": "jaeger",
        NAME_LABEL: truncated(name),
        INSTANCE_LABEL: truncated(owner.name),
        COMPONENT_LABEL: component,
        PART_OF_LABEL: "jaeger",
        MANAGED_BY_LABEL: "jaeger-operator",
    }


# The keys of the standard labels, which a user cannot set.
RESERVED_LABELS = frozenset(standard_labels(Ref("", "", ""), "", ""))


def new_object(api: ApiType, owner: Ref, part: str, name: str, component: str, **content: object) -> Json:
    """Builds an object of an instance, with the Go operator's labels and ours."""
    labels = standard_labels(owner, name, component) | owner_labels(owner, part)
    namespace = owner.namespace if api.namespaced else ""
    return api.build(namespace, name, labels, **content)


def collector_service(owner: Ref) -> str:
    return dns_name(owner.name, "-collector")


def headless_service(owner: Ref) -> str:
    return dns_name(owner.name, "-collector-headless")


def query_service(owner: Ref) -> str:
    return dns_name(owner.name, "-query")


def agent_daemon_set(owner: Ref) -> str:
    return f"{owner.name}-agent-daemonset"
