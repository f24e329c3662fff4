"""What a deleted cluster, Secret or namespace keeps, and what it takes to wipe."""

import json
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.cluster_wide import program_sources
from plugins.module_utils._ceph.cluster_wide.identity import IdentityStep
from plugins.module_utils._ceph.lifecycle import teardown
from plugins.module_utils._ceph.lifecycle.export import Export
from plugins.module_utils._ceph.lifecycle.restore import Restore
from plugins.module_utils._ceph.mon import objects as mon_objects
from plugins.module_utils._ceph.osd import deployments, device_sets
from plugins.module_utils._ceph.osd.disks import program_calls, surveys
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.pods import keyrings
from plugins.module_utils._ceph.upgrade.version import VersionStep
from plugins.module_utils._core.objects import encoded, merged
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.probes import Phase, Probe
from plugins.module_utils._kube.ownership import owner_labels
from tests.unit.ceph.world import REF, SPEC, live, osd_deployment, running, seat
from tests.unit.support.small_cluster import SmallCluster, manifest

WORLD = running(osds_per_host=1)
HOLD = "daytwo.io/disaster-protection"
DELETED = {"deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": [HOLD]}
IDENTITY, RECORD = "rook-ceph-mon", "daytwo-cephcluster-c"
CLUSTER = manifest("ceph.rook.io/v1", "CephCluster", "c", spec=SPEC)
CONFIRMED = {"confirm_delete": [REF.handle]}


def owned(api_version, kind, name, part, **content):
    return manifest(api_version, kind, name, metadata={"labels": owner_labels(REF, part)}, **content)


def node(name, ready="True"):
    status = {"conditions": [{"type": "Ready", "status": ready}]}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status}


def survey(place, uuid):
    disk = Disk("/dev/sdb", ["/dev/sdb"], 10**10, label={"uuid": uuid, "fsid": "fsid", "finished": True})
    return surveys.config_map(WORLD, place, Survey((disk,), place))


def cluster_with(*more, is_running=False, without=(), deleted=(), **noted):
    """A cluster that has been stopped, unless it `is_running`."""
    keys = {"fsid": "fsid", "mon-secret": "AQAAmon", "ceph-username": "client.admin", "ceph-secret": "AQAAadmin"}
    values = {**WORLD.record.values, "deleting": not is_running, **noted}
    bodies = [
        keyrings.key_secret(WORLD, IDENTITY, data=encoded(keys)),
        keyrings.key_secret(WORLD, "rook-ceph-mons-keyring", data=encoded({"keyring": "key = AQAAmon AQAAadmin"})),
        owned("v1", "Secret", RECORD, "record", data=encoded({k: json.dumps(v) for k, v in values.items() if v})),
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ns"}},
        *(node(f"n{index}") for index in range(5)),
        *(WORLD.all_daemons if is_running else ()),
        *more,
    ]
    bodies = [merged(body, {"metadata": DELETED}) if body["metadata"]["name"] in deleted else body for body in bodies]
    return SmallCluster(*(body for body in bodies if body["metadata"]["name"] not in without))


def lines(result):
    assert not result.get("failed"), result["msg"]
    return [f"{each['action']} {each['target']}" for each in result["plan"]]


def delete(cluster, **params):
    return cluster.run(teardown.Teardown(), [CLUSTER], check=True, **params)


def wipe(cluster, method="quick", **params):
    policy = {"confirmation": "yes-really-destroy-data", "sanitizeDisks": {"method": method}}
    return cluster.run(teardown.Teardown(), [merged(CLUSTER, {"spec": {"cleanupPolicy": policy}})], True, **params)


def wiped_nodes(result):
    return [line.rpartition(" ")[2] for line in lines(result) if line.startswith("wipe ")]


def test_an_existing_cluster_gains_the_finalizer_on_its_keys_and_record():
    rotated = keyrings.key_secret(WORLD, "rook-ceph-osd-0badcafe-0000-0000-0000-000000000000-keyring")
    planned = lines(cluster_with(rotated, is_running=True).run(IdentityStep(), [CLUSTER], check=True))
    held = {line.rpartition("/")[2] for line in planned if line.startswith("protect ")}
    assert held == {IDENTITY, RECORD, rotated["metadata"]["name"]}


