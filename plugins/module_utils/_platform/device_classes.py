"""Reading the device classes of an LVMCluster."""

from __future__ import annotations

from collections.abc import Sequence

from .._core.objects import Json, dig
from .._kube.scheduling import Node, in_terms

WIPES = "forceWipeDevicesAndDestroyAllData"


def classes_of(cluster: Json | None) -> dict[str, Json]:
    return {each["name"]: each for each in dig(cluster, "spec", "storage", "deviceClasses", default=())}


def paths_of(device_class: Json) -> list[str]:
    return [path for key in ("paths", "optionalPaths") for path in dig(device_class, "deviceSelector", key, default=())]


def is_wiping(device_class: Json) -> bool:
    return bool(dig(device_class, "deviceSelector", WIPES))


def groups_of(cluster: Json | None, name: str) -> list[Json]:
    """The class's volume group on each node."""
    statuses = dig(cluster, "status", "deviceClassStatuses", default=())
    return [group for each in statuses if each.get("name") == name for group in each.get("nodeStatus", ())]


def nodes_of(device_class: Json, nodes: Sequence[Node]) -> list[Node]:
    terms = dig(device_class, "nodeSelector", "nodeSelectorTerms")
    return [node for node in nodes if not terms or in_terms(node, terms)]
