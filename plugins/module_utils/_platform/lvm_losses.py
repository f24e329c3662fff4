"""What a change of an LVMCluster takes out of a volume group, and what it wipes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .._core.errors import Refusal
from .._core.objects import Json, dig
from .._engine.safety.destruction import Target
from .._kube.scheduling import HOSTNAME, Node, in_terms
from .device_classes import WIPES, classes_of, groups_of, is_wiping, nodes_of, paths_of
from .osd_devices import overlaps


@dataclass(frozen=True, kw_only=True)
class Storage:
    """What LVM Storage has now.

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
        return [volume for volume in self.volumes_in(class_name) if _node_of(volume) == node]

    def on_unknown_devices(self, volumes: Sequence[Json]) -> list[Json]:
        """Returns those of the volumes for whose class and node the status lists no device."""
        return [volume for volume in volumes if _node_of(volume) not in self.devices(self.class_of(volume))]


def _node_of(volume: Json) -> str:
    return str(volume["spec"]["nodeName"])


def _described(volumes: Sequence[Json]) -> str:
    first, *others = volumes
    text = f"the LogicalVolume {first['metadata']['name']} on {_node_of(first)}"
    if others:
        text += f" and {len(others)} more"
    return text


def _in_use(volumes: Sequence[Json]) -> str:
    return f"it is in use by {_described(volumes)}" if volumes else "its devices may hold volumes"


# Removals


def removals(wanted: Json, storage: Storage) -> Iterator[Target]:
    """Yields the classes, paths and nodes that the change removes at no loss. Any other removal is refused."""
    for name, old in classes_of(storage.cluster).items():
        new = classes_of(wanted).get(name)
        if new is None:
            if not _was_never_made(name, storage):
                raise Refusal(f"the device class {name} cannot be removed: {_in_use(storage.volumes_in(name))}")
            yield Target.empty(f"the device class {name}", storage.read_at)
            continue
        paths = _leaving_paths(name, old, new, storage)
        nodes = _leaving_nodes(name, old, new, storage)
        for path_or_node in (*paths, *nodes):
            yield Target.empty(f"{path_or_node} of the device class {name}", storage.read_at)


def _was_never_made(name: str, storage: Storage) -> bool:
    """Whether LVM Storage has tried, and there is no volume group. Until there is, a wrong path can be corrected."""
    has_tried = bool(groups_of(storage.cluster, name))
    return has_tried and not storage.devices(name) and not storage.volumes_in(name)


def _used_paths(name: str, old: Json, storage: Storage) -> list[str]:
    """Returns the paths that may be in the class's volume groups."""
    if _was_never_made(name, storage):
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


def _leaving_paths(name: str, old: Json, new: Json, storage: Storage) -> list[str]:
    """Returns the paths that leave the class. It refuses if one of them may be in use."""
    before = paths_of(old)
    after = paths_of(new)
    volumes = storage.volumes_in(name)
    if not before and not after:
        return []
    if not before and (unplaced := storage.on_unknown_devices(volumes)):
        raise Refusal(
            f"the device class {name} cannot be narrowed to some paths: "
            f"its status does not say which devices hold {_described(unplaced)}"
        )
    if dropped := [path for path in _used_paths(name, old, storage) if path not in after]:
        raise Refusal(f"{', '.join(dropped)} cannot be removed from the device class {name}: {_in_use(volumes)}")
    return [path for path in before if path not in after]


def _leaving_nodes(name: str, old: Json, new: Json, storage: Storage) -> list[str]:
    """Returns the nodes that leave the class. It refuses if one of them may have a volume group."""
    all_nodes = {node.name for node in storage.nodes}
    before = {node.name for node in nodes_of(old, storage.nodes)}
    after = {node.name for node in nodes_of(new, storage.nodes)}
    for node in sorted(all_nodes - after):
        volumes = storage.volumes_on(node, name)
        is_unreported = node in before and not groups_of(storage.cluster, name)
        if volumes or node in storage.devices(name) or is_unreported:
            raise Refusal(f"{node} cannot leave the device class {name}: {_in_use(volumes)}")
    _refuse_to_drop_absent_nodes(name, old, new, storage)
    return sorted(before - after)


def _refuse_to_drop_absent_nodes(name: str, old: Json, new: Json, storage: Storage) -> None:
    """A node keeps its volumes while its Node is deleted, as for a new installation."""
    nodes_with_volumes = {_node_of(volume) for volume in storage.volumes_in(name)}
    for node in sorted(nodes_with_volumes - {node.name for node in storage.nodes}):
        if not _still_selects(node, old, new):
            volumes = storage.volumes_on(node, name)
            raise Refusal(
                f"{node} cannot leave the device class {name}: {_in_use(volumes)}. There is no such Node to match, so "
                "keep the selector's terms or name the node in one. If it is gone for good, delete those volumes"
            )


def _still_selects(absent_node: str, old: Json, new: Json) -> bool:
    """Whether the new selector surely still matches a node that has no Node.

    Only its name is known, so a term about other labels counts only if no term has changed.
    """
    before = dig(old, "nodeSelector", "nodeSelectorTerms", default=[])
    after = dig(new, "nodeSelector", "nodeSelectorTerms", default=[])
    if not after:
        return True
    if before and all(term in after for term in before):
        return True
    by_name = [term for term in after if _is_about_the_name_alone(term)]
    return in_terms(Node(absent_node, labels={HOSTNAME: absent_node}), by_name)


def _is_about_the_name_alone(term: Json) -> bool:
    return all(expression["key"] == HOSTNAME for expression in term.get("matchExpressions", ()))


# Wipes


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
                _refuse_beside_unknown_devices(name, path, node.name, storage)
                _refuse_device_of_another_class(name, path, node.name, storage)
                yield Target(f"{path} on {node.name}")


def _spared_paths(name: str, node: Node, storage: Storage) -> list[str]:
    """Returns the paths that get no new wipe: those in the volume group, and those that the live spec wipes already."""
    spared = list(storage.devices(name).get(node.name, ()))
    old = classes_of(storage.cluster).get(name, {})
    if is_wiping(old) and nodes_of(old, [node]):
        spared += paths_of(old)
    return spared


def _refuse_device_of_another_class(name: str, path: str, node: str, storage: Storage) -> None:
    for other, device_class in classes_of(storage.cluster).items():
        in_status = storage.devices(other).get(node)
        if other == name or not in_status:
            continue
        # The spec may have other names for them than the status.
        if overlaps(path, [*in_status, *_used_paths(other, device_class, storage)]):
            raise Refusal(
                f"the device class {name} would wipe {path} on {node}, which overlaps a device of the "
                f"device class {other}. Choose another device, or leave that node out"
            )


def _refuse_beside_unknown_devices(name: str, path: str, node: str, storage: Storage) -> None:
    on_this_node = [volume for volume in storage.volumes if _node_of(volume) == node]
    if unplaced := storage.on_unknown_devices(on_this_node):
        raise Refusal(
            f"the device class {name} would wipe {path} on {node}, and no status says which devices hold "
            f"{_described(unplaced)}. Leave {WIPES} out until their volume group is ready, or delete those volumes"
        )
