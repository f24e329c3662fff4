"""Consent and adoption by annotation hold for one resource, and lend nobody the operator's rights."""

import re

import pytest

from plugins.module_utils._core.objects import labels_of
from tests.unit.operator.operated_cluster import OperatedCluster, record_of, resource, web
from tests.unit.support.small_cluster import manifest

CEPH = resource("CephCluster", "ceph", cephVersion={"image": "quay.io/ceph/ceph:v19"}, dataDirHostPath="/var/lib/rook")
POOL = resource("CephBlockPool", "pool", replicated={"size": 3})
HANDLE = "CephBlockPool/ns/pool"


def remedy(run):
    return re.findall(r"daytwo\.io/[\w-]+=\S+", run.message)[-1]


def refused(cluster, body, variable, name):
    return cluster.reconcile(body, error=f"no. To go on anyway, add -e {variable}={name}")


def test_consent_to_delete_is_the_printed_value_and_ends_with_the_resource():
    cluster = OperatedCluster(POOL, record_of(POOL))
    cluster.annotate(POOL, f"daytwo.io/confirm-delete={HANDLE}")
    by_name = refused(cluster, POOL, "confirm_delete", HANDLE)
    assert by_name.started["confirm_delete"] == []
    assert "has no effect" in by_name.status["warnings"][0]
    cluster.annotate(POOL, remedy(by_name))
    assert cluster.reconcile(POOL).started["confirm_delete"] == [HANDLE]
    cluster.change(POOL, metadata={"uid": "made-again-from-git"})
    assert cluster.reconcile(POOL).started["confirm_delete"] == []


def test_consent_to_wipe_is_the_printed_value_and_ends_with_the_resource():
    cluster, disk = OperatedCluster(CEPH), "node-1/sdb/0a1b2c3d"
    cluster.annotate(CEPH, f"daytwo.io/confirm-wipe={disk}")
    by_name = refused(cluster, CEPH, "confirm_wipe", disk)
    assert by_name.started["confirm_wipe"] == []
    cluster.annotate(CEPH, remedy(by_name))
    assert cluster.reconcile(CEPH).started["confirm_wipe"] == [disk]
    cluster.change(CEPH, metadata={"uid": "made-again-from-git"})
    assert cluster.reconcile(CEPH).started["confirm_wipe"] == []


@pytest.mark.parametrize("later", [{"spec": {"replicated": {"size": 2}}}, {"metadata": {"uid": "another"}}])
def test_consent_to_a_change_holds_for_no_later_edit_or_resource(later):
    cluster = OperatedCluster(POOL)
    cluster.annotate(POOL, remedy(refused(cluster, POOL, "confirm_change", HANDLE)))
    for _look in range(2):
        assert cluster.reconcile(POOL, waiting_for="Ceph").started["confirm_change"] == [HANDLE]
    cluster.change(POOL, **later)
    assert cluster.reconcile(POOL).started["confirm_change"] == []


def test_consent_to_a_change_is_used_up_once_it_is_carried_out():
    cluster, handle = OperatedCluster(shop := web()), "ElasticWeb/ns/shop"
    cluster.annotate(shop, first := remedy(refused(cluster, shop, "confirm_change", handle)))
    cluster.reconcile(shop)
    cluster.change(cluster.find("Deployment", "shop"), status={"observedGeneration": 1})
    assert cluster.reconcile(shop).lets_go
    again = refused(cluster, shop, "confirm_change", handle)
    assert (again.started["confirm_change"], remedy(again) != first) == ([], True)
    cluster.annotate(shop, remedy(again))
    assert cluster.reconcile(shop).started["confirm_change"] == [handle]


def test_an_object_is_adopted_only_when_it_is_offered_to_this_resource():
    shop = web(annotations={"daytwo.io/adopt": "Service/ns/shop"})
    cluster = OperatedCluster(shop, theirs := manifest("v1", "Service", "shop"))
    cluster.annotate(theirs, "daytwo.io/adoptable-by=ElasticWeb/ns/another")
    run = cluster.reconcile(shop)
    assert cluster.kinds_left() == []
    cluster.annotate(theirs, remedy(run))
    cluster.reconcile(shop)
    assert labels_of(cluster.current(theirs))["daytwo.io/name"] == "shop"


@pytest.mark.parametrize("is_its_dependant", [True, False])
def test_a_jaeger_adopts_what_it_owns_but_not_what_only_bears_its_labels(is_its_dependant):
    cluster = OperatedCluster(traces := resource("Jaeger", annotations={"daytwo.io/adopt": "Jaeger/ns/shop"}))
    owner = {"apiVersion": traces["apiVersion"], "kind": "Jaeger", **cluster.current(traces)["metadata"]}
    labels = {"app.kubernetes.io/instance": "shop", "app.kubernetes.io/managed-by": "jaeger-operator"}
    metadata = {"labels": labels, "ownerReferences": [owner] if is_its_dependant else []}
    secret = cluster.add(manifest("v1", "Secret", "certificates", metadata=metadata))
    cluster.reconcile(traces)
    assert ("daytwo.io/kind" in labels_of(cluster.current(secret))) == is_its_dependant


@pytest.mark.parametrize("bearer", [CEPH, record_of(CEPH)], ids=["resource", "record"])
@pytest.mark.parametrize(
    "body",
    [
        POOL,
        resource("CephObjectStoreUser", "admin", "tenant", store="store", clusterNamespace="ns"),
        resource("ObjectBucketClaim", "db", "tenant", storageClassName="buckets", bucketName="data"),
    ],
    ids=lambda body: body["kind"],
)
def test_something_in_ceph_is_adopted_only_when_its_cluster_offers_it(body, bearer):
    handle = "{kind}/{namespace}/{name}".format(kind=body["kind"], **body["metadata"])
    tenants_own = record_of(resource("CephCluster", "pretended", "tenant"))
    cluster = OperatedCluster(body, CEPH, record_of(CEPH), tenants_own)
    storage_class = {"kind": "StorageClass", "provisioner": "ns.ceph.rook.io/bucket"}
    cluster.objects["/apis/storage.k8s.io/v1/storageclasses/buckets"] = storage_class
    cluster.annotate(body, f"daytwo.io/adopt={handle}")
    run = refused(cluster, body, "adopt", handle)
    assert handle not in run.started["adopt"]
    for in_the_authors_reach in (body, tenants_own):
        cluster.annotate(in_the_authors_reach, remedy(run))
    assert handle not in cluster.reconcile(body).started["adopt"]
    cluster.annotate(bearer, remedy(run))
    assert handle in cluster.reconcile(body).started["adopt"]


def test_an_offer_in_ceph_does_not_hold_for_a_later_spec():
    cluster = OperatedCluster(POOL, CEPH, record_of(CEPH))
    cluster.annotate(POOL, f"daytwo.io/adopt={HANDLE}")
    cluster.annotate(CEPH, remedy(refused(cluster, POOL, "adopt", HANDLE)))
    cluster.change(POOL, spec={"name": ".nfs"})
    assert cluster.reconcile(POOL).started["adopt"] == []
