"""What stands beside the custom resources: hooks, dumps, names that collide, and Rook's own objects."""

import pytest

from plugins.module_utils._ceph import component
from plugins.module_utils._ceph.cluster_wide import toolbox
from plugins.module_utils._ceph.model.keys import new_identity
from plugins.module_utils._ceph.spec.cluster import CephClusterSpec
from plugins.module_utils._core.documents import Document
from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.images import Images
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref, labels_of, merged
from plugins.module_utils._core.resources import sort_documents, typed
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.live import Live
from plugins.module_utils._playbooks.apply_objects import ApplyObjects
from tests.unit.ceph import world as ceph_world
from tests.unit.support.small_cluster import SmallCluster, manifest

REPLICATED = {"replicated": {"size": 3}}
SPECS = {
    "CephCluster": {"cephVersion": {"image": "ceph:v19"}, "dashboard": {"enabled": True}},
    "CephBlockPool": REPLICATED,
    "CephFilesystem": {"metadataPool": REPLICATED, "dataPools": [REPLICATED], "metadataServer": {"activeCount": 1}},
    "CephFilesystemSubVolumeGroup": {"filesystemName": "fs"},
    "CephObjectStore": {"metadataPool": REPLICATED, "dataPool": REPLICATED, "gateway": {"port": 80}},
    "CephObjectStoreUser": {"store": "s3"},
    "CephClient": {"caps": {"mon": "allow r"}},
    "ObjectBucketClaim": {"storageClassName": "buckets", "bucketName": "photos"},
    "Jaeger": {},
    "MongoDBOpsManager": {"version": "8.0.1", "applicationDatabase": {"version": "8.0.4-ent"}},
    "ElasticWeb": {"image": "web", "port": 30080, "singlePodQPS": 1, "totalQPS": 1},
}


def resource(kind, name, namespace="ns", **spec):
    version = next(each.api_version for each in KINDS if each.name == kind)
    return manifest(version, kind, name, namespace, spec=merged(SPECS[kind], spec))


def service(name, *node_ports, namespace="ns"):
    return manifest("v1", "Service", name, namespace, spec={"ports": [{"nodePort": port} for port in node_ports]})


def deployment(name, namespace="ns", **spec):
    return manifest("apps/v1", "Deployment", name, namespace, spec=spec)


def secret(name, **metadata):
    return manifest("v1", "Secret", name, metadata=metadata)


def read(*bodies, check_specs=True):
    documents = [Document(body, f"{index}.yaml") for index, body in enumerate(bodies)]
    return sort_documents(documents, KINDS, lambda: "ns", check_specs)


def problem(*bodies):
    with pytest.raises(InvalidInput) as caught:
        read(*bodies)
    return str(caught.value)


CEPH = resource("CephCluster", "ceph")
HELM, ARGO = "helm.sh/hook", "argocd.argoproj.io/hook"


@pytest.mark.parametrize(
    ("annotations", "is_applied"),
    [
        *(({HELM: hook}, False) for hook in ("pre-delete", "post-rollback", "test", "test-success, post-delete")),
        *(({ARGO: hook}, False) for hook in ("PostDelete", "PreDelete", "SyncFail", "Skip")),
        ({ARGO: "Skip", HELM: "pre-install"}, False),
        *(({HELM: hook}, True) for hook in ("pre-install", "pre-delete, post-upgrade", "")),
        ({ARGO: "PreSync,SyncFail"}, True),
        ({"helm.sh/hook-delete-policy": "hook-succeeded"}, True),
    ],
)
def test_only_the_hooks_of_an_install_or_a_sync_are_applied(annotations, is_applied):
    manifests = read(secret("hook", annotations=annotations))
    assert (len(manifests.objects), len(manifests.warnings)) == (is_applied, not is_applied)


def test_a_hook_that_is_left_out_needs_no_name_and_is_named_in_the_warning():
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "wipe-"}}
    assert "every run would make another" in problem(job)
    assert read(merged(job, {"metadata": {"annotations": {ARGO: "SyncFail"}}})).warnings == [
        f"0.yaml: Job wipe- is left out: with '{ARGO}: SyncFail' it is no part of an install or a sync"
    ]


