"""Which of Ceph's health errors hold restarts back, and whether a run waits for them to clear."""

from __future__ import annotations

from ..model.cluster import Cluster
from ..model.report import Check
from . import gate_exceptions
from .stages import outdated, stages_before

# New disks clear these.
_LACK_OF_ROOM = {"OSD_FULL", "PG_RECOVERY_FULL"}


def blocking_errors(cluster: Cluster) -> list[Check]:
    """The checks at the level HEALTH_ERR that forbid a restart."""
    if not cluster.report or gate_exceptions.spec_skips_health_errors(cluster):
        return []
    return [check for check in cluster.report.checks if check.is_error and not _is_excused(cluster, check)]


def _is_excused(cluster: Cluster, check: Check) -> bool:
    if gate_exceptions.health_error_clears_only_when_the_upgrade_ends(check):
        return True
    return gate_exceptions.user_ignores_this_health_error(cluster, check)


def health_obstacle(cluster: Cluster) -> str:
    """What a restart has to wait for because of health errors. Empty if there is none."""
    errors = blocking_errors(cluster)
    if not errors:
        return ""
    described = ", ".join(str(check) for check in errors)
    codes = ",".join(check.code for check in errors)
    return f"{described} to clear before a restart, or for -e ignore_health_codes={codes}"


def leaves_restarts_for_later(cluster: Cluster, daemon_type: str) -> bool:
    """Whether the run skips the restarts that an error holds back, and goes on to the steps that can mend it.

    An upgrade never does, because its stages depend on each other.
    """
    if outdated(cluster, daemon_type):
        return False
    if cluster.healing:
        return True
    comes_before_new_disks = daemon_type in stages_before("osd")
    lacks_room = any(check.code in _LACK_OF_ROOM for check in blocking_errors(cluster))
    return comes_before_new_disks and lacks_room


def condition_of_restarts(cluster: Cluster, daemon_type: str) -> str:
    """The "if" that a plan shows beside restarts that the run may skip. Empty if the run waits for them.

    They are still shown, because an earlier step, such as a higher full ratio, may yet clear the error.
    """
    errors = blocking_errors(cluster)
    if not errors or not leaves_restarts_for_later(cluster, daemon_type):
        return ""
    codes = ", ".join(check.code for check in errors)
    return f"Ceph no longer reports {codes} by then"
