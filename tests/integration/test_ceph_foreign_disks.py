"""A new cluster on nodes whose disks another cluster has used. The tests run in order."""

import os
import re

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster
from tests.integration.plan_check import play
from tests.integration.support import create, get, install_schemas, names, ok, open_schema, refusal
from tests.lab import block_devices, nodes
from tests.lab.layout import NODES
from tests.lab.processes import kubectl, run

pytestmark = pytest.mark.long


def cluster(namespace, disks, **spec):
    manifest = small_cluster("v20.2.4")
    manifest["metadata"]["namespace"] = namespace
    manifest["spec"] |= {"mon": {"count": 1}, "dataDirHostPath": f"/var/lib/{namespace}", **spec}
    manifest["spec"]["storage"] = {
        "nodes": [{"name": node, "devices": [{"name": each} for each in listed]} for node, listed in disks.items()]
    }
    return manifest


OLD = cluster("old", {"node-1": ["sdb"], "node-2": ["sdb"]})


def new(**more_disks):
    disks = {"node-1": ["sdb"], "node-2": ["sdb"], "node-3": ["sdb"]} | more_disks
    return cluster(NAMESPACE, disks, cleanupPolicy={"wipeDevicesFromOtherClusters": True})


def label_on(node):
    """The start of a BlueStore label names the OSD."""
    with open(nodes.loop_device(NODES[node], "sdb"), "rb") as disk:
        return disk.read(60)


def test_labels_that_crush_cannot_hold_are_refused_before_a_disk_is_formatted():
    kubectl("label", "node", "node-2", "topology.kubernetes.io/region=fra", "topology.kubernetes.io/zone=fra")
    message = refusal(play("apply", manifests=[OLD]), writes_nothing=False)
    assert "'fra' is a region for node-2 and a zone for node-2" in message
    assert label_on("node-1") == label_on("node-2") == bytes(60)
    kubectl("label", "node", "node-2", "topology.kubernetes.io/region-")
    ok(play("apply", manifests=[OLD]))


def test_a_disk_that_another_cluster_still_runs_on_is_never_wiped():
    before = label_on("node-1")
    handle = f"node-1/sdb/{before[23:31].decode()}"
    result = ok(play("apply", manifests=[new()], confirm_wipe=[handle]))
    assert result.says("and is in use")
    assert not result.says("confirm_wipe=")
    assert label_on("node-1") == before
    assert ceph("osd", "stat")["num_osds"] == 1


def test_only_the_disk_that_the_confirmation_names_is_wiped():
    ok(play("delete", manifests=[OLD], confirm_delete=["CephCluster/old/rook-ceph"]))
    before = [label_on("node-1"), label_on("node-2")]
    listing = ok(play("apply", manifests=[new()], rescan_disks=True))
    handles = re.findall(r"confirm_wipe=(node-\d/sdb/[0-9a-f]{8})", "".join(listing.output.split()))
    assert sorted(set(handles)) == [f"node-{i + 1}/sdb/{label[23:31].decode()}" for i, label in enumerate(before)]
    assert [label_on("node-1"), label_on("node-2")] == before

    confirmation = {"confirm_wipe": [min(handles), "node-2/sdb/00000000"]}
    wiping = "wipe and format /dev/sdb on node-1 (another cluster's OSD, as confirmed)"
    assert wiping in ok(play("apply", "--check", manifests=[new()], **confirmation)).actions
    assert wiping in ok(play("apply", manifests=[new()], **confirmation)).actions
    assert ceph("osd", "stat")["num_up_osds"] == 2
    assert label_on("node-1") != before[0]
    assert label_on("node-2") == before[1]
    assert ok(play("apply", manifests=[new()], **confirmation)).writes == []


def test_a_half_made_osd_whose_disk_has_found_another_use_is_not_written():
    ok(play("apply", manifests=[new()]))
    uuid = "11111111-2222-3333-4444-555555555555"
    osd_id = ceph("osd", "new", uuid)["osdid"]
    device = nodes.loop_device(NODES["node-3"], "sdc")
    run("mkfs.ext4", "-q", device)
    label = f"bluestore block device\n{uuid}\n".encode()
    with open(device, "r+b", buffering=0) as disk:  # the copy of the label that a new file system leaves
        os.pwrite(disk.fileno(), label, 2**30)

    result = ok(play("apply", manifests=[new(**{"node-3": ["sdb", "sdc"]})]))
    with open(device, "rb", buffering=0) as disk:
        assert os.pread(disk.fileno(), len(label), 2**30) == label
    assert result.says("sdc on node-3 was skipped: it holds ext4")
    assert not [action for action in result.actions if action.startswith("format")]
    support.toolbox("ceph", "osd", "purge-new", str(osd_id), "--yes-i-really-mean-it")


def test_a_listed_loop_device_is_used_with_a_warning_and_found_again():
    device = block_devices.create(NODES["node-4"], "spare")
    result = ok(play("apply", manifests=[new(**{"node-4": [device]})]))
    assert result.says(f"{device} on node-4 is a loop device")
    (pod,) = support.pods("app=rook-ceph-osd,failure-domain=node-4")
    kubectl("-n", NAMESPACE, "delete", "pod", pod["metadata"]["name"])
    kubectl("-n", NAMESPACE, "rollout", "status", "deploy/rook-ceph-osd-2", "--timeout=120s")

    doomed = new()
    doomed["spec"]["cleanupPolicy"]["confirmation"] = "yes-really-destroy-data"
    ok(play("apply", manifests=[new()]))
    ok(play("delete", manifests=[doomed], confirm_delete=f"CephCluster/{NAMESPACE}/rook-ceph"))
    assert run("wipefs", device) == ""
    assert label_on("node-2").startswith(b"bluestore")


def test_on_openshift_the_service_accounts_may_use_the_privileged_constraints():
    """The kind is only a stand-in: nothing here enforces it."""
    create(open_schema("security.openshift.io", "SecurityContextConstraints", "securitycontextconstraints", "Cluster"))
    install_schemas()
    manifest = cluster("shift", {"node-4": ["sdb"]})
    ok(play("apply", manifests=[manifest]))
    binding = get("shift", "rolebinding/rook-ceph-privileged")
    assert binding["roleRef"]["name"] == "system:openshift:scc:privileged"
    pods = get("shift", "pods")["items"]
    assert {pod["spec"]["serviceAccountName"] for pod in pods} <= {each["name"] for each in binding["subjects"]}
    assert names("shift", "jobs") == []