@pytest.mark.parametrize(
    ("first", "second", "what"),
    [
        (resource("MongoDBOpsManager", "ops"), service("ops-db-svc"), "Service ns/ops-db-svc"),
        (resource("MongoDBOpsManager", "ops"), secret("ops-db-config"), "Secret ns/ops-db-config"),
        (resource("MongoDBOpsManager", "ops"), resource("MongoDBOpsManager", "ops-db"), "ns/ops-db"),
        (
            resource("Jaeger", "j", ingress={"enabled": True}),
            manifest("networking.k8s.io/v1", "Ingress", "j-query"),
            "Ingress ns/j-query",
        ),
        (resource("Jaeger", "j"), resource("ElasticWeb", "j"), "Deployment ns/j"),
        (resource("Jaeger", "a.b"), resource("Jaeger", "a-b"), "Service ns/a-b-"),
        (CEPH, service("rook-ceph-mgr-dashboard"), "Service ns/rook-ceph-mgr-dashboard"),
        (CEPH, deployment("rook-ceph-osd-12"), "Deployment ns/rook-ceph-osd-12"),
        (CEPH, secret("rook-csi-rbd-node"), "Secret ns/rook-csi-rbd-node"),
        (CEPH, resource("CephCluster", "second"), "Ceph cluster of the namespace ns"),
        (resource("CephFilesystem", "fs"), resource("CephBlockPool", "fs-data0"), "Ceph pool ns/fs-data0"),
        (resource("CephObjectStore", "s3"), resource("CephBlockPool", "s3.rgw.log"), "Ceph pool ns/s3.rgw.log"),
        (resource("CephObjectStore", "s3"), service("rook-ceph-rgw-s3"), "Service ns/rook-ceph-rgw-s3"),
        (resource("CephClient", "a"), resource("CephClient", "b", secretName="rook-ceph-client-a"), "Secret ns/"),
        (resource("ObjectBucketClaim", "a"), resource("ObjectBucketClaim", "b", "other"), "bucket photos"),
        (resource("ObjectBucketClaim", "a"), secret("a"), "Secret ns/a"),
        (resource("ElasticWeb", "a"), resource("ElasticWeb", "b", "other"), "node port 30080"),
        (resource("ElasticWeb", "a"), service("b", 30080), "node port 30080"),
        (service("a", 30001), service("b", 30001, namespace="other"), "node port 30001"),
        (
            resource("Jaeger", "j", query={"serviceType": "NodePort", "nodePort": 30002}),
            resource("MongoDBOpsManager", "ops", externalConnectivity={"type": "NodePort", "port": 30002}),
            "node port 30002",
        ),
    ],
)
def test_two_manifests_that_want_the_same_are_refused_with_both_files(first, second, what):
    for text in (problem(first, second), problem(second, first)):
        assert all(part in text for part in ("0.yaml", "1.yaml", what))
        assert "\n" not in text
    assert read(first, second, check_specs=False), "they can still be deleted"


@pytest.mark.parametrize(
    ("kind", "name", "what"),
    [
        ("CephBlockPool", ".mgr", "Ceph pool ns/.mgr"),
        ("CephClient", "app", "Ceph user ns/client.app"),
        ("CephFilesystemSubVolumeGroup", "csi", "subvolume group ns/fs/csi"),
    ],
)
def test_two_resources_cannot_have_one_name_in_ceph(kind, name, what):
    first, second = (merged(resource(kind, each), {"spec": {"name": name}}) for each in "ab")
    assert f"would both make the {what}" in problem(first, second)


