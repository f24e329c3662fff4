"""What must hold before LVM Storage may take or wipe a device, in the order in which lvm.py asks.

1. `refuse_ceph_devices`: no device class takes a device of one of Ceph's OSDs, whether it wipes or not.
2. The manifest asks for the wipe (`is_wiping` in device_classes.py). That is the only consent, since LVM Storage does
   the wiping and would do it for `kubectl apply` too.
3. `refuse_wipe_beside_volumes_on_unknown_devices` and `refuse_wipe_of_a_device_in_another_class`, for each device.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._core.errors import Refusal
from .._core.objects import Json
from .._engine.safety.destruction import Target
from .._kube.scheduling import Node
from .device_classes import WIPES, classes_of, is_wiping, nodes_of, paths_of
from .lvm_storage import Storage, described, node_of, used_paths
from .osd_devices import OsdDevice, overlaps


def refuse_ceph_devices(wanted: Json, nodes: list[Node], osds: Sequence[OsdDevice]) -> None:
    """Refuses a device class that takes, or may wipe, a device of one of Ceph's OSDs."""
    for name, device_class in classes_of(wanted).items():
        for node in nodes_of(device_class, nodes):
            for osd in osds:
                if osd.may_be_on(node):
                    _refuse_osd_device(name, device_class, osd, node)


def _refuse_osd_device(name: str, device_class: Json, osd: OsdDevice, node: Node) -> None:
    paths = paths_of(device_class)
    in_use = f"{osd.user} uses {osd.names[0]} on {node.name}"
    if not paths:
        raise Refusal(f"the device class {name} takes every device, and {in_use}; list its paths")
    for path in paths:
        if osd.overlaps(path):
            raise Refusal(f"the device class {name} cannot have {path}: {in_use}")
    if is_wiping(device_class) and not osd.has_every_name:
        raise Refusal(f"the device class {name} wipes its devices, and {in_use}, perhaps by another name")


def wipes(wanted: Json, storage: Storage) -> Iterator[Target]:
    """Yields the devices that LVM Storage will wipe before they join. A wipe that may hit data in use is refused."""
    for name, new in classes_of(wanted).items():
        if not is_wiping(new):
            continue
        for node in nodes_of(new, storage.nodes):
            spared = _spared_paths(name, node, storage)
            for path in paths_of(new):
                if path in spared:
                    continue
                refuse_wipe_beside_volumes_on_unknown_devices(name, path, node.name, storage)
                refuse_wipe_of_a_device_in_another_class(name, path, node.name, storage)
                yield Target(f"{path} on {node.name}")


def _spared_paths(name: str, node: Node, storage: Storage) -> list[str]:
    """Returns the paths that get no new wipe: those in the volume group, and those that the live spec wipes already."""
    spared = list(storage.devices(name).get(node.name, ()))
    old = classes_of(storage.cluster).get(name, {})
    if is_wiping(old) and nodes_of(old, [node]):
        spared += paths_of(old)
    return spared


def refuse_wipe_of_a_device_in_another_class(name: str, path: str, node: str, storage: Storage) -> None:
    for other, device_class in classes_of(storage.cluster).items():
        in_status = storage.devices(other).get(node)
        if other == name or not in_status:
            continue
        # The spec may have other names for them than the status.
        if overlaps(path, [*in_status, *used_paths(other, device_class, storage)]):
            raise Refusal(
                f"the device class {name} would wipe {path} on {node}, which overlaps a device of the "
                f"device class {other}. Choose another device, or leave that node out"
            )


def refuse_wipe_beside_volumes_on_unknown_devices(name: str, path: str, node: str, storage: Storage) -> None:
    on_this_node = [volume for volume in storage.volumes if node_of(volume) == node]
    if unplaced := storage.on_unknown_devices(on_this_node):
        raise Refusal(
            f"the device class {name} would wipe {path} on {node}, and no status says which devices hold "
            f"{described(unplaced)}. Leave {WIPES} out until their volume group is ready, or delete those volumes"
        )
