import json

import pytest
import yaml

from plugins.module_utils._core.objects import Ref, encoded, merged, without_nulls
from plugins.module_utils._kube.ownership import UID_ANNOTATION
from plugins.module_utils._operator.admission import responses
from plugins.module_utils._operator.catalog import SERVED
from tests.lab.layout import CHECKOUT
from tests.unit.operator.admission.reviews import request_for, response_to, validated
from tests.unit.operator.operated_cluster import MOMENT, OperatedCluster, record_of, resource, web
from tests.unit.support.small_cluster import manifest

REPLICATED = {"replicated": {"size": 3}}
CODED = {"replicated": None, "erasureCoded": {"dataChunks": 2, "codingChunks": 1}}
MONITOR = {"name": "a", "node": "n1", "hostname": "n1", "address": "10.0.0.1", "on_host": False, "msgr2_only": False}
ELASTICSEARCH = {"type": "elasticsearch", "options": {"es": {"server-urls": "http://es:9200"}}}


def ceph(tag):
    return {"cephVersion": {"image": f"quay.io/ceph/ceph:{tag}"}}


def accepted(kind, spec, **record):
    """A cluster with this resource, and the record that the operator has made for it."""
    cluster = OperatedCluster()
    body = cluster.add(resource(kind, **spec))
    secret = record_of(body, **record)
    cluster.add(merged(secret, {"metadata": {"annotations": {UID_ANNOTATION: body["metadata"]["uid"]}}}))
    return cluster, body


def edited(body, changes):
    return without_nulls(
        merged(body, {"spec": changes, "metadata": {"generation": body["metadata"]["generation"] + 1}})
    )


def refusal(response):
    assert response["allowed"] == ("status" not in response)
    return response.get("status", {}).get("message", "")


def ceph_cluster():
    return accepted("CephCluster", ceph("v19.2.3"), monitors=[MONITOR], versions=["19.2.3-0"])


def pool():
    return accepted("CephBlockPool", REPLICATED, pools={"shop": {}}, has_served=True)


def coded_pool():
    pools = {"shop": {"allow_ec_overwrites": "true"}}
    return accepted("CephBlockPool", without_nulls(CODED), pools=pools, has_served=True)


def rejected_pool():
    return accepted("CephBlockPool", without_nulls(CODED), pools={"shop": {}})


def filesystem():
    spec = {"metadataPool": REPLICATED, "dataPools": [REPLICATED], "metadataServer": {"activeCount": 1}}
    pools = {"shop-metadata": {}, "shop-data0": {}}
    return accepted("CephFilesystem", spec, pools=pools, has_served=True, has_default_group=True)


def store():
    spec = {"metadataPool": REPLICATED, "dataPool": REPLICATED, "gateway": {"port": 80}}
    return accepted("CephObjectStore", spec, pools={"shop.rgw.buckets.data": {}}, has_served=True)


def group():
    address = {"vol_name": "fs", "group_name": "shop"}
    spec = {"filesystemName": "fs", "dataPoolName": "fast"}
    return accepted("CephFilesystemSubVolumeGroup", spec, group=address, pinning={"distributed": 1})


def user():
    return accepted("CephObjectStoreUser", {"store": "s3"})


def client():
    return accepted("CephClient", {"caps": {"mon": "allow r"}}, entity="client.shop")


def claim():
    binding = {"namespace": "ceph", "store": "s3", "bucket": "photos", "retain": False}
    return accepted("ObjectBucketClaim", {"storageClassName": "s3", "bucketName": "photos"}, binding=binding)


def ops_manager(version="7.0.12", started="7.0.12"):
    spec = {"version": version, "adminCredentials": "admin", "applicationDatabase": {"version": "7.0.5", "members": 3}}
    member = {"id": 0, "cluster": "", "ordinal": 0, "pod": "shop-db-0", "votes": 1, "priority": 1, "tags": {}}
    appdb = {
        "members": [{**member, "host": "shop-db-0.shop-db-svc.ns.svc.cluster.local"}],
        "version": "7.0.5",
        "reached": "7.0.5",
        "compatibility": "7.0",
        "port": 27017,
        "number": 1,
        "next_id": 1,
        "tls_mode": "disabled",
        "settings": {},
    }
    cluster, body = accepted("MongoDBOpsManager", spec, version=started, appdb=appdb)
    cluster.add(manifest("v1", "PersistentVolumeClaim", "data-shop-db-0"))
    return cluster, body


