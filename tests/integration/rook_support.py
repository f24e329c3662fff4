"""Rook's real operator in the lab. docs/lab.md says which images it takes."""

import os
from pathlib import Path

import pytest
import yaml

from tests.integration import ceph_support as support
from tests.integration import writers
from tests.integration.ceph_support import NAMESPACE
from tests.integration.support import create, eventually, example, get, secret
from tests.lab import brought_images, nodes
from tests.lab.layout import NODES
from tests.lab.processes import kubectl

HANDLE = f"CephCluster/{NAMESPACE}/rook-ceph"
RESOURCES = (
    "cephclusters,cephblockpools,cephfilesystems,cephfilesystemsubvolumegroups,cephobjectstores,"
    "cephobjectstoreusers,cephclients,objectbucketclaims"
)
_FEW_GROUPS = {"osd_pool_default_pg_autoscale_mode": "off", "osd_pool_default_pg_num": "8"}
# Debian's default is a relative path, and Rook's OSDs start in another folder than ours.
_CLASS_FOLDER = {"osd_class_dir": "/usr/lib/x86_64-linux-gnu/rados-classes"}


def image(repository):
    if not (brought := brought_images.of_repository(repository)):
        pytest.skip(f"{brought_images.VARIABLE} has no image of {repository}, so Rook's own operator cannot be run")
    return brought


def _documents(name):
    if not (chart := os.environ.get("DAYTWO_ROOK_CHART")):
        pytest.skip("DAYTWO_ROOK_CHART is not set, so Rook's own operator cannot be installed")
    path = Path(chart).parents[1] / "examples" / f"{name}.yaml"
    return [body for body in yaml.safe_load_all(path.read_text()) if body]


def install_operator():
    """As Rook's quick start has it, but with no CSI driver."""
    csi_kinds = [body for body in _documents("csi-operator") if body["kind"] == "CustomResourceDefinition"]
    settings, *_csi, operator = _documents("operator")
    settings["data"]["ROOK_CEPH_ALLOW_LOOP_DEVICES"] = "true"
    operator["spec"]["template"]["spec"]["containers"][0]["image"] = image("docker.io/rook/ceph")
    everything = [*_documents("crds"), *csi_kinds, *_documents("common"), settings, operator]
    kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", stdin=yaml.safe_dump_all(everything))
    eventually(lambda: kubectl("wait", "--for=condition=Established", "crd", "--all"))


def resource(kind, name, **spec):
    metadata = {"name": name, "namespace": NAMESPACE}
    return {"apiVersion": "ceph.rook.io/v1", "kind": kind, "metadata": metadata, "spec": spec}


def cluster(**changes):
    """Rook knows the lab's disks only by their kernel names."""
    disks = [
        {"name": node.name, "devices": [{"name": nodes.loop_device(node, "sdb")}]} for node in list(NODES.values())[:3]
    ]
    spec = {
        "cephVersion": {"image": image("quay.io/ceph/ceph")},
        "dataDirHostPath": "/var/lib/rook",
        "mon": {"count": 3},
        "dashboard": {"enabled": True, "ssl": True},
        "monitoring": {"metricsDisabled": True},
        "disruptionManagement": {"managePodBudgets": True},
        "cephConfig": {"global": _FEW_GROUPS | _CLASS_FOLDER},
        "storage": {"nodes": disks},
    }
    return resource("CephCluster", "rook-ceph", **spec | changes)


def services():
    pool = {"replicated": {"size": 3}}
    return [
        resource("CephBlockPool", "replicapool", **pool),
        resource("CephFilesystem", "myfs", metadataPool=pool, dataPools=[pool], metadataServer={"activeCount": 1}),
        resource("CephFilesystemSubVolumeGroup", "team", filesystemName="myfs"),
        resource("CephObjectStore", "my-store", metadataPool=pool, dataPool=pool, gateway={"port": 80}),
        resource("CephObjectStoreUser", "my-user", store="my-store"),
        resource("CephClient", "reader", caps={"mon": "profile rbd", "osd": "profile rbd-read-only"}),
        example("ceph-services/bucket-class.yaml"),
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "app"}},
        example("ceph-services/bucket.yaml"),
    ]


def phases():
    listed = get("", RESOURCES, "--all-namespaces")["items"]
    return {f"{body['kind']}/{body['metadata']['name']}": body.get("status", {}).get("phase") for body in listed}


def wait_until_rook_is_ready(seconds=600):
    def is_ready():
        assert set(phases().values()) <= {"Ready", "Bound"}, phases()
        return True

    eventually(is_ready, seconds)


def start_with_rook(manifest):
    install_operator()
    create(manifest)
    wait_until_rook_is_ready()
    create(*services())
    wait_until_rook_is_ready()
    eventually(lambda: get("app", "secret", "photos"))


def claims_s3():
    keys = secret("app", "photos")
    client = writers.s3_client(keys["AWS_ACCESS_KEY_ID"], keys["AWS_SECRET_ACCESS_KEY"])
    return client, get("app", "configmap/photos")["data"]["BUCKET_NAME"]


def is_rooks(pod):
    return pod["metadata"]["labels"].get("app.kubernetes.io/managed-by") == "rook-ceph-operator"


def daemon_pods():
    return support.pods("ceph_daemon_type in (mon,mgr,osd,mds,rgw),!mon_canary")
