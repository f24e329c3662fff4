"""One cluster through edits that must not stick, and the loss of its record. The tests run in order."""

import copy
import json

import pytest

from tests.integration import ceph_support as support
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.plan_check import play
from tests.integration.support import create, get, names, ok, refusal, secret
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
RECORD, SPARE = "daytwo-cephcluster-rook-ceph", "rook-ceph-spare-record"


def first_manifest():
    cluster = support.small_cluster()
    cluster["spec"]["network"] = {"provider": "host"}
    on_three = {"key": "kubernetes.io/hostname", "operator": "NotIn", "values": ["node-4"]}
    terms = {"nodeSelectorTerms": [{"matchExpressions": [on_three]}]}
    cluster["spec"]["placement"] = {"mon": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}}
    return cluster


@pytest.fixture(scope="module")
def stored():
    ok(play("apply", manifests=[first_manifest()]))
    return support.write_object()


@pytest.fixture
def manifest(stored):
    yield first_manifest()
    assert support.read_object() == stored


def heal():
    return play("ceph_heal", target_namespace=NAMESPACE)


def changes(run):
    return [action for action in run.actions if not action.startswith(("store", "protect"))]


def monitor_map():
    return sorted(each["name"] for each in ceph("mon", "dump")["mons"])


def reply_if_any(*words):
    """For a command that the monitors may never answer."""
    return kubectl("-n", NAMESPACE, "exec", "deploy/rook-ceph-tools", "--", "timeout", "5", "ceph", *words, check=False)


def options():
    return {each["name"]: each["value"] for each in ceph("config", "dump")}


def backup_of(name):
    body = get(NAMESPACE, "secret", name)
    return {**body, "metadata": {key: body["metadata"][key] for key in ("name", "namespace", "labels")}}


def lose(name):
    kubectl(
        "-n", NAMESPACE, "patch", "secret", name, "--type=merge", "-p", json.dumps({"metadata": {"finalizers": None}})
    )
    kubectl("-n", NAMESPACE, "delete", "secret", name)


def restore(backup):
    lose(backup["metadata"]["name"])
    create(backup)


def test_options_that_lock_everyone_out_are_refused_before_any_write(manifest):
    override = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "rook-config-override", "namespace": NAMESPACE},
        "data": {"config": "[global]\nauth service required = none\n"},
    }
    assert "sets auth_service_required in [global]" in refusal(play("apply", manifests=[manifest, override]))
    manifest["spec"]["cephConfig"]["global"]["auth_client_required"] = "none"
    assert "can shut every client out" in refusal(play("apply", manifests=[manifest]))


def test_an_option_that_stops_new_clients_is_undone(manifest):
    before = options()
    bad = copy.deepcopy(manifest)
    bad["spec"]["cephConfig"]["global"]["osd_pool_default_pg_num"] = "16"
    bad["spec"]["cephConfig"]["client"] = {"ms_connection_ready_timeout": "0", "mon_client_target_rank": "7"}
    assert "no new client could connect" in refusal(play("apply", manifests=[bad]), writes_nothing=False)
    assert options() == before
    assert ok(heal()).says("were rejected, and are not tried again")
    assert changes(ok(play("apply", manifests=[manifest]))) == []


def test_a_lock_that_is_in_place_is_lifted_by_a_manifest(manifest):
    ceph("config", "set", "global", "auth_client_required", "none")
    assert not reply_if_any("fsid")
    opening = copy.deepcopy(manifest)
    opening["spec"]["cephConfig"]["global"]["auth_client_required"] = "cephx"
    ok(play("apply", manifests=[opening]))
    ok(play("apply", manifests=[manifest]))
    assert "auth_client_required" not in options()


def test_the_runbook_opens_monitors_that_have_taken_a_lock_up(manifest):
    def override(text):
        patch = json.dumps({"data": {"config": text}})
        kubectl("-n", NAMESPACE, "patch", "configmap/rook-config-override", "--type=merge", "-p", patch)

    def restart_monitors():
        kubectl("-n", NAMESPACE, "delete", "pod", "-l", "app=rook-ceph-mon")
        kubectl("-n", NAMESPACE, "wait", "--for=condition=Ready", "pod", "-l", "app=rook-ceph-mon", "--timeout=90s")

    reply_if_any("config", "set", "mon", "ms_blackhole_client", "true")
    assert "the monitors let no client in" in refusal(play("apply", "--check", manifests=[manifest]))
    override("[global]\nms_blackhole_client = false\n")
    restart_monitors()
    ceph("config", "rm", "mon", "ms_blackhole_client")
    override("")
    assert changes(ok(play("apply", manifests=[manifest]))) == []


def test_a_second_cluster_is_kept_off_the_monitors_ports(manifest):
    manifest["metadata"]["namespace"], manifest["spec"]["dataDirHostPath"] = "second", "/var/lib/second"
    assert "node-1 has a host-network monitor of the cluster in rook-ceph" in refusal(
        play("apply", manifests=[manifest])
    )


def test_a_lost_record_is_rebuilt(manifest):
    before, pods = secret(NAMESPACE, RECORD), support.daemon_uids()
    lose(RECORD)
    assert heal().says("its record with the accepted spec is gone")
    assert changes(ok(play("apply", "--check", manifests=[manifest]))) == []
    applied = ok(play("apply", manifests=[manifest]))
    assert applied.says("rebuilt from its spare copy")
    assert (changes(applied), secret(NAMESPACE, RECORD), support.daemon_uids()) == ([], before, pods)


def test_a_change_of_network_is_taken_back_midway(manifest):
    moving = copy.deepcopy(manifest)
    moving["spec"]["network"] = {}
    start(command("apply", manifests=[moving])).read_until("create Deployment .*-mon-d").kill(True)
    kubectl("-n", NAMESPACE, "rollout", "status", "deploy/rook-ceph-mon-d", "--timeout=90s")
    back = ok(play("apply", manifests=[manifest]))
    assert back.says("keep mon.a")
    assert monitor_map() == ["a", "b", "c"]
    assert ok(heal()).writes == []


def test_an_older_record_brings_nothing_back(manifest):
    older = [backup_of(RECORD), backup_of(SPARE)]
    manifest["spec"]["mon"]["count"] = 1
    ok(play("apply", manifests=[manifest]))
    oldest_has_one = [backup_of(RECORD), backup_of(SPARE)]
    manifest["spec"]["mon"]["count"] = 3
    manifest["spec"]["cephConfig"]["global"]["osd_pool_default_pg_num"] = "16"
    ok(play("apply", manifests=[manifest]))
    monitors, pods = monitor_map(), support.daemon_uids()
    assert monitors == ["a", "e", "f"]

    restore(older[0])
    assert [changes(ok(heal())) for _twice in range(2)] == [[], []]
    assert options()["osd_pool_default_pg_num"] == "16"

    for backup in oldest_has_one:
        restore(backup)
    assert "there are 3 monitors, and it asks for 1" in refusal(heal())

    for backup in older:
        restore(backup)
    assert not [action for action in ok(play("apply", manifests=[manifest])).actions if "mon" in action]
    assert (monitor_map(), support.daemon_uids()) == (monitors, pods)
    assert names(NAMESPACE, "deployments", "-l", "app=rook-ceph-mon") == [f"rook-ceph-mon-{each}" for each in monitors]