def test_stopping_a_cluster_holds_its_keys_first():
    assert lines(delete(cluster_with(is_running=True), **CONFIRMED))[0] == f"protect Secret ns/{IDENTITY}"


def test_a_deleted_key_is_named_with_the_way_on_and_the_run_goes_on():
    cluster = cluster_with(is_running=True, deleted=[IDENTITY])
    for result in (cluster.run(IdentityStep(), [CLUSTER], check=True), delete(cluster, **CONFIRMED)):
        assert not result.get("failed")
        (warning,) = [each for each in result["warnings"] if f"somebody deleted Secret ns/{IDENTITY}" in each]
        assert "run ceph_export" in warning


def test_a_namespace_that_is_being_deleted_takes_no_apply_and_no_wipe():
    cluster = cluster_with(deleted=["ns", IDENTITY, RECORD])
    for result in (cluster.run(VersionStep(), [CLUSTER], check=True), wipe(cluster, **CONFIRMED)):
        assert "the namespace ns is being deleted" in result["msg"]
        assert "run ceph_export" in result["msg"]


@pytest.fixture
def export(tmp_path, monkeypatch):
    """With no vault."""
    made = Context.__init__
    monkeypatch.setattr(Context, "__init__", lambda self, *args, **kw: made(self, *args, **kw, encrypt=bytes))
    dest = tmp_path / "keys.json"
    return lambda cluster: {**cluster.run(Export(), [CLUSTER], dest=str(dest)), **json.loads(dest.read_text())}


def test_what_is_left_of_a_namespace_never_replaces_a_fuller_export(export):
    whole = export(cluster_with())["items"]
    after = export(cluster_with(deleted=["ns", IDENTITY, RECORD], without=["rook-ceph-mons-keyring"]))
    assert "which the cluster has lost" in after["msg"]
    assert after["items"] == whole


def test_a_restore_says_to_let_go_only_of_what_the_export_has(export):
    cluster = cluster_with(deleted=["ns", IDENTITY, RECORD])
    saved = export(cluster)["items"]
    assert f"kubectl -n ns patch secret/{IDENTITY} secret/{RECORD}" in cluster.run(Restore(), saved)["msg"]
    newer = cluster_with(deleted=[IDENTITY, RECORD], monitors_named=4).run(Restore(), saved)["msg"]
    assert "this export lacks its present content" in newer
    assert "kubectl" not in newer
    assert cluster.writes == []


def test_the_surveys_of_an_export_are_restored(export):
    empty, surveyed = SmallCluster(), survey("n0", "uuid-0")
    surveyed["data"]["survey"] = '{"disks": []}'  # five letters, which no base64 has
    assert not empty.run(Restore(), export(cluster_with(surveyed))["items"]).get("failed")
    assert empty.find("ConfigMap", surveyed["metadata"]["name"])["data"] == surveyed["data"]


def test_restored_keys_are_held_from_the_start(export):
    empty = SmallCluster()
    empty.run(Restore(), export(cluster_with())["items"])
    held = {body["metadata"]["name"] for body in empty.objects.values() if body["metadata"].get("finalizers")}
    assert held == {IDENTITY, RECORD}


@pytest.mark.parametrize("noted", [{}, {"confirmed": True}, {"wiped": ["n0", "n1", "n2"], "is_wiped": True}])
def test_a_stopped_cluster_is_wiped_only_with_a_confirmation_in_this_run(noted):
    assert f"add -e confirm_delete={REF.handle}" in wipe(cluster_with(**noted))["msg"]


def test_an_old_mark_of_deletion_does_not_stop_a_cluster_that_serves():
    assert "To stop it anyway" in delete(cluster_with(is_running=True, deleting=True))["msg"]


def test_old_marks_of_wiping_spare_no_node():
    cluster = cluster_with(wiped=["n0", "n1", "n2"], is_wiped=True)
    assert wiped_nodes(wipe(cluster, **CONFIRMED)) == ["n0", "n1", "n2"]


def test_old_marks_of_wiping_do_not_block_a_cluster_that_runs():
    assert not cluster_with(is_running=True, is_wiped=True).run(IdentityStep(), [CLUSTER], check=True).get("failed")
    assert "partly wiped" in cluster_with(wiped=["n0"]).run(IdentityStep(), [CLUSTER], check=True)["msg"]