def ops_manager_in_an_upgrade():
    return ops_manager(started="6.0.20")


def appdb(**changes):
    return {"applicationDatabase": changes}


NEVER = [
    (ceph_cluster, {"dataDirHostPath": "/srv"}, "the monitors' data is under /var/lib/rook"),
    (ceph_cluster, ceph("v18.2.7"), "cannot go back from 19.2.3 to 18.2.7"),
    (ceph_cluster, ceph("v20.2.0-20251104"), "can corrupt data"),
    (ceph_cluster, merged(ceph("v22.2.1"), {"cephVersion": {"allowUnsupported": True}}), "upgrade to 21 first"),
    (pool, CODED, "cannot change between replicated and erasure coded"),
    (pool, {"failureDomain": "osd"}, "it needs enableCrushUpdates"),
    (coded_pool, {"erasureCoded": {"dataChunks": 4}}, "cannot change its chunks"),
    (filesystem, {"dataPools": [{"name": "other", **REPLICATED}]}, "cannot be renamed or removed"),
    (store, {"dataPool": CODED}, "shop.rgw.buckets.data cannot change between"),
    (group, {"filesystemName": "other"}, "cannot change; add another group"),
    (group, {"dataPoolName": "slow"}, "cannot change; add another group"),
    (user, {"store": "other"}, "cannot move to another store"),
    (user, {"clusterNamespace": "other"}, "cannot move to another store"),
    (client, {"name": "other"}, "name cannot change"),
    (claim, {"bucketName": "other"}, "bound to the bucket photos"),
    (claim, {"storageClassName": "other"}, "bound to the bucket photos"),
    (ops_manager, {"version": "7.0.11"}, "cannot go back to 7.0.11"),
    (ops_manager, {"version": "9.0.0"}, "skips a major release"),
    (ops_manager, appdb(version="7.0.4"), "is a downgrade"),
    (ops_manager, appdb(featureCompatibilityVersion="6.0"), "is a downgrade"),
    (ops_manager, appdb(additionalMongodConfig={"net": {"port": 27018}}), "cannot change from 27017 to 27018"),
    (ops_manager, {"clusterDomain": "other.local"}, "the address of shop-db-0 cannot change"),
    (ops_manager, appdb(podSpec={"persistence": {"multiple": {"journal": {"storage": "1G"}}}}), "need 'single'"),
    (
        ops_manager,
        appdb(topology="MultiCluster", members=None, clusterSpecList=[{"clusterName": "a", "members": 3}]),
        "topology cannot change",
    ),
]


@pytest.mark.parametrize(("make", "changes", "reason"), NEVER)
def test_a_change_that_can_never_be_made_is_denied_and_the_way_back_is_open(make, changes, reason):
    cluster, body = make()
    impossible = edited(body, changes)
    assert reason in refusal(validated(cluster, impossible, old=body))
    # It may have been stored while the operator was down.
    assert not refusal(validated(cluster, body, old=impossible))


@pytest.mark.parametrize(
    ("make", "changes"),
    [
        (ceph_cluster, {"dataDirHostPath": "/var/lib/rook/"}),
        (ceph_cluster, ceph("v20.2.1")),
        (ceph_cluster, ceph("v18")),
        (ceph_cluster, {"storage": {"nodes": [{"name": "yet-to-join"}]}}),
        (pool, {"replicated": {"size": 2}}),
        (pool, {"failureDomain": "osd", "enableCrushUpdates": True}),
        (coded_pool, {"erasureCoded": {"algorithm": "jerasure"}}),
        (rejected_pool, {"erasureCoded": {"dataChunks": 4}}),
        (filesystem, {"dataPools": [REPLICATED, {"name": "more", **REPLICATED}]}),
        (user, {"clusterNamespace": "ns"}),
        (claim, {"additionalConfig": {"maxObjects": "5"}}),
        (ops_manager, {"version": "8.0.1"}),
        (ops_manager_in_an_upgrade, {"version": "8.0.1"}),
        (ops_manager_in_an_upgrade, {"version": "6.0.20"}),
    ],
)
def test_a_change_that_may_come_right_is_admitted(make, changes):
    cluster, body = make()
    assert not refusal(validated(cluster, edited(body, changes), old=body))


