"""A class that cannot work is named with the reason."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.csi import classes
from plugins.module_utils._ceph.csi.deployment import class_checks
from plugins.module_utils._ceph.csi.deployment.state import DriverState, InManifests
from plugins.module_utils._core.objects import Ref, encoded
from plugins.module_utils._kube.scheduling import Node
from tests.unit.ceph.csi.support import CEPHFS, Kubernetes, storage_class
from tests.unit.ceph.services.support import with_filesystem, with_pools
from tests.unit.ceph.world import edited, with_objects
from tests.unit.support.small_cluster import manifest

PROVISIONER = "csi.storage.k8s.io/provisioner-secret"


def warnings(body, cluster=None, **fields):
    cluster = cluster or with_filesystem(with_pools("p", "replicapool"))
    return class_checks.warnings(DriverState(**cluster.as_fields(), classes=classes.among([body]), **fields))


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (storage_class(pool="replicpool"), "Ceph has no pool replicpool; did you mean 'replicapool'?"),
        (storage_class(dataPool="coded"), "Ceph has no pool coded"),
        (storage_class(pool=None), "it names no pool"),
        (storage_class(driver=CEPHFS, fsName="myfs"), "Ceph has no file system myfs"),
        (storage_class(driver=CEPHFS, fsName=None), "it has no fsName"),
        (storage_class(cluster_id="rook-ceph"), "its clusterID rook-ceph is unknown, and this cluster's is ns"),
        (storage_class(cluster_id=None), "it has no clusterID"),
        (storage_class(**{f"{PROVISIONER}-name": None}), f"it lacks the parameter {PROVISIONER}-name"),
        (storage_class(**{f"{PROVISIONER}-namespace": None}), "it gives no namespace for the Secret"),
        (storage_class(**{f"{PROVISIONER}-namespace": "${pvc.namespace}"}), "only Secrets with fixed names in ns"),
        (storage_class(encryptionKMSID="vault"), "no connection to a key management system"),
    ],
)
def test_the_reason_is_named(body, reason):
    (warning,) = warnings(body)
    assert warning.startswith("StorageClass block cannot work: ")
    assert reason in warning


@pytest.mark.parametrize(
    "body",
    [
        storage_class(),
        storage_class(driver=CEPHFS),
        storage_class(cluster_id="second", secrets_in="second", pool="theirs"),
        storage_class(**{"csi.storage.k8s.io/node-stage-secret-namespace": "${pvc.namespace}"}),
    ],
)
def test_a_sound_class_or_another_clusters_is_not(body):
    assert warnings(body) == []


def test_what_the_same_manifests_bring_counts_as_there():
    group = {Ref("CephFilesystemSubVolumeGroup", "ns", "g"): {"filesystemName": "new", "clusterID": "own"}}
    coming = InManifests(pools=frozenset({"new-data0"}), filesystems=frozenset({"new"}), groups=group)
    body = storage_class(driver=CEPHFS, cluster_id="own", fsName="new", pool="new-data0")
    assert (len(warnings(body)), warnings(body, in_manifests=coming)) == (1, [])


def test_an_erasure_coded_pool_cannot_hold_an_images_header():
    assert "give that as dataPool" in warnings(storage_class(), with_pools("p", erasure_code_profile="coded"))[0]


def test_a_class_that_allows_growth_needs_the_secret_for_it():
    body = storage_class(**{"csi.storage.k8s.io/controller-expand-secret-name": None}) | {"allowVolumeExpansion": True}
    assert warnings(body)[0].startswith("the volumes of StorageClass block cannot grow")


def test_a_missing_secret_is_found_by_looking():
    kubernetes = Kubernetes(storage_class(**{f"{PROVISIONER}-name": "own"}))
    assert any("Secret ns/own does not exist" in each for each in kubernetes.deploy()["warnings"])
    kubernetes.add(manifest("v1", "Secret", "own"))
    assert kubernetes.deploy()["warnings"] == []


def test_without_our_drivers_somebody_else_must_run_it():
    assert "csi.skipDrivers is set" in warnings(storage_class(), edited(with_pools("p"), csi={"skipDrivers": True}))[0]


@pytest.mark.parametrize(("kernel", "count"), [("6.12.48+deb13-amd64", 1), ("7.0.1", 0)])
def test_a_key_that_a_nodes_kernel_cannot_use(kernel, count):
    secret = manifest("v1", "Secret", "rook-csi-rbd-node", data=encoded({"userKey": "AgAA"}))
    cluster = replace(with_objects(with_pools("p"), [secret]), nodes={"n0": Node("n0", kernel=kernel)})
    assert ["set security.cephx.csi.keyType to aes" in each for each in warnings(storage_class(), cluster)] == [
        True
    ] * count