@pytest.mark.parametrize(
    "noted",
    [
        {"hosts": ["n3"]},
        {"hosts": None, "spec": {**SPEC, "storage": {"nodes": [{"name": "n3", "useAllDevices": True}]}}},
    ],
)
def test_a_node_with_no_survey_and_no_monitor_is_wiped_too(noted):
    assert wiped_nodes(wipe(cluster_with(**noted), **CONFIRMED)) == ["n0", "n1", "n2", "n3"]


def test_the_plan_of_a_wipe_has_the_node_of_an_osd_on_a_local_claim():
    on_claim = osd_deployment(WORLD, replace(seat(7), hostname="n4", claim="local-data-0"))
    assert "n4" in wiped_nodes(wipe(cluster_with(on_claim, is_running=True), **CONFIRMED))


def test_the_plan_of_a_wipe_names_what_it_makes_and_then_deletes():
    assert lines(wipe(cluster_with(), **CONFIRMED)).count("delete ConfigMap ns/rook-ceph-programs") == 1


def test_nothing_is_wiped_while_a_node_is_down():
    cluster = cluster_with()
    cluster.add(node("n1", ready="False"))
    assert "n1 cannot be wiped while down" in wipe(cluster, **CONFIRMED)["msg"]


def test_nothing_is_wiped_while_a_claim_is_being_deleted():
    claim = owned("v1", "PersistentVolumeClaim", "a-data-0", "osd", spec={"volumeName": "pv"})
    cluster = cluster_with(claim, survey(device_sets.place_of("a-data-0"), "u9"), deleted=["a-data-0"])
    assert "ns/a-data-0 is being deleted, so no Job can wipe its volume" in wipe(cluster, **CONFIRMED)["msg"]


def test_a_node_that_is_gone_is_named_as_not_wiped():
    (warning,) = wipe(cluster_with(without=["n2"]), **CONFIRMED)["warnings"]
    assert "n2: the Node is gone" in warning


@pytest.mark.parametrize(
    ("lost", "noted"), [([RECORD], {}), ([IDENTITY], {"is_wiped": True}), ([IDENTITY, RECORD], {})]
)
def test_no_key_is_dropped_without_the_record_or_the_identity(lost, noted):
    cluster = cluster_with(without=lost, **noted)
    assert "nothing is wiped" in wipe(cluster, **CONFIRMED)["msg"]
    assert not [line for line in lines(delete(cluster, **CONFIRMED)) if line.startswith("delete Secret")]


def test_without_the_record_the_daemons_and_the_monitors_addresses_stay():
    assert "is gone" in delete(cluster_with(is_running=True, without=[RECORD]), **CONFIRMED)["msg"]
    address = owned("v1", "Service", "rook-ceph-mon-a", mon_objects.ADDRESSES)
    assert "delete Service ns/rook-ceph-mon-a" not in lines(delete(cluster_with(address, without=[RECORD])))


@pytest.fixture
def after_the_jobs(monkeypatch):
    """The Jobs of n0 to n2 have succeeded, and each reports these disks."""

    def cluster(receipts, *more, **options):
        output = json.dumps({"wiped": receipts})
        monkeypatch.setattr(teardown, "observe_probe", lambda job, _live: Probe(job, Phase.SUCCEEDED, output))
        jobs = [owned("batch/v1", "Job", f"cluster-cleanup-job-n{index}", "wipe") for index in range(3)]
        programs = program_sources.programs_config_map(WORLD)
        made = cluster_with(survey("n0", "u0"), *jobs, *more, wiped=["n0", "n1", "n2"], **options)
        made.add(live(programs))
        return made

    return cluster


@pytest.mark.parametrize(
    ("receipts", "expected"), [({}, "u0 on n0 was not found"), ({"u0": "quick"}, "was not overwritten")]
)
def test_the_keys_stay_while_a_noted_disk_is_not_known_to_be_wiped(after_the_jobs, receipts, expected):
    message = wipe(after_the_jobs(receipts), "complete", **CONFIRMED)["msg"]
    assert expected in message
    assert "delete configmap rook-ceph-disks-n0" in message