def test_an_override_or_a_probe_counts_for_more_than_the_tag():
    settings = {"overrides": {"quay.io/ceph/ceph": "mirror/storage:old"}}
    images = {"mirror/storage:old": {"version": [18, 2, 7], "pinned": "mirror/storage:old"}}
    spec = ceph("v19.2.3")
    cluster, body = accepted("CephCluster", spec, versions=["19.2.3-0"], image_settings=settings, images=images)
    assert "to 18.2.7" in refusal(validated(cluster, edited(body, ceph("v20.2.1")), old=body))


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("examples/*/*.yaml")), ids=lambda path: path.parent.name)
def test_the_examples_are_admitted_in_any_order(path):
    for body in yaml.safe_load_all(path.read_bytes()):
        assert not refusal(validated(OperatedCluster(), merged({"metadata": {"namespace": "ns"}}, body)))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (web(totalQSP=5), "did you mean 'totalQPS'"),
        (resource("CephObjectStore", name="s" * 50), "must be up to 49"),
        (resource("CephClient", name="admin", caps={"mon": "allow r"}), "one of the cluster's own users"),
        (resource("Jaeger", storage={"type": "grpc"}), "has no grpc-storage.server"),
        (resource("Jaeger", volumeMounts=[{"name": "v", "mountPath": "/v"}]), "not among the volumes"),
        (
            resource("Jaeger", storage={"type": "grpc", "secretName": "s", "options": {"grpc-storage.servr": "a"}}),
            "servr",
        ),
    ],
)
def test_what_is_invalid_by_itself_is_denied(body, reason):
    assert reason in refusal(validated(OperatedCluster(), body))


def test_a_reference_to_another_namespace_is_denied():
    cluster, body = ops_manager()
    stores = {"backup": {"opLogStores": [{"name": "log", "mongodbResourceRef": {"name": "db", "namespace": "bank"}}]}}
    assert "must be the resource's own" in refusal(validated(cluster, edited(body, stores), old=body))


@pytest.mark.parametrize("storage_type", ["grpc", "opensearch", "kafka"])
def test_an_address_may_come_from_a_secret_which_is_not_read(storage_type):
    cluster = OperatedCluster(manifest("v1", "Secret", "s", data=encoded({"ES_PASSWORD": "hunter2-hunter2"})))
    read = []
    cluster.on_read = read.append
    assert refusal(validated(cluster, resource("Jaeger", strategy="production", storage={"type": storage_type})))
    assert not refusal(
        validated(cluster, resource("Jaeger", strategy="production", storage={"type": storage_type, "secretName": "s"}))
    )
    assert not [path for path in read if "secrets" in path]


def test_warnings_come_from_the_spec_and_from_the_component():
    jaeger = validated(OperatedCluster(), resource("Jaeger", collector={"replicas": 2}))
    assert any("spec.collector" in warning for warning in jaeger["warnings"])

    cluster, body = ops_manager()
    backup = validated(cluster, edited(body, {"backup": {"enabled": True}}), old=body)
    assert any("backup is enabled, but" in warning for warning in backup["warnings"])

    cluster, body = ceph_cluster()
    wipe = validated(cluster, edited(body, {"cleanupPolicy": {"confirmation": "yes-really-destroy-data"}}), old=body)
    assert wipe["allowed"]
    assert any("can only be deleted" in warning for warning in wipe["warnings"])


def test_what_consent_can_allow_is_admitted_with_the_annotation_that_gives_it():
    cluster, body = accepted("Jaeger", {"storage": ELASTICSEARCH})
    moved = edited(body, {"storage": {"options": {"es": {"index-prefix": "new"}}}})
    consent = f"{body['metadata']['uid']}:2"

    response = validated(cluster, moved, old=body)
    assert response["allowed"]
    assert f"annotate the resource with daytwo.io/confirm-change={consent}" in response["warnings"][0]

    confirmed = merged(moved, {"metadata": {"annotations": {"daytwo.io/confirm-change": consent}}})
    assert "out of reach" not in str(validated(cluster, confirmed, old=body))


