"""Which of a node's disks the spec selects. format_conditions.py says which of those may become OSDs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...spec.storage import OsdConfig, Selection, Storage, StorageNode
from .disk import Disk
from .filter_matches import FilterMatches


@dataclass(frozen=True)
class SelectedDisk:
    # The path by which the spec selects it.
    name: str
    # None if the spec lists a device that the node does not have.
    disk: Disk | None
    config: OsdConfig

    @property
    def device_class(self) -> str | None:
        return self.config.device_class


def selection_for(storage: Storage, node: StorageNode) -> Selection:
    """The selection that holds on a listed node: its own, or the cluster's if it selects nothing itself."""
    config = node.config.within(storage.config)
    if node.selects_anything:
        return replace(node, config=config)
    use_all_devices = storage.use_all_devices and node.use_all_devices is not False
    return replace(storage, config=config, use_all_devices=use_all_devices)


def selected_disks(selection: Selection, disks: Sequence[Disk], matches: FilterMatches) -> list[SelectedDisk]:
    if selection.devices:
        return _listed_disks(selection, disks)
    selected = []
    for disk in disks:
        if paths := _selecting_paths(selection, disk, matches):
            selected.append(SelectedDisk(paths[0], disk, selection.config))
    return selected


def _listed_disks(selection: Selection, disks: Sequence[Disk]) -> list[SelectedDisk]:
    by_path: dict[str, SelectedDisk] = {}
    for device in selection.devices:
        disk = next((disk for disk in disks if device.path in disk.names), None)
        real_path = disk.path if disk else device.path
        # Two names for one disk make one OSD.
        by_path.setdefault(real_path, SelectedDisk(device.path, disk, device.config.within(selection.config)))
    return list(by_path.values())


def _selecting_paths(selection: Selection, disk: Disk, matches: FilterMatches) -> Sequence[str]:
    """The disk's paths that a filter or `useAllDevices` selects."""
    if selection.device_filter:
        return [f"/dev/{name}" for name in matches.names_of(disk, selection)]
    if selection.device_path_filter:
        return matches.names_of(disk, selection)
    if selection.use_all_devices and not disk.partition:
        return [f"/dev/{name}" for name in disk.short_names]
    return []
