"""A team's day, from a folder in git: plan, drift, apply, prune, history and rollback. The tests run in order."""

import copy
import json
import re

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster
from tests.integration.jaeger_support import jaeger, round_trip
from tests.integration.plan_check import play
from tests.integration.support import example, get, names, ok, refusal, secret
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
CEPH = f"CephCluster/{NAMESPACE}/rook-ceph"
POOL = example("ceph/pool.yaml")
SCREEN = 24


class Repository:
    def __init__(self, folder):
        self.folder = folder / "manifests"
        self.folder.mkdir()
        self.plan_file = folder / "plan.json"
        self.markdown = folder / "plan.md"
        self.variables = {"manifests": self.folder, "manifest_set": "platform", "prune": True}
        self.cluster = small_cluster()

    def commit(self, name, manifest):
        (self.folder / f"{name}.yaml").write_text(yaml.safe_dump(manifest))

    def edit_cluster(self, **spec):
        self.cluster["spec"] |= spec
        self.commit("cluster", self.cluster)

    def plan(self, **variables):
        run = ok(play("plan", dest=[self.plan_file, self.markdown], **self.variables, **variables))
        assert all("dryRun=All" in write.uri for write in run.writes), run.writes
        return run

    def apply(self, **variables):
        return play("apply", plan_file=self.plan_file, **self.variables, **variables)

    @property
    def totals(self):
        return json.loads(self.plan_file.read_text())["totals"]


@pytest.fixture(scope="module")
def git(tmp_path_factory):
    return Repository(tmp_path_factory.mktemp("git"))


def osd_pods():
    return {pod["metadata"]["uid"] for pod in support.pods("app=rook-ceph-osd")}


def memory_of_osds():
    pods = support.pods("app=rook-ceph-osd")
    return {pod["spec"]["containers"][0]["resources"].get("requests", {}).get("memory") for pod in pods}


def test_everything_comes_up_under_one_saved_plan(git):
    git.edit_cluster()
    git.commit("pool", POOL)
    git.commit("traces", jaeger("tracing"))
    git.commit("old-traces", jaeger("tracing", "old"))
    assert git.plan().says("Some of it is unverified")
    run = ok(git.apply())
    assert run.output.count("skipping") <= 2
    support.assert_healthy(3, 3)
    round_trip(jaeger("tracing"))
    git.content = support.write_object()
    assert git.plan(fail_on_changes=True).says("Plan: nothing to change.")


def test_a_small_edit_fits_on_a_screen_and_drift_makes_its_plan_stale(git):
    git.edit_cluster(resources={"osd": {"requests": {"memory": "300Mi"}}})
    git.commit("traces", jaeger("tracing", allInOne={"options": {"log-level": "debug"}}))
    output = git.plan().output
    text = output[output.index("Cluster: ") : output.index("\nwrote ")]
    print(text)
    assert len(text.splitlines()) <= SCREEN
    assert "restart 3 Deployments" in text
    assert text.count("pod.containers[*].resources.requests.memory") == 1
    assert (git.totals["restarted"], git.totals["destroyed"]) == (4, 0)
    admin_key = secret(NAMESPACE, "rook-ceph-mon")["ceph-secret"]
    assert admin_key not in git.plan_file.read_text() + git.markdown.read_text()

    ceph("config", "set", "global", "osd_pool_default_pg_num", "16")
    kubectl("-n", "tracing", "delete", "service", "traces-query")
    message = refusal(git.apply())
    assert "create Service tracing/traces-query" in message
    assert "osd_pool_default_pg_num" in message


def test_a_run_that_is_killed_in_the_roll_goes_on_under_the_same_plan(git):
    git.plan()
    before = osd_pods()
    first = start(command("apply", plan_file=git.plan_file, **git.variables)).read_until("OSDs 1 of 3")
    first.kill(whole_tree=True)
    assert ok(git.apply()).says("OSDs 2 of 2")
    assert (osd_pods() & before, memory_of_osds()) == (set(), {"300Mi"})
    assert "noout" not in ceph("osd", "dump")["flags"]
    git.plan(fail_on_changes=True)


def test_what_leaves_git_is_pruned_through_the_guards(git):
    support.toolbox("rados", "-p", "replicapool", "put", "precious", "-", stdin="data")
    (git.folder / "old-traces.yaml").unlink()
    (git.folder / "pool.yaml").unlink()
    handle = f"CephBlockPool/{NAMESPACE}/replicapool"
    assert f"confirm_delete={handle}" in refusal(play("plan", **git.variables))

    assert git.plan(confirm_delete=[handle]).says("Jaeger tracing/old, which has left the set")
    assert "replicapool" in ceph("osd", "pool", "ls")
    ok(git.apply(confirm_delete=[handle]))
    assert ("replicapool" in ceph("osd", "pool", "ls"), names("tracing", "deployments")) == (False, ["traces"])
    managed = ok(play("status")).stats["daytwo_status"]
    assert [(each["name"], each["ready"]) for each in managed] == [("rook-ceph", True), ("traces", True)]
    git.plan(fail_on_changes=True)


def test_history_shows_the_edit_and_a_rollback_undoes_it(git):
    assert ok(play("history", resource=CEPH)).says("spec.resources.osd.requests.memory: (none) -> 300Mi")
    ok(play("rollback", resource=CEPH, revision=1))
    assert "300Mi" not in memory_of_osds()
    ok(play("rollback", resource="Jaeger/tracing/traces", revision=1))
    assert "debug" not in json.dumps(get("tracing", "deployment/traces")["spec"])
    assert "fail_on_changes" in refusal(play("plan", fail_on_changes=True, **git.variables))


def test_an_upgrade_keeps_to_its_plan_and_cannot_be_rolled_back(git):
    git.edit_cluster(cephVersion=copy.deepcopy(small_cluster("v20.2.4")["spec"]["cephVersion"]))
    git.plan()
    ok(git.apply())
    message = refusal(play("rollback", resource=CEPH, revision=1), writes_nothing=False)
    assert re.search("downgrade|older", message), message
    assert [version.split()[2][:3] for version in ceph("versions")["overall"]] == ["20."]
    assert support.read_object() == git.content
