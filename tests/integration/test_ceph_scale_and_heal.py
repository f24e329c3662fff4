"""One cluster through changes and failures, with its data checked after each. The tests run in order."""

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import eventually, example, get, names, ok, refusal, secret
from tests.lab import nodes
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl, run

pytestmark = pytest.mark.long
CLUSTER = "CephCluster/rook-ceph/rook-ceph"


@pytest.fixture(scope="module")
def manifest():
    cluster = example("ceph/cluster.yaml")
    cluster["spec"] |= {
        "dashboard": {},
        "healthCheck": {"daemonHealth": {"mon": {"timeout": "10s"}}},
        "disruptionManagement": {"managePodBudgets": True},
        "cephConfig": {"global": {"osd_pool_default_pg_autoscale_mode": "off"}},
    }
    return cluster


@pytest.fixture(scope="module")
def stored(manifest):
    ok(play("apply", manifests=[manifest]))
    return support.write_object()


@pytest.fixture(autouse=True)
def data_is_intact(stored, request):
    yield
    if "wipes" not in request.node.name:
        assert support.read_object() == stored


def heal():
    return ok(play("ceph_heal", target_namespace=NAMESPACE))


def osd_on(node):
    (osd_id,) = ceph("osd", "ls-tree", node)
    return osd_id


def monitor_nodes():
    return {pod["metadata"]["labels"]["mon"]: pod["spec"]["nodeName"] for pod in support.pods("app=rook-ceph-mon")}


def test_monitors_go_from_three_to_one_and_back(manifest):
    for count, expected in ((1, ["a"]), (3, ["a", "d", "e"])):
        manifest["spec"]["mon"]["count"] = count
        start(command("apply", manifests=[manifest])).read_until("retire mon|create Deployment").kill(True)
        ok(play("apply", manifests=[manifest]))
        assert ceph("quorum_status")["quorum_names"] == expected
        assert secret(NAMESPACE, "rook-ceph-config")["mon_initial_members"] == ",".join(expected)


def test_a_node_is_added_and_another_drained_once_that_is_confirmed(manifest):
    leaving = osd_on("node-3")
    del manifest["spec"]["storage"]["nodes"][2]
    assert ok(play("apply", manifests=[manifest])).says(f"osd.{leaving}: kept, although the spec no longer selects")
    assert "2 would be left" in refusal(play("apply", manifests=[manifest], remove_osds=f"osd.{leaving}"))
    assert "the spec still selects" in refusal(play("apply", manifests=[manifest], remove_osds=str(osd_on("node-1"))))
    manifest["spec"]["storage"]["nodes"].append({"name": "node-4"})
    plan = ok(play("apply", "--check", manifests=[manifest], remove_osds=f"osd.{leaving}")).actions
    assert f"purge osd.{leaving}" in plan
    ok(play("apply", manifests=[manifest], remove_osds=f"osd.{leaving}"))
    assert sorted(each["name"] for each in ceph("osd", "tree")["nodes"] if each["type"] == "host") == [
        "node-1",
        "node-2",
        "node-4",
    ]
    support.assert_healthy(monitors=3, osds=3)
    assert heal().writes == []


def test_a_node_goes_into_maintenance_and_comes_back():
    def maintain(state):
        return play("ceph_maintenance", target_namespace=NAMESPACE, node="node-2", maintenance=state)

    ok(maintain("enter"))
    kubectl("drain", "node-2", "--delete-emptydir-data", "--timeout=60s")
    assert ceph("osd", "dump")["crush_node_flags"] == {"node-2": ["noout"]}
    assert {each["status"]["disruptionsAllowed"] for each in get(NAMESPACE, "poddisruptionbudgets")["items"]} == {0}
    assert not [action for action in heal().actions if action.startswith(("retire", "drain", "update Deployment"))]
    kubectl("uncordon", "node-2")
    ok(maintain("exit"))
    assert ceph("osd", "dump")["crush_node_flags"] == {}
    support.assert_healthy(monitors=3, osds=3)


