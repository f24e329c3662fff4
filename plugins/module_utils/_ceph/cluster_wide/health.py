"""The last step: it waits until the cluster serves, by Ceph's own account."""

from __future__ import annotations

import re

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from ..model import crush
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..model.report import Check, Report
from ..restarts import pause
from ..spec.cluster import CephClusterSpec
from ..step import GATE_OPTIONS, ClusterStep, held_back

# Warnings that follow any start or restart for a few seconds, and so are waited for like errors.
_SETTLING_CODES = ("MON_DOWN", "MGR_DOWN", "PG_AVAILABILITY")
# States of a placement group that is about to be active.
_SETTLING_STATES = {"unknown", "creating", "peering", "activating", "stale"}
_MOVING_STATES = re.compile(r"backfill(ing|_wait)|recover(ing|y_wait)|peering")


class HealthStep(ClusterStep[Cluster]):
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> Cluster:
        return observe_cluster(resource, live, context, ask_ceph=True)

    def plan(self, cluster: Cluster) -> Plan:
        if waiting := held_back(cluster, [], "manager"):
            return waiting
        report = cluster.report or Report()
        checks = [check for check in report.checks if check.code not in cluster.ignored_health_codes]
        if cluster.healing or cluster.host_in_maintenance:
            return _wait_for_recovery(cluster, report, checks)
        return _wait_until_it_serves(cluster, report, checks)


def _wait_until_it_serves(cluster: Cluster, report: Report, checks: list[Check]) -> Plan:
    """Waits until Ceph has no error and the placement groups are active. Its other warnings are passed on."""
    if cluster.record.pause:  # only the end of the upgrade clears these, so they are not waited for
        checks = [check for check in checks if not check.is_about_old_keys]
    pools_without_room = _pools_without_room(report)
    blocking = [check for check in checks if _is_waited_for(check, pools_without_room)]
    if blocking:
        waiting_for = _checks_to_clear(report, blocking)
    elif pools_without_room or "PG_AVAILABILITY" in cluster.ignored_health_codes:
        waiting_for = ""
    else:
        waiting_for = unsettled_groups(report)
    other_checks = [check for check in checks if check not in blocking]
    return Plan(
        waiting_for=waiting_for,
        watch=cluster.all_daemons,
        warnings=[*_pause_warning(cluster), *pools_without_room, *_as_warnings(other_checks)],
        details={"ceph": summary(report)},
    )


def _wait_for_recovery(cluster: Cluster, report: Report, checks: list[Check]) -> Plan:
    """Waits, in a heal or a maintenance, for data that is moving. An error that no wait will mend ends the run."""
    errors = [check for check in checks if check.is_error]
    unexpected_errors = [error for error in errors if not error.is_about_old_keys]
    moving = _count_moving_groups(report)
    if moving:
        objects = report.groups.get("degraded_objects", 0) + report.groups.get("misplaced_objects", 0)
        waiting_for = f"{moving} placement groups to backfill ({objects} objects)"
    elif unexpected_errors:
        raise Refusal(f"Ceph reports {_listed(unexpected_errors)}{_advice_on_full_osds(report)}")
    elif errors and not cluster.record.pause:
        waiting_for = "the end of the upgrade, which replaces old keys"
    else:
        waiting_for = ""
    return Plan(
        waiting_for=waiting_for,
        warnings=[*_pause_warning(cluster), *_as_warnings(checks)],
        notes=[_status_line(report)],
        details={"ceph": summary(report)},
    )


def _is_waited_for(check: Check, pools_without_room: list[str]) -> bool:
    if check.code == "PG_AVAILABILITY" and pools_without_room:  # no wait makes their placement groups active
        return False
    return check.is_error or check.code in _SETTLING_CODES


def _listed(checks: list[Check]) -> str:
    return ", ".join(str(check) for check in checks)


def _as_warnings(checks: list[Check]) -> list[str]:
    return [f"Ceph warns of {check}" for check in checks]


def _pause_warning(cluster: Cluster) -> list[str]:
    warning = pause.state_of(cluster)
    return [warning] if warning else []


def _checks_to_clear(report: Report, checks: list[Check]) -> str:
    waiting_for = f"{_listed(checks)} to clear"
    if misplaced := report.groups.get("misplaced_objects"):  # as onto a full cluster's new disks
        waiting_for += f", while {misplaced} objects are yet to move"
    return waiting_for + _advice_on_full_osds(report)


def _advice_on_full_osds(report: Report) -> str:
    """Returns a sentence to append if full OSDs block recovery, or "".

    Backfill needs room only where it writes. Recovery from a young group's log needs it on all of its OSDs.
    """
    if "PG_RECOVERY_FULL" not in report.codes:
        return ""
    ratio = report.osd_map.get("full_ratio", 0.95)
    return (
        f". Full OSDs block recovery, even onto new disks: raise storage.fullRatio a little from {ratio:.3g}, "
        "and lower it again when the data has moved"
    )


def _pools_without_room(report: Report) -> list[str]:
    """Returns a warning for each pool that has fewer failure domains than its min_size."""
    warnings = []
    for name, pool in report.pools.items():
        domains = crush.copies_that_fit(pool, report)
        if domains is not None and domains < pool["min_size"]:
            warnings.append(
                f"the pool {name} cannot serve: it needs OSDs in {pool['min_size']} failure domains, and has {domains}"
            )
    return warnings


def _count_moving_groups(report: Report) -> int:
    states = report.groups.get("pgs_by_state", ())
    return sum(state["count"] for state in states if _MOVING_STATES.search(state["state_name"]))


def unsettled_groups(report: Report) -> str:
    """Says which placement groups to wait for, or "" if none is on its way to being active."""
    if not report.osds:
        return ""
    # The managers' numbers lag, so they count only once they cover every pool in the monitors' map.
    pool_count = len(report.pools)
    if report.groups.get("num_pools", 0) < pool_count or report.groups.get("num_pgs", 0) < pool_count:
        return "the new pools' placement groups to report"
    settling = 0
    for state in report.groups.get("pgs_by_state", ()):
        if _SETTLING_STATES.intersection(state["state_name"].split("+")):
            settling += state["count"]
    return f"{settling} placement groups to be active" if settling else ""


def _status_line(report: Report) -> str:
    osds_up = [osd for osd in report.osds.values() if osd.up]
    states = [f"{state['count']} {state['state_name']}" for state in report.groups.get("pgs_by_state", ())]
    return (
        f"{len(report.quorum)}/{len(report.monitors)} monitors in quorum; {len(osds_up)}/{len(report.osds)} OSDs up; "
        f"placement groups: {', '.join(states) or 'none'}"
    )


def summary(report: Report) -> Json:
    """Returns Ceph's health with the fields of Rook's `status.ceph`."""
    details = {
        check.code: {"severity": "HEALTH_ERR" if check.is_error else "HEALTH_WARN", "message": check.message}
        for check in report.checks
    }
    capacity = {
        "bytesTotal": report.groups.get("bytes_total", 0),
        "bytesUsed": report.groups.get("bytes_used", 0),
        "bytesAvailable": report.groups.get("bytes_avail", 0),
    }
    versions = {}
    for daemon_type, counts in report.versions.items():
        versions[daemon_type] = {str(version): count for version, count in counts.items()}
    return {
        "health": report.health,
        "fsid": report.fsid,
        "details": details,
        "capacity": capacity,
        "versions": versions,
    }
