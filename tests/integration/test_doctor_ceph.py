"""Each of Ceph's causes is brought about, named, and mended as the doctor says. The tests run in order."""

import json
import re
from pathlib import Path

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.doctor_support import assert_no_finding, codes, findings, follow, only_finding, unpacked
from tests.integration.plan_check import play
from tests.integration.support import create, eventually, example, ok, refusal, secret
from tests.integration.test_ceph_full_cluster import fill_up, set_full_ratio
from tests.integration.writers import POOL
from tests.lab import nodes, programs
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl, run

pytestmark = pytest.mark.long
CLUSTER = f"CephCluster/{NAMESPACE}/rook-ceph"
FAST_CLOCK = Path(__file__).with_name("fast_clock.c")


@pytest.fixture(scope="module")
def manifest(lab):
    cluster = support.small_cluster()
    cluster["spec"]["network"] = {"provider": "host"}
    # So that the machine's own disk gives no warning.
    cluster["spec"]["cephConfig"]["mon"] = {"mon_data_avail_warn": "1"}
    cluster["spec"]["cephConfig"]["osd"] = {"osd_mclock_profile": "high_recovery_ops"}
    ok(play("apply", manifests=[cluster, POOL]))
    return cluster


@pytest.fixture(autouse=True)
def is_healthy_afterwards(manifest):
    yield
    assert_no_finding(seconds=300)


def daemon_on(node, daemon_type):
    (pod,) = [pod for pod in support.pods(f"app=rook-ceph-{daemon_type}") if pod["spec"]["nodeName"] == node]
    return pod["metadata"]["labels"]["ceph_daemon_id"]


def test_a_healthy_cluster_gives_no_finding_and_a_bundle_with_no_key(tmp_path):
    assert_no_finding()
    statuses = ok(play("status")).stats["daytwo_status"]
    assert [(each["kind"], each["ready"]) for each in statuses] == [("CephCluster", True), ("CephBlockPool", True)]
    changes = ceph("log", "last", "100", "info", "audit")
    assert findings(dest=tmp_path / "bundle.tar.gz") == []
    newer = [line for line in ceph("log", "last", "100", "info", "audit") if line not in changes]
    assert [line for line in newer if "client.admin" in line["message"]] == []
    files = unpacked(tmp_path / "bundle.tar.gz")
    assert "HEALTH_OK" in files[f"{CLUSTER}/reports/health-detail.yaml"]
    assert "node-3" in files[f"{CLUSTER}/reports/osd-tree.yaml"]
    assert len([name for name in files if name.endswith(".osd.log")]) == 3
    keys = secret(NAMESPACE, "rook-ceph-mon")
    assert [name for name, text in files.items() if keys["ceph-secret"] in text or keys["mon-secret"] in text] == []


def test_flags_that_are_left_set():
    ceph("osd", "set", "noout")
    finding = only_finding("flag-left-set", saying="the flag noout is set")
    ok(follow(finding, "osd unset noout"))
    ceph("osd", "set-group", "noout", "node-1")
    finding = only_finding("flag-left-set", saying="the flag noout on node-1 is set")
    ok(follow(finding, "osd unset-group"))


def test_our_own_maintenance_is_only_noted():
    ok(play("ceph_maintenance", target_namespace=NAMESPACE, node="node-2", maintenance="enter"))
    finding = only_finding("maintenance", saying="OSD_FLAGS")
    assert finding["severity"] == "note"
    ok(follow(finding, "ceph_maintenance"))


def test_a_dead_node(manifest):
    node = NODES["node-2"]
    monitor, osd = daemon_on(node.name, "mon"), daemon_on(node.name, "osd")
    nodes.power_off(node)
    try:
        findings()  # it must not hang while Kubernetes still takes the node for ready
        finding = only_finding("dead-node", seconds=180, saying="OSD_DOWN")
        waited = start(command("apply", manifests=[manifest], wait_timeout=10)).finish()
    finally:
        nodes.power_on(node)
        nodes.wait_until_ready([node])
    cause = rf"node-2 has been unreachable for \d+ \w+; .*monitor {monitor}.* osd\.{osd}.* are on it"
    assert re.fullmatch(cause, finding["cause"])
    assert "no progress for 10 s" in refusal(waited, writes_nothing=False)
    assert re.search(cause, waited.message)


def test_clock_skew():
    """All nodes have the machine's clock, so one monitor is given a library that shifts the time which it reads."""
    programs.from_apt({"gcc": "gcc"}, by_name=["libc6-dev"])
    run("gcc", "-shared", "-fPIC", "-o", NODES["node-3"].folder / "lib/clock.so", FAST_CLOCK)
    deployment = f"deploy/rook-ceph-mon-{daemon_on('node-3', 'mon')}"
    container = {
        "name": "mon",
        "env": [{"name": "LD_PRELOAD", "value": "/clock.so"}],
        "volumeMounts": [{"name": "clock", "mountPath": "/clock.so"}],
    }
    pod = {"containers": [container], "volumes": [{"name": "clock", "hostPath": {"path": "/var/lib/clock.so"}}]}
    kubectl("-n", NAMESPACE, "patch", deployment, "-p", json.dumps({"spec": {"template": {"spec": pod}}}))
    try:
        finding = only_finding("clock-skew", seconds=180)
        assert re.match(r"the clock of node-3 is 0\.[45]\d s ahead of the others'", finding["cause"])
        assert "HEALTH_WARN" in ok(follow(finding, "time-sync-status")).output
    finally:
        kubectl("-n", NAMESPACE, "rollout", "undo", deployment)


