"""A plan names every restart, stop and rotation of its run, and no other."""

import copy
import json
from dataclasses import replace

import pytest

from plugins.module_utils._ansible.handover import Handover
from plugins.module_utils._ceph.cluster_wide.config import ConfigState, ConfigStep
from plugins.module_utils._ceph.cluster_wide.health import HealthStep
from plugins.module_utils._ceph.lifecycle import status
from plugins.module_utils._ceph.lifecycle.maintenance import MaintenanceState, MaintenanceStep
from plugins.module_utils._ceph.mgr.step import ManagerStep
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._ceph.model.report import Check
from plugins.module_utils._ceph.upgrade.approval import UpgradeState, UpgradeStep
from plugins.module_utils._core.errors import NotNow
from plugins.module_utils._core.objects import merged
from plugins.module_utils._elasticweb.spec import ElasticWebSpec
from plugins.module_utils._engine.actions import Create
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.converge import apply_if_needed
from plugins.module_utils._engine.memory import Memory, open_journal
from plugins.module_utils._engine.plan import Plan
from plugins.module_utils._engine.record import Record
from plugins.module_utils._engine.record_keys import Key
from plugins.module_utils._engine.step import Step
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube import drift
from plugins.module_utils._kube.api_types import SECRET
from tests.integration.plan_check import Entry, lies
from tests.integration.witnesses import Seen, subject_of
from tests.unit.ceph.upgrade.test_key_rotation import TENTACLE, keys, on_reef, rotated
from tests.unit.ceph.world import (
    NODES,
    REF,
    after,
    decide,
    edited,
    monitors,
    on_host,
    osds,
    remembering,
    reporting,
    running,
    targets,
    upgraded,
    with_monitors,
)
from tests.unit.support.applying_cluster import fields_of
from tests.unit.support.small_cluster import SmallCluster, manifest

WEB = manifest("elasticweb.daytwo.io/v1", "ElasticWeb", "w", spec={"image": "a", "port": 30001})
WEB["spec"] |= {"singlePodQPS": 1, "totalQPS": 1}
CANARY = {"after": "osd", "osds": 1}


class NotesOfATest(Record):
    intent = Key(0)
    done = Key(False)


class Deciding(Step):
    """Runs any decision in the real loop."""

    kind, declaration = "ElasticWeb", ElasticWebSpec

    def __init__(self, decision):
        self.decision = decision

    def observe(self, resource, live, context):
        return NotesOfATest.among(live.owned(resource.ref, SECRET), resource.ref)

    def decide(self, resource, seen):
        return self.decision(seen)


class Steps(Deciding):
    def __init__(self, *decisions):
        self.decisions = decisions

    def run(self, context):
        return [Deciding(decision).run(context) for decision in self.decisions][-1]


def test_later_steps_plan_on_what_a_run_stores_before_it_acts():
    def first(record):
        thing = Create.of(manifest("v1", "ConfigMap", "thing"))
        return Plan(actions=[*record.remember("the intent", intent=1), thing], later=record.remember("it", done=True))

    cluster = SmallCluster(manifest("v1", "Namespace", "ns", namespace=""))
    steps = Steps(first, lambda record: Plan(details={"stored": dict(record.values)}))
    assert cluster.run(steps, [WEB], check=True)["resources"][0]["stored"] == {"format": 1, "intent": 1}
    assert cluster.writes == []


def silent(_record):
    raise NotNow("Ceph to answer")


@pytest.mark.parametrize(
    "decision", [silent, lambda _record: Plan(waiting_for="x", cannot_plan_without="Ceph to answer")]
)
def test_a_cluster_that_cannot_be_asked_gives_no_plan(decision):
    result = SmallCluster().run(Deciding(decision), [WEB], check=True)
    assert result["msg"] == "ElasticWeb ns/w: no plan can be made: it needs Ceph to answer"


def test_a_wait_is_a_line_of_the_plan():
    cluster = SmallCluster()
    cluster.run(Deciding(lambda _record: Plan(waiting_for="osd.1 to be up")), [WEB], check=True)
    assert cluster.said == ["ElasticWeb ns/w: would wait for osd.1 to be up"]


def test_a_silent_ceph_leaves_a_plan_only_where_the_run_starts_it():
    cluster = replace(edited(running(), cephConfig={"global": {"a": "1"}}), report=None, was_asked=True)
    assert decide(ConfigStep(), ConfigState, cluster).cannot_plan_without
    deleted = decide(ConfigStep(), ConfigState, replace(cluster, existing={}))
    assert (deleted.cannot_plan_without, bool(deleted.unverified)) == ("", True)


def restarts(cluster):
    plans = [monitors(cluster), decide(ManagerStep(), Cluster, cluster), osds(cluster)]
    found = targets(action for plan in plans for action in (*plan.actions, *plan.later))
    return [each.removeprefix("restart ") for each in found if each.startswith("restart")]


