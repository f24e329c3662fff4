"""A cluster's state, whoever manages it."""

from __future__ import annotations

from .._core.objects import Json, Ref
from .._engine.context import Context
from .._kube.diagnosis import find_troubles
from .._kube.live import Live
from .._kube.workloads import is_rolled_out
from . import pause
from .cluster import observe_site
from .health import summary, unsettled_groups
from .protection import about_deleted_secrets


def cluster_status(ref: Ref, live: Live, context: Context) -> Json:
    site = observe_site(ref, live, context, ask_ceph=True)
    context.warnings += [f"{ref}: {text}" for text in about_deleted_secrets(site.existing.values())]
    report, managed = site.report, f"; managed by {site.rival}" if site.rival else ""
    paused = f"; {state}" if (state := pause.state_of(site)) else ""
    if not report:
        if not site.all_daemons and not site.rival:
            kept = "deleted; its keys and data are kept" if site.record.get("deleting") else "not applied"
            return {"ready": False, "phase": "Absent", "summary": kept}
        trouble = next(find_troubles(live, site.all_daemons), None)
        cause = f"; {trouble.subject} {trouble.text}" if trouble else ""
        return {
            "ready": False,
            "phase": "Progressing",
            "summary": f"waiting for {site.silence}{cause}{managed}{paused}",
        }
    osds = [osd for osd in report.osds.values() if not osd.destroyed]
    up = sum(osd.up for osd in osds)
    versions = sorted({version for counts in report.versions.values() for version in counts})
    in_service = (
        len(report.quorum) == len(report.monitors)
        and report.managers.available
        and all(osd.up or not osd.is_in for osd in osds)
    )
    is_settled = in_service and all(map(is_rolled_out, site.all_daemons)) and not unsettled_groups(report)
    phase = "Failure" if report.health == "HEALTH_ERR" else "Ready" if is_settled else "Progressing"
    codes = f" ({', '.join(check.code for check in report.checks)})" if report.checks else ""
    return {
        "ready": phase == "Ready",
        "phase": "Deleting" if site.record.get("deleting") else phase,
        "summary": (
            f"{report.health}{codes}, {len(report.quorum)}/{len(report.monitors)} mons, "
            f"mgr {report.managers.active or 'none'}, {up}/{len(osds)} OSDs up, "
            f"Ceph {' and '.join(map(str, versions))}{managed}{paused}"
        ),
        "upgradePaused": bool(paused),
        "ceph": summary(report),
        "quorum": list(report.quorum),
        "activeManager": report.managers.active,
        "osds": len(osds),
        "osdsUp": up,
        "osdsIn": sum(osd.is_in for osd in osds),
        "dashboard": report.managers.services.get("dashboard", ""),
    }
