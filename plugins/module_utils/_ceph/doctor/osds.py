"""Failed disks, and OSDs that are left over or full."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.objects import Ref
from ..._core.secrets.redaction import masked_log
from ..._engine.doctor.findings import Depth, Finding, Quotation, Remedy, Severity
from ..._engine.doctor.parts import refs_of
from ..._engine.doctor.words import is_or_are, listed
from ..model.report import Osd
from ..osd.placement import OsdPlacement
from .state import CephState

_SIGNS_OF_A_FAILED_DISK = {
    # From programs/osd_activation.py, which runs when a pod starts.
    r"\b0 disks on this node hold osd\.": "is gone, blank or unreadable",
    r"no logical volume on this node holds osd\.": "is gone, blank or unreadable",
    r"the volume at \S+ does not hold osd\.": "is blank or unreadable",
    r"the disk with the block of osd\.\d+ is not on this node": "is gone",
    r"the disk with the block\.\w+ of osd\.\d+ is not on this node": "has lost its metadata device",
    # From Rook's activation.
    r"no disk found with OSD ID": "is gone, blank or unreadable",
    # From the OSD itself. When it has crashed, it starts again with no new activation.
    r"(bdev|bluefs|bluestore|_aio_thread).*Input/output error": "gives I/O errors",
    r"(bdev|bluefs|bluestore).*No such device": "is gone",
    r"unable to open OSD superblock.*(No such file or directory|Invalid argument)": "is gone, blank or unreadable",
}
# Each of Ceph's checks, with what its OSDs are, the ratio that they have passed, and what follows from it.
_FULLNESS = (
    ("OSD_FULL", "full", "full_ratio", "so Ceph takes no writes"),
    ("OSD_BACKFILLFULL", "too full for backfill", "backfillfull_ratio", "so no data can move there"),
    ("OSD_NEARFULL", "nearly full", "nearfull_ratio", "and writes will stop at the full ratio"),
)
_CHECKS_THAT_FOLLOW = {
    "OSD_FULL": ("POOL_FULL", "PG_RECOVERY_FULL", "PG_BACKFILL_FULL"),
    "OSD_BACKFILLFULL": ("POOL_BACKFILLFULL", "PG_BACKFILL_FULL"),
    "OSD_NEARFULL": ("POOL_NEARFULL",),
}
# Above this, an OSD's own failsafe stops its writes anyway.
_HIGHEST_FULL_RATIO = 0.97
_RATIO_STEP = 0.01


def failed_disks(state: CephState) -> Iterator[Finding]:
    for osd_id, log in state.osd_logs.items():
        sign = _sign_of_a_failed_disk(log)
        if not sign:
            continue
        condition, line = sign
        osd = OsdPlacement.of(state.daemons("osd")[osd_id])
        advice = "If it is only unplugged, put it back. Otherwise replace it. The run asks for a confirmation first:"
        pods = state.pods_of_daemon("osd", osd_id)
        yield Finding(
            code="failed-disk",
            severity=Severity.ERROR,
            depth=Depth.KIND,
            resources=[state.ref],
            cause=f"the disk of osd.{osd_id} on {osd.hostname or f'the claim {osd.claim}'} {condition}",
            evidence=_as_last_seen(state, osd),
            from_a_log=Quotation(Ref.of(pods[0]), f"Its log says: {line}"),
            remedies=[Remedy(advice, state.playbook("ceph_replace_osd", osd=f"osd.{osd_id}"))],
            about=refs_of(pods),
            explains=state.parts.affected_by(pods),
        )


def _sign_of_a_failed_disk(log: str) -> tuple[str, str] | None:
    """What is wrong with the disk, and the line that shows it."""
    for pattern, condition in _SIGNS_OF_A_FAILED_DISK.items():
        if lines := [line for line in log.splitlines() if re.search(pattern, line)]:
            return condition, masked_log(lines[-1], 1).strip()
    return None


def _as_last_seen(state: CephState, osd: OsdPlacement) -> list[str]:
    for survey in state.surveys.values():
        if disk := survey.last_disk_of(osd.uuid):
            return [f"It was last seen as {disk.description}."]
    return []


def unfinished_replacements(state: CephState) -> Iterator[Finding]:
    for osd_id, note in state.record.replacing.items():
        osd = state.report.osds.get(int(osd_id)) if state.report else None
        if note.is_done or not osd or not osd.destroyed:
            continue
        remedy = Remedy("Swap the disk. This then makes the new OSD:", state.playbook("ceph_heal"))
        yield Finding(
            code="disk-awaited",
            severity=Severity.WARNING,
            depth=Depth.KIND,
            resources=[state.ref],
            cause=f"osd.{osd_id} is being replaced, and waits for its new disk",
            evidence=[f"The old disk was {note.disk}."],
            remedies=[remedy],
            explains=frozenset([state.ref, state.deployment_ref("osd", osd_id)]),
        )


def is_left_over(state: CephState, osd: Osd) -> bool:
    """Whether only its id is left. Ceph is healthy with it, and nothing would start it."""
    return not (osd.up or osd.is_in or str(osd.id) in state.daemons("osd"))


def left_over_osds(state: CephState) -> Iterator[Finding]:
    if not state.report or state.other_owner:
        return
    unused = [osd for osd in state.report.osds.values() if is_left_over(state, osd)]
    osds = [f"osd.{osd.id}" for osd in unused if str(osd.id) not in state.record.replacing]
    if not osds:
        return
    removal = state.commands.plan_of("apply", remove_osds=",".join(osds))
    yield Finding(
        code="left-over-osd",
        severity=Severity.WARNING,
        depth=Depth.KIND,
        resources=[state.ref],
        cause=f"{listed(osds)} {is_or_are(len(osds))} down and out, with no Deployment",
        remedies=[Remedy("If no disk is to come back, this shows the plan for the removal:", removal)],
    )


def full_osds(state: CephState) -> Iterator[Finding]:
    """One finding, for the worst degree that any OSD has reached."""
    raised = [degree for degree in _FULLNESS if state.is_raised(degree[0])]
    if not raised or not state.report:
        return
    code, words, ratio_name, consequence = raised[0]
    osds = [line.split()[0] for line in state.details_of(code)] or ["an OSD"]
    ratio = state.report.osd_map[ratio_name]
    codes = [each for degree in raised for each in (degree[0], *_CHECKS_THAT_FOLLOW[degree[0]])]
    is_full = code == "OSD_FULL"
    used = state.report.groups.get("bytes_used", 0) / (state.report.groups.get("bytes_total") or 1)
    yield Finding(
        code="full-osd",
        severity=Severity.ERROR if is_full else Severity.WARNING,
        depth=Depth.KIND,
        resources=[state.ref],
        cause=f"{listed(osds)} {is_or_are(len(osds))} {words} (over {_percent(ratio)}), {consequence}",
        evidence=[f"The cluster as a whole is {_percent(used)} used."],
        remedies=[
            state.commands.apply("Add disks under storage in the manifest, and apply it:"),
            *(_room_to_delete(state, ratio) if is_full else ()),
            Remedy("See whether the data is only unevenly spread:", state.ceph("osd", "df", "tree")),
        ],
        explains=state.checks(*codes) | frozenset([state.ref] if is_full else ()),
    )


def _room_to_delete(state: CephState, ratio: float) -> list[Remedy]:
    higher = min(ratio + _RATIO_STEP, _HIGHEST_FULL_RATIO)
    if higher - ratio < _RATIO_STEP / 10:
        return []
    advice = f"Or make a little room, delete data, and set the ratio back to {ratio:.4g}:"
    return [Remedy(advice, state.ceph("osd", "set-full-ratio", f"{higher:.4g}"))]


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