def test_a_monitor_on_a_node_without_power_is_replaced():
    node = NODES["node-3"]
    assert "node-3" in monitor_nodes().values()
    nodes.power_off(node)
    eventually(
        lambda: any(taint["key"].endswith("unreachable") for taint in get("", "node/node-3")["spec"].get("taints", ())),
        120,
    )
    assert heal().says("it is replaced after 10 s")
    eventually(lambda: "retire mon." in ok(play("ceph_heal", "--check", target_namespace=NAMESPACE)).output)
    start(command("ceph_heal", target_namespace=NAMESPACE)).read_until("create Deployment").kill(True)
    heal()
    addresses = [each["addr"].partition(":")[0] for each in ceph("mon", "dump")["mons"]]
    assert sorted(addresses) == [NODES[name].address for name in ("node-1", "node-2", "node-4")]
    nodes.power_on(node)
    nodes.wait_until_ready([node])
    support.assert_healthy(monitors=3, osds=3)


def test_a_destroyed_disk_is_replaced(manifest):
    dead = osd_on("node-4")
    run("blkdiscard", "--force", nodes.loop_device(NODES["node-4"], "sdb"))
    kubectl("-n", NAMESPACE, "delete", "pod", "-l", f"ceph-osd-id={dead}", "--now")
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 2)
    healed = heal()
    assert f"drain osd.{dead} (its disk is gone)" in healed.actions
    assert any(action.startswith("format /dev/sdb on node-4") for action in healed.actions)
    ok(play("apply", manifests=[manifest], remove_osds=str(dead)))
    support.assert_healthy(monitors=3, osds=3)


def test_the_quorum_is_restored_from_one_monitor():
    survivor, *others = sorted(monitor_nodes())
    kubectl("-n", NAMESPACE, "delete", *(f"deploy/rook-ceph-mon-{name}" for name in others), "--cascade=foreground")
    variables = {"target_namespace": NAMESPACE, "surviving_monitor": survivor}
    # The survivor goes on answering until its lease runs out.
    eventually(lambda: play("ceph_restore_quorum", "--check", **variables).failed)
    assert f"confirm_restore={CLUSTER}" in refusal(play("ceph_restore_quorum", **variables))
    ok(in_both_modes("ceph_restore_quorum", **variables, confirm_restore=CLUSTER))
    assert not set(others) & set(monitor_nodes())
    support.assert_healthy(monitors=3, osds=3)


def test_the_namespace_is_rebuilt_from_an_export(manifest, tmp_path):
    (tmp_path / "password").write_text("open sesame")
    vault, export = ["--vault-password-file", str(tmp_path / "password")], tmp_path / "keys.vault"
    assert "needs a vault password" in refusal(play("ceph_export", manifests=[manifest], dest=export))
    assert [ok(play("ceph_export", *vault, manifests=[manifest], dest=export)).changed for _twice in range(2)] == [1, 0]
    assert export.read_text().startswith("$ANSIBLE_VAULT")
    support.let_go("secret/rook-ceph-mon", "secret/daytwo-cephcluster-rook-ceph")
    kubectl("delete", "namespace", NAMESPACE)
    ok(in_both_modes("ceph_restore", *vault, manifests=export))
    ok(play("apply", manifests=[manifest]))
    support.assert_healthy(monitors=3, osds=3)


def test_monitors_move_to_the_pod_network_by_failover(manifest):
    manifest["spec"]["network"] = {}
    ok(play("apply", manifests=[manifest]))
    assert all(each["addr"].startswith("10.215.") for each in ceph("mon", "dump")["mons"])
    support.assert_healthy(monitors=3, osds=3)


def test_only_the_cleanup_policy_wipes(manifest):
    run("mkfs.ext4", "-q", nodes.loop_device(NODES["node-1"], "sdc"))
    manifest["spec"]["cleanupPolicy"] = {"confirmation": "yes-really-destroy-data"}
    assert "can only be deleted" in refusal(play("apply", manifests=[manifest]))
    ok(play("delete", manifests=[manifest], confirm_delete=CLUSTER))
    assert names(NAMESPACE, "secrets,deployments,services,jobs") == []
    signatures = {
        (name, disk): run("wipefs", "--noheadings", "--output=TYPE", nodes.loop_device(node, disk)).strip()
        for name, node in NODES.items()
        for disk in ("sdb", "sdc")
    }
    assert {disk: found for disk, found in signatures.items() if found} == {("node-1", "sdc"): "ext4"}
    assert [store for node in NODES.values() for store in node.folder.glob("lib/rook/mon-*/data/store.db")] == []
