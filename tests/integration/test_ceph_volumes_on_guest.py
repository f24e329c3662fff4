"""Real ceph-csi, and pods that mount its volumes through the guest's kernel. The tests run in order."""

import json

import pytest

from tests.integration import ceph_support as support
from tests.integration import csi_support as csi
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster
from tests.integration.csi_support import APP
from tests.integration.plan_check import play
from tests.integration.support import create, eventually, example, four_runs, get, names, ok, refusal
from tests.lab import guest, nodes
from tests.lab.layout import NODES
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
BLOCK = [f"examples/ceph/{name}.yaml" for name in ("pool", "storage-class", "claim")]
FILES = ["examples/ceph-filesystem", csi.claim("files", "ceph-filesystem")]
DRIVERS = ["rook-ceph.cephfs.csi.ceph.com", "rook-ceph.rbd.csi.ceph.com"]
BOTH = ["data", "files"]


@pytest.fixture(scope="module")
def cluster():
    """The tests edit it as they go."""
    overrides = csi.image_overrides()
    guest.start()
    csi.install_snapshots()
    manifest = small_cluster()
    manifest["spec"]["placement"] = {"csi-nodeplugin": csi.on_the_guest()}
    manifest["spec"]["healthCheck"] = {"daemonHealth": {"mon": {"timeout": "10s"}}}
    manifests = [manifest, *BLOCK, *FILES, "examples/ceph-snapshots"]
    _check, real = four_runs(manifests, conditional=True, image_overrides=overrides)
    assert not real.says("cannot work"), real.output
    # Debian's manager crashes when it deletes an image in the background. Denied that, the driver deletes it itself.
    ceph("auth", "caps", "client.csi-rbd-provisioner", "mon", "profile rbd", "mgr", "allow r", "osd", "profile rbd")
    # A connection keeps the rights that it was opened with.
    kubectl("-n", NAMESPACE, "delete", "pods", "-l", f"app={DRIVERS[1]}-ctrlplugin")
    return manifest


def run(playbook, *manifests, **variables):
    return play(playbook, manifests=list(manifests), image_overrides=csi.image_overrides(), **variables)


def node_plugins():
    return {pod["metadata"]["uid"] for driver in DRIVERS for pod in support.pods(f"app={driver}-nodeplugin")}


def test_one_apply_gives_volumes_that_the_kernel_mounts(cluster):
    assert names("", "csidrivers") == DRIVERS
    csi.start_pod("app", BOTH)
    mounts = csi.mounts_of("app")
    assert (mounts["data"][:2], mounts["files"][1]) == (("/dev/rbd0", "ext4"), "ceph")
    csi.in_pod("app", "for each in data files; do echo first >/mnt/$each/note; done; sync")


def test_the_drivers_may_read_no_other_secret(cluster):
    for account in (f"{driver}-{part}" for driver in DRIVERS for part in ("ctrlplugin", "nodeplugin")):
        asking = ("auth", "can-i", "-n", NAMESPACE, f"--as=system:serviceaccount:{NAMESPACE}:{account}")
        assert kubectl(*asking, "get", "secret/rook-ceph-mon", check=False).strip() == "no"
        assert kubectl(*asking, "list", "secrets", check=False).strip() == "no"


def test_volumes_grow_while_they_are_mounted(cluster):
    for name in BOTH:
        kubectl("-n", APP, "patch", "pvc", name, "-p", '{"spec": {"resources": {"requests": {"storage": "2Gi"}}}}')
    for name in BOTH:
        eventually(lambda: csi.mebibytes_of("app", name) > 1900, 240)  # noqa: B023 - called at once


def test_a_snapshot_is_restored_and_a_volume_is_cloned(cluster):
    classes = {"data": "ceph-block", "files": "ceph-filesystem"}
    snapshots = {name: csi.take_snapshot(name, classes[name]) for name in BOTH}
    csi.in_pod("app", "for each in data files; do echo second >/mnt/$each/note; done; sync")
    for name in BOTH:
        original = {"kind": "PersistentVolumeClaim", "name": name}
        create(
            csi.claim(f"{name}-restored", classes[name], "2Gi", dataSource=snapshots[name]),
            csi.claim(f"{name}-cloned", classes[name], "2Gi", dataSource=original),
        )
    copies = ["data-restored", "files-restored", "data-cloned", "files-cloned"]
    csi.start_pod("copies", copies)
    notes = [csi.in_pod("copies", f"cat /mnt/{name}/note").strip() for name in copies]
    assert notes == ["first", "first", "second", "second"]

    kubectl("-n", APP, "delete", "pod", "copies")
    # The driver cannot delete an RBD clone without the manager's help.
    kubectl("-n", APP, "delete", "pvc", *(name for name in copies if name != "data-cloned"))
    kubectl("-n", APP, "delete", "volumesnapshots", "--all", "--timeout=120s")
    eventually(lambda: len(names("", "pv")) == 3, 120)
    logs = "".join(
        kubectl("-n", NAMESPACE, "logs", "--all-containers", "--tail=-1", "-l", f"daytwo.io/part={driver}")
        for driver in DRIVERS
    )
    assert "successfully" in logs.lower()
    assert [line for line in logs.splitlines() if "is forbidden" in line] == []


def test_what_holds_bound_volumes_is_not_deleted(cluster):
    pool, filesystem = example("ceph/pool.yaml"), example("ceph-filesystem/filesystem.yaml")
    message = refusal(run("delete", pool, filesystem))
    assert "the pool replicapool holds the volumes of the claims default/data, default/data-cloned" in message
    assert "the file system shared holds the volumes of the claim default/files" in message


