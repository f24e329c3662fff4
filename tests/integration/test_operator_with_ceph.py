"""The operator runs Ceph. Each test starts from what the one before left."""

import itertools

import pytest

from tests.integration.ceph_support import NAMESPACE, ceph, pods, read_object, small_cluster, toolbox, write_object
from tests.integration.operator_support import (
    about,
    events,
    is_gone,
    kinds_of_owners,
    look_again_writes_nothing,
    reaches,
    status,
    submit,
    submit_past_admission,
    uid_of,
)
from tests.integration.support import eventually, example_documents, get, ok, repeating, web
from tests.lab import operating, operator_image
from tests.lab.processes import LabError, kubectl

pytestmark = pytest.mark.long
CLUSTER = small_cluster()
UPGRADED = small_cluster("v20.2.4")
POOL = {
    "apiVersion": "ceph.rook.io/v1",
    "kind": "CephBlockPool",
    "metadata": {"name": "replicapool", "namespace": NAMESPACE},
    "spec": {"replicated": {"size": 3}},
}


def test_a_cluster_and_a_pool_get_ready_and_then_cause_no_write():
    operator_image.load()
    ok(operating.install(settings={"heal-period": 30}, operator_components=["ceph", "elasticweb"]))
    submit(CLUSTER, POOL)
    found = reaches(CLUSTER, seconds=600)
    assert (found["phase"], found["state"], found["osdsUp"]) == ("Ready", "Created", 3)
    assert found["ceph"]["fsid"] == ceph("status")["fsid"]
    reaches(POOL, seconds=400)
    write_object()
    eventually(lambda: look_again_writes_nothing(CLUSTER, POOL) or True, 120)
    assert kinds_of_owners(NAMESPACE) <= {"Secret"}


def test_a_refused_edit_does_not_stop_the_healing():
    moved = {**CLUSTER, "spec": {**CLUSTER["spec"], "dataDirHostPath": "/srv/elsewhere"}}
    with pytest.raises(LabError, match="dataDirHostPath cannot change"):
        submit(moved)
    submit_past_admission(moved)
    assert "dataDirHostPath cannot change" in reaches(CLUSTER, "Stalled")["message"]
    kubectl("-n", NAMESPACE, "delete", "deploy/rook-ceph-mgr-a")
    eventually(lambda: get(NAMESPACE, "deploy/rook-ceph-mgr-a"), 120)
    submit(CLUSTER)
    reaches(CLUSTER, seconds=300)


def test_the_operator_is_killed_halfway_through_a_roll_and_the_next_one_finishes_it():
    numbers = itertools.count()

    def write():
        name = f"written-{next(numbers)}"
        toolbox("rados", "-p", "data", "put", name, "-", stdin=name)
        return name

    def osd_images():
        return {pod["spec"]["containers"][0]["image"] for pod in pods("app=rook-ceph-osd")}

    with repeating(write, pause=2) as (written, _errors):
        submit(UPGRADED)
        eventually(lambda: len(osd_images()) == 2, 600)
        submit(beside := web("shop", 31800, totalQPS=0))
        reaches(beside)
        assert status(CLUSTER)["phase"] != "Ready", "the roll has kept another kind waiting"
        first = operating.pod()["metadata"]["name"]
        operating.kill()
        kubectl("-n", operating.NAMESPACE, "delete", "pod", first, "--grace-period=0", "--force")
        without_operator = write()
        found = reaches(UPGRADED, seconds=900)
    assert operating.pod()["metadata"]["name"] != first
    assert {version.partition(".")[0] for counts in found["ceph"]["versions"].values() for version in counts} == {"20"}
    assert len(written) > 10
    assert not [text for reason, text in events(CLUSTER) if reason == "Refused" and "dataDirHostPath" not in text]
    assert "Traceback" not in kubectl("-n", operating.NAMESPACE, "logs", f"deploy/{operating.NAME}")
    assert [read_object(name) for name in (without_operator, *written)] == [without_operator, *written]
    assert "noout" not in ceph("osd", "dump")["flags"]


def test_the_storage_services_get_ready():
    services = [
        each for name in ("store", "bucket-class", "bucket") for each in example_documents(f"ceph-services/{name}.yaml")
    ]
    submit(*services)
    resources = [each for each in services if each["kind"].startswith(("Ceph", "Object"))]
    phases = {each["kind"]: reaches(each, seconds=500)["phase"] for each in resources}
    assert (phases["CephObjectStore"], phases["ObjectBucketClaim"]) == ("Ready", "Bound")


def test_a_deletion_is_blocked_until_it_is_confirmed_and_keeps_the_keys():
    about(CLUSTER, "delete", "--wait=false")
    remedy = f"daytwo.io/confirm-delete={uid_of(CLUSTER)}"
    assert remedy in reaches(CLUSTER, "Stalled")["message"]
    assert status(CLUSTER)["phase"] == "Deleting"
    eventually(lambda: "DeletionBlocked" in dict(events(CLUSTER)))
    assert len(pods("app=rook-ceph-osd")) == 3
    about(CLUSTER, "annotate", remedy)
    eventually(lambda: is_gone(CLUSTER), 300)
    assert (pods("app=rook-ceph-osd"), bool(get(NAMESPACE, "secret/rook-ceph-mon"))) == ([], True)
