"""Daemons that are down, and Ceph's health checks. Each is shown by itself only if no cause accounts for it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._core.objects import Json, Ref, dig
from ..._core.secrets.redaction import masked_message
from ..._engine.doctor.findings import Depth, Finding, Remedy, Severity
from ..._engine.doctor.parts import unready_among
from ..._kube.workloads import pod_is_ready
from ..model.report import Check, Report
from ..osd.placement import deployed_osds
from .osds import is_left_over
from .state import CephState

# The health checks that follow when a daemon of each type is down.
_CHECKS_THAT_FOLLOW = {
    "mon": re.compile(r"MON_DOWN"),
    "mgr": re.compile(r"MGR_DOWN"),
    "osd": re.compile(r"OSD_(\w+_)?DOWN|PG_DEGRADED|PG_AVAILABILITY|SLOW_OPS|OSD_SLOW_PING_TIME_\w+|MDS_SLOW_\w+"),
    "mds": re.compile(r"FS_DEGRADED|FS_WITH_FAILED_MDS|MDS_ALL_DOWN|MDS_INSUFFICIENT_STANDBY|MDS_UP_LESS_THAN_MAX"),
}
# A maintenance is let in only if Ceph serves without that node, so it does not account for these.
_HARM_TO_CLIENTS = re.compile(r"PG_AVAILABILITY|SLOW_OPS|MDS_SLOW_\w+")
_MOST_DETAILS = 5


def _daemons_down(state: CephState, report: Report) -> dict[str, list[str]]:
    """Their ids by type, as Ceph sees it."""
    return {
        "mon": [name for name in report.monitors if name not in report.quorum],
        "mgr": [] if report.managers.available else sorted(state.daemons("mgr")),
        "osd": [str(osd.id) for osd in report.osds.values() if not osd.up and not is_left_over(state, osd)],
        "mds": [name for name in sorted(state.daemons("mds")) if name not in report.mds_states],
    }


def daemons_that_are_down(state: CephState) -> Iterator[Finding]:
    if not state.report or state.other_owner:
        return
    for daemon_type, daemon_ids in _daemons_down(state, state.report).items():
        for daemon_id in daemon_ids:
            pods = state.pods_of_daemon(daemon_type, daemon_id)
            why, remedy = _why_it_is_down(state, daemon_type, daemon_id, pods)
            yield Finding(
                code="daemon-down",
                severity=Severity.ERROR,
                depth=Depth.DAEMON,
                resources=[state.ref],
                cause=f"{daemon_type}.{daemon_id} is down: {why}",
                remedies=[remedy],
                about=frozenset([state.deployment_ref(daemon_type, daemon_id)]),
                explains=unready_among(pods) | {state.ref},
            )


def _why_it_is_down(state: CephState, daemon_type: str, daemon_id: str, pods: list[Json]) -> tuple[str, Remedy]:
    deployment = state.daemons(daemon_type).get(daemon_id)
    heal = Remedy("This starts it again, or says why it cannot:", state.playbook("ceph_heal"))
    if not deployment:
        return "it has no Deployment", heal
    if dig(deployment, "spec", "replicas") == 0:
        return "its Deployment is scaled to 0", heal
    logs = Remedy("See its log:", state.logs(daemon_type, daemon_id))
    if any(pod_is_ready(pod) for pod in pods):
        return "its pod is still ready, so its node or its network may just have failed", logs
    return "its pod is not ready, and may only be starting", logs


def health_checks(state: CephState) -> Iterator[Finding]:
    if not state.report:
        return
    for check in state.report.checks:
        details = [masked_message(line) for line in state.details_of(check.code)]
        if len(details) > _MOST_DETAILS:
            details = [*details[:_MOST_DETAILS], f"... and {len(details) - _MOST_DETAILS} more"]
        is_an_outage = check.is_error or check.code == "PG_AVAILABILITY"
        yield Finding(
            code="ceph-health",
            severity=Severity.ERROR if is_an_outage else Severity.WARNING,
            depth=Depth.SYMPTOM,
            resources=[state.ref],
            cause=f"Ceph reports {masked_message(str(check))}",
            evidence=details,
            remedies=[_remedy_for(check, state)],
            about=_daemons_behind(check, state, state.report) or state.checks(check.code),
            explains=frozenset([state.ref] if is_an_outage else ()),
            as_symptom=masked_message(str(check)),
        )


def _daemons_behind(check: Check, state: CephState, report: Report) -> frozenset[Ref]:
    down = frozenset(
        state.deployment_ref(daemon_type, daemon_id)
        for daemon_type, daemon_ids in _daemons_down(state, report).items()
        if _CHECKS_THAT_FOLLOW[daemon_type].fullmatch(check.code) and not state.other_owner
        for daemon_id in daemon_ids
    )
    if not state.host_in_maintenance or not _HARM_TO_CLIENTS.fullmatch(check.code):
        return down
    stopped = [osd for osd in deployed_osds(state) if osd.hostname == state.host_in_maintenance]
    return down - {state.deployment_ref("osd", osd.id) for osd in stopped}


def _remedy_for(check: Check, state: CephState) -> Remedy:
    if check.code in ("RECENT_CRASH", "RECENT_MGR_MODULE_CRASH"):
        return Remedy("When you have looked into the crashes, clear the warning:", state.ceph("crash", "archive-all"))
    if check.is_about_old_keys and not check.is_error:
        return state.commands.apply("Rotate the keys, or mute this under healthCheck.muteHealthWarning. Then apply:")
    return Remedy("The doctor knows no cause for this. See all that Ceph says:", state.ceph("health", "detail"))
