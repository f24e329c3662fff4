"""OSDs whose disk or node is gone. A heal takes them out early, and any run takes them in again when they return."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .._engine.plan import Action, Plan
from . import crush, device_sets, osd_room, rolling
from .admin import Tell, mon
from .osd_objects import Seat
from .report import Osd, Report
from .storage import Storage

_NODE_IS_GONE = "its node is gone"
_DISK_IS_GONE = "its disk is gone"


def _loss(cluster: Storage, seat: Seat) -> str:
    """Why an OSD that is down will not come back. A node that is merely away is no reason."""
    if cluster.osds_by_uuid[seat.uuid].up or cluster.is_exempt("osd", str(seat.id)):
        return ""
    node = cluster.node(seat.hostname)
    if seat.hostname and not node:
        return _NODE_IS_GONE
    if node and node.unavailable:
        return ""
    survey = cluster.current_survey(device_sets.place_of(seat.claim) if seat.claim else getattr(node, "name", ""))
    if not survey or any(disk.uuid == seat.uuid or disk.is_unreadable for disk in survey.disks):
        return ""
    return _DISK_IS_GONE


def lost(cluster: Storage, seats: Mapping[int, Seat]) -> dict[Osd, str]:
    looked_at = seats.values() if cluster.healing and cluster.report else ()
    return {cluster.osds_by_uuid[seat.uuid]: why for seat in looked_at if (why := _loss(cluster, seat))}


def plan(cluster: Storage, seats: Mapping[int, Seat], leaving: Collection[int]) -> Plan:
    """`leaving` are being removed, so they are out for another reason."""
    if not (report := cluster.report):
        return Plan()
    doomed, warnings = _to_take_out(cluster, report, seats)
    ours = set(cluster.record.get("taken_out", ()))
    out = [osd for osd in report.osds.values() if not osd.is_in and osd.id not in leaving]
    returned = [osd for osd in out if osd.up and osd.uuid in ours and not _flag_over(report, osd, "noin")]
    if idle := [osd.id for osd in out if osd.up and osd not in returned]:
        command = f"ceph osd in {' '.join(map(str, idle))}"
        warnings.append(f"{rolling.listed('osd', idle)}: up but out, and so unused. To use again, run {command}")
    # A note comes before the OSD goes out, and goes after it is in.
    noted = {osd.uuid for osd in out if osd.uuid in ours and osd not in returned} | {osd.uuid for osd in doomed}
    actions: list[Action] = [
        *(_tell(cluster, "take in", osd, "it is up again", "osd in") for osd in returned),
        *cluster.record.remember("which OSDs a heal took out", taken_out=sorted(noted) or None),
        *(_tell(cluster, "drain", osd, why, "osd out") for osd, why in doomed.items()),
    ]
    return Plan(actions=actions, warnings=warnings)


def _tell(cluster: Storage, verb: str, osd: Osd, why: str, command: str) -> Action:
    return Tell(verb, f"osd.{osd.id}", why, cluster.admin, [mon(command, ids=[str(osd.id)])])


def _to_take_out(cluster: Storage, report: Report, seats: Mapping[int, Seat]) -> tuple[dict[Osd, str], list[str]]:
    """Ceph would wait ten minutes for a disk that we can see is gone. With the warnings about those that stay in."""
    losses = lost(cluster, seats)
    doomed, warnings = {}, []
    for osd, why in losses.items():
        if not osd.is_in:
            continue
        if reason := _reason_to_stay(cluster, report, osd, seats[osd.id]):
            warnings.append(f"osd.{osd.id} stays in although {why}: {reason}")
        else:
            doomed[osd] = why
    if doomed and (reason := _too_much(report, doomed, losses)):
        ids = [osd.id for osd in doomed]
        command = f"ceph osd out {' '.join(map(str, ids))}"
        warnings.append(
            f"{rolling.listed('osd', ids)}: lost, but left in, because {reason}. To overrule, run {command}"
        )
        return {}, warnings
    return doomed, warnings


def _reason_to_stay(cluster: Storage, report: Report, osd: Osd, seat: Seat) -> str:
    """Somebody has said that it will be back. A host's flag may be set only later in this very plan."""
    if seat.hostname and seat.hostname in (cluster.resting_host, *cluster.record.get("drained_since", ())):
        return f"{seat.hostname} is in maintenance"
    holder = _flag_over(report, osd, "noout")
    return f"noout is set on {holder}" if holder else ""


def _flag_over(report: Report, osd: Osd, flag: str) -> str:
    """What has the flag: the cluster, the OSD, its class, or a bucket above it. Empty if nothing has."""
    osd_map = report.osd_map
    if flag in report.flags:
        return "the cluster"
    if any(each["osd"] == osd.id and flag in each["state"] for each in osd_map.get("osds", ())):
        return f"osd.{osd.id}"
    if flag in osd_map.get("device_class_flags", {}).get(osd.device_class, ()):
        return f"the class {osd.device_class}"
    buckets = crush.ancestors(report)[osd.id].values()
    return next((name for name in buckets if flag in osd_map.get("crush_node_flags", {}).get(name, ())), "")


def _too_much(report: Report, doomed: Mapping[Osd, str], losses: Collection[Osd]) -> str:
    """Those that are out already count too, or each heal would take one more failure domain."""
    domain_of = crush.failure_domains(report)
    failed = [*losses, *(osd for osd in report.osds.values() if osd.is_written_off and not osd.destroyed)]
    if len(domains := sorted({domain_of[osd.id] for osd in failed})) > 1:
        return f"more than one failure domain has lost OSDs ({', '.join(domains)})"
    ids = [osd.id for osd in doomed]
    # A dead disk has to be out even with no domain to spare: only then does its replacement get all its data.
    if _NODE_IS_GONE in doomed.values() and (lack := osd_room.lack_of_domains(report, ids)):
        return lack
    return osd_room.lack_of_space(report, ids)