def test_the_proof_of_a_wipe_outlasts_the_keys_and_the_record_goes_last(after_the_jobs):
    planned = lines(wipe(after_the_jobs({"u0": "complete"}, deleted=[IDENTITY]), "complete", **CONFIRMED))
    deleted = [line.rpartition("/")[2] for line in planned if line.startswith("delete ")]
    assert deleted[:2] == ["rook-ceph-mons-keyring", IDENTITY]
    assert deleted[-1] == RECORD


@pytest.mark.parametrize(("phase", "is_conditional"), [(Phase.LOST, False), (Phase.RUNNING, True)])
def test_the_plan_names_the_wipe_that_follows_a_job_cut_short(after_the_jobs, monkeypatch, phase, is_conditional):
    cluster = after_the_jobs({})
    monkeypatch.setattr(teardown, "observe_probe", lambda job, _live: Probe(job, phase))
    result = wipe(cluster, **CONFIRMED)
    assert wiped_nodes(result) == ["n0", "n1", "n2"]
    assert {each["conditional"] for each in result["plan"] if each["action"] == "wipe"} == {is_conditional}


def test_jobs_that_are_older_than_the_daemons_prove_nothing(after_the_jobs):
    assert wiped_nodes(wipe(after_the_jobs({"u0": "quick"}, is_running=True), **CONFIRMED)) == ["n0", "n1", "n2"]


def finished_wipe(monkeypatch, *bodies, method="quick", places=("n0", "n1", "n2"), **state):
    """A real run, after Jobs that found no disk."""
    monkeypatch.setattr(teardown, "observe_probe", lambda job, _live: Probe(job, Phase.SUCCEEDED, '{"wiped": {}}'))
    pod = {"template": {"spec": {"containers": [{"command": ["wipe", "quick"]}]}}}
    jobs = [owned("batch/v1", "Job", program_calls.wipe_job_name(at), "wipe", spec=pod) for at in places]
    cluster = cluster_with(*bodies, *jobs, live(program_sources.programs_config_map(WORLD)), **state)
    policy = {"confirmation": "yes-really-destroy-data", "sanitizeDisks": {"method": method}}
    result = cluster.run(teardown.Teardown(), [merged(CLUSTER, {"spec": {"cleanupPolicy": policy}})], **CONFIRMED)
    return cluster, result


@pytest.mark.parametrize("place", ["gone-node", device_sets.place_of("gone-claim")])
def test_the_keys_stay_while_a_noted_disk_is_out_of_sight(place, monkeypatch):
    cluster, result = finished_wipe(monkeypatch, survey(place, "u9"))
    assert f"the disk of the OSD u9 on {place} was not found" in result["msg"]
    assert cluster.find("Secret", IDENTITY)


def test_a_real_wipe_names_the_node_that_it_left_out(monkeypatch):
    cluster, result = finished_wipe(monkeypatch, places=("n0", "n1"), without=["n2"])
    assert result["ready"]
    assert any("n2: the Node is gone" in line for line in cluster.said)


def test_a_claims_quick_wipe_does_not_pass_for_a_complete_one(monkeypatch):
    place = device_sets.place_of("a-data-0")
    claim = owned("v1", "PersistentVolumeClaim", "a-data-0", "osd", spec={"volumeName": "pv"})
    state = {"places": (place, "n0", "n1", "n2")}
    _cluster, result = finished_wipe(monkeypatch, claim, survey(place, "u9"), method="complete", **state)
    assert "was not overwritten" in result["msg"]
    assert finished_wipe(monkeypatch, claim, survey(place, "u9"), **state)[1]["ready"]


def test_a_plain_deletion_notes_the_nodes_for_a_later_wipe():
    cluster = cluster_with(deployments.deployment(WORLD, seat(3, 1)), is_running=True, hosts=None)
    assert cluster.run(teardown.Teardown(), [CLUSTER], **CONFIRMED)["ready"]
    assert wiped_nodes(wipe(cluster, **CONFIRMED)) == ["n0", "n1", "n2", "n3"]


def test_a_record_from_before_a_wipe_does_not_hide_it():
    cluster = cluster_with(owned("batch/v1", "Job", "cluster-cleanup-job-n0", "wipe"), deleting=False)
    assert "it is partly wiped" in cluster.run(IdentityStep(), [CLUSTER], check=True)["msg"]
