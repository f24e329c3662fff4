"""OSDs whose disk or node is gone. A heal takes them out early, and any run takes them in again when they return."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

from ...._engine.plan import Action, Plan
from ... import names
from ...model import crush
from ...model.admin import CephCommands, mon
from ...model.report import Osd, Report
from .. import device_sets
from ..disks.state import ClusterWithDisks
from ..placement import OsdPlacement, Placements
from . import room

_NODE_IS_GONE = "its node is gone"
_DISK_IS_GONE = "its disk is gone"


def lost(cluster: ClusterWithDisks, placements: Placements) -> dict[Osd, str]:
    """The OSDs that are down and will not come back, each with the reason. Only a heal looks for them."""
    if not cluster.healing or not cluster.report:
        return {}
    reasons = {}
    for placement in placements.values():
        osd = cluster.osds_by_uuid[placement.uuid]
        if osd.up or cluster.is_exempt("osd", str(placement.id)):
            continue
        if reason := _what_is_gone(cluster, placement):
            reasons[osd] = reason
    return reasons


def _what_is_gone(cluster: ClusterWithDisks, osd: OsdPlacement) -> str:
    """Why an OSD that is down will not come back. Empty if it may: a node that is merely away is no reason."""
    node = cluster.node(osd.hostname)
    if osd.hostname and not node:
        return _NODE_IS_GONE
    if node and node.unavailable:
        return ""
    if osd.claim:
        survey = cluster.current_survey(device_sets.place_of(osd.claim))
    else:
        survey = cluster.current_survey(node.name) if node else None
    if not survey or survey.has_disk_of(osd.uuid) or survey.has_unreadable_disk:
        return ""
    return _DISK_IS_GONE


def plan(cluster: ClusterWithDisks, placements: Placements, being_removed: Collection[int]) -> Plan:
    """Takes lost OSDs out, and those that have returned in. Those being removed are out for another reason."""
    report = cluster.report
    if not report:
        return Plan()
    going_out, warnings = _to_take_out(cluster, report, placements)
    out = _out_and_not_being_removed(report, being_removed)
    ours = set(cluster.record.taken_out)
    returned = [osd for osd in out if osd.uuid in ours and _may_go_in_again(report, osd)]
    staying_out = [osd for osd in out if osd not in returned]
    to_note = ours.intersection(osd.uuid for osd in staying_out)
    to_note.update(osd.uuid for osd in going_out)

    # A note comes before the OSD goes out, and goes after it is in.
    actions = [_action(cluster, "take in", osd, "it is up again", "osd in") for osd in returned]
    actions += cluster.record.remember("which OSDs a heal took out", taken_out=sorted(to_note) or None)
    actions += [_action(cluster, "drain", osd, why, "osd out") for osd, why in going_out.items()]
    return Plan(actions=actions, warnings=[*warnings, *_about_osds_up_but_out(staying_out)])


def _out_and_not_being_removed(report: Report, being_removed: Collection[int]) -> list[Osd]:
    return [osd for osd in report.osds.values() if not osd.is_in and osd.id not in being_removed]


def _may_go_in_again(report: Report, osd: Osd) -> bool:
    return osd.up and not _holder_of_flag(report, osd, "noin")


def _about_osds_up_but_out(out: list[Osd]) -> list[str]:
    osd_ids = [osd.id for osd in out if osd.up]
    if not osd_ids:
        return []
    command = _command_line("in", osd_ids)
    return [f"{names.list_daemons('osd', osd_ids)}: up but out, and so unused. To use again, run {command}"]


def _action(cluster: ClusterWithDisks, verb: str, osd: Osd, why: str, command: str) -> Action:
    return CephCommands(verb, f"osd.{osd.id}", why, cluster.admin, [mon(command, ids=[str(osd.id)])])


def _command_line(in_or_out: str, osd_ids: list[int]) -> str:
    return f"ceph osd {in_or_out} {' '.join(str(osd_id) for osd_id in osd_ids)}"


class _TakingOut(NamedTuple):
    # Each with the reason why it is lost.
    osds: dict[Osd, str]
    # About the lost OSDs that stay in.
    warnings: list[str]


def _to_take_out(cluster: ClusterWithDisks, report: Report, placements: Placements) -> _TakingOut:
    """The lost OSDs to take out now. Ceph itself would wait ten minutes for a disk that we can see is gone."""
    all_lost = lost(cluster, placements)
    going_out = {}
    warnings = []
    for osd, why in all_lost.items():
        if not osd.is_in:
            continue
        if reason := _reason_to_stay_in(cluster, report, osd, placements[osd.id].hostname):
            warnings.append(f"osd.{osd.id} stays in although {why}: {reason}")
        else:
            going_out[osd] = why
    if not going_out:
        return _TakingOut({}, warnings)

    if reason := _several_failed_domains(report, all_lost) or _lack_of_room(report, going_out):
        osd_ids = [osd.id for osd in going_out]
        command = _command_line("out", osd_ids)
        warnings.append(
            f"{names.list_daemons('osd', osd_ids)}: lost, but left in, because {reason}. To overrule, run {command}"
        )
        return _TakingOut({}, warnings)
    return _TakingOut(going_out, warnings)


def _reason_to_stay_in(cluster: ClusterWithDisks, report: Report, osd: Osd, hostname: str) -> str:
    """Says how somebody has told us that the OSD will be back. Empty if nobody has."""
    # The host's flag may be set only later in this very plan, so the record is asked too.
    if hostname and (hostname == cluster.host_in_maintenance or hostname in cluster.record.drained_since):
        return f"{hostname} is in maintenance"
    if holder := _holder_of_flag(report, osd, "noout"):
        return f"noout is set on {holder}"
    return ""


def _holder_of_flag(report: Report, osd: Osd, flag: str) -> str:
    """Names what has the flag: the cluster, the OSD, its class, or a bucket above it. Empty if nothing has."""
    osd_map = report.osd_map
    if flag in report.flags:
        return "the cluster"
    if any(entry["osd"] == osd.id and flag in entry["state"] for entry in osd_map.get("osds", ())):
        return f"osd.{osd.id}"
    if flag in osd_map.get("device_class_flags", {}).get(osd.device_class, ()):
        return f"the class {osd.device_class}"
    for bucket in crush.ancestors(report)[osd.id].values():
        if flag in osd_map.get("crush_node_flags", {}).get(bucket, ()):
            return bucket
    return ""


def _several_failed_domains(report: Report, all_lost: Collection[Osd]) -> str:
    """Names the failure domains that have lost OSDs, if there are more than one.

    OSDs that are out already count too, or each heal would take out one more failure domain.
    """
    domain_of = crush.failure_domains(report)
    down_and_out = [osd for osd in report.osds.values() if osd.is_down_and_out and not osd.destroyed]
    domains = sorted({domain_of[osd.id] for osd in (*all_lost, *down_and_out)})
    if len(domains) > 1:
        return f"more than one failure domain has lost OSDs ({', '.join(domains)})"
    return ""


def _lack_of_room(report: Report, going_out: Mapping[Osd, str]) -> str:
    osd_ids = [osd.id for osd in going_out]
    if _NODE_IS_GONE in going_out.values():
        return room.lack_of_domains(report, osd_ids) or room.lack_of_space(report, osd_ids)
    # A dead disk has to be out even with no domain to spare: only then does its replacement get all its data.
    return room.lack_of_space(report, osd_ids)
