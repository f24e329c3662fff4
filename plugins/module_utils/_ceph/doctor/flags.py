"""Flags that somebody has left set. Those that our own work holds for now are told apart."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._engine.doctor.findings import Depth, Finding, Remedy, Severity
from ..model.report import Report
from ..osd.topology import bucket_name
from .state import CephState

_EFFECTS = {
    "pause": "no client can read or write",
    "noup": "an OSD that starts is not marked up",
    "nodown": "an OSD that fails is not marked down, and its clients hang",
    "noin": "an OSD that returns gets no data",
    "noout": "the data of an OSD that fails is not copied elsewhere",
    "nobackfill": "no data is backfilled",
    "norecover": "no data is recovered",
    "norebalance": "misplaced data is not moved",
    "noscrub": "no data is scrubbed",
    "nodeep-scrub": "no data is deep-scrubbed",
    "nosnaptrim": "deleted snapshots keep their space",
    "notieragent": "cache tiers are not flushed",
}
_FOR_THE_CLUSTER = "OSDMAP_FLAGS"
_FOR_A_GROUP = "OSD_FLAGS"


class _Flag(NamedTuple):
    name: str
    # An OSD, a CRUSH bucket or a device class. Empty for the whole cluster.
    holder: str = ""

    @property
    def check(self) -> str:
        return _FOR_A_GROUP if self.holder else _FOR_THE_CLUSTER

    def __str__(self) -> str:
        return f"the flag {self.name} on {self.holder}" if self.holder else f"the flag {self.name}"


def flags_left_set(state: CephState) -> Iterator[Finding]:
    """A flag whose health check is muted is meant to stay."""
    for flag in _flags_in(state.report or Report()):
        if state.is_raised(flag.check) and not _is_for_the_maintenance(state, flag):
            yield _our_flag(state, flag) or _somebody_elses_flag(state, flag)


def _flags_in(report: Report) -> Iterator[_Flag]:
    # The map shows the one flag `pause` as two.
    of_the_cluster = {"pause" if name in ("pauserd", "pausewr") else name for name in report.flags}
    by_holder = {
        "": of_the_cluster,
        **{f"osd.{entry['osd']}": entry["state"] for entry in report.osd_map.get("osds", ())},
        **report.osd_map.get("crush_node_flags", {}),
        **report.osd_map.get("device_class_flags", {}),
    }
    for holder, flags in by_holder.items():
        yield from (_Flag(name, holder) for name in _EFFECTS if name in flags)


def _is_for_the_maintenance(state: CephState, flag: _Flag) -> bool:
    return bool(flag.holder) and flag == _Flag("noout", bucket_name(state.host_in_maintenance))


def _our_flag(state: CephState, flag: _Flag) -> Finding | None:
    is_ours = flag.holder in state.record.noout_hosts if flag.holder else state.record.noout
    if flag.name != "noout" or not is_ours:
        return None
    if flag.holder and _is_still_drained(state, flag.holder):
        return _finding(state, flag, "flag-held", Severity.NOTE, f"{flag} is held while that node is drained", [])
    if not flag.holder and state.is_worked_on:
        return _finding(state, flag, "flag-held", Severity.NOTE, f"{flag} is held while the OSDs are restarted", [])
    work = "a drain that is over" if flag.holder else "a restart of the OSDs that no run is carrying on"
    remedy = Remedy("This finishes that work, and clears the flag:", state.playbook("ceph_heal"))
    return _finding(state, flag, "flag-left-set", Severity.WARNING, f"{flag} is left from {work}", [remedy])


def _is_still_drained(state: CephState, bucket: str) -> bool:
    for osd_id, deployment in state.daemons("osd").items():
        is_on_it = bucket_name(deployment["metadata"]["labels"].get("failure-domain", "")) == bucket
        osd = state.report.osds.get(int(osd_id)) if state.report else None
        if is_on_it and osd and not osd.up:
            return True
    return False


def _somebody_elses_flag(state: CephState, flag: _Flag) -> Finding:
    words = ("unset-group", flag.name, flag.holder) if flag.holder else ("unset", flag.name)
    remedy = Remedy("If whoever set it is done, clear it:", state.ceph("osd", *words))
    severity = Severity.ERROR if flag.name == "pause" else Severity.WARNING
    return _finding(state, flag, "flag-left-set", severity, f"{flag} is set, so {_EFFECTS[flag.name]}", [remedy])


def _finding(
    state: CephState, flag: _Flag, code: str, severity: Severity, cause: str, remedies: list[Remedy]
) -> Finding:
    return Finding(
        code=code,
        severity=severity,
        depth=Depth.KIND,
        resources=[state.ref],
        cause=cause,
        remedies=remedies,
        explains=state.checks(flag.check),
    )
