"""What stops a deletion or a change on a real Ceph, and what its plans say. The tests run in order."""

import json
import re

import pytest

from tests.integration import ceph_support as support
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE, ceph, small_cluster, toolbox
from tests.integration.plan_check import AS_MODULE, in_both_modes, play
from tests.integration.support import eventually, example, four_runs, get, names, ok, refusal, secret
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long

COPIES = {"replicated": {"size": 3}}
SCOPE = [f"--rgw-{level}=my-store" for level in ("realm", "zonegroup", "zone")]


def resource(kind, name, **spec):
    metadata = {"name": name, "namespace": NAMESPACE}
    return {"apiVersion": "ceph.rook.io/v1", "kind": kind, "metadata": metadata, "spec": spec}


def handle(manifest):
    return f"{manifest['kind']}/{manifest['metadata']['namespace']}/{manifest['metadata']['name']}"


def with_spec(manifest, **changes):
    return {**manifest, "spec": {**manifest["spec"], **changes}}


POOL = resource("CephBlockPool", "blocks", **COPIES)
FILES = resource("CephFilesystem", "files", metadataPool=COPIES, dataPools=[COPIES], metadataServer={"activeCount": 1})
CLIENT = resource("CephClient", "backup", caps={"mon": "allow r"})
USER = resource("CephObjectStoreUser", "my-user", store="my-store")
STORE, CLASS, CLAIM = (example(f"ceph-services/{name}.yaml") for name in ("store", "bucket-class", "bucket"))
STORE["spec"]["allowUsersInNamespaces"] = ["app"]


def pools():
    return set(ceph("osd", "pool", "ls"))


def scale(deployment, replicas):
    kubectl("-n", NAMESPACE, "scale", "deployment", *deployment, f"--replicas={replicas}")


def edit_record(manifest, **values):
    name = f"daytwo-{manifest['kind'].lower()}-{manifest['metadata']['name']}"
    patch = {"stringData": {key: json.dumps(value) for key, value in values.items()}}
    kubectl("-n", NAMESPACE, "patch", "secret", name, "-p", json.dumps(patch))


def lose_record(manifest):
    namespace, name = manifest["metadata"]["namespace"], manifest["metadata"]["name"]
    record = ("secret", f"daytwo-{manifest['kind'].lower()}-{name}")
    kubectl("-n", namespace, "patch", *record, "--type=merge", "-p", '{"metadata": {"finalizers": null}}')
    kubectl("-n", namespace, "delete", *record)


@pytest.fixture(scope="module", autouse=True)
def cluster(lab):
    with_budgets = with_spec(small_cluster(), disruptionManagement={"managePodBudgets": True})
    ok(play("apply", manifests=[with_budgets, POOL, FILES, CLIENT, STORE, USER, CLASS, CLAIM]))
    toolbox("rados", "-p", "blocks", "put", "proof", "-", stdin="data")


def test_the_plan_of_a_maintenance_names_what_stops():
    entering = in_both_modes("ceph_maintenance", target_namespace=NAMESPACE, node="node-2", maintenance="enter")
    plan = "\n".join(ok(entering).plan.actions)
    for expected in ("stop Deployment rook-ceph/rook-ceph-mon-", "stop Deployment rook-ceph/rook-ceph-osd-", "noout"):
        assert expected in plan
    assert plan.count("update PodDisruptionBudget") == 2
    ok(play("ceph_maintenance", target_namespace=NAMESPACE, node="node-2", maintenance="exit"))
    support.assert_healthy(monitors=3, osds=3)


def test_a_pool_loses_copies_only_while_the_others_are_whole():
    single, double = (with_spec(POOL, replicated={"size": size}) for size in (1, 2))
    assert f"-e confirm_change={handle(POOL)}" in refusal(play("apply", manifests=[single]))
    scale(["rook-ceph-osd-0"], 0)
    eventually(lambda: ceph("osd", "stat")["num_up_osds"] == 2)
    waiting = play("apply", manifests=[double], wait_timeout=3)
    assert "osd.0 to be up or out, before the pool blocks loses copies" in refusal(waiting, writes_nothing=False)
    assert ceph("osd", "pool", "get", "blocks", "size")["size"] == 3
    scale(["rook-ceph-osd-0"], 1)
    assert (
        "update the pool blocks (drops 1 of the 3 copies of its data)" in ok(play("apply", manifests=[double])).actions
    )
    ok(play("apply", manifests=[single], confirm_change=handle(POOL)))
    assert toolbox("rados", "-p", "blocks", "get", "proof", "-") == "data"
    ok(play("apply", manifests=[POOL]))


def test_a_claim_in_another_namespace_takes_its_clusters_lease():
    run = ok(play("apply", manifests=[with_spec(CLAIM, additionalConfig={"maxSize": "2G"})]))
    assert {re.search(r"namespaces/([^/]+)/leases", each.uri)[1] for each in run.writes if "leases" in each.uri} == {
        NAMESPACE
    }


def test_ceph_knows_which_namespace_a_user_belongs_to():
    tenant = {**with_spec(USER, clusterNamespace=NAMESPACE), "metadata": {"name": "tenant", "namespace": "app"}}
    four_runs([tenant])
    assert toolbox("ceph", "config-key", "get", "daytwo/s3-user-namespace/my-store/tenant") == "app"
    ok(play("delete", manifests=[tenant]))
    assert "tenant" not in toolbox("radosgw-admin", "user", "list", *SCOPE) + toolbox("ceph", "config-key", "ls")