def test_a_password_is_struck_from_a_refusal_and_from_what_the_record_tells():
    def at(url):
        return {"storage": {"type": "elasticsearch", "options": {"es": {"server-urls": url}}}}

    cluster, body = accepted("Jaeger", at("http://me:old-hunter2@es:9200"))
    moved = validated(cluster, edited(body, at("http://me:new-hunter2@other:9200")), old=body)
    assert "out of reach" in str(moved)
    invalid = validated(cluster, resource("Jaeger", strategy="http://me:new-hunter2@other"))
    assert "hunter2" not in json.dumps([moved, invalid])


def test_a_caller_who_does_not_know_the_uid_learns_nothing_of_the_record():
    cluster, body = claim()
    guessed = merged(body, {"metadata": {"uid": "guessed"}})
    for old in (guessed, None, merged(body, {"metadata": {"uid": ""}})):
        assert validated(cluster, edited(guessed, {"bucketName": "other"}), old=old) == {
            "uid": "asked",
            "allowed": True,
        }


def test_an_accepted_spec_that_is_invalid_today_can_be_gone_back_to():
    cluster, body = accepted("ElasticWeb", web(totalQSP=5)["spec"])
    response = validated(cluster, body, old=edited(body, {"totalQSP": None}))
    assert response["allowed"]
    assert "totalQSP" in response["warnings"][0]


def test_a_damaged_record_blocks_no_edit():
    cluster, body = pool()
    cluster.find("Secret", "daytwo-cephblockpool-shop")["data"] = encoded({"spec": "{"})
    assert validated(cluster, edited(body, CODED), old=body)["allowed"]


@pytest.mark.parametrize("kind", [name for name, served in SERVED.items() if served.kind])
def test_an_invalid_resource_can_always_be_annotated_released_and_deleted(kind):
    cluster = OperatedCluster()
    invalid = cluster.add(resource(kind, nonsense=1))
    worse = edited(invalid, {"nonsense": 2})
    assert str(Ref.of(invalid)) in refusal(validated(cluster, worse, old=invalid))

    for body, metadata in [
        (invalid, {"finalizers": ["daytwo.io/teardown"]}),
        (invalid, {"labels": {"team": "a"}}),
        (worse, {"deletionTimestamp": MOMENT}),
        (worse, {"annotations": {"daytwo.io/release": "true"}}),
    ]:
        assert validated(cluster, merged(body, {"metadata": metadata}), old=invalid)["allowed"]
    deletion = request_for(invalid, invalid, operation="DELETE", object=None)
    assert response_to(cluster, "/validate", deletion)["allowed"]


def test_what_is_not_this_operators_is_admitted():
    cluster = OperatedCluster()
    invalid = resource("Jaeger", nonsense=1)
    assert not validated(cluster, invalid, watch_namespace=["ns"], kinds=["Jaeger"])["allowed"]
    assert validated(cluster, invalid, watch_namespace=["other"])["allowed"]
    assert validated(cluster, invalid, kinds=["ElasticWeb"])["allowed"]
    claimed = resource("Jaeger", labels={"jaegertracing.io/operated-by": "go.jaeger-operator"}, nonsense=1)
    assert validated(cluster, claimed)["allowed"]


def test_an_annotation_that_has_no_effect_is_warned_of():
    cluster = OperatedCluster()
    body = cluster.add(web())
    response = validated(cluster, merged(body, {"metadata": {"annotations": {"daytwo.io/release": "yes"}}}), old=body)
    assert response["warnings"] == ['nothing is done: the annotation daytwo.io/release must be "true" or "false"']


def test_warnings_fit_into_the_api_servers_headers():
    warnings = responses.admitted("u", [f"{number}\n{'x' * 900}" for number in range(9)])["response"]["warnings"]
    assert sum(map(len, warnings)) < 4096
    assert warnings[0].startswith("0 x")
    assert warnings[-1].startswith("and 6 more")