def test_what_users_may_bring_themselves_collides_with_nothing():
    accounts = ("rook-ceph-default", "rook-ceph-mgr", "rook-ceph-osd", "rook-ceph-cmd-reporter", "j")
    objects = [
        *(manifest("v1", "ServiceAccount", name) for name in accounts),
        *(manifest("rbac.authorization.k8s.io/v1", kind, "rook-ceph-mgr") for kind in ("Role", "RoleBinding")),
        *map(secret, ("rook-ceph-dashboard-password", "rook-csi-rbd-node", "ops-gen-key", "ops-db-om-password")),
        *map(service, ("rook-ceph-mon-lb", "rook-ceph-mgr-dashboard-external", "rook-ceph-rgw-s3-external")),
        manifest("v1", "ConfigMap", "rook-config-override"),
        deployment("rook-ceph-tools"),
        manifest("networking.k8s.io/v1", "Ingress", "j-query"),
        manifest("serving.knative.dev/v1", "Service", "ops-svc"),
        manifest("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "elasticsearch"),
        service("ops-svc", namespace="other"),
        service("dns", 30053, 30053),
    ]
    storage = {"type": "elasticsearch", "secretName": "addresses"}
    resources = [
        resource("CephCluster", "ceph", csi={"skipUserCreation": True}),
        resource("CephCluster", "ceph", "other"),
        *(resource("CephObjectStore", name) for name in ("s3", "archive")),
        merged(resource("CephBlockPool", "root"), {"spec": {"name": ".rgw.root"}}),
        resource("Jaeger", "j", serviceAccount="j", ingress={"enabled": False}, strategy="production", storage=storage),
        resource("MongoDBOpsManager", "ops"),
    ]
    assert len(read(*objects, *resources).objects) == len(objects)


def test_a_clusters_footprint_has_every_object_that_it_makes():
    given = merged(SPECS["CephCluster"], {"mgr": {"count": 2}, "disruptionManagement": {"managePodBudgets": True}})
    cluster = typed(Ref("CephCluster", "ns", "c"), given, CephClusterSpec)
    running = [body for body in ceph_world.running().existing.values() if "apiVersion" in body]
    for body in [*component.render(cluster, Images())[0], *running]:
        if body["metadata"]["name"] != "rook-ceph-tools":
            same_name = manifest(body["apiVersion"], body["kind"], body["metadata"]["name"])
            assert "makes for itself" in problem(resource("CephCluster", "c", **given), same_name)


def release(namespace="ns", **spec):
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "storage", namespace, spec=spec)


def application(**spec):
    spec = {"destination": {"namespace": "ns"}, **spec}
    return manifest("argoproj.io/v1alpha1", "Application", "storage", "argocd", spec=spec)


def oci(chart):
    return manifest("source.toolkit.fluxcd.io/v1", "OCIRepository", "c", spec={"url": f"oci://registry.test/{chart}"})


CHART, BY_REFERENCE = {"spec": {"chart": "rook-ceph"}}, release(chartRef={"kind": "OCIRepository", "name": "c"})


@pytest.mark.parametrize(
    "objects",
    [
        [deployment("rook-ceph-operator")],
        [deployment("prod-operator", template={"spec": {"containers": [{"args": ["ceph", "operator"]}]}})],
        [release(chart=CHART)],
        [release("flux-system", chart=CHART, targetNamespace="ns")],
        [BY_REFERENCE, oci("rook-ceph")],
        [release(chartRef={"kind": "OCIRepository", "name": "rook-ceph"})],
        [application(source={"chart": "rook-ceph"})],
        [application(sources=[{"ref": "values"}, {"path": "deploy/charts/rook-ceph"}])],
        [
            manifest(
                "helm.cattle.io/v1", "HelmChart", "r", "kube-system", spec={**CHART["spec"], "targetNamespace": "ns"}
            )
        ],
    ],
)
@pytest.mark.parametrize("ours", [CEPH, resource("CephBlockPool", "pool")])
def test_rooks_operator_is_refused_in_the_namespace_of_our_ceph(objects, ours):
    assert problem(*objects, ours).startswith(f"0.yaml: {Ref.of(objects[0])} installs Rook's operator in the namespace")
    assert read(*objects, resource("Jaeger", "j")).warnings == []


@pytest.mark.parametrize(
    ("objects", "warnings"),
    [
        ([deployment("rook-ceph-operator", replicas=0)], 0),
        ([release(chart=CHART, values={"scaleDownOperator": True})], 0),
        ([BY_REFERENCE, oci("ceph-csi-drivers")], 0),
        ([application(source={"path": "apps/rook-ceph"})], 0),
        ([deployment("rook-ceph-operator", "elsewhere")], 1),
    ],
)
def test_what_starts_no_operator_there_is_accepted(objects, warnings):
    assert sum("Rook's operator" in text for text in read(*objects, CEPH).warnings) == warnings


