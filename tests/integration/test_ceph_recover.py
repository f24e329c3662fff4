"""One cluster on the pod network loses Kubernetes, then every monitor's store, then both. The tests run in order."""

import ipaddress
import shutil

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration import recovery_support as recovery
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster, toolbox
from tests.integration.plan_check import play
from tests.integration.recovery_support import CONFIRMED
from tests.integration.support import example, names, ok, refusal, secret
from tests.lab import nodes
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long

CLUSTER = small_cluster()
MANIFESTS = [CLUSTER, *recovery.SERVICES]
OTHER_RANGE = "10.215.3.0/24"
# An image with nothing in it but the mark of ext4.
IMPORT = "python3 -c 'import sys; sys.stdout.buffer.write(bytes(1080) + bytes([83, 239]) + bytes(2**20 - 1082))'"


@pytest.fixture(scope="module")
def data():
    ok(play("apply", manifests=[CLUSTER]))
    # A file system that is gone has used up the first id, so that nobody can guess the next one's.
    for pool in ("gone-metadata", "gone-data"):
        ceph("osd", "pool", "create", pool, "1")
    toolbox("ceph", "fs", "new", "gone", "gone-metadata", "gone-data")
    toolbox("ceph", "fs", "rm", "gone", "--yes-i-really-mean-it")
    toolbox("ceph", "config", "set", "mon", "mon_allow_pool_delete", "true")
    for pool in ("gone-metadata", "gone-data"):
        toolbox("ceph", "osd", "pool", "rm", pool, pool, "--yes-i-really-really-mean-it")
    ok(play("apply", manifests=MANIFESTS))
    assert recovery.fscid() == 2

    image = recovery.note_as_the_driver_does("replicapool", "pvc-block")
    toolbox("sh", "-c", f"{IMPORT} | rbd import --image-feature layering - replicapool/{image}")
    for field, value in {"name": "db", "namespace": "app"}.items():
        toolbox("rbd", "image-meta", "set", f"replicapool/{image}", f"csi.storage.k8s.io/pvc/{field}", value)
    subvolume = recovery.note_as_the_driver_does("myfs-metadata", "pvc-files", "-N", "csi")
    toolbox("ceph", "fs", "subvolume", "create", "myfs", subvolume, str(2**30), "csi")
    return recovery.Data.write()


def bucket_as_rook_makes_it():
    """Returns the claim's manifest, its user's keys, and the name of an object in its bucket."""
    user, bucket = "obc-app-films-6f0c1d52-93b7-4a0e-8d57-0c2f4e7a9b31", "films-0b5d7c1e"
    zone = [f"--rgw-{part}=my-store" for part in ("realm", "zonegroup", "zone")]
    made = yaml.safe_load(toolbox("radosgw-admin", "user", "create", f"--uid={user}", f"--display-name={user}", *zone))
    keys = made["keys"][0]["access_key"], made["keys"][0]["secret_key"]
    client = writers.s3_client(*keys)
    client.create_bucket(Bucket=bucket)
    claim = example("ceph-services/bucket.yaml")
    claim["metadata"]["name"] = claim["spec"]["generateBucketName"] = "films"
    return claim, keys, writers.put(client, bucket, b"a film")


def test_a_cluster_with_a_quorum_is_left_alone(data):
    run = ok(play("ceph_recover", manifests=[CLUSTER], **CONFIRMED))
    assert run.says("it has a quorum, so there is nothing to recover")
    assert run.says("pvc-block is the image replicapool/csi-vol-")
    assert run.writes == []


def test_kubernetes_is_lost_and_the_services_have_another_range(data, tmp_path):
    rooks_claim, rooks_keys, film = bucket_as_rook_makes_it()
    manifests = [*MANIFESTS, rooks_claim]
    keys = [secret(NAMESPACE, name) for name in ("rook-ceph-mon", "rook-ceph-client-backup", "rook-csi-rbd-node")]
    toolbox("ceph", "config-key", "set", "by-hand", "kept")
    recovery.lose_kubernetes(OTHER_RANGE)
    old_folders = recovery.monitors_folders()
    old_stores = recovery.contents_of(old_folders)

    assert "confirm_restore=" in refusal(play("ceph_recover", manifests=manifests))
    assert "run ceph_recover" in refusal(play("apply", manifests=[CLUSTER]), writes_nothing=False)
    run = ok(play("ceph_recover", manifests=manifests, dest=tmp_path / "volumes.yaml", **CONFIRMED))
    assert run.plan.says("cannot come back: whatever was only in Kubernetes")
    assert run.says("from a copy of that of mon.")
    assert not [key for each in keys for name, key in each.items() if len(key) >= 40 and key in run.output]

    data.assert_is_back()
    support.assert_healthy(monitors=3, osds=3)
    assert recovery.contents_of(old_folders) == old_stores
    assert [
        secret(NAMESPACE, name) for name in ("rook-ceph-mon", "rook-ceph-client-backup", "rook-csi-rbd-node")
    ] == keys
    assert toolbox("ceph", "config-key", "get", "by-hand") == "kept"
    for monitor in ceph("mon", "dump")["mons"]:
        assert ipaddress.ip_address(monitor["addr"].partition(":")[0]) in ipaddress.ip_network(OTHER_RANGE)
    assert tuple(secret("app", "films").values()) == rooks_keys
    assert writers.is_intact(*recovery.claims_bucket("films"), film)

    block, files = written = list(yaml.safe_load_all((tmp_path / "volumes.yaml").read_text()))
    assert block["spec"]["claimRef"] == {"namespace": "app", "name": "db"}
    assert (block["spec"]["csi"]["fsType"], block["spec"]["capacity"]) == ("ext4", {"storage": "1Mi"})
    assert files["spec"]["csi"]["volumeHandle"].startswith("0001-0009-rook-ceph-0000000000000002-")
    assert {each["spec"]["persistentVolumeReclaimPolicy"] for each in written} == {"Retain"}
    recovery.assert_converged(manifests)
    kubectl("create", "--dry-run=server", "-f", str(tmp_path / "volumes.yaml"))


