"""Which selected disks of one node or claim are formatted, and the action that does it.

The rules are in format_conditions.py and foreign_disk_wipe_conditions.py.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from ...._core.objects import Json
from ...._core.secrets.redaction import masked_message
from ...._engine.plan import Action
from ...._engine.safety.consent import WIPE, Consent
from ...._engine.safety.destruction import Destroy, Target
from .. import device_sets, vacancies
from . import leftovers, metadata_devices, program_calls
from .disk import Disk
from .foreign_disk_wipe_conditions import user_has_confirmed_this_very_disk, wipe_handle
from .format_conditions import reason_not_to_split, reason_to_skip_disk
from .jobs import StartWriting
from .orders import MetadataOrder, Order, in_words, order_for, osds_to_make, paths_of
from .selection import SelectedDisk
from .state import ClusterWithDisks
from .surveys import Survey


@dataclass(frozen=True)
class SkippedDisk:
    place: str
    device: str
    reason: str
    # The value of `confirm_wipe` that would make it an OSD all the same, if there is one.
    wipe_handle: str = ""

    @property
    def explanation(self) -> str:
        if self.wipe_handle:
            return f"{self.reason}. To destroy that, add -e confirm_wipe={self.wipe_handle}"
        return self.reason

    def __str__(self) -> str:
        return f"{self.device} on {self.place} was skipped: it {self.explanation}"

    def as_json(self) -> Json:
        """Its entry in the module's `skipped_disks`."""
        entry = {"node": self.place, "device": self.device, "reason": self.explanation}
        if self.wipe_handle:
            entry["confirm_wipe"] = self.wipe_handle
        return entry


@dataclass
class SortedDisks:
    """The selected disks of one place that are no OSDs yet."""

    orders: list[Order] = field(default_factory=list)
    skipped: list[SkippedDisk] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def sort_disks(cluster: ClusterWithDisks, place: str, as_surveyed: Survey) -> SortedDisks:
    """Sorts the selected disks into those to format, those to skip, and those that this task has failed to format."""
    result = SortedDisks()
    survey = leftovers.without_leftovers(cluster, as_surveyed)
    ready = []
    for selected in _disks_for_data(cluster, place, survey):
        disk = selected.disk
        if disk and disk.name.startswith("loop"):
            result.warnings.append(f"{selected.name} on {place} is a loop device, which is fit for trials only")
        if cluster.osds_on(disk) and not osds_to_make(selected):
            continue
        if survey.task == cluster.task and selected.name in survey.failures:
            output = masked_message(survey.failures[selected.name])
            result.failures.append(f"ceph-volume could not prepare {selected.name} on {place}:\n{output}")
        elif reason := _reason_to_skip(cluster, place, selected):
            result.skipped.append(SkippedDisk(place, selected.name, reason, _unused_wipe_handle(cluster, place, disk)))
        else:
            ready.append(selected)

    shares = metadata_devices.share_out(cluster, place, as_surveyed, ready)
    result.skipped += [SkippedDisk(place, name, reason) for name, reason in shares.refusals.items()]
    for selected in ready:
        if selected.disk and selected.name not in shares.refusals:
            result.orders.append(_order(cluster, place, as_surveyed, selected, shares.orders.get(selected.name, [])))
    _hand_out_vacant_ids(cluster, place, survey, result.orders)
    return result


def _disks_for_data(cluster: ClusterWithDisks, place: str, survey: Survey) -> list[SelectedDisk]:
    """The selected disks. A `metadataDevice` is not among them, even if the spec selects it too."""
    metadata_paths = set(cluster.selection_at(place).metadata_paths)
    selected_disks = cluster.selected_disks(place, survey)
    return [each for each in selected_disks if metadata_paths.isdisjoint(each.disk.names if each.disk else ())]


def _reason_to_skip(cluster: ClusterWithDisks, place: str, selected: SelectedDisk) -> str:
    disk = selected.disk
    reason = _what_would_be_lost(cluster, place, disk)
    if not disk or (reason and not user_has_confirmed_this_very_disk(cluster, place, disk)):
        return reason
    return reason_not_to_split(disk, selected.config.osd_count) or vacancies.reason_to_wait(cluster, place)


