"""One cluster with Rook's own service manifests: used, upgraded under load, and deleted. The tests run in order."""

import hashlib
import json
import os
import re

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, ceph, rooks, small_cluster
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import (
    eventually,
    example,
    four_runs,
    get,
    names,
    ok,
    peer_data,
    refusal,
    repeating,
    secret,
)
from tests.lab import nodes
from tests.lab.layout import NODES
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl, run

BUCKET = ("examples/ceph-services/bucket-class.yaml", "examples/ceph-services/bucket.yaml")
FILES = ("pool", "pool-ec", "filesystem", "subvolumegroup", "object", "object-user", "ceph-client")
STAGES = ("mon", "mgr", "osd", "mds", "rgw")
CLIENT_KEY_WARNINGS = {
    f"AUTH_INSECURE_{each}"
    for each in ("CLIENT_KEY_TYPE", "KEYS_ALLOWED", "KEYS_CREATABLE", "ROTATING_SERVICE_KEY_TYPE")
}


@pytest.fixture(scope="module")
def services():
    manifests = [*map(rooks, FILES), *BUCKET]
    schemas = [peer_data(f"peer-schemas/cephcsi-{name}.yaml") for name in ("cephconnection", "clientprofile")]
    ok(play("apply", manifests=[*schemas, small_cluster()]))
    check = ok(play("apply", "--check", manifests=manifests))
    real = ok(play("apply", manifests=manifests))
    assert {each for each in real.actions if each.startswith("create")} <= set(check.actions)
    for arguments in (["--check"], []):
        again = ok(play("apply", *arguments, manifests=[small_cluster(), *manifests]))
        assert (again.changed, again.writes) == (0, []), again.output
    writers.start_client_pod()
    return manifests


def test_real_clients_use_each_service(services):
    rbd = 'rbd -c /dev/null -m "$mon_host" --id "$rbd_userID" --key "$rbd_userKey"'
    roundtrip = f"head -c 300000 /dev/urandom >/tmp/disk; {rbd} import --data-pool ec-pool /tmp/disk replicapool/disk"
    writers.in_client("sh", "-ec", f"{roundtrip}; {rbd} export replicapool/disk - | cmp - /tmp/disk")
    assert sorted(each["name"] for each in ceph("fs", "subvolumegroup", "ls", "myfs")) == ["csi", "group-a"]
    assert secret(NAMESPACE, "rook-ceph-client-glance")["userKey"] == ceph("auth", "get-key", "client.glance")["key"]

    keys, facts = secret("app", "photos"), get("app", "configmap/photos")["data"]
    claims = writers.s3_client(keys["AWS_ACCESS_KEY_ID"], keys["AWS_SECRET_ACCESS_KEY"])
    assert writers.is_intact(claims, facts["BUCKET_NAME"], writers.put(claims, facts["BUCKET_NAME"], b"a photo"))

    assert len(get(NAMESPACE, "cephconnection/rook-ceph")["spec"]["monitors"]) == 3
    for cluster_id in ("rook-ceph-group-a", hashlib.sha256(b"rook-ceph-myfs-file-group-a").hexdigest()[:32]):
        assert get(NAMESPACE, f"clientprofile/{cluster_id}")["spec"]["cephFs"]["subVolumeGroup"] == "group-a"
    assert all(each["ready"] for each in ok(play("status", manifests=services)).stats["daytwo_status"])


def test_a_class_brings_its_driver_and_one_that_cannot_work_is_named(services):
    """No image of the driver is here. test_ceph_volumes_on_guest.py runs it."""
    storage_class = example("ceph/storage-class.yaml")
    storage_class["parameters"]["pool"] = "replicpool"
    run = play("apply", manifests=[storage_class])
    assert "cannot pull the image" in refusal(run, writes_nothing=False)
    assert run.says("StorageClass ceph-block cannot work: Ceph has no pool replicpool; did you mean 'replicapool'?")
    assert sorted(run.plan.actions) == sorted(run.actions)
    assert names("", "csidrivers") == ["rook-ceph.rbd.csi.ceph.com"]

    kubectl("delete", "storageclass", "ceph-block")
    ok(play("ceph_heal", target_namespace=NAMESPACE))
    assert names(NAMESPACE, "csidrivers,clusterroles,daemonsets,roles", "-l", "daytwo.io/kind=CephCSI") == []