@pytest.mark.parametrize("is_probed", [True, False])
@pytest.mark.parametrize(
    ("pause", "expected"),
    [
        ({"after": "mon", "osds": 0}, ["mon-c", "mon-b", "mon-a"]),
        (CANARY, ["mon-c", "mon-b", "mon-a", "mgr-a", "osd-0"]),
    ],
)
def test_the_plan_of_an_upgrade_ends_at_its_pause(pause, expected, is_probed):
    cluster = edited(running(), cephVersion={"image": "new" if is_probed else "unseen"})
    upgrade = decide(UpgradeStep(), UpgradeState, cluster, pause=pause)
    *order, last = upgrade.details["upgradePlan"]
    assert [line.split()[0].replace(".", "-") for line in order] == expected
    assert last.startswith("pause after")
    assert f"{10 - len(expected)} more daemons" in last
    assert restarts(after(cluster, upgrade.actions)) == expected


def test_the_plan_of_an_upgrade_has_the_new_keys_and_their_restarts():
    unseen = edited(on_reef(), cephVersion={"image": "unseen"})
    probed = remembering(unseen, images={"unseen": {"version": TENTACLE, "pinned": "unseen"}})
    for cluster, condition in ((probed, ""), (unseen, ", if the image holds Ceph 19.2.6, 20.2.4 or later")):
        last = decide(UpgradeStep(), UpgradeState, cluster).details["upgradePlan"][-1]
        assert (
            last == f"new keys for the daemons, with one more restart of each that gets one (mon, mgr, osd){condition}"
        )
        plan = keys(cluster)
        assert rotated(plan)[:2] == ["mon.", "mgr.a"]
        restarts = [each.explanation for each in plan.later if each.verb == "restart"]
        assert restarts == [f"for its new key{condition}"] * 10
        assert bool(plan.unverified) == bool(condition)


def test_the_plan_of_a_maintenance_names_what_stops():
    decision = decide(MaintenanceStep(), MaintenanceState, running(), hostname="n0", entering=True)
    cluster = after(running(), decision.actions)
    found = targets(action for plan in (osds(cluster), monitors(cluster)) for action in (*plan.actions, *plan.later))
    assert {"stop osd-0", "stop osd-1", "stop mon-a", "set the flag noout on n0"} <= set(found)


def test_the_plan_of_a_maintenance_has_no_restart_that_waits_for_its_end():
    assert restarts(remembering(edited(running(), annotations={"all": {"a": "b"}}), maintenance="n0")) == []


def test_the_plan_of_a_failover_names_the_monitor_that_goes_and_its_successor():
    nodes = {name: node for name, node in NODES.items() if name != "n2"}
    plan = monitors(replace(reporting(running(), quorum=("a", "b")), healing=True, nodes=nodes), settle=True)
    assert {"retire mon.c", "create mon-d", "remove mon.c", "delete mon-c"} <= set(targets(plan.later))


def test_monitors_that_leave_are_named_before_the_image_is_probed_and_not_restarted():
    five = with_monitors(running(), [on_host(name, number) for number, name in enumerate("abcde")], 5)
    found = targets(monitors(edited(five, cephVersion={"image": "unseen"})).later)
    assert [each for each in found if each.endswith(("mon.e", "mon-e"))] == [
        "retire mon.e",
        "remove mon.e",
        "delete mon-e",
    ]


def test_a_paused_upgrade_says_why_health_is_in_error(monkeypatch):
    old_keys = Check("AUTH_INSECURE_SERVICE_KEY_TYPE", True, "old keys")
    cluster = reporting(remembering(upgraded(("mon", "mgr")), pause=CANARY), health="HEALTH_ERR", checks=(old_keys,))
    monkeypatch.setattr(status, "observe_existing", lambda *_arguments, **_options: cluster)
    summary = status.cluster_status(REF, None, Context({}, KINDS))["summary"]
    for text in (decide(HealthStep(), Cluster, cluster).warnings[0], summary):
        assert "the upgrade is paused after 1 OSD" in text
        assert "HEALTH_ERR for AUTH_INSECURE_SERVICE_KEY_TYPE until its end" in text


