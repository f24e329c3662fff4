"""What must hold before a class, a path or a node is taken out of an LVMCluster."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._core.errors import Refusal
from .._core.objects import Json, dig
from .._engine.safety.destruction import Target
from .._kube.scheduling import HOSTNAME, Node, in_terms
from .device_classes import classes_of, groups_of, nodes_of, paths_of
from .lvm_storage import Storage, described, node_of, used_paths, was_never_made


def removals(wanted: Json, storage: Storage) -> Iterator[Target]:
    """Yields the classes, paths and nodes that the change removes at no loss. Any other removal is refused."""
    for name, old in classes_of(storage.cluster).items():
        new = classes_of(wanted).get(name)
        if new is None:
            if not was_never_made(name, storage):
                raise Refusal(f"the device class {name} cannot be removed: {_in_use(storage.volumes_in(name))}")
            yield Target.empty(f"the device class {name}", storage.read_at)
            continue
        paths = _leaving_paths(name, old, new, storage)
        nodes = _leaving_nodes(name, old, new, storage)
        for path_or_node in (*paths, *nodes):
            yield Target.empty(f"{path_or_node} of the device class {name}", storage.read_at)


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
            f"its status does not say which devices hold {described(unplaced)}"
        )
    if dropped := [path for path in used_paths(name, old, storage) if path not in after]:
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
    nodes_with_volumes = {node_of(volume) for volume in storage.volumes_in(name)}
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


def _in_use(volumes: Sequence[Json]) -> str:
    return f"it is in use by {described(volumes)}" if volumes else "its devices may hold volumes"
