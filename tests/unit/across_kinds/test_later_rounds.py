"""A run plans again after each change. The plan has to show what those later rounds do, and no more."""

from dataclasses import replace

from plugins.module_utils._ceph.mgr import objects as mgr_objects
from plugins.module_utils._ceph.mgr.step import ManagerStep
from plugins.module_utils._ceph.model import ciphers
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._ceph.model.report import Check
from plugins.module_utils._ceph.mon import joining
from plugins.module_utils._ceph.osd import drains, inventory, recovery_watcher
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._opsmanager.steps import application
from tests.unit.ceph.world import decide, edited, monitors, osds, reporting, running, with_objects, with_osd
from tests.unit.opsmanager import world as om

BUDGETS = {"disruptionManagement": {"managePodBudgets": True}}


def lines(plan, verb):
    return [str(action) for action in plan.all_actions if action.verb == verb]


def test_the_monitors_budget_goes_when_too_few_are_left():
    cluster = edited(running(), **BUDGETS)
    cluster = with_objects(
        cluster, [each.wanted for each in joining.update_supporting_objects(cluster, cluster.monitors)]
    )
    deletions = lines(monitors(edited(cluster, mon={"count": 1})), "delete")
    assert "delete PodDisruptionBudget ns/rook-ceph-mon-pdb (no longer wanted)" in deletions


def with_a_dead_osd():
    cluster = with_osd(edited(running(4, 1), **BUDGETS), 3, up=False, is_in=False)
    seats = inventory.osds_to_run(OsdState(**cluster.as_fields()))
    return with_objects(cluster, [*drains.budget(cluster, seats), *recovery_watcher.objects(cluster)])


def test_a_new_pod_may_bring_a_dead_osd_back_into_the_budget():
    plan = osds(edited(with_a_dead_osd(), annotations={"all": {"a": "b"}}))
    possible = {(action.verb, action.target.rpartition("/")[2]) for action in plan.may_also}
    assert {("update", "rook-ceph-osd"), ("delete", "rook-ceph-osd-written-off")} <= possible


def test_the_budget_of_a_dead_osd_goes_with_it():
    plan = osds(with_a_dead_osd(), confirmed=[3], safe=[3])
    assert "update PodDisruptionBudget ns/rook-ceph-osd" in lines(plan, "update")
    assert lines(plan, "delete") == [
        "delete Deployment ns/rook-ceph-osd-3 (no longer wanted)",
        "delete PodDisruptionBudget ns/rook-ceph-osd-written-off (no longer wanted)",
    ]


def test_an_osd_that_is_removed_is_not_restarted():
    three_nodes = {"useAllNodes": False, "nodes": [{"name": f"n{number}"} for number in range(3)]}
    plan = osds(edited(running(4, 1), annotations={"all": {"a": "b"}}, storage=three_nodes), confirmed=[3])
    assert lines(plan, "purge") == ["purge osd.3"]
    assert lines(plan, "restart") == [f"restart Deployment ns/rook-ceph-osd-{n} (its pod changes)" for n in range(3)]


def test_a_manager_goes_only_if_the_restart_before_that_can_be_made():
    cluster = edited(running(), mgr={"count": 2})
    cluster = with_objects(cluster, [mgr_objects.deployment(cluster, name) for name in "ab"])
    managers = replace(cluster.report.managers, processes={"a": 1, "b": 2})
    full = reporting(edited(cluster, mgr={"count": 1}), managers=managers, checks=(Check("OSD_FULL", True, "full"),))
    deletion = "delete Deployment ns/rook-ceph-mgr-b (no longer wanted, if Ceph no longer reports OSD_FULL by then)"
    assert deletion in lines(decide(ManagerStep(), Cluster, full), "delete")


def test_a_type_of_key_is_withdrawn_only_if_nothing_has_it_after_the_rotation():
    cluster = edited(running(), security={"cephx": {"allowedCiphers": ["aes256k"]}})
    cluster = reporting(cluster, monitor_map={"auth_allowed_ciphers": [{"name": "aes"}, {"name": "aes256k"}]})
    assert lines(ciphers.withdrawal(cluster, {}, are_changing=True), "stop") == [
        "stop accepting keys of the type aes (if no key and no ticket has it by then)"
    ]


def test_a_disabled_mongod_stops_and_holds_up_every_restart():
    disabled = {"automationConfig": {"processes": [{"name": "om-db-2", "disabled": True}]}}
    state = om.asking(om.running(om.spec()), om.spec({**disabled, "members": 4, "podSpec": {"memory": "2Gi"}}))
    plan = om.appdb_plan(state)
    assert lines(plan, "stop") == ["stop the mongod of om-db-2 (automationConfig disables it)"]
    assert lines(plan, "restart") == []
    assert application.ApplicationStep().plan(state).all_actions == []


def test_going_back_to_the_template_that_a_member_still_has_does_not_restart_it():
    state = om.running(om.spec())
    wrong = om.running(om.spec({"podSpec": {"memory": "2Gi"}})).central.live("StatefulSet", "om-db")
    wrong["status"]["updateRevision"] = "the wrong one"
    plan = om.appdb_plan(om.holding(state, objects=[wrong]))
    assert (len(lines(plan, "update")), lines(plan, "restart")) == (1, [])
