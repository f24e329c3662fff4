"""The scheduled heal and the upgrade workflow, launched as AWX would. The tests run in order."""

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration.awx_support import awx_for
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster
from tests.integration.support import eventually, get, ok, secret
from tests.lab.processes import kubectl
from tests.tools.awx_jobs import DATA

pytestmark = pytest.mark.long

ANSWERS = {"manifests": "cluster.yaml", "wait_timeout": 200}
(HEAL,) = DATA["schedules"]


def commit(awx, image, **spec):
    manifest = small_cluster(image)
    manifest["spec"] |= spec
    (awx.project / "cluster.yaml").write_text(yaml.safe_dump(manifest))


@pytest.fixture(scope="module")
def awx(tmp_path_factory):
    """Three OSDs are the fewest that keep serving while a canary restarts."""
    awx = awx_for(NAMESPACE, tmp_path_factory.mktemp("awx"), "clusterrolebinding", "cluster-admin")
    commit(awx, "v18.2.7")
    ok(awx.plan_and_apply(**ANSWERS))
    return awx


def releases():
    """By Ceph's own report, how many daemons of each type run each major release."""
    # The toolbox may just have been replaced.
    versions = eventually(lambda: ceph("versions"))
    return {
        kind: {int(text.split()[2].partition(".")[0]): count for text, count in versions[kind].items()}
        for kind in ("mon", "mgr", "osd")
    }


def state():
    return support.daemon_uids(), secret(NAMESPACE, "daytwo-cephcluster-rook-ceph")


def advance(nodes, expected):
    name, job = next(nodes)
    assert name == expected
    return job


def test_the_schedule_heals(awx):
    assert ok(awx.run_schedule(HEAL)).changed == 0
    kubectl("-n", NAMESPACE, "delete", "deploy/rook-ceph-osd-1", "--cascade=foreground")
    assert "create Deployment rook-ceph/rook-ceph-osd-1" in ok(awx.run_schedule(HEAL)).output
    assert get(NAMESPACE, "deploy/rook-ceph-osd-1")["status"]["readyReplicas"] == 1
    eventually(lambda: ceph("status")["osdmap"]["num_up_osds"] == 3)


def test_a_manifest_that_changes_during_the_approval_is_refused(awx):
    before = state()
    commit(awx, "v20.2.4")
    nodes = awx.launch_upgrade(**ANSWERS)
    digest = ok(advance(nodes, "plan")).artifacts["plan_digest"]
    advance(nodes, "approve-plan")
    commit(awx, "v20.2.4", skipUpgradeChecks=True)
    refused = advance(nodes, "monitors-and-managers")
    assert refused.failed, refused.output
    assert f"the plan has changed since {digest} was approved" in refused.message
    assert list(nodes) == []
    assert state() == before


def test_the_workflow_upgrades_stage_by_stage(awx):
    content = support.write_object()
    commit(awx, "v20.2.4")
    nodes = awx.launch_upgrade(**ANSWERS)
    plan = ok(advance(nodes, "plan")).artifacts
    *restarts, last = plan["upgrade_plan"]
    assert [step.partition(".")[0] for step in restarts] == ["mon"] * 3 + ["mgr"] + ["osd"] * 3
    assert last.startswith("new keys for the daemons, with one more restart")
    advance(nodes, "approve-plan")
    assert releases() == {"mon": {18: 3}, "mgr": {18: 1}, "osd": {18: 3}}

    ok(advance(nodes, "monitors-and-managers"))
    eventually(lambda: releases() == {"mon": {20: 3}, "mgr": {20: 1}, "osd": {18: 3}})

    (status,) = ok(advance(nodes, "canary")).artifacts["daytwo_status"]
    assert not status["ready"]
    assert status["planDigest"] != plan["plan_digest"], "the plan has shrunk, and its approval must still hold"
    advance(nodes, "approve-rest")
    ok(awx.run_schedule(HEAL))  # it goes on firing while the approval waits
    eventually(lambda: releases()["osd"] == {18: 2, 20: 1})

    rest = ok(advance(nodes, "rest"))
    assert rest.variables["plan_digest"] == plan["plan_digest"]
    assert [each["ready"] for each in rest.artifacts["daytwo_status"]] == [True]
    assert list(nodes) == []
    eventually(lambda: releases() == {"mon": {20: 3}, "mgr": {20: 1}, "osd": {20: 3}})
    assert ceph("osd", "dump")["require_osd_release"] == "tentacle"
    assert support.read_object() == content
