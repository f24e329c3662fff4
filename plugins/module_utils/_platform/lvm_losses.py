"""What a change of an LVMCluster takes out of a volume group, and what it wipes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, dig
from .._engine.destruction import Target
from .._kube.scheduling import HOSTNAME, Node, in_terms
from .device_classes import WIPES, classes_of, groups_of, is_wiping, nodes_of, paths_of
from .osd_devices import overlaps


@dataclass(frozen=True, kw_only=True)
class Storage:
    """The status says nothing of a disk that is absent just now, so the LogicalVolumes count beside it."""

    cluster: Json | None
    nodes: list[Node]
    volumes: list[Json]
    # By time.monotonic().
    read_at: float = 0.0

    def devices(self, name: str) -> dict[str, list[str]]:
        """By node, where the status lists any."""
        return {group["node"]: group["devices"] for group in groups_of(self.cluster, name) if group.get("devices")}

    def class_of(self, volume: Json) -> str:
        """A volume that names no class is in the default one."""
        classes = classes_of(self.cluster)
        default = next((name for name, each in classes.items() if each.get("default") or len(classes) == 1), "")
        return str(volume["spec"].get("deviceClass") or default)

    def volumes_in(self, name: str) -> list[Json]:
        return [volume for volume in self.volumes if self.class_of(volume) == name]

    def is_on_unknown_devices(self, volume: Json) -> bool:
        return volume["spec"]["nodeName"] not in self.devices(self.class_of(volume))


def _described(volumes: Sequence[Json]) -> str:
    first = f"the LogicalVolume {volumes[0]['metadata']['name']} on {volumes[0]['spec']['nodeName']}"
    return first + (f" and {len(volumes) - 1} more" if len(volumes) > 1 else "")


def _in_use(volumes: Sequence[Json]) -> str:
    return f"it is in use by {_described(volumes)}" if volumes else "its devices may hold volumes"


def removals(wanted: Json, storage: Storage) -> Iterator[Target]:
    """Those that lose nothing. Any other is refused."""
    for name, old in classes_of(storage.cluster).items():
        if (new := classes_of(wanted).get(name)) is None:
            if not _was_never_made(name, storage):
                raise Refusal(f"the device class {name} cannot be removed: {_in_use(storage.volumes_in(name))}")
            yield Target.empty(f"the device class {name}", storage.read_at)
        else:
            for leaver in (*_leaving_paths(name, old, new, storage), *_leaving_nodes(name, old, new, storage)):
                yield Target.empty(f"{leaver} of the device class {name}", storage.read_at)


def _was_never_made(name: str, storage: Storage) -> bool:
    """LVM Storage has tried, and there is no volume group. Until then, a wrong path can be corrected."""
    return bool(groups_of(storage.cluster, name)) and not storage.devices(name) and not storage.volumes_in(name)


def _used_paths(name: str, old: Json, storage: Storage) -> list[str]:
    """A path that never joined can be taken back, if the status names all others as the spec does."""
    if _was_never_made(name, storage):
        return []
    paths, devices = paths_of(old), {device for listed in storage.devices(name).values() for device in listed}
    is_complete = not any(map(storage.is_on_unknown_devices, storage.volumes_in(name)))
    return sorted(devices) if not paths or (devices and is_complete and devices <= set(paths)) else paths


def _leaving_paths(name: str, old: Json, new: Json, storage: Storage) -> list[str]:
    before, after, volumes = paths_of(old), paths_of(new), storage.volumes_in(name)
    if not (before or after):
        return []
    if not before and (unplaced := [each for each in volumes if storage.is_on_unknown_devices(each)]):
        raise Refusal(
            f"the device class {name} cannot be narrowed to some paths: "
            f"its status does not say which devices hold {_described(unplaced)}"
        )
    if gone := [path for path in _used_paths(name, old, storage) if path not in after]:
        raise Refusal(f"{', '.join(gone)} cannot be removed from the device class {name}: {_in_use(volumes)}")
    return [path for path in before if path not in after]


def _leaving_nodes(name: str, old: Json, new: Json, storage: Storage) -> list[str]:
    before, after = ({node.name for node in nodes_of(each, storage.nodes)} for each in (old, new))
    for node in sorted({node.name for node in storage.nodes} - after):
        volumes = [each for each in storage.volumes_in(name) if each["spec"]["nodeName"] == node]
        is_unreported = node in before and not groups_of(storage.cluster, name)
        if volumes or node in storage.devices(name) or is_unreported:
            raise Refusal(f"{node} cannot leave the device class {name}: {_in_use(volumes)}")
    _refuse_to_drop_absent_nodes(name, old, new, storage)
    return sorted(before - after)


def _refuse_to_drop_absent_nodes(name: str, old: Json, new: Json, storage: Storage) -> None:
    """A node keeps its volumes while its Node is deleted, as for a new installation."""
    placed = {each["spec"]["nodeName"] for each in storage.volumes_in(name)}
    for node in sorted(placed - {node.name for node in storage.nodes}):
        if not _still_selects(node, old, new):
            volumes = [each for each in storage.volumes_in(name) if each["spec"]["nodeName"] == node]
            raise Refusal(
                f"{node} cannot leave the device class {name}: {_in_use(volumes)}. There is no such Node to match, so "
                "keep the selector's terms or name the node in one. If it is gone for good, delete those volumes"
            )


def _still_selects(absent_node: str, old: Json, new: Json) -> bool:
    """Only its name is known, so a term about other labels counts only if no term has changed."""
    before, after = (dig(each, "nodeSelector", "nodeSelectorTerms", default=[]) for each in (old, new))
    if not after or (before and all(term in after for term in before)):
        return True
    by_name = [term for term in after if all(each["key"] == HOSTNAME for each in term.get("matchExpressions", ()))]
    return in_terms(Node(absent_node, labels={HOSTNAME: absent_node}), by_name)


def wipes(wanted: Json, storage: Storage) -> Iterator[Target]:
    """LVM Storage wipes a device before it joins, and leaves those that are in the volume group."""
    for name, new in classes_of(wanted).items():
        old = classes_of(storage.cluster).get(name, {})
        for node in nodes_of(new, storage.nodes) if is_wiping(new) else ():
            spared = list(storage.devices(name).get(node.name, ()))
            if is_wiping(old) and nodes_of(old, [node]):
                spared += paths_of(old)
            for path in (path for path in paths_of(new) if path not in spared):
                _refuse_beside_unknown_devices(name, path, node.name, storage)
                _refuse_another_class_s_device(name, path, node.name, storage)
                yield Target(f"{path} on {node.name}")


def _refuse_another_class_s_device(name: str, path: str, node: str, storage: Storage) -> None:
    for other, device_class in classes_of(storage.cluster).items():
        if other == name or not (listed := storage.devices(other).get(node)):
            continue
        # The spec may have other names for them than the status.
        if overlaps(path, [*listed, *_used_paths(other, device_class, storage)]):
            raise Refusal(
                f"the device class {name} would wipe {path} on {node}, which overlaps a device of the "
                f"device class {other}. Choose another device, or leave that node out"
            )


def _refuse_beside_unknown_devices(name: str, path: str, node: str, storage: Storage) -> None:
    there = [each for each in storage.volumes if each["spec"]["nodeName"] == node]
    if unplaced := [each for each in there if storage.is_on_unknown_devices(each)]:
        raise Refusal(
            f"the device class {name} would wipe {path} on {node}, and no status says which devices hold "
            f"{_described(unplaced)}. Leave {WIPES} out until their volume group is ready, or delete those volumes"
        )
