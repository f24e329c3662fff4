"""Where an upgrade stops when the user has asked for a pause. A plan ends there too."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from .._core.objects import labels_of
from .._engine.actions import Apply
from .._engine.plan import Action, Plan
from . import names, rolling
from .cluster import Cluster, Site


def description(site: Site) -> str:
    """Empty if no pause is stored."""
    if not (pause := site.record.get("pause")):
        return ""
    if pause["osds"]:
        return f"after {pause['osds']} OSD{'s' if pause['osds'] > 1 else ''}"
    return f"after every {pause['after']}"


def state_of(site: Site) -> str:
    """For the end of a run and for `status`. Empty if no pause is stored."""
    if not (where := description(site)):
        return ""
    state = f"the upgrade is paused {where}; ceph_upgrade resumes it"
    checks = site.report.checks if site.report else ()
    if errors := [each.code for each in checks if each.is_error and each.code.startswith(rolling.EXPECTED_PREFIX)]:
        return f"{state}. Ceph is in HEALTH_ERR for {', '.join(errors)} until its end, which replaces the old keys"
    return state


def up_to_the_pause(cluster: Cluster, plan: Plan) -> Plan:
    """A step that waits for its turn foresees all its restarts. This leaves out those that are held up."""
    if cluster.resting_host:
        return replace(plan, later=[action for action in plan.later if not _restarted_stage(action)])
    if not cluster.record.get("pause"):
        return plan
    restarts = Counter(filter(None, map(_restarted_stage, plan.actions)))
    later = []
    for action in plan.later:
        if stage := _restarted_stage(action):
            restarts[stage] += 1
            allowed = rolling.allowance(cluster, stage)
            if allowed is not None and restarts[stage] > allowed:
                continue
        later.append(action)
    return replace(plan, later=later)


def _restarted_stage(action: Action) -> str:
    if isinstance(action, Apply) and action.verb == "restart":
        return labels_of(action.wanted).get(names.DAEMON_TYPE, "")
    return ""