def test_fuse_mounts_hold_their_node_plugin_back_and_the_kernels_outlive_it(cluster):
    fuse = example("ceph-filesystem/storage-class.yaml")
    fuse["metadata"]["name"] = "fuse"
    fuse["parameters"]["mounter"] = "fuse"
    fuse["volumeBindingMode"] = "WaitForFirstConsumer"
    ok(run("apply", fuse, csi.claim("fused", "fuse")))
    csi.start_pod("fused", ["fused"])
    assert csi.mounts_of("fused")["fused"][1] == "fuse.ceph-fuse"

    before = node_plugins()
    cluster["spec"]["resources"] = {"csi-nodeplugin": {"requests": {"memory": "100Mi"}}}
    assert ok(run("apply", cluster)).says("would break the FUSE or NBD mounts of the claim default/fused")
    assert len(before & node_plugins()) == 1
    csi.in_pod("fused", "echo alive >/mnt/fused/note; sync")

    confirmed = ok(run("apply", cluster, confirm_change="CephCluster/rook-ceph/rook-ceph"))
    assert confirmed.plan.says("this breaks the FUSE or NBD mounts of the claim default/fused")
    assert not before & node_plugins()
    assert csi.in_pod("fused", "ls /mnt/fused 2>&1 || true").strip().endswith("not connected")
    csi.in_pod("app", "for each in data files; do echo third >/mnt/$each/note; done; sync")
    kubectl("-n", APP, "delete", "pod", "fused")
    csi.stop_pod("app")


def acknowledged():
    return kubectl("-n", APP, "logs", "writer").splitlines()


def wait_for_more_writes():
    count = len(acknowledged())
    eventually(lambda: len(acknowledged()) > count + 4, 180)


def fail_a_monitor_over():
    """Returns the monitors that the drivers are told of, before and after."""

    def told():
        config = get(NAMESPACE, f"configmap/{DRIVERS[0]}-config")["data"]["config.json"]
        return set(json.loads(config)[0]["monitors"])

    before = told()
    node = NODES["node-3"]
    assert node.name in [pod["spec"]["nodeName"] for pod in support.pods("app=rook-ceph-mon")]
    nodes.power_off(node)
    eventually(lambda: "unreachable" in str(get("", "node/node-3")["spec"].get("taints")), 120)
    ok(play("ceph_heal", target_namespace=NAMESPACE))
    eventually(lambda: "retire mon." in ok(play("ceph_heal", "--check", target_namespace=NAMESPACE)).output)
    ok(play("ceph_heal", target_namespace=NAMESPACE))
    wait_for_more_writes()
    nodes.power_on(node)
    nodes.wait_until_ready([node])
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 3, 180)
    return before, told()


def test_no_write_is_lost_through_an_upgrade_and_a_monitors_failover(cluster):
    csi.start_pod("writer", BOTH, csi.WRITE_FOR_EVER)
    wait_for_more_writes()
    plugins = node_plugins()
    cluster["spec"]["cephVersion"]["image"] = "quay.io/ceph/ceph:v20.2.4"
    ok(run("ceph_upgrade", cluster))
    assert all(" 20." in version for version in ceph("versions")["overall"])
    wait_for_more_writes()

    before, after = fail_a_monitor_over()
    assert (len(before - after), len(after - before)) == (1, 1)
    assert node_plugins() == plugins

    written = acknowledged()
    assert [line for line in written if "FAILED" in line] == []
    csi.stop_pod("writer")
    csi.start_pod("reader", BOTH)
    results = csi.in_pod("reader", "md5sum -c - 2>&1 || true", stdin="\n".join(written) + "\n").splitlines()
    assert [line for line in results if not line.endswith(": OK")] == []
    assert len(results) == len(written)
    print(f"{len(written)} acknowledged writes were read back")
    csi.stop_pod("reader")


def test_new_mounts_are_encrypted_and_read_from_the_nearest_osd(cluster):
    cluster["spec"]["network"] = {"connections": {"encryption": {"enabled": True}}}
    cluster["spec"]["csi"] = {"readAffinity": {"enabled": True}}
    ok(run("apply", cluster))
    # The kubelet takes up to a minute to bring a changed ConfigMap into a pod.
    seen_by_plugins = "cat /var/lib/kubelet/pods/*/volumes/*configmap/ceph-csi-config/config.json"
    eventually(lambda: guest.run(seen_by_plugins).count("ms_mode=secure") == 2, 120)

    create(csi.claim("later", "ceph-block"))
    csi.start_pod("app", [*BOTH, "later"])
    assert csi.in_pod("app", "cat /mnt/data/note /mnt/files/note").split() == ["third", "third"]
    for options in (csi.mounts_of("app")["files"][2], guest.run("cat /sys/bus/rbd/devices/0/config_info")):
        assert "ms_mode=secure" in options
        assert f"crush_location=host:{guest.NAME}" in options
        assert "read_from_replica=localize" in options


def test_a_driver_outlives_its_cluster_only_while_it_has_volumes(cluster):
    csi.stop_pod("app")
    kubectl("-n", APP, "delete", "pvc", "files", "fused", "later")
    eventually(lambda: len(names("", "pv")) == 2, 180)
    deletion = ok(run("delete", cluster, confirm_delete="CephCluster/rook-ceph/rook-ceph"))
    assert deletion.says(f"the CSI driver {DRIVERS[1]} stays")
    assert names("", "csidrivers") == DRIVERS[1:]
    assert names(NAMESPACE, "deployments,daemonsets") == [f"{DRIVERS[1]}-ctrlplugin", f"{DRIVERS[1]}-nodeplugin"]
