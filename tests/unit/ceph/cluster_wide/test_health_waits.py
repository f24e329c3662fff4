"""What the wait for health waits for, and what it only names."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.cluster_wide.health import HealthStep
from plugins.module_utils._ceph.model.admin import Reply
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._ceph.model.report import QUESTIONS, Check, Report
from plugins.module_utils._core.errors import NotNow, Refusal
from tests.unit.ceph.world import (
    decide,
    reporting,
    running,
)


def test_a_pool_with_too_few_hosts_is_named_and_not_waited_for():
    pools = {"pools": [{"pool_name": "wide", "size": 6, "min_size": 4, "crush_rule": 0}]}
    cluster = reporting(running(), osd_map=pools, checks=(Check("PG_AVAILABILITY", False, "inactive"),))
    plan = decide(HealthStep(), Cluster, cluster)
    assert plan.waiting_for == ""
    assert plan.warnings[0] == "the pool wide cannot serve: it needs OSDs in 4 failure domains, and has 3"


def with_error(cluster, code):
    return reporting(cluster, checks=(Check(code, True, "trouble"),))


def test_a_time_out_does_not_get_the_dashboards_certificate_replaced():
    with pytest.raises(NotNow, match="timed out"):
        Report.of([*[Reply(0, "{}", "")] * (len(QUESTIONS) - 2), Reply(-110, "", "timed out"), Reply(-2, "", "")])


def test_data_that_moves_onto_new_disks_counts_as_progress():
    def waiting_for(misplaced):
        cluster = reporting(with_error(running(), "OSD_FULL"), groups={"misplaced_objects": misplaced})
        return decide(HealthStep(), Cluster, cluster).waiting_for

    assert waiting_for(0) == "OSD_FULL (trouble) to clear"
    assert waiting_for(7) == "OSD_FULL (trouble) to clear, while 7 objects are yet to move"


def test_recovery_that_full_osds_block_is_reported_with_the_way_on():
    cluster = with_error(running(), "PG_RECOVERY_FULL")
    assert "raise storage.fullRatio a little from 0.95" in decide(HealthStep(), Cluster, cluster).waiting_for
    with pytest.raises(Refusal, match=r"raise storage\.fullRatio"):
        decide(HealthStep(), Cluster, replace(cluster, healing=True))
