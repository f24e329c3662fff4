"""Which daemon restarts when, and what holds it back."""

from dataclasses import replace

from plugins.module_utils._ceph.mgr.step import ManagerStep
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._ceph.model.report import Check
from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.restarts.osd_batches import candidates
from tests.unit.ceph.world import (
    NEW,
    decide,
    edited,
    monitors,
    osds,
    remembering,
    reporting,
    running,
    targets,
    upgraded,
    with_objects,
    with_osd,
)


def test_a_pause_shows_and_holds_even_for_a_daemon_that_is_down():
    cluster = remembering(upgraded(("mon", "mgr")), pause={"after": "mgr", "osds": 0})
    assert (list(osds(cluster).actions), osds(cluster).paused) == ([], True)
    assert not osds(with_osd(cluster, 0, up=False)).actions
    assert targets(osds(remembering(cluster, pause={"after": "osd", "osds": 1})).actions) == ["restart osd-0"]


RESTART_ALL = {"labels": {"all": {"a": "b"}}}


def test_monitors_restart_one_at_a_time_with_the_leader_last():
    cluster = edited(running(), **RESTART_ALL)
    plan = monitors(cluster)
    assert targets(plan.actions) == ["restart mon-c"]
    assert sorted(targets(plan.later)) == ["restart mon-a", "restart mon-b"]
    restarting = with_objects(cluster, [plan.actions[0].wanted], available=0)
    assert (list(monitors(restarting).actions), monitors(restarting).waiting_for) == ([], "mon.c to be in service")
    assert not monitors(cluster, objection="not enough").actions


def test_a_daemon_that_is_down_takes_its_fix_at_once():
    down = with_objects(running(), [mon_objects.deployment(running(), running().monitors[0])], available=0)
    assert targets(monitors(edited(reporting(down, quorum=("b", "c")), **RESTART_ALL)).actions) == ["update mon-a"]


def test_no_monitor_restarts_on_one_sides_word_that_it_is_down():
    cluster = edited(running(), **RESTART_ALL)
    all_unready = with_objects(
        cluster, [mon_objects.deployment(running(), each) for each in cluster.monitors], available=0
    )
    for doubtful in (replace(cluster, report=None), all_unready):
        assert not monitors(doubtful).actions


def test_a_health_error_holds_restarts_unless_it_is_allowed():
    sick = reporting(edited(running(), **RESTART_ALL), checks=(Check("PG_DAMAGED", True, "damage"),))
    assert "ignore_health_codes=PG_DAMAGED" in monitors(sick).waiting_for
    assert monitors(replace(sick, ignored_health_codes=["PG_DAMAGED"])).actions
    assert monitors(edited(sick, skipUpgradeChecks=True)).actions


def test_later_stages_do_not_run_ahead_of_the_monitors_version():
    cluster = edited(running(), cephVersion={"image": "new"})
    relabelled = with_objects(cluster, [mon_objects.deployment(cluster, each) for each in cluster.monitors])
    for state in (cluster, relabelled):
        for plan in (decide(ManagerStep(), Cluster, state), osds(state)):
            assert (list(plan.actions), plan.blocked) == ([], state is cluster)
            assert plan.waiting_for.startswith("every mon to")
    reported = reporting(relabelled, versions={**cluster.report.versions, "mon": {NEW: 3}})
    assert targets(decide(ManagerStep(), Cluster, reported).actions) == ["restart mgr-a"]
    assert osds(reported).blocked


def test_osds_restart_a_host_at_a_time_where_ceph_allows_it():
    cluster = edited(running(), labels={"osd": {"a": "b"}})
    assert targets(osds(cluster).actions) == ["restart osd-0", "restart osd-1"]
    assert targets(osds(cluster, {(0, 1): "no"}).actions) == ["restart osd-0"]
    assert "safe to stop (no)" in osds(cluster, dict.fromkeys(candidates(cluster, range(6)), "no")).waiting_for
    assert osds(cluster, outdated=2).waiting_for == "2 placement groups to report again"
    assert osds(cluster, unclean=1).actions
    assert not osds(edited(cluster, upgradeOSDRequiresHealthyPGs=True), unclean=1).actions


def test_a_monitor_that_is_down_does_not_begin_an_upgrade_past_the_health_gate():
    sick = reporting(running(), quorum=("a", "b"), checks=(Check("PG_DAMAGED", True, "damage"),))
    plan = monitors(edited(sick, cephVersion={"image": "new"}))
    assert (list(plan.actions), "PG_DAMAGED" in plan.waiting_for) == ([], True)