def test_pool_edits_are_made_or_refused_and_never_dropped(services):
    pool, coded = (yaml.safe_load(rooks(name).read_text()) for name in ("pool", "pool-ec"))
    pool["spec"] |= {"quotas": {"maxSize": "2Gi"}, "parameters": {"target_size_ratio": "0.25"}}
    four_runs([pool])
    (live,) = [each for each in ceph("osd", "dump")["pools"] if each["pool_name"] == "replicapool"]
    assert (live["quota_max_bytes"], live["options"].get("compression_mode"), live["options"]["target_size_ratio"]) == (
        2**31,
        None,
        0.25,
    )

    pool["spec"]["failureDomain"] = "osd"
    coded["spec"]["erasureCoded"]["codingChunks"] = 2
    message = refusal(play("apply", manifests=[pool, coded]))
    assert "it needs enableCrushUpdates" in message
    assert "cannot change its chunks" in message


def test_a_pool_that_can_never_spare_an_osd_stops_the_upgrade_before_it_starts(services):
    before = support.daemon_uids()
    ceph("osd", "pool", "set", "replicapool", "min_size", "3")
    assert "the pool replicapool has size 3 and min_size 3" in refusal(
        play("ceph_upgrade", manifests=[small_cluster("v20.2.4")])
    )
    ceph("osd", "pool", "set", "replicapool", "min_size", "2")
    assert support.daemon_uids() == before


def snapshot():
    """Each daemon's pods, and which hosts have an OSD that is not ready."""
    pods = support.pods("ceph_daemon_type")
    ready = {
        pod["spec"]["nodeName"]
        for pod in pods
        if pod["metadata"]["labels"]["ceph_daemon_type"] == "osd" and "deletionTimestamp" not in pod["metadata"]
        if any(each["type"] == "Ready" and each["status"] == "True" for each in pod["status"].get("conditions", ()))
    }
    upgraded = [pod["metadata"] for pod in pods if "ceph:20" in pod["spec"]["containers"][0]["image"]]
    return len(ready), {
        (each["labels"]["ceph_daemon_type"], each["labels"]["ceph_daemon_id"]): each["creationTimestamp"]
        for each in upgraded
    }


def test_the_upgrade_loses_no_write_however_often_it_is_killed(services):
    target = {"manifests": [small_cluster("v20.2.4")]}
    check = ok(play("ceph_upgrade", "--check", **target))
    assert check.writes == []
    assert list(dict.fromkeys(re.findall(r": \d+\. (\w+)\.", check.output))) == list(STAGES)
    target["plan_digest"] = re.search(r"plan_digest=(\w+)", check.output)[1]
    assert "the plan has changed" in refusal(
        play("ceph_upgrade", **{**target, "manifests": [small_cluster("v20.2.5")]})
    )

    ceph("osd", "set", "nodeep-scrub")
    s3 = writers.users_s3()
    s3.create_bucket(Bucket="written")
    for service in ("rbd", "cephfs"):
        writers.start_writing(service)
    with (
        repeating(lambda: writers.put(s3, "written", os.urandom(8192)), pause=0.5) as (stored, _unacknowledged),
        repeating(snapshot, pause=1) as (history, failures),
    ):
        for stage in STAGES:
            canary = {"pause_after_osds": 1} if stage == "osd" else {}
            start(command("ceph_upgrade", **target, **canary)).read_until(f"restart Deployment .*-{stage}-").kill(True)
            if canary:
                ok(play("ceph_upgrade", **target, **canary))
                assert ok(play("apply", manifests=target["manifests"])).says("paused upgrade")
                assert sorted(ceph("versions")["osd"].values()) == [1, 2]
                assert "noout" not in ceph("osd", "dump")["flags"]
        ok(play("ceph_upgrade", **target))

    assert failures == []
    assert min(hosts_up for hosts_up, _upgraded in history) == 2
    first_seen = {}
    for _hosts_up, upgraded in history:
        first_seen = upgraded | first_seen
    assert [stage for (stage, _name), _created in sorted(first_seen.items(), key=lambda item: item[1])] == (
        ["mon"] * 3 + ["mgr"] + ["osd"] * 3 + ["mds"] * 2 + ["rgw"]
    )
    for results in (
        writers.stop_and_read_back("rbd"),
        writers.stop_and_read_back("cephfs"),
        writers.read_back_objects(s3, "written", stored),
    ):
        assert len(results) > 20
        assert all(results)
    osd_map = ceph("osd", "dump")
    assert (osd_map["require_osd_release"], "noout" in osd_map["flags"], "nodeep-scrub" in osd_map["flags"]) == (
        "tentacle",
        False,
        True,
    )
    ceph("osd", "unset", "nodeep-scrub")
    assert ceph("fs", "get", "myfs")["mdsmap"]["flags_state"]["allow_standby_replay"]
    # Ceph 20's daemons now and then trip over a race of their own while they start, and then start again.
    # Its manager also files a report at each start for every module that it loads and that has no NOTIFY_TYPES.
    places = {each.get("assert_func") or each.get("mgr_module_caller") for each in ceph("crash", "ls")}
    assert places <= {"int MonClient::authenticate(double)", "PyModule::load_subclass_of"}
    eventually(lambda: support.health_codes() <= {*CLIENT_KEY_WARNINGS, "RECENT_CRASH", "RECENT_MGR_MODULE_CRASH"})
    assert ok(play("apply", manifests=target["manifests"])).writes == []


