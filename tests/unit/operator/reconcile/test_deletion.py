"""Under the operator, a deletion takes only what was meant, and a finalizer goes only when that is done."""

import pytest

from plugins.module_utils._core.errors import Unreachable
from tests.unit.operator.operated_cluster import MOMENT, OperatedCluster, owned, record_of, resource, web

WEB = web()
WHOLE = ["Deployment", "Secret", "Service"]
CEPH = resource("CephCluster", cephVersion={"image": "quay.io/ceph/ceph:v19"}, dataDirHostPath="/var/lib/rook")
POOL = resource("CephBlockPool", "pool", replicated={"size": 3})
CLAIM = resource("ObjectBucketClaim", "db", storageClassName="buckets", bucketName="data")
OPS_MANAGER = resource("MongoDBOpsManager", version="8.0.0")
HELD = {"metadata": {"finalizers": ["daytwo.io/disaster-protection"], "deletionTimestamp": MOMENT}}
IN_USE = "not deleted: it serves the pools rbd. To stop it anyway, add -e confirm_delete=CephCluster/ns/shop"


def running():
    cluster = OperatedCluster(WEB)
    cluster.reconcile(WEB)
    assert cluster.kinds_left() == WHOLE
    return cluster


def accepted(body, *objects):
    """As an earlier reconcile left it."""
    cluster = OperatedCluster(body, *objects)
    cluster.change(body, status={"acceptedUID": cluster.current(body)["metadata"]["uid"]})
    return cluster


def running_ceph(**record):
    monitor = owned(CEPH, "apps/v1", "Deployment", "rook-ceph-mon-a")
    return accepted(CEPH, record_of(CEPH, has_had_quorum=True, **record), monitor)


def deleted(cluster, body=WEB, *finalizers, **steps):
    cluster.begin_to_delete(body, *finalizers)
    return cluster.reconcile(body, **steps)


def status_of_the_first_release(reason, generation=1):
    ready = {"type": "Ready", "status": "False", "reason": reason, "lastTransitionTime": MOMENT}
    return {"observedGeneration": generation, "conditions": [{**ready, "observedGeneration": generation}]}


def test_an_accepted_resource_takes_its_objects_along():
    cluster = running()
    assert (deleted(cluster).lets_go, cluster.kinds_left()) == (True, [])
    assert cluster.events[-1]["reason"] == "Deleted"


def test_a_resource_with_a_slip_leaves_what_a_playbook_made():
    cluster = OperatedCluster(slip := web(singlePodQPS=0))
    cluster.playbook(WEB)
    assert not cluster.reconcile(slip).lets_go
    end = deleted(cluster)
    assert (end.lets_go, cluster.kinds_left()) == (True, WHOLE)
    assert "never accepted" in end.message


def test_a_resource_that_another_operator_has_leaves_the_playbooks_instance_of_the_same_spec():
    cluster = OperatedCluster()
    cluster.playbook(theirs := resource("Jaeger", labels={"jaegertracing.io/operated-by": "other"}))
    cluster.add(theirs)
    before = cluster.kinds_left()
    assert "other operates it" in cluster.reconcile(theirs).message
    assert (deleted(cluster, theirs).lets_go, cluster.kinds_left()) == (True, before)


def test_consent_does_not_give_a_refused_resource_its_namesakes_claims():
    cluster = OperatedCluster(OPS_MANAGER, record_of(OPS_MANAGER, spec={"version": "7.0.0"}))
    uid = cluster.current(OPS_MANAGER)["metadata"]["uid"]
    cluster.annotate(OPS_MANAGER, f"daytwo.io/confirm-delete={uid},MongoDBOpsManager/ns/shop")
    assert deleted(cluster, OPS_MANAGER).started["kinds"] == []


def test_a_resource_that_is_handed_over_and_later_refused_still_tears_down():
    cluster = OperatedCluster(WEB)
    cluster.playbook(WEB)
    cluster.reconcile(WEB)
    cluster.change(WEB, spec={"singlePodQPS": 0})
    assert "singlePodQPS" in cluster.reconcile(WEB).message
    assert (deleted(cluster).lets_go, cluster.kinds_left()) == (True, [])


