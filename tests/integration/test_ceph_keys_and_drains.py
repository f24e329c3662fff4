"""One cluster whose keys are rotated while clients write, on Reef and then on Tentacle. The tests run in order."""

import json
import os
import re

import pytest

from tests.integration import ceph_support as support
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, ceph, rooks, small_cluster
from tests.integration.plan_check import play
from tests.integration.support import BOOKKEEPING, eventually, get, ok, repeating, secret
from tests.lab.playbooks import command, start
from tests.lab.processes import LabError, kubectl

pytestmark = pytest.mark.long

OURS = re.compile(r"(mgr|osd|mds)\..*|client\.(admin|crash|bootstrap-osd|recovery-watcher|rgw\..*)")
CSI_USERS = [f"client.csi-{driver}-{role}" for driver in ("cephfs", "rbd") for role in ("node", "provisioner")]


def cluster(image="v18.2.7", daemon=0, csi=0, **cephx):
    manifest = small_cluster(image)
    for part, generation in (("daemon", daemon), ("csi", csi)):
        if generation:
            cephx[part] = {"keyRotationPolicy": "KeyGeneration", "keyGeneration": generation}
    manifest["spec"]["disruptionManagement"] = {"managePodBudgets": True}
    if cephx:
        manifest["spec"]["security"] = {"cephx": cephx}
    return manifest


@pytest.fixture(scope="module", autouse=True)
def services(lab):
    manifests = [rooks(name) for name in ("pool", "filesystem", "object", "object-user")]
    ok(play("apply", manifests=[cluster(), *manifests]))
    return manifests


def as_admin(*words, key=None):
    """In a monitor's pod, since the toolbox gets a new key only a minute later."""
    key = key or secret(NAMESPACE, "rook-ceph-mon")["ceph-secret"]
    login = '--conf /dev/null -m "$ROOK_CEPH_MON_HOST" --key "$(cat)" --keyring /dev/null'
    script = f'ceph {login} --connect-timeout 20 -f json "$@"'
    pod = support.pods("app=rook-ceph-mon")[0]["metadata"]["name"]
    return json.loads(
        kubectl("-n", NAMESPACE, "exec", "-i", pod, "-c", "mon", "--", "sh", "-c", script, "sh", *words, stdin=key)
    )


def keys():
    return {each["entity"]: each["key"] for each in as_admin("auth", "ls")["auth_dump"]}


def is_aes256k(key):
    return len(key) > 40


def assert_converged(manifests):
    again = ok(play("apply", manifests=manifests))
    assert (again.changed, again.writes) == (0, []), again.output


def test_daemons_run_with_the_limits_and_logs_of_a_packaged_ceph():
    for pod in support.pods("ceph_daemon_type"):
        name, daemon_type = pod["metadata"]["name"], pod["metadata"]["labels"]["ceph_daemon_type"]
        seen = kubectl(
            "-n", NAMESPACE, "exec", name, "-c", daemon_type, "--", "cat", "/proc/1/cmdline", "/proc/1/limits"
        )
        assert seen.split("\0")[0] in (f"ceph-{daemon_type}", "radosgw")
        soft, hard = map(int, re.search(r"Max open files +(\d+) +(\d+)", seen).groups())
        assert soft == min(hard, 1048576)
    ceph("log", "a line for the cluster log")
    eventually(lambda: "[INF] a line for the cluster log" in kubectl("-n", NAMESPACE, "logs", "deploy/rook-ceph-mon-a"))


def may_be_evicted(selector):
    (pod,) = support.pods(selector)
    name = pod["metadata"]["name"]
    eviction = json.dumps({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}})
    try:
        kubectl(
            "create",
            "--raw",
            f"/api/v1/namespaces/{NAMESPACE}/pods/{name}/eviction?dryRun=All",
            "-f",
            "-",
            stdin=eviction,
        )
    except LabError as error:
        if "disruption budget" in str(error):
            return False
        raise
    return True


def test_no_osd_is_evicted_while_data_recovers_although_no_playbook_runs():
    eventually(lambda: may_be_evicted("ceph-osd-id=1"), 120)
    ceph("osd", "set", "norecover")
    kubectl("-n", NAMESPACE, "scale", "deploy/rook-ceph-osd-0", "--replicas=0")
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 2)
    support.toolbox("rados", "-p", "replicapool", "put", "missed", "-", stdin="written while osd.0 was away")
    kubectl("-n", NAMESPACE, "scale", "deploy/rook-ceph-osd-0", "--replicas=1")
    kubectl("-n", NAMESPACE, "rollout", "status", "deploy/rook-ceph-osd-0", "--timeout=120s")
    eventually(lambda: get(NAMESPACE, "pdb/rook-ceph-osd")["status"]["currentHealthy"] == 3)
    assert not may_be_evicted("ceph-osd-id=1")
    assert may_be_evicted("app=rook-ceph-recovery-watcher")
    ceph("osd", "unset", "norecover")
    eventually(lambda: may_be_evicted("ceph-osd-id=1"), 120)


