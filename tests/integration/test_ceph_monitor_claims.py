"""One cluster whose monitors keep their stores on claims. The tests run in order."""

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster
from tests.integration.plan_check import play
from tests.integration.support import eventually, four_runs, get, names, ok, secret
from tests.lab import nodes
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
TEMPLATE = {"spec": {"storageClassName": "standard", "resources": {"requests": {"storage": "1Gi"}}}}
CONFIRMED = {"confirm_delete": "CephCluster/rook-ceph/rook-ceph"}


@pytest.fixture(scope="module")
def manifest():
    cluster = small_cluster()
    cluster["spec"]["mon"]["volumeClaimTemplate"] = TEMPLATE
    cluster["spec"]["healthCheck"] = {"daemonHealth": {"mon": {"timeout": "10s"}}}
    return cluster


@pytest.fixture(scope="module")
def stored(manifest):
    four_runs([manifest], conditional=True)
    return support.write_object()


def monitor_nodes():
    pods = [pod for pod in support.pods("app=rook-ceph-mon") if "deletionTimestamp" not in pod["metadata"]]
    return {pod["metadata"]["labels"]["mon"]: pod["spec"].get("nodeName") for pod in pods}


def assert_on_claims(*monitors):
    assert sorted(ceph("quorum_status")["quorum_names"]) == list(monitors)
    assert len(set(monitor_nodes().values())) == 3
    claims = [each["metadata"] for each in get(NAMESPACE, "pvc")["items"]]
    assert [each["name"] for each in claims if "deletionTimestamp" not in each] == [
        f"rook-ceph-mon-{m}" for m in monitors
    ]


def test_the_stores_are_on_the_volumes_and_outlive_a_deletion(stored, manifest):
    assert_on_claims("a", "b", "c")
    folders = [node.folder for node in NODES.values()]
    assert len([store for folder in folders for store in folder.glob("volumes/*/data/store.db")]) == 3
    assert [store for folder in folders for store in folder.glob("lib/rook/mon-*")] == []

    ok(play("delete", manifests=[manifest], **CONFIRMED))
    ok(play("apply", manifests=[manifest]))
    assert_on_claims("a", "b", "c")
    assert support.read_object() == stored


def test_a_maintenance_stops_the_monitor_on_that_node(stored):
    node = monitor_nodes()["b"]
    ok(play("ceph_maintenance", target_namespace=NAMESPACE, node=node, maintenance="enter"))
    assert sorted(monitor_nodes()) == ["a", "c"]
    ok(play("ceph_maintenance", target_namespace=NAMESPACE, node=node, maintenance="exit"))
    assert_on_claims("a", "b", "c")


def test_a_monitor_whose_volume_is_out_of_reach_is_replaced_with_its_claim(stored):
    toolbox_node = support.pods("app=rook-ceph-tools")[0]["spec"]["nodeName"]
    lost = next(name for name, node in sorted(monitor_nodes().items()) if node != toolbox_node)
    node = NODES[monitor_nodes()[lost]]
    nodes.power_off(node)
    eventually(lambda: "unreachable" in str(get("", f"node/{node.name}")["spec"].get("taints")), 120)
    ok(play("ceph_heal", target_namespace=NAMESPACE))
    eventually(lambda: "retire mon." in ok(play("ceph_heal", "--check", target_namespace=NAMESPACE)).output)
    ok(play("ceph_heal", target_namespace=NAMESPACE))
    nodes.power_on(node)
    nodes.wait_until_ready([node])
    assert_on_claims(*sorted({"a", "b", "c", "d"} - {lost}))
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 3, 120)
    assert support.read_object() == stored


def test_the_stores_move_to_folders_and_back_with_no_node_to_spare(stored, manifest):
    (spare,) = NODES.keys() - set(monitor_nodes().values())
    kubectl("cordon", spare)
    del manifest["spec"]["mon"]["volumeClaimTemplate"]
    ok(play("apply", manifests=[manifest]))
    eventually(lambda: names(NAMESPACE, "pvc") == [])

    manifest["spec"]["mon"]["volumeClaimTemplate"] = TEMPLATE
    start(command("apply", manifests=[manifest])).read_until("create PersistentVolumeClaim").kill(True)
    ok(play("apply", manifests=[manifest]))
    kubectl("uncordon", spare)
    # Every monitor is new, and the kubelet takes up to a minute to tell the toolbox.
    addresses = secret(NAMESPACE, "rook-ceph-config")["mon_host"]
    eventually(lambda: addresses in support.toolbox("cat", "/etc/ceph/ceph.conf"), 120)
    assert_on_claims("h", "i", "j")
    assert support.read_object() == stored
    assert ok(play("apply", manifests=[manifest])).writes == []


def test_a_wipe_deletes_the_claims(stored, manifest):
    manifest["spec"]["cleanupPolicy"] = {"confirmation": "yes-really-destroy-data"}
    ok(play("delete", manifests=[manifest], **CONFIRMED))
    eventually(lambda: names(NAMESPACE, "pvc,secrets") == [])
