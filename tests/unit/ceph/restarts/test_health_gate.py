"""The health errors that hold restarts and upgrades back."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.model.report import Check
from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.osd import deployments
from plugins.module_utils._ceph.programs.admin import summarise_placement_groups
from plugins.module_utils._core.objects import Ref
from tests.unit.ceph.world import (
    edited,
    monitors,
    osds,
    reporting,
    running,
    seat,
    targets,
    upgraded,
    with_objects,
)

RESTART_ALL = {"labels": {"all": {"a": "b"}}}


def with_error(cluster, code):
    return reporting(cluster, checks=(Check(code, True, "trouble"),))


def after_the_canary():
    cluster = upgraded(("mon", "mgr"))
    return with_objects(cluster, [deployments.deployment(cluster, seat(5))])


def with_one_new_monitor():
    cluster = upgraded(())
    return with_objects(cluster, [mon_objects.deployment(cluster, cluster.monitors[2])])


def test_damage_after_the_canary_stops_the_upgrade():
    sick = with_error(after_the_canary(), "PG_DAMAGED")
    assert targets(osds(sick).actions) == []
    assert "ignore_health_codes=PG_DAMAGED" in osds(sick).waiting_for
    assert targets(osds(replace(sick, ignored_health_codes=["PG_DAMAGED"])).actions) == [
        "restart osd-0",
        "restart osd-1",
    ]


@pytest.mark.parametrize("code", ["AUTH_INSECURE_SERVICE_KEY_TYPE", "DAEMON_OLD_VERSION"])
def test_errors_that_only_the_upgrade_clears_do_not_stop_it(code):
    assert targets(osds(with_error(after_the_canary(), code)).actions) == ["restart osd-0", "restart osd-1"]


def test_a_daemon_that_is_down_is_not_upgraded_past_the_gate():
    plan = monitors(with_error(reporting(with_one_new_monitor(), quorum=("b", "c")), "PG_DAMAGED"))
    assert targets(plan.actions) == []
    assert "PG_DAMAGED" in plan.waiting_for


def test_a_deleted_deployment_comes_back_while_the_gate_holds_the_upgrade():
    cluster = with_error(with_one_new_monitor(), "PG_DAMAGED")
    existing = {ref: body for ref, body in cluster.existing.items() if ref != Ref.of(cluster.daemons("mon")["b"])}
    assert targets(monitors(replace(cluster, existing=existing)).actions) == ["create mon-b"]


def test_a_power_cut_does_not_upgrade_all_monitors_at_once():
    cluster = with_one_new_monitor()
    dark = with_objects(cluster, [mon_objects.deployment(running(), each) for each in cluster.monitors[:2]], 0)
    assert targets(monitors(replace(dark, report=None)).actions) == []
    forced = edited(replace(dark, report=None), skipUpgradeChecks=True)
    assert targets(monitors(forced).actions) == ["update mon-a", "update mon-b"]


def test_restarts_that_wait_for_health_keep_neither_a_heal_nor_new_disks_waiting():
    cluster = edited(running(), **RESTART_ALL)
    for state in (with_error(cluster, "OSD_FULL"), replace(with_error(cluster, "PG_DAMAGED"), healing=True)):
        plan = monitors(state)
        assert (targets(plan.actions), plan.paused) == ([], True)
        assert [" if Ceph no longer reports " in str(action) for action in plan.later] == [True] * 3
    assert not monitors(with_error(cluster, "PG_DAMAGED")).paused


def test_a_manager_that_has_heard_of_no_placement_group_does_not_open_the_gate():
    counts = summarise_placement_groups({"pg_ready": False}, {"osds": [], "pools": [{"pg_num": 8}]})
    assert counts["outdated"] == 8