def test_what_holds_data_is_deleted_only_when_confirmed(services):
    message = refusal(
        play(
            "delete",
            manifests=[
                rooks("pool"),
                rooks("object"),
                rooks("object-user"),
                *BUCKET,
                small_cluster(),
            ],
        )
    )
    for expected in (
        "the pool replicapool holds data",
        "it has 2 buckets",
        "it owns the buckets written",
        "holds 1 objects",
        "depend on it",
    ):
        assert expected in message
    doomed = [
        "CephBlockPool/rook-ceph/replicapool",
        "CephObjectStore/rook-ceph/my-store",
        "CephObjectStoreUser/rook-ceph/my-user",
        "ObjectBucketClaim/app/photos",
    ]
    manifests = [
        *map(rooks, ("pool", "object", "object-user", "ceph-client", "subvolumegroup")),
        *BUCKET,
    ]
    ok(play("delete", manifests=manifests, confirm_delete=doomed))
    assert sorted(ceph("osd", "pool", "ls")) == [".mgr", ".rgw.root", "ec-pool", "myfs-metadata", "myfs-replicated"]
    assert "mon_allow_pool_delete" not in json.dumps(ceph("config", "dump"))
    assert (names("app", "secrets"), names(NAMESPACE, "deployments", "-l", "app=rook-ceph-rgw")) == ([], [])


def test_a_failed_disk_is_replaced_under_the_same_id(services):
    """Three hosts hold three copies, so Ceph can never call the OSD safe to destroy."""
    (old,) = [osd for osd in ceph("osd", "dump")["osds"] if osd["osd"] == 1]
    node = NODES[ceph("osd", "find", "1")["crush_location"]["host"]]
    replacing = {"target_namespace": NAMESPACE, "osd": "osd.1"}
    assert "the data has nowhere to go" in refusal(play("ceph_replace_osd", **replacing, confirm_replace="osd.1"))

    kubectl("-n", NAMESPACE, "scale", "deploy/rook-ceph-osd-1", "--replicas=0")
    eventually(lambda: not support.pods("ceph-osd-id=1"))
    run("blkdiscard", "--force", nodes.loop_device(node, "sdb"))
    message = refusal(play("ceph_replace_osd", **replacing))
    assert f"The disk is /dev/sdb (8 GiB) on {node.name}. To go on, add -e confirm_replace=osd.1" in message

    replaced = ok(in_both_modes("ceph_replace_osd", **replacing, confirm_replace="osd.1"))
    assert (
        f"format /dev/sdb on {node.name} (blank, and selected for an OSD; /dev/sdb: replaces osd.1)" in replaced.actions
    )
    osds = {osd["osd"]: osd for osd in ceph("osd", "dump")["osds"]}
    assert [(osd_id, osd["up"], osd["in"]) for osd_id, osd in osds.items()] == [(0, 1, 1), (1, 1, 1), (2, 1, 1)]
    assert osds[1]["uuid"] != old["uuid"]
    eventually(lambda: {state["state_name"] for state in ceph("status")["pgmap"]["pgs_by_state"]} == {"active+clean"})

    again = ok(play("ceph_replace_osd", **replacing, confirm_replace="osd.1"))
    assert (again.says("osd.1 has been replaced"), again.writes) == (True, [])


def test_a_preserved_file_system_comes_back_with_its_files(services):
    ok(play("delete", manifests=rooks("filesystem")))
    assert names(NAMESPACE, "deployments", "-l", "app=rook-ceph-mds") == []
    ok(play("apply", manifests=rooks("filesystem")))
    assert all(writers.stop_and_read_back("cephfs"))
    kubectl("-n", NAMESPACE, "delete", "pod", writers.POD, "--now")
