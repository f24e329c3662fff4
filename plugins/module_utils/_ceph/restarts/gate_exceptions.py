"""When a restart does not wait at a gate: by the spec, by an option of the run, or because the gate could never open.

The other exceptions stand beside their rules:

- A daemon that is already down takes most changes at once (`counts_as_a_restart` in changes.py), and nothing waits for
  an OSD that `is_down_and_out`.
- Ceph is not asked about fewer than three monitors (../mon/step.py), nor about a metadata server with no standby
  (../services/filesystem/mds.py).
- A heal is not refused for unknown or too few nodes (../guards.py), nor for topology labels that CRUSH cannot hold
  (../osd/disks/provisioning.py).
"""

from __future__ import annotations

from ..model.cluster import Cluster
from ..model.report import Check

_OLD_VERSIONS = "DAEMON_OLD_VERSION"
_FEWEST_OSDS_TO_SPARE_ONE = 3


# skipUpgradeChecks alone


def spec_skips_health_errors(cluster: Cluster) -> bool:
    return cluster.spec.skip_upgrade_checks


def spec_skips_placement_group_reports(cluster: Cluster) -> bool:
    return cluster.spec.skip_upgrade_checks


def spec_skips_ok_to_stop_and_batches(cluster: Cluster) -> bool:
    return cluster.spec.skip_upgrade_checks


# skipUpgradeChecks, or continueUpgradeAfterChecksEvenIfNotHealthy


def spec_overrules_inactive_and_unclean_placement_groups(cluster: Cluster) -> bool:
    """Whether OSDs restart whatever the state of the placement groups, even with upgradeOSDRequiresHealthyPGs."""
    return _has_either_override(cluster)


def spec_overrules_ok_to_stop(cluster: Cluster) -> bool:
    """Whether a daemon stops although Ceph objects. A pool that cannot spare an OSD is then no obstacle either."""
    return _has_either_override(cluster)


def _has_either_override(cluster: Cluster) -> bool:
    spec = cluster.spec
    return spec.skip_upgrade_checks or spec.continue_upgrade_after_checks_even_if_not_healthy


# The option ignore_health_codes


def user_ignores_this_health_error(cluster: Cluster, check: Check) -> bool:
    return check.code in cluster.ignored_health_codes


# Gates that could never open


def health_error_clears_only_when_the_upgrade_ends(check: Check) -> bool:
    return check.is_about_old_keys or check.code == _OLD_VERSIONS


def too_few_osds_for_ok_to_stop(cluster: Cluster) -> bool:
    """Whether Ceph would never agree to stop an OSD. They then restart one at a time, whatever it answers."""
    return cluster.report is not None and len(cluster.report.osds) < _FEWEST_OSDS_TO_SPARE_ONE
