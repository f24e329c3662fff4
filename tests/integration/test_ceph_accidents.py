"""A disk that comes back, a namespace that is deleted, and wipes that are cut short. The tests run in order."""

import contextlib
import json
import os
import re
import shlex

import pytest

from tests.integration import ceph_support as support
from tests.integration import plan_check
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import eventually, get, names, ok, refusal
from tests.lab import nodes
from tests.lab.layout import DISK_BYTES, NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
CLUSTER = f"CephCluster/{NAMESPACE}/rook-ceph"
POOL = {
    "apiVersion": "ceph.rook.io/v1",
    "kind": "CephBlockPool",
    "metadata": {"name": "blocks", "namespace": NAMESPACE},
    "spec": {"replicated": {"size": 3}},
}


@pytest.fixture(scope="module")
def manifest():
    return support.small_cluster()


@pytest.fixture(scope="module")
def stored(manifest):
    support.applied_twice([manifest, POOL])
    return support.write_object()


def doomed(manifest, **sanitize):
    policy = {"confirmation": "yes-really-destroy-data", "sanitizeDisks": sanitize}
    return [{**manifest, "spec": {**manifest["spec"], "cleanupPolicy": policy}}]


def heal():
    return ok(play("ceph_heal", target_namespace=NAMESPACE))


def read(node, offset, length=4096):
    with open(nodes.loop_device(NODES[node], "sdb"), "rb") as disk:
        return os.pread(disk.fileno(), length, offset)


@contextlib.contextmanager
def detached(node):
    """The node's disk has no file in its /dev meanwhile."""
    dev = nodes.root_of(NODES[node]) / "dev"
    device, hidden = dev / os.readlink(dev / "sdb"), dev / ".detached"
    device.rename(hidden)
    try:
        yield
    finally:
        hidden.rename(device)


def test_an_osd_that_a_heal_took_out_goes_in_when_its_disk_is_back(stored):
    (osd,) = ceph("osd", "ls-tree", "node-3")
    restart = ("-n", NAMESPACE, "delete", "pod", "-l", f"ceph-osd-id={osd}", "--now")
    with detached("node-3"):
        kubectl(*restart)
        eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 2)
        ceph("osd", "set-group", "noout", "node-3")
        held_back = play("ceph_heal", target_namespace=NAMESPACE, wait_timeout=10)
        assert held_back.says(f"osd.{osd} stays in although its disk is gone: noout is set on node-3"), held_back.output
        assert ceph("osd", "stat")["num_in_osds"] == 3
        ceph("osd", "unset-group", "noout", "node-3")
        assert f"drain osd.{osd} (its disk is gone)" in heal().actions
    kubectl(*restart)
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 3)
    assert ceph("osd", "stat")["num_in_osds"] == 2
    assert heal().says(f"take in osd.{osd}")
    support.assert_healthy(monitors=3, osds=3)
    assert heal().writes == []


def test_a_deleted_survey_is_stored_again(stored, manifest):
    kubectl("-n", NAMESPACE, "delete", "configmap/rook-ceph-disks-node-1")
    support.applied_twice([manifest])
    survey = json.loads(get(NAMESPACE, "configmap/rook-ceph-disks-node-1")["data"]["survey"])
    assert survey["boot"] == get("", "node/node-1")["status"]["nodeInfo"]["bootID"]
    assert ["/dev/sdb" in disk["names"] for disk in survey["disks"] if disk["label"]] == [True]


def test_a_deleted_namespace_comes_back_with_no_earlier_export(stored, manifest, tmp_path):
    (tmp_path / "password").write_text("open sesame")
    vault, export = ["--vault-password-file", str(tmp_path / "password")], tmp_path / "keys.vault"
    kubectl("delete", "namespace", NAMESPACE, "--wait=false")
    eventually(lambda: names(NAMESPACE, "pods,deployments,configmaps,services") == [], 120)
    assert sorted(names(NAMESPACE, "secrets")) == ["daytwo-cephcluster-rook-ceph", "rook-ceph-mon"]
    assert "run ceph_export" in refusal(play("apply", manifests=[manifest]))
    assert ok(play("delete", manifests=[manifest])).says("run ceph_export")
    assert play("status", manifests=[manifest]).says("run ceph_export")

    ok(in_both_modes("ceph_export", *vault, manifests=[manifest], dest=export))
    way_on = refusal(play("ceph_restore", *vault, manifests=export))
    kubectl(*shlex.split(re.search(r"kubectl (.*)", way_on)[1]))
    eventually(lambda: get("", "namespace", NAMESPACE) is None, 120)
    ok(play("ceph_restore", *vault, manifests=export))
    ok(play("apply", manifests=[manifest, POOL], adopt=f"CephBlockPool/{NAMESPACE}/blocks"))
    support.assert_healthy(monitors=3, osds=3)
    assert support.read_object() == stored


def test_the_keys_stay_until_every_noted_disk_is_wiped(stored, manifest):
    ok(play("delete", manifests=[manifest], confirm_delete=CLUSTER))
    assert f"confirm_delete={CLUSTER}" in refusal(play("delete", manifests=doomed(manifest)))
    with detached("node-3"):
        run = play("delete", manifests=doomed(manifest), confirm_delete=CLUSTER)
    assert "on node-3 was not found" in refusal(run, writes_nothing=False)
    assert "rook-ceph-mon" in names(NAMESPACE, "secrets")
    ok(plan_check.play("delete", manifests=doomed(manifest), confirm_delete=CLUSTER))
    assert names(NAMESPACE, "secrets,deployments,services,jobs") == []
    assert {read(node, 0) for node in ("node-1", "node-2", "node-3")} == {bytes(4096)}


def test_a_complete_wipe_that_is_cut_short_leaves_no_data(manifest):
    manifest["spec"] |= {"mon": {"count": 1}, "storage": {"nodes": [{"name": "node-1", "devices": [{"name": "sdb"}]}]}}
    ok(play("apply", manifests=[manifest]))
    early, late = 2**29, DISK_BYTES - 4096
    with open(nodes.loop_device(NODES["node-1"], "sdb"), "r+b", buffering=0) as disk:
        for offset in (early, late):
            os.pwrite(disk.fileno(), b"precious", offset)
        os.fsync(disk.fileno())

    wipe = {"manifests": doomed(manifest, method="complete"), "confirm_delete": CLUSTER}
    first = start(command("delete", **wipe)).read_until("wipe this cluster's disks")
    first.kill(True)
    eventually(lambda: read("node-1", early, 8) == bytes(8))
    nodes.kill_processes(NODES["node-1"], b"disks.py\0wipe")
    assert read("node-1", late, 8) == b"precious"

    ok(play("delete", **wipe))
    assert names(NAMESPACE, "secrets") == []
    with open(nodes.loop_device(NODES["node-1"], "sdb"), "rb") as disk:
        zeros = bytes(2**24)
        assert all(chunk == zeros for chunk in iter(lambda: disk.read(len(zeros)), b""))
