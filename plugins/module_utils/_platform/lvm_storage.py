"""What LVM Storage has now: its device classes, their devices and their volumes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from .._core.objects import Json
from .._kube.scheduling import Node
from .device_classes import classes_of, groups_of, paths_of


@dataclass(frozen=True, kw_only=True)
class Storage:
    """The live LVMCluster, with the nodes and the volumes.

    The LVMCluster's status says nothing of a disk that is absent just now, so the LogicalVolumes count beside it.
    """

    cluster: Json | None
    nodes: list[Node]
    volumes: list[Json]
    # By time.monotonic().
    read_at: float = 0.0

    def devices(self, name: str) -> dict[str, list[str]]:
        """Returns the devices of a class by node, where the status lists any."""
        return {group["node"]: group["devices"] for group in groups_of(self.cluster, name) if group.get("devices")}

    def class_of(self, volume: Json) -> str:
        """Returns the name of a volume's class. A volume that names none is in the default one."""
        return str(volume["spec"].get("deviceClass") or self._default_class())

    def _default_class(self) -> str:
        classes = classes_of(self.cluster)
        for name, device_class in classes.items():
            if device_class.get("default") or len(classes) == 1:
                return name
        return ""

    def volumes_in(self, name: str) -> list[Json]:
        return [volume for volume in self.volumes if self.class_of(volume) == name]

    def volumes_on(self, node: str, class_name: str) -> list[Json]:
        return [volume for volume in self.volumes_in(class_name) if node_of(volume) == node]

    def on_unknown_devices(self, volumes: Sequence[Json]) -> list[Json]:
        """Returns those of the volumes for whose class and node the status lists no device."""
        return [volume for volume in volumes if node_of(volume) not in self.devices(self.class_of(volume))]


def node_of(volume: Json) -> str:
    return str(volume["spec"]["nodeName"])


def described(volumes: Sequence[Json]) -> str:
    first, *others = volumes
    text = f"the LogicalVolume {first['metadata']['name']} on {node_of(first)}"
    if others:
        text += f" and {len(others)} more"
    return text


def was_never_made(name: str, storage: Storage) -> bool:
    """Whether LVM Storage has tried, and there is no volume group. Until there is, a wrong path can be corrected."""
    has_tried = bool(groups_of(storage.cluster, name))
    return has_tried and not storage.devices(name) and not storage.volumes_in(name)


def used_paths(name: str, old: Json, storage: Storage) -> list[str]:
    """Returns the paths that may be in the class's volume groups."""
    if was_never_made(name, storage):
        return []
    in_spec = paths_of(old)
    in_status = {device for devices in storage.devices(name).values() for device in devices}
    is_status_complete = not storage.on_unknown_devices(storage.volumes_in(name))
    if not in_spec:
        return sorted(in_status)
    # A path that never joined can be taken back, if the status names all others as the spec does.
    if in_status and is_status_complete and in_status <= set(in_spec):
        return sorted(in_status)
    return in_spec
