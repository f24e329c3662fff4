"""Where an upgrade stops when the user has asked for a pause."""

from __future__ import annotations

from ..._core.objects import Json
from ..._engine.plan import Plan
from ..model.cluster import Cluster, ExistingCluster
from ..record.cluster import Pause
from .stages import outdated, stages_before

PAUSED = Plan(waiting_for="the paused upgrade to be resumed with ceph_upgrade", paused=True)


def is_held_by_pause(pause: Pause | None, daemon_type: str) -> bool:
    """Whether a paused upgrade holds this stage back. A held daemon waits even if it is down."""
    if pause is None:
        return False
    if daemon_type == pause.after:
        return pause.osds != 0
    return pause.after in stages_before(daemon_type)


def restarts_allowed(cluster: Cluster, daemon_type: str) -> int | None:
    """How many more daemons of this stage the pause lets restart. None if it sets no limit."""
    pause = cluster.record.pause
    if pause is None or not is_held_by_pause(pause, daemon_type):
        return None
    if daemon_type != "osd":
        return 0
    upgraded = [osd for osd in cluster.daemons("osd").values() if image_of(osd) == cluster.image]
    return max(pause.osds - len(upgraded), 0)


def is_beyond_the_pause(cluster: Cluster, daemon_type: str) -> bool:
    """Whether the upgrade pauses before this stage. With an empty type, whether it pauses before its end."""
    for stage in stages_before(daemon_type):
        allowed = restarts_allowed(cluster, stage)
        if allowed is not None and len(outdated(cluster, stage)) > allowed:
            return True
    return False


def image_of(deployment: Json) -> str:
    return str(deployment["spec"]["template"]["spec"]["containers"][0]["image"])


def description(cluster: ExistingCluster) -> str:
    """Where the upgrade pauses, such as "after 2 OSDs". Empty if no pause is stored."""
    pause = cluster.record.pause
    if not pause:
        return ""
    if not pause.osds:
        return f"after every {pause.after}"
    plural = "s" if pause.osds > 1 else ""
    return f"after {pause.osds} OSD{plural}"


def state_of(cluster: ExistingCluster) -> str:
    """What the end of a run and `status` say about the pause. Empty if no pause is stored."""
    where = description(cluster)
    if not where:
        return ""
    state = f"the upgrade is paused {where}; ceph_upgrade resumes it"
    checks = cluster.report.checks if cluster.report else ()
    codes = [check.code for check in checks if check.is_error and check.is_about_old_keys]
    if codes:
        return f"{state}. Ceph is in HEALTH_ERR for {', '.join(codes)} until its end, which replaces the old keys"
    return state