@pytest.mark.parametrize("lost", ["record", "status"])
def test_acceptance_outlives_the_record_or_the_status(lost):
    cluster = running()
    if lost == "record":
        cluster.remove("Secret", "daytwo-elasticweb-shop")
    else:
        del cluster.current(WEB)["status"]
    assert (deleted(cluster).lets_go, cluster.kinds_left()) == (True, [])


@pytest.mark.parametrize(("is_reconciled", "left"), [(True, []), (False, WHOLE)])
def test_a_resource_from_a_backup_owns_nothing_until_it_is_accepted_again(is_reconciled, left):
    cluster = running()
    cluster.change(WEB, metadata={"uid": "restored"})
    if is_reconciled:
        cluster.reconcile(WEB)
    assert (deleted(cluster).lets_go, cluster.kinds_left()) == (True, left)


@pytest.mark.parametrize(
    ("reason", "generation", "spec", "lets_go", "left"),
    [
        ("Reconciled", 1, {}, True, []),
        ("Waiting", 1, {}, True, []),
        ("DeletionBlocked", 2, {}, True, []),
        ("Deleting", 3, {"totalQPS": 1}, True, []),
        ("Refused", 1, {"port": 31001}, True, WHOLE),
        ("Refused", 2, {"port": 31001}, False, WHOLE),
        ("Refused", 1, {}, False, WHOLE),
    ],
)
def test_the_first_releases_status_stands_in_for_the_uid(reason, generation, spec, lets_go, left):
    cluster = OperatedCluster(web(**spec))
    cluster.playbook(WEB)
    cluster.change(WEB, status=status_of_the_first_release(reason, generation))
    deleted(cluster)
    assert (cluster.reconcile(WEB).lets_go, cluster.kinds_left()) == (lets_go, left)


def test_an_orphaning_deletion_keeps_everything_while_its_finalizer_is_there():
    cluster = running()
    assert (deleted(cluster, WEB, "orphan").lets_go, cluster.kinds_left()) == (True, WHOLE)


def test_an_orphaning_deletion_keeps_everything_after_the_garbage_collector_is_done():
    cluster = running()
    for body in cluster.objects.values():
        body["metadata"].pop("ownerReferences", None)
    assert (deleted(cluster).lets_go, cluster.kinds_left()) == (True, WHOLE)
    assert not [path for path in cluster.objects if "dependant" in path]
    assert (cluster.reconcile(WEB).lets_go, cluster.kinds_left()) == (True, WHOLE), "a second run must agree"


def test_deleting_a_crd_leaves_the_workloads():
    cluster = running()
    cluster.verbs.remove("create")
    assert (deleted(cluster).lets_go, cluster.kinds_left()) == (True, WHOLE)


@pytest.mark.parametrize(
    ("metadata", "lets_go", "left"),
    [
        ({"annotations": {"daytwo.io/release": "True"}}, True, WHOLE),
        ({"annotations": {"daytwo.io/release": "yes"}}, False, WHOLE),
        ({"annotations": {"daytwo.io/release": ""}}, False, WHOLE),
        ({"annotations": {"daytwo.io/released": "true"}}, False, WHOLE),
        ({"labels": {"daytwo.io/release": "true"}}, False, WHOLE),
        ({"annotations": {"daytwo.io/release": "false"}}, True, []),
    ],
)
def test_a_release_that_is_not_understood_blocks_the_deletion(metadata, lets_go, left):
    cluster = running()
    cluster.change(WEB, metadata=metadata)
    end = deleted(cluster)
    assert (end.lets_go, cluster.kinds_left()) == (lets_go, left)
    assert lets_go or "daytwo.io/release" in end.message


def test_the_teardown_is_given_the_spec_as_it_is_now():
    cluster = accepted(files := resource("CephFilesystem"), record_of(files))
    cluster.change(files, spec={"preserveFilesystemOnDelete": True})
    assert deleted(cluster, files).started["manifests"][0]["spec"] == {"preserveFilesystemOnDelete": True}


def test_a_cluster_heals_while_its_deletion_is_blocked_and_no_longer():
    blocked = deleted(running_ceph(), CEPH, error=IN_USE)
    assert (blocked.lets_go, blocked.finished["needs_healing"]) == (False, True)
    assert not deleted(running_ceph(deleting=True), CEPH, error="a pod does not stop").finished["needs_healing"]
    assert not deleted(running_ceph(), CEPH).finished["needs_healing"]