def test_a_kind_of_rooks_that_we_lack_is_refused_for_that_reason():
    assert "does not implement S3 accounts" in problem(manifest("ceph.rook.io/v1", "CephObjectStoreAccount", "a"))
    assert "did you mean 'CephBlockPool'" in problem(manifest("ceph.rook.io/v1", "CephBlockpool", "a"))


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("CephCluster", ["prod.example", "1st"], ["c" * 64]),
        ("CephBlockPool", ["s3.rgw.buckets.data", "3x", "p" * 100], ["p" * 182]),
        ("CephFilesystem", ["f" * 61], ["f" * 62, "1fs", "a.b"]),
        ("CephObjectStore", ["3s", "s" * 49], ["s" * 50, "s3.example"]),
        *(
            (kind, ["jane.doe", "n" * 100], ["n" * 182])
            for kind in ("CephObjectStoreUser", "CephClient", "ObjectBucketClaim", "CephFilesystemSubVolumeGroup")
        ),
    ],
)
def test_a_name_is_refused_only_where_it_cannot_work(kind, good, bad):
    assert [ref.name for name in good for ref in read(resource(kind, name)).refs()] == good
    for name in [*bad, "Upper", "a_b", "a..b", "-a"]:
        assert "metadata.name: must be up to" in problem(resource(kind, name))
    assert all(read(resource(kind, name), check_specs=False) for name in bad), "what was begun can be deleted"


def owner(kind, name, uid, version="v1"):
    return {"apiVersion": version, "kind": kind, "name": name, "uid": uid}


def test_a_dump_keeps_only_the_owners_that_are_there():
    cluster = SmallCluster(manifest("v1", "ConfigMap", "parent", metadata={"uid": "1"}), forbidden=["pods"])
    there = owner("ConfigMap", "parent", "1")
    absent = [
        owner("ConfigMap", "parent", "of-another-cluster"),
        owner("ConfigMap", "gone", "2"),
        owner("SealedSecret", "s", "3", "bitnami.com/v1alpha1"),
        owner("Pod", "unreadable", "4"),
        {"kind": "ConfigMap", "name": "parent"},
    ]
    dump = [secret("kept", ownerReferences=[*absent, there]), secret("orphan", ownerReferences=absent[:1])]
    result = cluster.run(ApplyObjects(), dump)
    assert cluster.find("Secret", "kept")["metadata"]["ownerReferences"] == [there]
    assert "ownerReferences" not in cluster.find("Secret", "orphan")["metadata"]
    assert len(result["warnings"]) == len(absent) + 1


def test_a_kind_that_the_cluster_lacks_stops_the_run_before_any_write():
    cluster = SmallCluster()
    result = cluster.run(ApplyObjects(), [secret("a"), manifest("monitoring.coreos.com/v1", "PrometheusRule", "rules")])
    assert result["msg"].startswith("PrometheusRule ns/rules: the cluster does not serve")
    assert ("install what defines it" in result["msg"], cluster.writes) == (True, [])


def test_a_users_toolbox_replaces_ours_and_nothing_else_of_ours():
    ceph = ceph_world.running()
    cluster = SmallCluster(toolbox.deployment(ceph), ceph.daemons("mgr")["a"])
    own = deployment("rook-ceph-tools", selector={"matchLabels": {"mine": "yes"}})
    planned = cluster.run(ApplyObjects(), own, check=True)["plan"]
    assert (planned[-1]["action"], cluster.writes) == ("replace", [])
    assert cluster.run(ApplyObjects(), own)["plan"] == planned
    assert [method for method, path in cluster.writes if path.endswith("tools")] == ["DELETE", "PATCH"]
    assert labels_of(cluster.find("Deployment", "rook-ceph-tools")) == {"daytwo.io/kind": "Object"}
    assert "belongs to CephCluster" in cluster.run(ApplyObjects(), deployment("rook-ceph-mgr-a", replicas=2))["msg"]


def test_the_plan_leaves_our_toolbox_out_once_the_users_is_among_the_manifests(monkeypatch):
    ceph = ceph_world.running()
    ceph = ceph_world.with_objects(ceph, [merged(toolbox.deployment(ceph), {"spec": {"paused": True}})])
    monkeypatch.setattr(toolbox, "observe_cluster", lambda *_arguments, **_options: ceph)
    step, given = toolbox.ToolboxStep(), Resource(ceph.ref, ceph.spec, ceph.given_spec)

    def verbs(*objects):
        seen = step.observe(given, Live(SmallCluster(), ["ns"], objects), None)
        return [action.verb for action in step.plan(seen).actions]

    assert (verbs(), verbs(deployment("rook-ceph-tools"))) == (["update"], [])


def test_we_store_what_rooks_toolbox_mounts():
    assert {"ceph-username", "ceph-secret"} <= new_identity(ceph_world.NEW).keys()
    endpoints = ceph_world.running().get("ConfigMap", "rook-ceph-mon-endpoints")["data"]["data"]
    assert endpoints == "a=10.0.0.0:6789,b=10.0.0.1:6789,c=10.0.0.2:6789"
