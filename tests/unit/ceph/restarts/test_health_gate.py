"""What may restart a daemon: the health gate, and the kubelet."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph import mon_objects, osd_objects
from plugins.module_utils._ceph.admin import Reply
from plugins.module_utils._ceph.cluster import Cluster
from plugins.module_utils._ceph.health import HealthStep
from plugins.module_utils._ceph.programs.admin import summarise_placement_groups
from plugins.module_utils._ceph.report import QUESTIONS, Check, Report
from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.diagnosis import _pod_troubles
from tests.unit.ceph_world import (
    decide,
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
    return with_objects(cluster, [osd_objects.deployment(cluster, seat(5))])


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


def seconds_to_a_kill(cluster):
    probes = [body["spec"]["template"]["spec"]["containers"][0]["livenessProbe"] for body in cluster.all_daemons]
    return [probe["periodSeconds"] * probe.get("failureThreshold", 3) for probe in probes]


def test_a_slow_daemon_is_given_many_minutes():
    assert min(seconds_to_a_kill(running())) >= 900


@pytest.mark.parametrize(
    ("given", "expected"),
    [({"initialDelaySeconds": 5}, 1200), ({"periodSeconds": 5}, 1200), ({"failureThreshold": 4}, 40)],
)
def test_only_a_users_own_threshold_shortens_that(given, expected):
    cluster = replace(edited(running(), healthCheck={"livenessProbe": {"osd": {"probe": given}}}), existing={})
    assert seconds_to_a_kill(with_objects(cluster, [osd_objects.deployment(cluster, seat(0))])) == [expected]


def test_a_manager_that_has_heard_of_no_placement_group_does_not_open_the_gate():
    counts = summarise_placement_groups({"pg_ready": False}, {"osds": [], "pools": [{"pg_num": 8}]})
    assert counts["outdated"] == 8


def test_a_time_out_does_not_get_the_dashboards_certificate_replaced():
    with pytest.raises(NotNow, match="timed out"):
        Report.of([*[Reply(0, "{}", "")] * (len(QUESTIONS) - 2), Reply(-110, "", "timed out"), Reply(-2, "", "")])


@pytest.mark.parametrize(("reason", "count"), [("Unknown", 0), ("Error", 1)])
def test_power_cuts_are_not_called_crashes(reason, count):
    container = {"name": "mon", "restartCount": 2, "state": {"terminated": {"exitCode": 255, "reason": reason}}}
    pod = {"kind": "Pod", "metadata": {"name": "p"}, "status": {"containerStatuses": [container]}}
    assert len(list(_pod_troubles(SimpleNamespace(client=None), pod))) == count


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