def test_a_cluster_whose_deletion_was_blocked_long_ago_is_still_looked_at_every_minute():
    cluster = running_ceph()
    deleted(cluster, CEPH, error=IN_USE)
    cluster.current(CEPH)["status"]["conditions"][0]["lastTransitionTime"] = "2001-01-01T00:00:00Z"
    assert cluster.reconcile(CEPH, error=IN_USE).answer["seconds"] == 60


def losing_its_namespace(body, *objects):
    cluster = accepted(body, *objects)
    cluster.find("Namespace", "ns")["metadata"]["deletionTimestamp"] = MOMENT
    return cluster


@pytest.mark.parametrize(("body", "remains"), [(CEPH, "disks"), (OPS_MANAGER, "members in other clusters")])
def test_a_namespaces_deletion_is_held_up_by_what_outlives_it(body, remains):
    bare = deleted(losing_its_namespace(body), body)
    assert (bare.lets_go, remains in bare.message, "only a backup" in bare.message) == (False, True, True)

    cluster = losing_its_namespace(body, owned(body, "v1", "Secret", "keys", **HELD), record_of(body))
    cluster.annotate(body, f"daytwo.io/confirm-delete={cluster.current(body)['metadata']['uid']}")
    end = deleted(cluster, body)
    assert (end.lets_go, end.started["kinds"], end.finished["needs_healing"]) == (False, [], False)
    assert "kubectl -n ns patch secret/keys" in end.message
    cluster.annotate(body, "daytwo.io/release=true")
    assert (cluster.reconcile(body).lets_go, cluster.writes) == (True, [])


@pytest.mark.parametrize("body", [OPS_MANAGER, CEPH, POOL], ids=["Ops Manager", "cluster", "pool"])
def test_a_resource_that_goes_names_the_held_keys_that_keep_its_namespace(body):
    cluster = losing_its_namespace(body, owned(body, "v1", "Secret", "keys", **HELD), record_of(body, deleting=True))
    end = deleted(cluster, body)
    assert (end.lets_go, "removes what is in it" in end.message) == (True, False)
    assert "kubectl -n ns patch secret/keys" in end.message


def test_a_claim_goes_with_its_namespace_and_says_where_it_can_be_read_that_the_bucket_stays():
    cluster = losing_its_namespace(CLAIM)
    assert deleted(cluster, CLAIM).lets_go
    (event,) = cluster.events
    assert event["metadata"]["namespace"] == event["involvedObject"]["namespace"] == "home"
    assert event["message"].startswith("ObjectBucketClaim ns/db: ")
    assert "in Ceph stays" in event["message"]


@pytest.mark.parametrize("body", [CEPH, POOL], ids=["cluster", "pool"])
def test_a_lost_record_does_not_pass_for_a_finished_deletion(body):
    end = deleted(accepted(body), body)
    assert (end.lets_go, "its record is gone" in end.message) == (False, True)


def test_a_cluster_without_its_daemons_is_not_taken_for_unused():
    cluster = accepted(CEPH, record_of(CEPH, has_had_quorum=True))
    blocked = deleted(cluster, CEPH)
    assert not blocked.lets_go
    cluster.annotate(CEPH, blocked.message.split()[-1])
    end = cluster.reconcile(CEPH)
    assert (end.lets_go, "daytwo-cephcluster-shop" in end.message) == (True, True)


def test_an_ops_manager_with_nothing_left_here_is_still_torn_down_in_its_other_clusters():
    assert deleted(accepted(OPS_MANAGER), OPS_MANAGER).started["kinds"] == ["MongoDBOpsManager"]


def test_the_finalizer_stays_if_the_teardown_never_reported():
    assert not deleted(running(), steps_run=False).lets_go


@pytest.mark.parametrize("plural", ["secrets", "namespaces", "leases", "deployments"])
def test_the_finalizer_stays_and_the_status_says_why_if_a_read_is_forbidden(plural):
    cluster = running()
    cluster.forbidden = (plural,)
    end = deleted(cluster)
    assert (end.lets_go, "forbidden" in end.message, cluster.kinds_left()) == (False, True, WHOLE)


def test_the_finalizer_stays_if_the_cluster_stops_answering():
    def time_out(path):
        if path.endswith("/pods"):
            raise Unreachable("timed out")

    cluster = running()
    cluster.on_read = time_out
    assert (deleted(cluster).lets_go, cluster.kinds_left()) == (False, WHOLE)
