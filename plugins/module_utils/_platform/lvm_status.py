"""Waiting for LVM Storage to make the volume groups, and reporting the size of their thin pools."""

from __future__ import annotations

from .._core.errors import DaytwoError
from .._core.objects import Json, dig
from .._engine.plan import Plan
from .._kube import drift
from .._kube.quantities import quantity
from .device_classes import classes_of, groups_of
from .lvm_storage import Storage
from .step import SETTLING_SECONDS

_BAD_STATES = ("Failed", "Degraded")
# With the class's name, a node's annotation: what TopoLVM can still hand out there, overprovisioning included.
_FREE_BYTES = "capacity.topolvm.io/"
_GIB = 2**30


def wait_until_ready(storage: Storage, now: float) -> Plan:
    cluster = storage.cluster or {}
    state = dig(cluster, "status", "state", default="new")
    failures = _failures(cluster)
    if state in _BAD_STATES and now - drift.applied_at(cluster) > SETTLING_SECONDS:
        raise DaytwoError("; ".join([f"LVM Storage reports {state}", *failures]))
    if state != "Ready":
        return Plan(waiting_for="; ".join([f"LVM Storage, which says {state}", *failures]))
    # It is also Ready before it has heard of a new device.
    if incomplete := _classes_that_lack_devices(cluster):
        return Plan(waiting_for="; ".join([f"the devices of {', '.join(incomplete)}", *failures]))
    pools = _thin_pools(storage)
    return Plan(notes=[_described(pool) for pool in pools], details={"pools": pools})


def _failures(cluster: Json) -> list[str]:
    failures = []
    for name in classes_of(cluster):
        for group in groups_of(cluster, name):
            if group.get("status") in _BAD_STATES:
                failures.append(f"{name} on {group['node']}: {group.get('reason')}")
    return failures


def _classes_that_lack_devices(cluster: Json) -> list[str]:
    """Returns the classes with no volume group, or with one that has fewer devices than the class has paths."""
    names = []
    for name, device_class in classes_of(cluster).items():
        paths = dig(device_class, "deviceSelector", "paths", default=())
        expected = max(len(paths), 1)
        groups = groups_of(cluster, name)
        if not groups or any(len(group.get("devices", ())) < expected for group in groups):
            names.append(name)
    return sorted(names)


def _thin_pools(storage: Storage) -> list[Json]:
    """Returns one entry for each device class on each node."""
    nodes = {node.name: node for node in storage.nodes}
    pools = []
    for name, device_class in classes_of(storage.cluster).items():
        ratio = dig(device_class, "thinPoolConfig", "overprovisionRatio", default=1)
        for group in groups_of(storage.cluster, name):
            pool = {
                "deviceClass": name,
                "node": group["node"],
                "devices": group.get("devices", []),
                "overprovisionRatio": ratio,
            }
            node = nodes.get(group["node"])
            free = node.annotations.get(_FREE_BYTES + name, "") if node else ""
            if free.isdecimal():
                usable = int(free) + _allocated_bytes(storage, name, group["node"])
                pool.update(usableBytes=usable, freeBytes=int(free), poolBytes=usable // ratio)
            pools.append(pool)
    return pools


def _allocated_bytes(storage: Storage, class_name: str, node: str) -> int:
    return sum(int(quantity(volume["spec"]["size"]) or 0) for volume in storage.volumes_on(node, class_name))


def _described(pool: Json) -> str:
    where = f"{pool['deviceClass']} on {pool['node']}"
    if "usableBytes" not in pool:
        return f"{where}: TopoLVM has not told its size yet"
    usable = _in_gib(pool["usableBytes"])
    real = _in_gib(pool["poolBytes"])
    free = _in_gib(pool["freeBytes"])
    return f"{where}: {usable} usable ({pool['overprovisionRatio']} times {real}), {free} of it free"


def _in_gib(size: int) -> str:
    return f"{size / _GIB:.1f} GiB"
