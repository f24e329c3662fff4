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
from . import raw_osds
from .foreign_disk_wipe_conditions import user_has_confirmed_this_very_disk, wipe_handle
from .format_conditions import reason_to_skip_disk
from .jobs import StartWriting
from .raw_osds import Order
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


def sort_disks(cluster: ClusterWithDisks, place: str, survey: Survey) -> SortedDisks:
    """Sorts the selected disks into those to format, those to skip, and those that this task has failed to format."""
    result = SortedDisks()
    options = cluster.release.version.options_for_new_osds if cluster.release else {}
    for selected in cluster.selected_disks(place, survey):
        disk = selected.disk
        if disk and disk.name.startswith("loop"):
            result.warnings.append(f"{selected.name} on {place} is a loop device, which is fit for trials only")
        if cluster.osd_on(disk):
            continue
        if survey.task == cluster.task and selected.name in survey.failures:
            output = masked_message(survey.failures[selected.name])
            result.failures.append(f"ceph-volume could not prepare {selected.name} on {place}:\n{output}")
            continue
        reason = reason_to_skip_disk(cluster, place, disk)
        if disk and (not reason or user_has_confirmed_this_very_disk(cluster, place, disk)):
            result.orders.append(raw_osds.order_for(selected, disk, options))
        else:
            result.skipped.append(SkippedDisk(place, selected.name, reason, wipe_handle(cluster, place, disk)))
    return result


def format_disks(cluster: ClusterWithDisks, place: str, survey: Survey, orders: list[Order]) -> Action:
    """The `Destroy` action that starts the Job. Each disk needs evidence that it is blank, or the user's consent.

    The evidence is the survey as this observation has it. The Job examines each disk once more before it writes.
    """
    ordered_names = {order["name"] for order in orders}
    targets = []
    handles = []
    for selected in cluster.selected_disks(place, survey):
        if selected.name not in ordered_names:
            continue
        name = f"{selected.name} on {place}"
        if reason := reason_to_skip_disk(cluster, place, selected.disk):
            targets.append(Target(name, f"{name} {reason}"))
            handles.append(wipe_handle(cluster, place, selected.disk))
        else:
            targets.append(Target.empty(name, cluster.observation_began_at))
    return Destroy.of(_start_job(cluster, place, orders), targets, _consent(cluster, handles))


def _consent(cluster: ClusterWithDisks, handles: list[str]) -> Consent | None:
    if not handles:
        return None
    is_given = all(handle and handle in cluster.confirmed_wipes for handle in handles)
    return Consent(WIPE, ",".join(handles), is_given)


def _start_job(cluster: ClusterWithDisks, place: str, orders: list[Order]) -> StartWriting:
    job = raw_osds.prepare_job(cluster, place, orders, cluster.listed_devices(place))
    foreign = ", ".join(order["name"] for order in orders if order["given_up"])
    blank = ", ".join(order["name"] for order in orders if not order["given_up"])
    if not foreign:
        return StartWriting("format", f"{blank} on {place}", "blank, and selected for an OSD", job)
    also = f", and format {blank}" if blank else ""
    return StartWriting("wipe", f"and format {foreign}{also} on {place}", "another cluster's OSD, as confirmed", job)
