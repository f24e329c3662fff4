"""Whether the cluster serves, by Ceph's own account."""

from __future__ import annotations

import re

from .._core.errors import Refusal
from .._core.objects import Json
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.plan import Plan
from .._kube.live import Live
from . import crush, pause, rolling
from .cluster import Cluster, observe_cluster
from .report import Report
from .spec import CephClusterSpec
from .step import GATE_OPTIONS, ClusterStep, held_back

# Warnings that follow any start or restart by a few seconds.
_SETTLING = ("MON_DOWN", "MGR_DOWN", "PG_AVAILABILITY")
_SETTLING_STATES = {"unknown", "creating", "peering", "activating", "stale"}


class HealthStep(ClusterStep[Cluster]):
    options = {**ClusterStep.options, **GATE_OPTIONS}

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> Cluster:
        return observe_cluster(resource, live, context, ask_ceph=True)

    def plan(self, cluster: Cluster) -> Plan:
        if waiting := held_back(cluster, [], "manager"):
            return waiting
        report = cluster.report or Report()
        checks = [check for check in report.checks if check.code not in cluster.ignored_health_codes]
        if cluster.record.get("pause"):  # only the end of the upgrade clears these, so they are not waited for
            checks = [check for check in checks if not check.code.startswith(rolling.EXPECTED_PREFIX)]
        if cluster.healing or cluster.resting_host:
            return _after_healing(cluster, report)
        cramped = _pools_without_room(report)
        ignored = {*cluster.ignored_health_codes, *(["PG_AVAILABILITY"] if cramped else [])}
        obstacles = [
            check for check in checks if check.code not in ignored and (check.is_error or check.code in _SETTLING)
        ]
        waiting_for = f"{', '.join(map(str, obstacles))} to clear" if obstacles else ""
        if obstacles and (misplaced := report.groups.get("misplaced_objects")):  # as onto a full cluster's new disks
            waiting_for += f", while {misplaced} objects are yet to move"
        if obstacles:
            waiting_for += _way_out_of_fullness(report)
        if "PG_AVAILABILITY" not in ignored:
            waiting_for = waiting_for or unsettled_groups(report)
        return Plan(
            waiting_for=waiting_for,
            watch=cluster.all_daemons,
            warnings=[
                *filter(None, [pause.state_of(cluster)]),
                *cramped,
                *(f"Ceph warns of {check}" for check in checks if check not in obstacles),
            ],
            details={"ceph": summary(report)},
        )


def _after_healing(cluster: Cluster, report: Report) -> Plan:
    """Data that is moving is waited for. What no wait will mend is reported."""
    states = report.groups.get("pgs_by_state", ())
    moving = sum(
        each["count"]
        for each in states
        if re.search(r"backfill(ing|_wait)|recover(ing|y_wait)|peering", each["state_name"])
    )
    checks = [check for check in report.checks if check.code not in cluster.ignored_health_codes]
    of_upgrade = [check for check in checks if check.is_error and check.code.startswith(rolling.EXPECTED_PREFIX)]
    if not moving and (errors := [check for check in checks if check.is_error and check not in of_upgrade]):
        raise Refusal(f"Ceph reports {', '.join(map(str, errors))}{_way_out_of_fullness(report)}")
    left = report.groups.get("degraded_objects", 0) + report.groups.get("misplaced_objects", 0)
    by_state = ", ".join(f"{each['count']} {each['state_name']}" for each in states) or "none"
    up = sum(osd.up for osd in report.osds.values())
    ending = "the end of the upgrade, which replaces old keys" if of_upgrade and not cluster.record.get("pause") else ""
    return Plan(
        waiting_for=f"{moving} placement groups to backfill ({left} objects)" if moving else ending,
        warnings=[*filter(None, [pause.state_of(cluster)]), *(f"Ceph warns of {check}" for check in checks)],
        notes=[
            f"{len(report.quorum)}/{len(report.monitors)} monitors in quorum; {up}/{len(report.osds)} OSDs up; "
            f"placement groups: {by_state}"
        ],
        details={"ceph": summary(report)},
    )


def _way_out_of_fullness(report: Report) -> str:
    """Backfill needs room only where it writes. Recovery from a young group's log needs it on all of its OSDs."""
    if "PG_RECOVERY_FULL" not in report.codes:
        return ""
    ratio = report.osd_map.get("full_ratio", 0.95)
    return (
        f". Full OSDs block recovery, even onto new disks: raise storage.fullRatio a little from {ratio:.3g}, "
        "and lower it again when the data has moved"
    )


def _pools_without_room(report: Report) -> list[str]:
    """No wait makes these active."""
    room = {name: crush.copies_that_fit(pool, report) for name, pool in report.pools.items()}
    return [
        f"the pool {name} cannot serve: it needs OSDs in {pool['min_size']} failure domains, and has {room[name]}"
        for name, pool in report.pools.items()
        if (fit := room[name]) is not None and fit < pool["min_size"]
    ]


def unsettled_groups(report: Report) -> str:
    """The managers' numbers lag, so they count only once they cover every pool in the monitors' map."""
    if not report.osds:
        return ""
    if report.groups.get("num_pools", 0) < len(report.pools) or report.groups.get("num_pgs", 0) < len(report.pools):
        return "the new pools' placement groups to report"
    by_state = report.groups.get("pgs_by_state", ())
    count = sum(each["count"] for each in by_state if _SETTLING_STATES & set(each["state_name"].split("+")))
    return f"{count} placement groups to be active" if count else ""


def summary(report: Report) -> Json:
    """In the shape of Rook's `status.ceph`."""
    return {
        "health": report.health,
        "fsid": report.fsid,
        "details": {
            check.code: {"severity": "HEALTH_ERR" if check.is_error else "HEALTH_WARN", "message": check.message}
            for check in report.checks
        },
        "capacity": {
            name: report.groups.get(key, 0)
            for name, key in (
                ("bytesTotal", "bytes_total"),
                ("bytesUsed", "bytes_used"),
                ("bytesAvailable", "bytes_avail"),
            )
        },
        "versions": {
            kind: {str(version): count for version, count in counts.items()} for kind, counts in report.versions.items()
        },
    }
