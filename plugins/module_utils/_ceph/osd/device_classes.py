"""OSDs for whose disk the spec names another CRUSH device class than they have."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._core.objects import Ref
from ..._engine.actions import Foreseen
from ..._engine.plan import Action
from ..model.admin import CephCommands, mon
from ..model.cluster import has_do_not_reconcile_label
from ..model.inherited import is_inherited, why_it_keeps_its_pod
from ..model.report import Osd
from .disks.state import ClusterWithDisks
from .disks.surveys import Survey


class _ClassChange(NamedTuple):
    osd: Osd
    new_class: str


def updates(cluster: ClusterWithDisks) -> list[Action]:
    """Gives each such OSD its new class, if `allowDeviceClassUpdate` is set."""
    if not cluster.spec.storage.allow_device_class_update:
        return []
    return [set_class(cluster, change.osd, change.new_class) for change in _changes(cluster)]


def foreseen_restarts(cluster: ClusterWithDisks) -> list[Action]:
    """The class is a label of the OSD's pod, so the OSD restarts once Ceph has the new one."""
    if not cluster.spec.storage.allow_device_class_update:
        return []
    deployments = [cluster.daemons("osd").get(str(change.osd.id)) for change in _changes(cluster)]
    return [
        Foreseen("restart", str(Ref.of(live)), "for its new device class")
        for live in deployments
        if live and not has_do_not_reconcile_label(live) and not (is_inherited(live) and why_it_keeps_its_pod(live))
    ]


def warnings(cluster: ClusterWithDisks) -> list[str]:
    """Names each such OSD, unless `allowDeviceClassUpdate` is set."""
    if cluster.spec.storage.allow_device_class_update:
        return []
    return [
        f"osd.{change.osd.id} keeps the class {change.osd.device_class}; a change needs allowDeviceClassUpdate"
        for change in _changes(cluster)
    ]


def _changes(cluster: ClusterWithDisks) -> Iterator[_ClassChange]:
    for place in cluster.selections:
        survey = cluster.trusted_survey(place) or Survey()
        for selected in cluster.selected_disks(place, survey):
            for osd in cluster.osds_on(selected.disk):
                if selected.device_class is not None and selected.device_class != osd.device_class:
                    yield _ClassChange(osd, selected.device_class)


def set_class(cluster: ClusterWithDisks, osd: Osd, new_class: str) -> Action:
    ids = [str(osd.id)]
    commands = [
        mon("osd crush rm-device-class", ids=ids),
        mon("osd crush set-device-class", ids=ids, **{"class": new_class}),
    ]
    diff = ({"class": osd.device_class}, {"class": new_class})
    return CephCommands("set", f"the device class of osd.{osd.id}", "", cluster.admin, commands, diff)
