"""Which drivers are deployed, with what, and when they go."""

import pytest

from plugins.module_utils._ceph.csi.deployment.removal import Leftovers
from plugins.module_utils._kube.live import Live
from tests.unit.ceph.csi.support import (
    CEPHFS,
    RBD,
    Kubernetes,
    ceph_cluster,
    cluster_wide,
    node,
    storage_class,
    volume,
)
from tests.unit.support.small_cluster import manifest

SNAPSHOTS = cluster_wide(
    "snapshot.storage.k8s.io/v1", "VolumeSnapshotClass", "snapshots", driver=RBD, parameters={"clusterID": "ns"}
)


def containers(kubernetes, kind="Deployment", name=f"{RBD}-ctrlplugin"):
    return {container["name"]: container for container in kubernetes.pod_spec(kind, name)["containers"]}


@pytest.mark.parametrize(
    ("user", "drivers"),
    [
        (storage_class(), [RBD]),
        (storage_class(driver=CEPHFS), [CEPHFS]),
        (SNAPSHOTS, [RBD]),
        (storage_class(driver="operator.rbd.csi.ceph.com"), ["operator.rbd.csi.ceph.com"]),
        (storage_class(driver="rbd.csi.ceph.com"), []),
        (storage_class(driver="other.rbd.csi.ceph.com", cluster_id="other", secrets_in="other"), []),
        (storage_class(driver="ebs.csi.aws.com"), []),
    ],
)
def test_a_class_brings_the_driver_that_it_names_and_the_plan_says_so(user, drivers):
    kubernetes = Kubernetes(user)
    kubernetes.feed()
    planned = kubernetes.deploy(check=True)["actions"]
    assert (kubernetes.deploy()["actions"], kubernetes.names("CSIDriver")) == (planned, drivers)
    assert kubernetes.deploy()["actions"] == []


def test_a_class_alone_in_the_manifests_finds_its_cluster_and_the_stored_overrides():
    kubernetes = Kubernetes(storage_class())
    kubernetes.accept(ceph_cluster(), image_settings={"overrides": {"quay.io/": "mirror/"}, "pull_secrets": ["login"]})
    result = kubernetes.deploy([storage_class()], image_overrides={"quay.io/": "another/"})
    assert containers(kubernetes)["csi-rbdplugin"]["image"].startswith("mirror/cephcsi/cephcsi:")
    assert kubernetes.pod_spec("DaemonSet", f"{RBD}-nodeplugin")["imagePullSecrets"] == [{"name": "login"}]
    assert any("keep the image_overrides that are stored" in warning for warning in result["warnings"])


def test_a_class_with_no_cluster_and_no_driver_is_named():
    lonely = storage_class(driver="x.rbd.csi.ceph.com", cluster_id="x", secrets_in="x")
    assert any("nobody runs its driver x.rbd" in each for each in Kubernetes(lonely).deploy([lonely])["warnings"])


def test_the_snapshotter_runs_only_where_its_kinds_exist():
    kubernetes = Kubernetes(storage_class())
    kubernetes.deploy()
    assert "csi-snapshotter" not in containers(kubernetes)
    kubernetes.serve(SNAPSHOTS)
    kubernetes.deploy()
    assert "csi-snapshotter" in containers(kubernetes)


@pytest.mark.parametrize(
    ("changes", "csi", "folder"),
    [
        ({"status": {"nodeInfo": {"kubeletVersion": "v1.34.1+k3s1"}}}, {}, "/var/lib/kubelet"),
        ({"status": {"nodeInfo": {"kubeletVersion": "v1.34.1+k0s"}}}, {}, "/var/lib/k0s/kubelet"),
        ({"metadata": {"labels": {"microk8s.io/cluster": "true"}}}, {}, "/var/snap/microk8s/common/var/lib/kubelet"),
        ({}, {"kubeletDirPath": "/data/kubelet/"}, "/data/kubelet"),
    ],
)
def test_every_path_of_the_node_plugin_is_in_the_kubelets_folder(changes, csi, folder):
    kubernetes = Kubernetes(storage_class(), nodes=[node("n0", **changes)])
    kubernetes.deploy([ceph_cluster(csi=csi)])
    pod = kubernetes.pod_spec("DaemonSet", f"{RBD}-nodeplugin")
    paths = [each["hostPath"]["path"] for each in pod["volumes"] if "hostPath" in each]
    paths += [argument.partition("=")[2] for container in pod["containers"] for argument in container["args"]]
    in_kubelet = [path for path in paths if "kubelet" in path]
    assert len(in_kubelet) == 6
    assert all(path.startswith(f"{folder}/p") for path in in_kubelet)


def test_the_drivers_have_their_own_placement_and_resources_and_not_cephs():
    toleration = {"key": "gpu", "operator": "Exists"}
    cluster = ceph_cluster(
        placement={"all": {"tolerations": [{"key": "storage"}]}, "csi-nodeplugin": {"tolerations": [toleration]}},
        resources={"csi-ctrlplugin": {"limits": {"memory": "1Gi"}}, "csi-sidecar": {"limits": {"memory": "64Mi"}}},
        priorityClassNames={"csi-ctrlplugin": ""},
    )
    kubernetes = Kubernetes(storage_class())
    kubernetes.deploy([cluster])
    controller = kubernetes.pod_spec("Deployment", f"{RBD}-ctrlplugin")
    node_plugin = kubernetes.pod_spec("DaemonSet", f"{RBD}-nodeplugin")
    assert (controller.get("tolerations"), node_plugin["tolerations"]) == (None, [toleration])
    assert (controller.get("priorityClassName"), node_plugin["priorityClassName"]) == (None, "system-node-critical")
    assert [each["resources"]["limits"]["memory"] for each in controller["containers"]] == ["1Gi", *["64Mi"] * 3]