def test_every_store_is_lost_and_each_run_is_killed(data):
    """The stores of the first monitors are still there. They are whole, and far behind."""
    current = {f"mon-{name}" for name in ceph("quorum_status")["quorum_names"]}
    client = secret(NAMESPACE, "rook-ceph-client-backup")
    recovery.stop_the_monitors()
    first, *others = [folder for folder in recovery.monitors_folders() if folder.name in current]
    for table in first.glob("data/store.db/*.sst"):
        table.write_bytes(b"torn")
    for folder in others:
        shutil.rmtree(folder)

    plan = ok(play("ceph_recover", "--check", manifests=MANIFESTS, **CONFIRMED))
    assert plan.says("would stop Deployment rook-ceph/rook-ceph-osd-0")
    for line in ("stop Deployment", "read the disks' labels", "starts again from mon", "with a store from"):
        start(command("ceph_recover", manifests=MANIFESTS, **CONFIRMED)).read_until(line).kill(True)
        kubectl("-n", NAMESPACE, "delete", "leases", "--all")
    assert "run ceph_recover again" in refusal(play("apply", manifests=[CLUSTER]))
    for line in ("create Deployment rook-ceph/rook-ceph-mon", "create the file system myfs"):
        start(command("ceph_recover", manifests=MANIFESTS, **CONFIRMED)).read_until(line).kill(True)
        kubectl("-n", NAMESPACE, "delete", "leases", "--all")
    run = ok(play("ceph_recover", manifests=MANIFESTS, **CONFIRMED))
    assert run.says("the monitors' store was rebuilt from the OSDs")
    assert run.says("was behind the OSDs")

    data.assert_is_back()
    support.assert_healthy(monitors=3, osds=3)
    assert recovery.fscid() == 2
    assert len(ceph("fs", "get", "myfs")["mdsmap"]["data_pools"]) == 2
    assert ceph("auth", "get-key", "client.backup")["key"] == client["userKey"]
    recovery.assert_converged(MANIFESTS)


def test_kubernetes_and_every_store_are_lost(data, tmp_path):
    backup, numbers = tmp_path / "volumes.yaml", recovery.senders_numbers()
    ok(play("ceph_recover", manifests=[CLUSTER], dest=backup))
    recovery.lose_kubernetes(OTHER_RANGE)
    for folder in recovery.monitors_folders():
        shutil.rmtree(folder)

    message = refusal(play("apply", manifests=[CLUSTER]), writes_nothing=False)
    assert "hold the OSDs of an earlier cluster" in message
    assert "run ceph_recover" in message
    assert names(NAMESPACE, "deployments") == []

    # A PersistentVolume from a backup tells the file system's id.
    ok(play("ceph_recover", manifests=[*MANIFESTS, backup], **CONFIRMED))
    kubectl("delete", "-f", str(backup))  # they would bring the drivers, whose images the lab does not have
    recovery.assert_numbers_are_beyond(numbers)
    data.assert_is_back()
    support.assert_healthy(monitors=3, osds=3)
    assert recovery.fscid() == 2
    recovery.assert_converged(MANIFESTS)


def test_every_store_and_a_disk_are_lost(data):
    (lost,), numbers = ceph("osd", "ls-tree", "node-3"), recovery.senders_numbers()
    recovery.lose_every_store()
    kubectl("-n", NAMESPACE, "delete", f"deploy/rook-ceph-osd-{lost}", "--cascade=foreground")
    with open(nodes.loop_device(NODES["node-3"], "sdb"), "r+b") as disk:
        disk.write(bytes(2**20))

    refused = play("ceph_recover", manifests=MANIFESTS, **CONFIRMED)
    assert f"add -e without_osds=osd.{lost}" in refusal(refused, writes_nothing=False)
    run = ok(play("ceph_recover", manifests=MANIFESTS, without_osds=f"osd.{lost}", fscids={"myfs": 2}, **CONFIRMED))
    assert run.says(f"osd.{lost} is marked out")
    data.assert_is_back()
    assert recovery.fscid() == 2
    recovery.assert_numbers_are_beyond(numbers)
    assert [osd["osd"] for osd in ceph("osd", "dump")["osds"] if not (osd["up"] or osd["in"])] == [lost]