def test_a_users_claim_on_a_class_that_cannot_work():
    storage_class = example("ceph/storage-class.yaml")
    storage_class["parameters"]["pool"] = "replicapol"
    create(storage_class, example("ceph/claim.yaml"))
    finding = only_finding("pending-claim", saying="Ceph has no pool replicapol; did you mean 'replicapool'?")
    assert finding["cause"].startswith("the claim default/data has been Pending for")
    ok(follow(finding, "delete storageclass"))
    kubectl("-n", "default", "delete", "pvc", "data")


def test_a_full_osd():
    full = fill_up()
    try:
        finding = only_finding("full-osd", saying="so Ceph takes no writes")
        assert re.match(r"osd\.\d.* (is|are) full", finding["cause"])
        ok(follow(finding, "set-full-ratio"))
        assert ceph("osd", "dump")["full_ratio"] == pytest.approx(full + 0.01, abs=0.001)
    finally:
        set_full_ratio(0.95)
    support.toolbox("rados", "-p", "replicapool", "cleanup", "--prefix", "benchmark_data")


def test_a_failed_disk():
    osd = daemon_on("node-3", "osd")
    run("blkdiscard", "--force", nodes.loop_device(NODES["node-3"], "sdb"))

    def diagnosis(log_line):
        ceph("crash", "archive-all")  # the old process may have noticed first
        finding = only_finding("failed-disk", seconds=0, saying="OSD_DOWN")
        assert log_line in finding["evidence"][-1]
        return finding

    # First only its container starts again, and then its whole pod.
    ceph("osd", "stop", osd)
    eventually(lambda: diagnosis("unable to open OSD superblock"), 180)
    kubectl("-n", NAMESPACE, "delete", "pod", "-l", f"ceph-osd-id={osd}", "--now")
    finding = eventually(lambda: diagnosis("0 disks on this node"), 180)
    assert finding["cause"] == f"the disk of osd.{osd} on node-3 is gone, blank or unreadable"
    assert finding["evidence"][0].startswith("It was last seen as /dev/sdb")
    assert f"confirm_replace=osd.{osd}" in refusal(follow(finding, "ceph_replace_osd"), writes_nothing=False)
    ok(follow(finding, "ceph_replace_osd", "-e", f"confirm_replace=osd.{osd}"))
    ceph("crash", "archive-all")


def without_a_quorum():
    """Stops all monitors but one, and returns that one's name with the finding."""
    survivor, *others = sorted(pod["metadata"]["labels"]["mon"] for pod in support.pods("app=rook-ceph-mon"))
    kubectl("-n", NAMESPACE, "scale", "--replicas=0", *(f"deploy/rook-ceph-mon-{name}" for name in others))
    finding = only_finding("lost-quorum", seconds=180, saying="only 1 of 3 can run")
    assert finding["evidence"][:2] == [f"Monitor {name} is scaled to 0." for name in others]
    return survivor, finding


def test_a_lost_quorum_comes_back_with_its_monitors():
    _survivor, finding = without_a_quorum()
    ok(follow(finding, "ceph_heal"))


def test_a_lost_quorum_is_restored_from_one_monitor():
    survivor, finding = without_a_quorum()
    restore = f"ceph_restore_quorum -e target_namespace={NAMESPACE} -e surviving_monitor={survivor}"
    assert f"confirm_restore={CLUSTER}" in refusal(follow(finding, restore))
    ok(follow(finding, restore, "-e", f"confirm_restore={CLUSTER}"))


def test_a_paused_upgrade(manifest, tmp_path):
    manifest["spec"]["cephVersion"]["image"] = "quay.io/ceph/ceph:v20.2.4"
    file = tmp_path / "cluster.json"
    file.write_text(json.dumps(manifest))
    ok(play("ceph_upgrade", manifests=file, pause_after="mon"))
    finding = only_finding("paused-upgrade", manifests=file)
    assert finding["cause"] == "the upgrade to quay.io/ceph/ceph:v20.2.4 is paused after every mon"
    ok(follow(finding, "ceph_upgrade"))

    # What is left is true: the clients keep their old keys, and the lab's newer managers file crash reports.
    assert set(codes(findings())) <= {"ceph-health"}
    for code in support.health_codes():
        if code.startswith("AUTH_INSECURE_"):
            ceph("health", "mute", code, "--sticky")
    ceph("crash", "archive-all")
