"""A cluster's state, whoever manages it."""

from __future__ import annotations

from ..._core.objects import Json, Ref
from ..._engine.context import Context
from ..._kube.diagnosis import find_troubles
from ..._kube.live import Live
from ..._kube.workloads import is_rolled_out
from ..cluster_wide.health import summary, unsettled_groups
from ..model.cluster import ExistingCluster
from ..model.observe import observe_existing
from ..model.protection import about_deleted_secrets
from ..model.report import Osd, Report
from ..restarts import pause


def cluster_status(ref: Ref, live: Live, context: Context) -> Json:
    cluster = observe_existing(ref, live, context, ask_ceph=True)
    context.warnings += [f"{ref}: {text}" for text in about_deleted_secrets(cluster.existing.values())]
    return status_as_observed(cluster, live)


def status_as_observed(cluster: ExistingCluster, live: Live) -> Json:
    if cluster.report:
        return _status_by_report(cluster, cluster.report)
    if cluster.all_daemons or cluster.other_owner:
        return _status_while_ceph_is_silent(cluster, live)
    absence = "deleted; its keys and data are kept" if cluster.record.deleting else "not applied"
    return {"ready": False, "phase": "Absent", "summary": absence}


def _status_while_ceph_is_silent(cluster: ExistingCluster, live: Live) -> Json:
    clauses = [f"waiting for {cluster.waiting_for_report}"]
    if trouble := next(find_troubles(live, cluster.all_daemons), None):
        clauses.append(f"{trouble.subject} {trouble.text}")
    return {"ready": False, "phase": "Progressing", "summary": "; ".join([*clauses, *_remarks(cluster)])}


def _status_by_report(cluster: ExistingCluster, report: Report) -> Json:
    osds = [osd for osd in report.osds.values() if not osd.destroyed]
    osds_up = len([osd for osd in osds if osd.up])
    osds_in = len([osd for osd in osds if osd.is_in])
    phase = _phase(cluster, report, osds)
    overview = (
        f"{_health(report)}, {len(report.quorum)}/{len(report.monitors)} mons, "
        f"mgr {report.managers.active or 'none'}, {osds_up}/{len(osds)} OSDs up, Ceph {_versions(report)}"
    )
    return {
        "ready": phase == "Ready",
        "phase": "Deleting" if cluster.record.deleting else phase,
        "summary": "; ".join([overview, *_remarks(cluster)]),
        "upgradePaused": bool(pause.state_of(cluster)),
        "ceph": summary(report),
        "quorum": list(report.quorum),
        "activeManager": report.managers.active,
        "osds": len(osds),
        "osdsUp": osds_up,
        "osdsIn": osds_in,
        "dashboard": report.managers.services.get("dashboard", ""),
    }


def _phase(cluster: ExistingCluster, report: Report, osds: list[Osd]) -> str:
    if report.health == "HEALTH_ERR":
        return "Failure"
    is_settled = (
        len(report.quorum) == len(report.monitors)
        and report.managers.available
        and all(osd.up for osd in osds if osd.is_in)
        and all(is_rolled_out(deployment) for deployment in cluster.all_daemons)
        and not unsettled_groups(report)
    )
    return "Ready" if is_settled else "Progressing"


def _health(report: Report) -> str:
    if not report.checks:
        return report.health
    codes = ", ".join(check.code for check in report.checks)
    return f"{report.health} ({codes})"


def _versions(report: Report) -> str:
    versions = {version for counts in report.versions.values() for version in counts}
    return " and ".join(str(version) for version in sorted(versions))


def _remarks(cluster: ExistingCluster) -> list[str]:
    """What a summary ends with: what Rook or another tool has to do with it, and a paused upgrade."""
    remarks = []
    if cluster.other_owner:
        remarks.append(f"managed by {cluster.other_owner}")
    elif cluster.inherited_daemons:
        remarks.append(f"{len(cluster.inherited_daemons)} daemons still run in Rook's pods")
    if paused := pause.state_of(cluster):
        remarks.append(paused)
    return remarks