def _what_would_be_lost(cluster: ClusterWithDisks, place: str, disk: Disk | None) -> str:
    if disk and disk.group and cluster.osds_on(disk):
        return ""  # only the free space beside its OSDs is written
    return reason_to_skip_disk(cluster, place, disk)


def _unused_wipe_handle(cluster: ClusterWithDisks, place: str, disk: Disk | None) -> str:
    return "" if user_has_confirmed_this_very_disk(cluster, place, disk) else wipe_handle(cluster, place, disk)


def _order(
    cluster: ClusterWithDisks, place: str, as_surveyed: Survey, selected: SelectedDisk, metadata: list[MetadataOrder]
) -> Order:
    options = cluster.release.version.options_for_new_osds if cluster.release else {}
    order = order_for(selected, metadata, options, device_sets.claim_at(place))
    order["leftovers"] = leftovers.to_discard(cluster, as_surveyed, paths_of(order))
    return order


def _hand_out_vacant_ids(cluster: ClusterWithDisks, place: str, survey: Survey, orders: list[Order]) -> None:
    """Gives the id of each replaced OSD to a new one, on a disk of the same kind if there is such a disk."""
    for osd_id, note in vacancies.at(cluster, place).items():
        with_room = [order for order in orders if None in order["ids"]]
        disks = {order["name"]: survey.disk_named(order["name"]) for order in with_room}
        alike = {name for name, disk in disks.items() if disk and disk.rotational == note.rotational}
        for order in ([order for order in with_room if order["name"] in alike] or with_room)[:1]:
            order["ids"][order["ids"].index(None)] = osd_id


def format_disks(cluster: ClusterWithDisks, place: str, as_surveyed: Survey, orders: list[Order]) -> Action:
    """The `Destroy` action that starts the Job. Each disk needs evidence that it is blank, or the user's consent.

    The evidence is the survey as this observation has it. The Job examines each disk once more before it writes.
    """
    survey = leftovers.without_leftovers(cluster, as_surveyed)
    losses = {}
    handles = []
    for order in orders:
        disk = survey.disk_named(order["name"])
        losses[order["name"]] = _what_would_be_lost(cluster, place, disk)
        if losses[order["name"]]:
            handles.append(wipe_handle(cluster, place, disk))
        for metadata in order["metadata"]:
            losses[metadata["name"]] = metadata_devices.reason_not_to_use(cluster, place, survey, metadata["name"])
            if losses[metadata["name"]]:
                handles.append("")  # no confirmation covers it
    targets = []
    for path, loss in losses.items():
        name = f"{path} on {place}"
        targets.append(Target(name, f"{name} {loss}") if loss else Target.empty(name, cluster.observation_began_at))
    return Destroy.of(_start_job(cluster, place, survey, orders), targets, _consent(cluster, handles))


def _consent(cluster: ClusterWithDisks, handles: list[str]) -> Consent | None:
    if not handles:
        return None
    is_given = all(handle and handle in cluster.confirmed_wipes for handle in handles)
    return Consent(WIPE, ",".join(handles), is_given)


def _start_job(cluster: ClusterWithDisks, place: str, survey: Survey, orders: list[Order]) -> StartWriting:
    job = program_calls.prepare_job(cluster, place, orders, cluster.listed_devices(place))
    foreign = [order["name"] for order in orders if order["given_up"]]
    written = dict.fromkeys(path for order in orders for path in paths_of(order) if path not in foreign)
    blank = ", ".join(_what_is_written(survey, path) for path in written)
    details = "".join(f"; {detail}" for order in orders for detail in in_words(order, cluster.record.replacing))
    if not foreign:
        return StartWriting("format", f"{blank} on {place}", f"blank, and selected for an OSD{details}", job)
    also = f", and format {blank}" if blank else ""
    target = f"and format {', '.join(foreign)}{also} on {place}"
    return StartWriting("wipe", target, f"another cluster's OSD, as confirmed{details}", job)


def _what_is_written(survey: Survey, path: str) -> str:
    disk = survey.disk_named(path)
    return f"free space of {path}" if disk and disk.volumes else path