def test_a_claim_whose_user_has_a_second_bucket_is_not_deleted():
    writers.users_s3().create_bucket(Bucket="second")
    toolbox("radosgw-admin", "bucket", "link", "--bucket=second", "--uid=obc-app.photos", *SCOPE)
    message = refusal(play("delete", manifests=[CLAIM], confirm_delete=handle(CLAIM)))
    assert "also owns the buckets second" in message
    toolbox("radosgw-admin", "bucket", "link", "--bucket=second", "--uid=my-user", *SCOPE)


def test_keeping_the_data_does_not_take_a_service_from_its_users():
    ceph("fs", "subvolume", "create", "files", "volume", "--group_name=csi")
    kept = [with_spec(FILES, preserveFilesystemOnDelete=True), with_spec(STORE, preservePoolsOnDelete=True)]
    message = refusal(play("delete", manifests=kept))
    assert "the subvolume group csi of files holds 1 subvolumes" in message
    assert "it has 2 buckets" in message

    # The wish to keep it was never applied.
    ok(play("delete", manifests=kept[:1], confirm_delete=handle(FILES)))
    assert [each["name"] for each in ceph("fs", "ls")] == ["files"]
    ok(play("apply", manifests=[FILES]))


def test_a_client_that_is_connected_keeps_its_key():
    key = secret(NAMESPACE, "rook-ceph-client-backup")["userKey"]
    toolbox("sh", "-c", 'timeout 100 ceph --id backup --key "$0" -w >/dev/null 2>&1 &', key)
    eventually(lambda: "1 clients use the key of client.backup" in play("delete", "--check", manifests=[CLIENT]).output)
    ok(play("delete", manifests=[CLIENT], confirm_delete=handle(CLIENT)))


def test_no_record_is_taken_at_its_word():
    before, bucket = pools(), get("app", "configmap/photos")["data"]["BUCKET_NAME"]
    # An older copy, from a deletion that was confirmed and then called off.
    edit_record(POOL, deleting=True, confirmed=True)
    assert "the pool blocks holds data" in refusal(play("delete", manifests=[POOL]))

    for manifest in (POOL, FILES, STORE, USER, CLAIM):
        lose_record(manifest)
    message = refusal(play("delete", manifests=[FILES, STORE, USER, CLAIM]))
    assert message.count("is gone. Apply its manifest with -e adopt=") == 4
    assert refusal(play("apply", manifests=[POOL, FILES, STORE])).count("already exists and is not ours") == 3

    adopted = [POOL, FILES, STORE, USER]
    ok(play("apply", manifests=adopted, adopt=list(map(handle, adopted))))
    assert "it was bound to the bucket" in refusal(play("apply", manifests=[with_spec(CLAIM, bucketName="other")]))
    ok(play("apply", manifests=[CLAIM]))
    assert (pools(), get("app", "configmap/photos")["data"]["BUCKET_NAME"]) == (before, bucket)


def test_a_store_that_is_half_adopted_keeps_its_objects():
    writers.put(writers.users_s3(), "second", b"a photo")
    edit_record(STORE, has_realm=False)
    assert "the pool my-store.rgw.buckets.data holds data" in refusal(play("delete", manifests=[STORE]))
    ok(play("apply", manifests=[STORE]))


def test_what_is_empty_goes_in_one_run_as_planned():
    writers.put(writers.users_s3(), "second", bytes(9 * 2**20))
    toolbox("radosgw-admin", "bucket", "rm", "--bucket=second", "--purge-objects", *SCOPE)
    assert "__shadow_" in toolbox("rados", "-p", "my-store.rgw.buckets.data", "ls"), "garbage is part of the test"
    toolbox("radosgw-admin", "user", "create", "--uid=dashboard", "--display-name=dashboard", *SCOPE)
    toolbox("rados", "-p", "blocks", "rm", "proof")
    ok(in_both_modes("delete", manifests=[POOL, STORE, USER, CLAIM]))
    assert pools() == {".mgr", ".rgw.root", "files-metadata", "files-data0"}
    assert "holds data" in refusal(play("delete", manifests=[FILES]))
    ok(play("delete", manifests=[FILES], confirm_delete=handle(FILES)))


def test_there_is_no_plan_while_ceph_is_silent():
    scale(["-l", "app=rook-ceph-mon"], 0)
    eventually(lambda: not support.pods("app=rook-ceph-mon"))
    for playbook, manifest in (("apply", small_cluster()), ("apply", POOL), ("ceph_upgrade", small_cluster("v20.2.4"))):
        assert "no plan can be made" in refusal(play(playbook, "--check", manifests=[manifest]))
    ok(play("ceph_heal", target_namespace=NAMESPACE, **AS_MODULE))
    ok(in_both_modes("ceph_heal", target_namespace=NAMESPACE))


def test_healing_as_an_ordinary_module_does_not_start_a_deleted_cluster():
    ok(play("delete", manifests=[small_cluster()], confirm_delete=handle(small_cluster())))
    assert "it was deleted" in refusal(play("ceph_heal", target_namespace=NAMESPACE, **AS_MODULE))
    assert names(NAMESPACE, "deployments") == []
    assert ok(play("apply", "--check", manifests=[small_cluster()])).says("unverified")
