"""Reading the device classes of an LVMCluster."""

from __future__ import annotations

from collections.abc import Sequence

from .._core.objects import Json, dig
from .._kube.scheduling import Node, in_terms

WIPES = "forceWipeDevicesAndDestroyAllData"


def classes_of(cluster: Json | None) -> dict[str, Json]:
    device_classes = dig(cluster, "spec", "storage", "deviceClasses", default=())
    return {device_class["name"]: device_class for device_class in device_classes}


def paths_of(device_class: Json) -> list[str]:
    """Returns the paths of its devices. A class with none takes every device."""
    required = dig(device_class, "deviceSelector", "paths", default=())
    optional = dig(device_class, "deviceSelector", "optionalPaths", default=())
    return [*required, *optional]


def is_wiping(device_class: Json) -> bool:
    return bool(dig(device_class, "deviceSelector", WIPES))


def groups_of(cluster: Json | None, name: str) -> list[Json]:
    """Returns the status of the class's volume group on each node."""
    groups = []
    for status in dig(cluster, "status", "deviceClassStatuses", default=()):
        if status.get("name") == name:
            groups += status.get("nodeStatus", ())
    return groups


def nodes_of(device_class: Json, nodes: Sequence[Node]) -> list[Node]:
    terms = dig(device_class, "nodeSelector", "nodeSelectorTerms")
    return [node for node in nodes if not terms or in_terms(node, terms)]
