from dataclasses import replace

import pytest

from plugins.module_utils._ceph import mon_objects, osd_objects
from plugins.module_utils._ceph.cluster import Cluster
from plugins.module_utils._ceph.health import HealthStep
from plugins.module_utils._ceph.mgr import ManagerStep
from plugins.module_utils._ceph.osd import OsdState, OsdStep
from plugins.module_utils._ceph.osd_restarts import candidates
from plugins.module_utils._ceph.placement import place_monitors
from plugins.module_utils._ceph.report import Check
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, encoded
from plugins.module_utils._engine.probes import Phase, Probe
from plugins.module_utils._engine.record import Record
from plugins.module_utils._kube.scheduling import Node
from tests.unit.ceph_world import (
    NEW,
    NODES,
    REF,
    decide,
    edited,
    monitors,
    osds,
    reporting,
    running,
    targets,
    unborn,
    with_objects,
)

RESTART_ALL = {"labels": {"all": {"a": "b"}}}


def test_a_converged_cluster_plans_nothing():
    for plan in (monitors(running()), decide(ManagerStep(), Cluster, running()), osds(running())):
        assert (list(plan.actions), list(plan.later), plan.waiting_for) == ([], [], "")


def test_monitors_spread_over_zones_and_avoid_unfit_nodes():
    zones = {"a1": "a", "a2": "a", "a3": "a", "b1": "b", "b2": "b", "c1": "c", "c2": "c"}
    nodes = {name: Node(name, "10.0.0.1", {"topology.kubernetes.io/zone": zone}) for name, zone in zones.items()}
    nodes["b1"] = replace(nodes["b1"], cordoned=True)
    nodes["c1"] = replace(nodes["c1"], taints=({"key": "gpu", "effect": "NoSchedule"},))
    assert [each.node for each in place_monitors(unborn(nodes))] == ["a1", "b2", "c2"]
    tolerant = unborn(nodes, placement={"all": {"tolerations": [{"key": "gpu", "operator": "Exists"}]}})
    assert [each.node for each in place_monitors(tolerant)] == ["a1", "b2", "c1"]


def test_monitors_share_a_node_only_on_the_pod_network():
    crowded = unborn({"n0": NODES["n0"]}, mon={"allowMultiplePerNode": True})
    with pytest.raises(Refusal, match="the host network allows one per node"):
        place_monitors(crowded)
    assert [each.node for each in place_monitors(edited(crowded, network={"provider": ""}))] == ["n0"] * 3


def test_added_monitors_join_one_at_a_time():
    (action,) = monitors(edited(running(), mon={"count": 5})).actions
    assert action.reason == "mon.d on n3"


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


def test_a_record_from_a_newer_release_is_refused():
    secret = {"data": encoded({"format": "2"})}
    with pytest.raises(Refusal, match="upgrade this collection"):
        Record.among({Ref("Secret", "ns", "daytwo-cephcluster-c"): secret}, REF)


def test_a_monitor_that_is_down_does_not_begin_an_upgrade_past_the_health_gate():
    sick = reporting(running(), quorum=("a", "b"), checks=(Check("PG_DAMAGED", True, "damage"),))
    plan = monitors(edited(sick, cephVersion={"image": "new"}))
    assert (list(plan.actions), "PG_DAMAGED" in plan.waiting_for) == ([], True)


def test_a_manager_is_back_only_as_a_new_process():
    cluster = running()
    restarted = replace(cluster, record=Record(REF, {**cluster.record.values, "stopped_manager": 1}))
    assert decide(ManagerStep(), Cluster, restarted).waiting_for == "mgr.a to be in service"


def test_monitors_that_know_no_osd_do_not_get_them_pruned():
    with pytest.raises(Refusal, match="Do not wipe the disks"):
        osds(reporting(running(), osds={}))


@pytest.mark.parametrize(("selected", "expected"), [("sdb", []), ("sdc", ["delete Job ns/rook-ceph-osd-prepare-n3"])])
def test_a_job_that_has_not_started_follows_the_spec(selected, expected):
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "devices": [{"name": selected}]}]})
    job = osd_objects.job(cluster, "n3", [{"name": "/dev/sdb"}], ["/dev/sdb"])
    assert targets(decide(OsdStep(), OsdState, cluster, jobs={"n3": Probe(job, Phase.PENDING)}).actions) == expected


def test_a_survey_whose_log_is_gone_is_taken_again():
    job = osd_objects.job(running(), "n3", [], [])
    plan = decide(OsdStep(), OsdState, running(), jobs={"n3": Probe(job, Phase.SUCCEEDED, "half a li")})
    assert [str(action) for action in plan.actions] == ["delete Job ns/rook-ceph-osd-prepare-n3 (cut short)"]


def test_a_pool_with_too_few_hosts_is_named_and_not_waited_for():
    pools = {"pools": [{"pool_name": "wide", "size": 6, "min_size": 4, "crush_rule": 0}]}
    cluster = reporting(running(), osd_map=pools, checks=(Check("PG_AVAILABILITY", False, "inactive"),))
    plan = decide(HealthStep(), Cluster, cluster)
    assert plan.waiting_for == ""
    assert plan.warnings[0] == "the pool wide cannot serve: it needs OSDs in 4 failure domains, and has 3"