POD = {
    "nodeSelector": {"a": "1", "b": "2"},
    "hostNetwork": False,
    "containers": [
        {
            "name": "c",
            "args": ["a", "b"],
            "resources": {"limits": {"cpu": 0.5}},
            "env": [{"name": "IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
        }
    ],
}
DEPLOYMENT = manifest("apps/v1", "Deployment", "d", spec={"replicas": 3, "template": {"spec": POD}})


def as_the_server_has_it():
    live, fields = copy.deepcopy(drift.stamped(DEPLOYMENT)), fields_of(DEPLOYMENT)
    pod, owned = live["spec"]["template"]["spec"], fields["f:spec"]["f:template"]["f:spec"]
    del pod["hostNetwork"]
    pod["containers"][0] |= {"imagePullPolicy": "Always", "resources": {"limits": {"cpu": "500m"}}}
    pod["containers"][0]["env"][0]["valueFrom"]["fieldRef"]["apiVersion"] = "v1"
    pod["containers"].append({"name": "injected"})
    owned["f:nodeSelector"] = {}
    owned["f:containers"]['k:{"name": "c"}']["f:env"]['k:{"name": "IP"}']["f:valueFrom"]["f:fieldRef"] = {}
    return merged(
        live, {"metadata": {"managedFields": [{"manager": "daytwo", "operation": "Apply", "fieldsV1": fields}]}}
    )


@pytest.mark.parametrize(
    ("changes", "pod", "reason"),
    [
        ({"minReadySeconds": 1}, POD, ""),
        ({"replicas": 5}, POD, ""),
        ({"replicas": 1}, POD, "2 of its 3 pods stop"),
        ({"replicas": 0}, {**POD, "hostNetwork": True}, "its pods stop"),
        ({}, {**POD, "hostNetwork": True}, "its pods restart"),
        ({}, {**POD, "automountServiceAccountToken": False}, "its pods restart"),
        ({}, {**POD, "nodeSelector": {"a": "1"}}, "its pods restart"),
        ({}, {**POD, "containers": [{**POD["containers"][0], "args": ["a"]}]}, "its pods restart"),
        ({}, {**POD, "containers": [{**POD["containers"][0], "env": []}]}, "its pods restart"),
    ],
)
def test_an_update_says_what_it_does_to_the_pods(changes, pod, reason):
    wanted = {**DEPLOYMENT, "spec": {**DEPLOYMENT["spec"], **changes, "template": {"spec": pod}}}
    assert apply_if_needed(wanted, as_the_server_has_it()).reason == reason


def test_an_ordinary_module_has_the_runs_memory_and_adds_to_it():
    journal = open_journal()
    memory = Memory(journal, "run")
    memory.put(
        "manifests", {"resources": [], "objects": [], "default_namespace": "", "warnings": [], "are_accepted": True}
    )
    memory.put("holder", "this run")
    handover = Handover.of(memory, comes_back=True, playbook_pid=0)
    arrived = Handover.within(json.loads(json.dumps(handover.as_manifests())))
    context = Context({}, KINDS, memory=arrived.memory())
    assert (context.manifests.are_accepted, context.memory.spans_tasks) == (True, True)

    context.memory.put("learnt", "a password")
    report = arrived.report(context.memory)
    assert b"password" not in bytes.fromhex(report)
    handover.take_back(report, memory)
    assert (Memory(journal, "run").get("learnt"), Memory(journal, "another").get("learnt")) == ("a password", None)

    in_background = Handover.of(memory, comes_back=False, playbook_pid=0).memory()
    assert (in_background.get("holder"), in_background.get("manifests")["are_accepted"]) == (None, True)


RESTART = Entry("restart", "Deployment ns/a", "", False)


@pytest.mark.parametrize(
    ("plan", "reported", "seen", "lie"),
    [
        ([RESTART._replace(verb="update")], [], Seen(lost_pods={"Deployment ns/a"}), "lost pods"),
        ([RESTART], [], Seen(rollouts={"Deployment ns/a": 2}), "restarted 2 times"),
        ([], [], Seen(deleted={"Secret ns/a"}), "was deleted"),
        ([], [], Seen(in_ceph={"the pool p"}), "Ceph was told"),
        ([], ["wipe /dev/sdb on n1"], Seen(), "went on to wipe"),
        ([RESTART], ["restart Deployment ns/a"], Seen(), "did not happen"),
        ([Entry("delete", "the pool p", "", False)], ["delete the pool p"], Seen(in_ceph=set()), "did not happen"),
    ],
)
def test_the_integration_tests_notice_each_kind_of_lie(plan, reported, seen, lie):
    (found,) = lies(plan, reported, seen, is_complete=True)
    assert lie in found


def test_the_integration_tests_excuse_only_a_daemon_that_the_run_has_made_before():
    made, restarted = "create Deployment ns/rook-ceph-osd-4", "restart Deployment ns/rook-ceph-osd-4 (for its new key)"
    assert lies([], [made, "rotate the key of osd.4", restarted], Seen(), is_complete=True) == []
    assert len(lies([], [restarted, made, "rotate the key of osd.3"], Seen(), is_complete=True)) == 2


def test_the_integration_tests_accept_a_true_plan():
    plan = [RESTART, Entry("rotate", "the key of osd.1", "", True), Entry("delete", "the pool p", "", False)]
    logged = """entity='client.admin' cmd='[{"prefix": "osd pool rm", "pool": "p"}]': finished"""
    seen = Seen(lost_pods={"Deployment ns/a"}, in_ceph={subject_of(logged)})
    assert lies(plan, ["restart Deployment ns/a (why)"], seen, is_complete=True) == []