def test_an_osd_that_was_written_off_and_came_back_is_not_evicted_until_it_counts_again():
    kubectl("-n", NAMESPACE, "scale", "deploy/rook-ceph-osd-2", "--replicas=0")
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 2)
    ceph("osd", "set", "noup")
    ceph("osd", "out", "2")
    play("apply", manifests=[cluster()], wait_timeout=15)
    ceph("osd", "unset", "noup")
    ceph("osd", "in", "2")
    eventually(lambda: get(NAMESPACE, "pdb/rook-ceph-osd-written-off")["status"]["currentHealthy"] == 1, 120)
    assert not may_be_evicted("ceph-osd-id=2")
    ok(play("apply", manifests=[cluster()]))
    eventually(lambda: may_be_evicted("ceph-osd-id=2"), 120)


def test_a_requested_rotation_is_planned_loses_no_write_and_survives_kills(services):
    ok(play("apply", manifests=[cluster()]))
    before, target = keys(), [cluster(daemon=2)]
    check = ok(play("apply", "--check", manifests=target))
    assert check.writes == []
    writers.start_client_pod()
    s3 = writers.users_s3()
    s3.create_bucket(Bucket="written")
    for service in ("rbd", "cephfs"):
        writers.start_writing(service)
    output = ""
    with repeating(lambda: writers.put(s3, "written", os.urandom(8192)), pause=0.5) as (stored, _unacknowledged):
        for pattern in ("rotate the key of osd", "rotate the key of client.admin", "restart Deployment .*-osd-"):
            killed = start(command("apply", manifests=target)).read_until(pattern)
            killed.kill(True)
            output += killed.output
        output += ok(play("apply", manifests=target)).output
    planned = [each for each in check.actions if not each.startswith(BOOKKEEPING)]
    assert [each for each in planned if each.startswith("restart") and each not in output] == []
    assert set(re.findall(r"(?:restart Deployment|rotate the key of) \S+", output)) <= {
        each.partition(" (")[0] for each in planned
    }
    assert not any(key in output + check.output for key in [*before.values(), *keys().values()])

    eventually(
        lambda: {each for each, key in keys().items() if key != before[each]} == set(filter(OURS.fullmatch, before))
    )
    with pytest.raises(LabError, match="permission denied"):
        as_admin("status", key=before["client.admin"])
    for results in (writers.stop_and_read_back("rbd"), writers.stop_and_read_back("cephfs")):
        assert len(results) > 20
        assert all(results)
    assert all(writers.read_back_objects(s3, "written", stored))
    eventually(lambda: ceph("status"), 120)
    assert_converged([*target, *services])


def test_an_earlier_csi_key_goes_only_when_no_client_uses_it(services):
    writers.in_client("rm", "/tmp/stop", "/tmp/rbd.done", "/tmp/rbd")
    writers.start_writing("rbd")
    eventually(lambda: writers.in_client("cat", "/tmp/rbd"))
    target, pods = [cluster(daemon=2, csi=3)], support.daemon_uids()
    assert ok(play("apply", manifests=target)).says("the earlier key of client.csi-rbd-node is kept")
    assert sorted(each for each in keys() if "csi" in each) == sorted(
        ["client.csi-rbd-node", *(f"{each}.3" for each in CSI_USERS)]
    )
    assert secret(NAMESPACE, "rook-csi-rbd-node") == {
        "userID": "csi-rbd-node.3",
        "userKey": keys()["client.csi-rbd-node.3"],
    }
    assert all(writers.stop_and_read_back("rbd"))
    assert "remove the key of client.csi-rbd-node (no one uses it)" in ok(play("apply", manifests=target)).actions
    assert support.daemon_uids() == pods
    kubectl("-n", NAMESPACE, "delete", "pod", writers.POD, "--now")
    assert_converged([*target, *services])


def test_an_upgrade_replaces_every_key_that_only_the_clusters_pods_hold():
    target = [cluster("v20.2.4", daemon=2, csi=3)]
    admin_key = keys()["client.admin"]
    assert ok(play("ceph_upgrade", manifests=target)).says("the key of client.admin is still of the type aes")
    eventually(
        lambda: (
            [each for each, key in keys().items() if OURS.fullmatch(each) and not is_aes256k(key)] == ["client.admin"]
        )
    )
    assert keys()["client.admin"] == admin_key
    monitors_key = secret(NAMESPACE, "rook-ceph-mon")["mon-secret"]
    assert is_aes256k(monitors_key)
    assert as_admin("auth", "get-key", "mon.")["key"] == monitors_key
    assert_converged(target)


def test_a_new_monitor_joins_after_its_key_was_rotated_on_request():
    before = secret(NAMESPACE, "rook-ceph-mon")
    target = cluster("v20.2.4", daemon=3, csi=3, allowedCiphers=["aes256k"])
    start(command("apply", manifests=[target])).read_until(r"restart Deployment .*-mon-").kill(True)
    run = ok(play("apply", manifests=[target]))
    assert run.says("the type aes stays allowed until these keys are rotated or removed: client.csi-cephfs-node.3")
    after = secret(NAMESPACE, "rook-ceph-mon")
    assert [name for name in sorted(before) if before[name] != after[name]] == ["ceph-secret", "mon-secret"]
    assert is_aes256k(after["ceph-secret"])

    target["spec"]["mon"]["count"] = 4
    target["spec"]["security"]["cephx"]["csi"]["keyType"] = "aes256k"
    ok(play("apply", manifests=[target]))
    assert len(as_admin("status")["quorum_names"]) == 4
    csi_keys = {each: key for each, key in keys().items() if "csi" in each}
    assert sorted(csi_keys) == [f"{each}.4" for each in CSI_USERS]
    assert all(map(is_aes256k, csi_keys.values()))
    assert_converged([target])
