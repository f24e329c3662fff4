"""An LVMCluster of LVM Storage: guarded, applied and waited for."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._core.errors import DaytwoError, InvalidInput, Refusal
from .._core.objects import Json, Ref, dig
from .._core.resources import Resource
from .._core.spec import Section
from .._engine.consent import Consent
from .._engine.context import MANIFEST_OPTIONS, Context
from .._engine.destruction import Destroy
from .._engine.plan import Action, Plan
from .._kube import drift
from .._kube.api_types import NODE, ApiType
from .._kube.client import ApiError
from .._kube.live import Live
from .._kube.pod_specs import quantity
from .._kube.scheduling import Node
from . import lvm_losses, osd_devices
from .device_classes import WIPES, classes_of, groups_of, is_wiping, nodes_of, paths_of
from .osd_devices import OsdDevice
from .step import SETTLING_SECONDS, PlatformStep, require, submission

LVM_CLUSTER = ApiType("lvm.topolvm.io/v1alpha1", "LVMCluster", "lvmclusters")
_LOGICAL_VOLUME = ApiType("topolvm.io/v1", "LogicalVolume", "logicalvolumes", namespaced=False)
# TopoLVM's figure for what a node can still hand out, overprovisioning included.
_FREE = "capacity.topolvm.io/"
_GIB = 2**30


@dataclass(frozen=True, kw_only=True)
class Seen(lvm_losses.Storage):
    osds: list[OsdDevice]
    now: float


def _refuse_ceph_devices(wanted: Json, seen: Seen) -> None:
    for name, device_class in classes_of(wanted).items():
        paths, wipes = paths_of(device_class), is_wiping(device_class)
        for node in nodes_of(device_class, seen.nodes):
            for osd in (each for each in seen.osds if each.node in ("", node.name, node.hostname)):
                theirs = f"{osd.user} uses {osd.names[0]} on {node.name}"
                if not paths:
                    raise Refusal(f"the device class {name} takes every device, and {theirs}; list its paths")
                if taken := [path for path in paths if osd.overlaps(path)]:
                    raise Refusal(f"the device class {name} cannot have {taken[0]}: {theirs}")
                if wipes and not osd.has_every_name:
                    raise Refusal(f"the device class {name} wipes its devices, and {theirs}, perhaps by another name")


def _pools(seen: Seen) -> Iterator[Json]:
    nodes = {node.name: node for node in seen.nodes}
    for name, device_class in classes_of(seen.cluster).items():
        ratio = dig(device_class, "thinPoolConfig", "overprovisionRatio", default=1)
        for group in groups_of(seen.cluster, name):
            pool = {
                "deviceClass": name,
                "node": group["node"],
                "devices": group.get("devices", []),
                "overprovisionRatio": ratio,
            }
            if group["node"] in nodes and (free := nodes[group["node"]].annotations.get(_FREE + name, "")).isdecimal():
                ours = [each["spec"] for each in seen.volumes_in(name) if each["spec"]["nodeName"] == group["node"]]
                usable = int(free) + sum(int(quantity(each["size"]) or 0) for each in ours)
                pool |= {"usableBytes": usable, "freeBytes": int(free), "poolBytes": usable // ratio}
            yield pool


def _described(pool: Json) -> str:
    where = f"{pool['deviceClass']} on {pool['node']}"
    if "usableBytes" not in pool:
        return f"{where}: TopoLVM has not told its size yet"
    usable, free, real = (f"{pool[f'{name}Bytes'] / _GIB:.1f} GiB" for name in ("usable", "free", "pool"))
    return f"{where}: {usable} usable ({pool['overprovisionRatio']} times {real}), {free} of it free"


def _progress(cluster: Json, seen: Seen) -> Plan:
    state = dig(cluster, "status", "state", default="new")
    groups = [
        (name, each, group) for name, each in classes_of(cluster).items() for group in groups_of(cluster, name) or [{}]
    ]
    failures = [
        f"{name} on {group['node']}: {group.get('reason')}"
        for name, _each, group in groups
        if group.get("status") in ("Failed", "Degraded")
    ]
    if state in ("Failed", "Degraded") and seen.now - drift.applied_at(cluster) > SETTLING_SECONDS:
        raise DaytwoError(f"LVM Storage reports {state}" + "".join(f"; {text}" for text in failures))
    # It is also Ready before it has heard of a new device.
    short = {
        name
        for name, each, group in groups
        if len(group.get("devices", ())) < max(len(dig(each, "deviceSelector", "paths", default=())), 1)
    }
    if state != "Ready" or short:
        what = f"the devices of {', '.join(sorted(short))}" if state == "Ready" else f"LVM Storage, which says {state}"
        return Plan(waiting_for="; ".join([what, *failures]))
    pools = list(_pools(seen))
    return Plan(notes=list(map(_described, pools)), details={"pools": pools})


class LvmStep(PlatformStep[Seen]):
    kind = LVM_CLUSTER.kind
    options = {**PlatformStep.options, **MANIFEST_OPTIONS}

    def resources(self, context: Context) -> list[Resource[Section]]:
        bodies = [body for body in context.manifests.placed_objects() if body["kind"] == self.kind]
        return [Resource(Ref.of(body), Section(), body) for body in bodies]

    def observe(self, resource: Resource[Section], live: Live, context: Context) -> Seen:
        require(LVM_CLUSTER, live, "LVM Storage, which olm_operator can install")
        cluster = live.get(LVM_CLUSTER, resource.namespace, resource.name)
        if will_write := submission(resource.given_spec, cluster, resource.ref):
            _check_shape(resource.given_spec, context)
        return Seen(
            cluster=cluster,
            nodes=[Node.of(body) for body in live.items(NODE)],
            osds=osd_devices.observe(live) if will_write else [],
            volumes=live.items(_LOGICAL_VOLUME) if live.serves(_LOGICAL_VOLUME) else [],
            now=live.client.now(),
            read_at=live.started,
        )

    def decide(self, resource: Resource[Section], seen: Seen) -> Plan:
        if not (writes := submission(resource.given_spec, seen.cluster, resource.ref)):
            return _progress(seen.cluster or {}, seen)
        _refuse_ceph_devices(resource.given_spec, seen)
        return Plan(actions=[_with_its_losses(write, resource, seen) for write in writes])


def _with_its_losses(write: Action, resource: Resource[Section], seen: Seen) -> Action:
    """A removal rests on the evidence that nothing lives there, and a wipe on the manifest's own word."""
    removed = list(lvm_losses.removals(resource.given_spec, seen))
    if wiped := list(lvm_losses.wipes(resource.given_spec, seen)):
        announced = replace(write, reason=f"wipes {', '.join(each.name for each in wiped)}")
        return Destroy.of(announced, [*removed, *wiped], Consent(WIPES, resource.ref.handle, is_given=True))
    return Destroy.of(write, removed) if removed else write


def _check_shape(body: Json, context: Context) -> None:
    """The guards rely on the schema. As a new object, so that no rule for updates speaks before them."""
    try:
        context.client.create({**body, "metadata": {"generateName": "check-", "namespace": "default"}}, dryRun="All")
    except ApiError as error:
        if error.status in (400, 422):
            raise InvalidInput(str(error)) from None
