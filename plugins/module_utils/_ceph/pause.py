"""Where an upgrade stops when the user has asked for a pause."""

from __future__ import annotations

from . import rolling
from .cluster import Site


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
