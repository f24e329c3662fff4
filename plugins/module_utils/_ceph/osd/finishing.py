"""What the OSDs' step does last, when no disk, removal or restart is left to wait for."""

from __future__ import annotations

from dataclasses import replace

from ..._core.errors import Refusal
from ..._engine.plan import Action, Plan
from ..model.admin import CephCommands, mon
from ..releases import RELEASE_NAMES
from ..restarts.stages import outdated, wait_for_reported_version
from . import claim_sizes, device_classes
from .pending_work import PendingWork
from .state import OsdState


def finish(cluster: OsdState, work: PendingWork, done: Plan) -> Plan:
    """Fails for disks that could not become OSDs, or adds the last actions to a plan that is otherwise `done`."""
    _refuse_failed_disks(cluster, work)
    if not outdated(cluster, "osd"):
        waiting = wait_for_reported_version(cluster, "osd")
        if waiting:
            return replace(waiting, warnings=done.warnings, details=done.details)
    actions = [
        *device_classes.updates(cluster),
        *claim_sizes.new_weights(cluster, work.placements),
        *_require_osd_release(cluster),
        *_notes_for_the_wipe(cluster),
    ]
    return replace(done, actions=actions, later=[*done.later, *device_classes.foreseen_restarts(cluster)])


def _refuse_failed_disks(cluster: OsdState, work: PendingWork) -> None:
    if work.disks.failures:
        raise Refusal("\n".join(work.disks.failures))
    if cluster.selections and not work.placements:
        skipped = [str(disk) for disk in work.disks.skipped]
        raise Refusal("\n".join(["no disk could become an OSD", *skipped, *work.disks.warnings]))


def _require_osd_release(cluster: OsdState) -> list[Action]:
    """Raises `require_osd_release` once all OSDs run the new release.

    It is checked in every run, against Ceph's own word: pods are ready before their OSDs report a version.
    """
    report = cluster.report
    if not report or not cluster.release:
        return []
    version = cluster.release.version
    release = RELEASE_NAMES.get(version.major)
    required = report.osd_map.get("require_osd_release")
    if release is None or release == required:
        return []
    if set(report.versions.get("osd", ())) != {version}:
        return []
    if any(osd.is_in and not osd.up and not osd.destroyed for osd in report.osds.values()):
        return []  # an OSD that is down reports no version
    command = mon("osd require-osd-release", release=release)
    diff = ({"require_osd_release": required}, {"require_osd_release": release})
    return [CephCommands("require", f"the release {release} of all OSDs", "", cluster.admin, [command], diff)]


def _notes_for_the_wipe(cluster: OsdState) -> list[Action]:
    return [
        # A monitor that moves leaves its folder behind, and a survey can be deleted.
        *cluster.record.remember("which nodes hold its data", hosts=sorted(cluster.hosts) or None),
        # No cluster that is being wiped has daemons, so such marks come from an old record.
        *cluster.record.remember("that nothing is wiped", wiped=None, is_wiped=None),
    ]