def test_a_driver_reads_only_the_secrets_that_its_classes_and_volumes_name():
    old = volume()
    old["spec"]["csi"]["controllerExpandSecretRef"] = {"namespace": "ns", "name": "of-a-deleted-class"}
    kubernetes = Kubernetes(storage_class(**{"csi.storage.k8s.io/provisioner-secret-name": "own"}), old)
    kubernetes.deploy()
    roles = [body for body in kubernetes.objects.values() if body["kind"] in ("Role", "ClusterRole")]
    rules = [(body["kind"], rule) for body in roles for rule in body["rules"] if "secrets" in rule["resources"]]
    assert [(kind, rule["resourceNames"]) for kind, rule in rules] == [
        ("Role", ["of-a-deleted-class", "own", "rook-csi-rbd-node", "rook-csi-rbd-provisioner"])
    ]


def test_a_second_cluster_shares_the_driver_of_the_first():
    second = ceph_cluster("second")
    kubernetes = Kubernetes(storage_class(cluster_id="second", secrets_in="second"))
    kubernetes.accept(second, address="10.0.1.1")
    assert any(
        "comes with the CephCluster in the namespace ns" in each for each in kubernetes.deploy([second])["warnings"]
    )
    kubernetes.deploy([ceph_cluster()])
    kubernetes.deploy([second])

    entries = kubernetes.entries(f"{RBD}-config")
    assert {name: entry["monitors"] for name, entry in entries.items()} == {
        "ns": ["10.0.0.1:6789"],
        "second": ["10.0.1.1:6789"],
    }
    assert kubernetes.names("DaemonSet") == [f"{RBD}-nodeplugin"]
    binding = kubernetes.get_object("RoleBinding", "second", f"{RBD}-secrets")
    assert {subject["namespace"] for subject in binding["subjects"]} == {"ns"}
    result = kubernetes.deploy([ceph_cluster(), second])
    assert (result["actions"], [each for each in result["warnings"] if "cannot work" in each]) == ([], [])


def test_of_two_clusters_that_name_one_driver_only_the_first_plans_it():
    driver = "operator.rbd.csi.ceph.com"
    classes = [storage_class(name, driver, cluster_id=name, secrets_in=name) for name in ("ns", "second")]
    kubernetes = Kubernetes(*classes)
    kubernetes.accept(ceph_cluster("second"))
    planned = kubernetes.deploy([ceph_cluster(), ceph_cluster("second")], check=True)["actions"]
    assert [each for each in planned if "DaemonSet" in each] == [f"create DaemonSet ns/{driver}-nodeplugin"]


def test_a_driver_goes_only_when_no_class_and_no_volume_names_it():
    kubernetes = Kubernetes(storage_class(), volume(claim=""))
    kubernetes.deploy()
    kubernetes.remove("StorageClass", "block")
    assert kubernetes.deploy()["actions"] == []
    assert "PersistentVolume pv needs" in kubernetes.deploy([ceph_cluster(csi={"skipDrivers": True})])["msg"]
    kubernetes.remove("PersistentVolume", "pv")
    assert kubernetes.deploy()["actions"][-1] == f"delete CSIDriver {RBD}"
    assert [body for body in kubernetes.objects.values() if RBD in body["metadata"]["name"]] == []


def test_a_driver_that_ceph_csi_operator_is_given_is_no_longer_touched():
    kubernetes = Kubernetes(storage_class(), volume())
    kubernetes.deploy()
    kubernetes.add(manifest("csi.ceph.io/v1", "Driver", RBD))
    changed = ceph_cluster(csi={"kubeletDirPath": "/other"})
    assert [each for each in kubernetes.deploy([changed])["actions"] if "-secrets" not in each] == []
    assert [each for each in Leftovers.read("ns", Live(kubernetes, ["ns"])).deletions() if "plugin" in str(each)] == []


def test_a_user_who_may_not_list_volumes_changes_no_driver():
    kubernetes = Kubernetes(storage_class())
    kubernetes.deploy()
    kubernetes.remove("StorageClass", "block")
    kubernetes.forbidden = ("persistentvolumes",)
    result = kubernetes.deploy()
    assert (result["actions"], kubernetes.names("CSIDriver")) == ([], [RBD])
    assert any("may not list PersistentVolumes" in warning for warning in result["warnings"])
    assert [each for each in Leftovers.read("ns", Live(kubernetes, ["ns"])).deletions() if RBD in str(each)] == []


def test_a_user_with_rights_in_the_namespace_alone_is_not_troubled():
    result = Kubernetes(forbidden=("storageclasses", "csidrivers", "persistentvolumes")).deploy()
    assert (result.get("failed"), result["warnings"]) == (None, [])


def test_a_cluster_with_no_class_leaves_rooks_own_config_map_alone():
    metadata = {"name": "rook-ceph-csi-config", "namespace": "ns"}
    rooks = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"csi-cluster-config-json": "[]"}}
    result = Kubernetes(rooks).deploy(check=True)
    assert (result.get("failed"), result["actions"]) == (None, [])
