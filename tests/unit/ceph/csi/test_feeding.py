"""What drivers are told of a cluster, whoever runs them."""

import json
from dataclasses import replace

import pytest

from plugins.module_utils._ceph.cluster_wide.wanted_options import plain_options
from plugins.module_utils._ceph.csi.client_settings import ClientSettings
from plugins.module_utils._ceph.spec.services.filesystem import cluster_ids_of
from plugins.module_utils._core.objects import Ref, decoded, labels_of
from tests.unit.ceph.csi.support import RBD, Kubernetes, ceph_cluster, cluster_wide, storage_class, volume
from tests.unit.ceph.world import edited, on_host, remembering, running, with_monitors
from tests.unit.support.small_cluster import manifest

ROOKS_KEY = "csi-cluster-config-json"
ELSEWHERE = "operator.rbd.csi.ceph.com"


@pytest.mark.parametrize(
    ("spec", "options", "port"),
    [
        ({}, "", 6789),
        ({"network": {"connections": {"requireMsgr2": True}}}, "ms_mode=prefer-crc", 3300),
        ({"network": {"connections": {"encryption": {"enabled": True}}}}, "ms_mode=secure", 3300),
        ({"csi": {"cephfs": {"kernelMountOptions": "noatime, ms_mode=crc,"}}}, "noatime,ms_mode=crc", 3300),
        (
            {"csi": {"cephfs": {"kernelMountOptions": "noatime"}}, "network": {"connections": {"requireMsgr2": True}}},
            "noatime,ms_mode=prefer-crc",
            3300,
        ),
    ],
)
def test_the_kernel_gets_the_mode_and_the_port_that_the_monitors_need(spec, options, port):
    settings = ClientSettings.of(edited(running(), **spec))
    assert (settings.kernel_mount_options, settings.monitors[0]) == (options, f"10.0.0.0:{port}")


def test_one_monitor_that_speaks_only_the_newer_protocol_is_enough_to_need_it():
    older, newer = on_host("a", 0), on_host("b", 1)
    settings = ClientSettings.of(with_monitors(running(), [older, replace(newer, msgr2_only=True)], 2))
    assert (settings.kernel_mount_options, settings.monitors) == (
        "ms_mode=prefer-crc",
        ("10.0.0.0:3300", "10.0.0.1:3300"),
    )


def test_read_affinity_has_default_labels_and_is_off_on_the_release_that_it_harms():
    cluster = edited(running(), csi={"readAffinity": {"enabled": True}})
    labels = ClientSettings.of(cluster).crush_location_labels
    assert {"kubernetes.io/hostname", "topology.kubernetes.io/zone", "topology.rook.io/rack"} <= set(labels)
    harmed = remembering(cluster, images={"old": {"version": [20, 2, 0], "pinned": "old"}})
    assert ClientSettings.of(harmed).crush_location_labels == ()


def test_a_group_has_rooks_cluster_id_unless_it_names_its_own():
    group = Ref("CephFilesystemSubVolumeGroup", "rook-ceph", "group-a")
    # printf rook-ceph-myfs-file-group-a | sha256sum
    assert cluster_ids_of(group, {"filesystemName": "myfs"}) == [
        "4df0bb6e1b7ddc0c1ea080cbe043dd1a",
        "rook-ceph-group-a",
    ]
    assert cluster_ids_of(group, {"filesystemName": "myfs", "clusterID": "mine"}) == ["mine"]


def test_the_own_config_map_has_both_keys_and_follows_a_monitor():
    kubernetes = Kubernetes()
    assert kubernetes.feed()["actions"] == ["create ConfigMap ns/rook-ceph-csi-config"]
    assert kubernetes.feed()["actions"] == []
    kubernetes.accept(ceph_cluster(), address="10.0.0.9")
    kubernetes.feed()
    for key in ("config.json", ROOKS_KEY):
        assert kubernetes.entries(key=key)["ns"]["monitors"] == ["10.0.0.9:6789"]


def test_a_cephfs_secret_gets_the_names_that_older_drivers_read():
    kubernetes = Kubernetes()
    for key in ("adminID", "adminKey"):
        del kubernetes.find("Secret", "rook-csi-cephfs-node")["data"][key]
    assert "update Secret ns/rook-csi-cephfs-node" in kubernetes.feed()["actions"]
    data = decoded(kubernetes.find("Secret", "rook-csi-cephfs-node"))
    assert (data["adminID"], data["adminKey"]) == (data["userID"], data["userKey"])


def older_rook(*entries, namespace="operator", driver=ELSEWHERE):
    config_map = manifest("v1", "ConfigMap", "rook-ceph-csi-config", namespace, data={ROOKS_KEY: json.dumps(entries)})
    return config_map, cluster_wide("storage.k8s.io/v1", "CSIDriver", driver)


@pytest.mark.parametrize(("namespace", "driver"), [("operator", ELSEWHERE), ("ns", RBD)])
def test_an_older_rooks_driver_is_fed_and_keeps_all_else(namespace, driver):
    ours = {"clusterID": "ns", "monitors": ["10.0.0.1:6789", "10.0.0.7:6789"], "rbd": {"netNamespaceFilePath": "/n"}}
    unknown_id = {"clusterID": "digest", "monitors": ["10.0.0.1:6789"], "rbd": {"radosNamespace": "a"}}
    others = {"clusterID": "other", "monitors": ["10.9.9.9:6789"]}
    rook = older_rook(ours, unknown_id, others, namespace=namespace, driver=driver)
    kubernetes = Kubernetes(*rook, storage_class(driver=driver))
    kubernetes.feed()
    assert kubernetes.deploy()["actions"] == []

    # Once fed, it is known by more than its monitors, and also without a class.
    kubernetes.accept(ceph_cluster(), address="10.0.0.2")
    kubernetes.remove("StorageClass", "block")
    kubernetes.feed()
    entries = kubernetes.entries(key=ROOKS_KEY, namespace=namespace)
    assert [entries[name]["monitors"] for name in ("ns", "digest")] == [["10.0.0.2:6789"]] * 2
    assert (entries["ns"]["rbd"]["netNamespaceFilePath"], entries["digest"]["rbd"]) == ("/n", {"radosNamespace": "a"})
    assert entries["other"] == others
    assert "labels" not in kubernetes.get_object("ConfigMap", namespace, "rook-ceph-csi-config")["metadata"]


def test_a_cluster_id_that_leads_to_other_monitors_is_not_taken_unasked():
    theirs = {"clusterID": "ns", "monitors": ["10.9.9.9:6789"]}
    kubernetes = Kubernetes(*older_rook(theirs), storage_class(driver=ELSEWHERE))
    assert "add -e adopt=ConfigMap/operator/rook-ceph-csi-config" in kubernetes.feed()["msg"]
    assert kubernetes.entries(key=ROOKS_KEY, namespace="operator") == {"ns": theirs}
    kubernetes.feed(adopt=["ConfigMap/operator/rook-ceph-csi-config"])
    assert kubernetes.entries(key=ROOKS_KEY, namespace="operator")["ns"]["monitors"] == ["10.0.0.1:6789"]


def test_a_driver_that_nothing_connects_with_the_cluster_is_told_nothing():
    kubernetes = Kubernetes(*older_rook())
    assert kubernetes.feed()["actions"] == ["create ConfigMap ns/rook-ceph-csi-config"]


def test_a_driver_whose_configuration_is_not_found_is_named():
    kubernetes = Kubernetes(older_rook()[1], storage_class(driver=ELSEWHERE))
    assert any(f"{ELSEWHERE} is out of reach" in warning for warning in kubernetes.deploy()["warnings"])


def with_ceph_csi_operator(*bodies):
    kubernetes = Kubernetes(
        manifest("csi.ceph.io/v1", "Driver", ELSEWHERE, "operator"), storage_class(driver=ELSEWHERE)
    )
    for kind in ("CephConnection", "ClientProfile"):
        kubernetes.serve(manifest("csi.ceph.io/v1", kind, ""))
    for body in bodies:
        kubernetes.add(body)
    return kubernetes


def test_ceph_csi_operator_is_told_in_its_own_namespace_and_keeps_its_driver():
    kubernetes = with_ceph_csi_operator()
    cluster = [ceph_cluster(csi={"readAffinity": {"enabled": True}, "cephfs": {"kernelMountOptions": "noatime,a=b"}})]
    kubernetes.feed(cluster)
    assert (kubernetes.feed(cluster)["actions"], kubernetes.deploy(cluster)["actions"]) == ([], [])
    connection = kubernetes.get_object("CephConnection", "operator", "ns")["spec"]
    assert connection["monitors"] == ["10.0.0.1:6789"]
    assert connection["readAffinity"]["crushLocationLabels"]
    profile = kubernetes.get_object("ClientProfile", "operator", "ns")["spec"]
    assert profile["cephFs"]["kernelMountOptions"] == {"noatime": "", "a": "b"}
    assert profile["rbd"]["cephCsiSecrets"]["controllerPublishSecret"]["name"] == "rook-csi-rbd-provisioner"


def test_rooks_connection_gets_only_the_monitors_and_its_profile_stays():
    spec = {"monitors": ["10.0.0.1:6789", "10.0.0.7:6789"], "rbdMirrorDaemonCount": 1}
    profile = {"cephConnectionRef": {"name": "ns"}, "rbd": {"radosNamespace": "kept"}}
    kubernetes = with_ceph_csi_operator(
        manifest("csi.ceph.io/v1", "CephConnection", "ns", "operator", spec=spec),
        manifest("csi.ceph.io/v1", "ClientProfile", "ns", "operator", spec=profile),
    )
    kubernetes.feed()
    assert kubernetes.get_object("CephConnection", "operator", "ns")["spec"] == spec | {"monitors": ["10.0.0.1:6789"]}
    assert kubernetes.get_object("ClientProfile", "operator", "ns")["spec"] == profile


def test_a_connection_to_other_monitors_is_left_alone():
    theirs = manifest("csi.ceph.io/v1", "CephConnection", "ns", "operator", spec={"monitors": ["10.9.9.9:6789"]})
    assert "adopt=CephConnection/operator/ns" in with_ceph_csi_operator(theirs).feed()["msg"]


@pytest.mark.parametrize(
    "cluster",
    [
        running(),
        edited(running(), csi={"cephfs": {"kernelMountOptions": "ms_mode=secure"}}),
        edited(running(), csi={"cephfs": {"kernelMountOptions": "ms_mode=legacy"}}),
        edited(
            running(),
            network={"connections": {"requireMsgr2": True}},
            csi={"cephfs": {"kernelMountOptions": "ms_mode=legacy"}},
        ),
        with_monitors(running(), [replace(on_host("a", 0), msgr2_only=True)], 1),
    ],
)
def test_rbd_and_cephfs_both_speak_the_protocol_of_the_monitors_port(cluster):
    settings = ClientSettings.of(cluster)
    is_newer = settings.monitors[0].endswith(":3300")
    assert ("global rbd_default_map_options" in plain_options(cluster)) is is_newer
    assert (settings.kernel_mount_options not in ("", "ms_mode=legacy")) is is_newer


def test_an_older_rooks_entry_keeps_its_group_its_options_and_the_port_that_they_need():
    cephfs = {"subvolumeGroup": "mine", "kernelMountOptions": "ms_mode=secure"}
    theirs = {"clusterID": "ns", "monitors": ["10.0.0.1:3300", "10.0.0.7:3300"], "cephFS": cephfs}
    kubernetes = Kubernetes(*older_rook(theirs), storage_class(driver=ELSEWHERE))
    kubernetes.feed()
    entry = kubernetes.entries(key=ROOKS_KEY, namespace="operator")["ns"]
    assert (entry["monitors"], entry["cephFS"], "readAffinity" in entry) == (["10.0.0.1:3300"], cephfs, False)


def test_rooks_connection_is_still_known_when_every_monitor_has_been_replaced():
    theirs = manifest("csi.ceph.io/v1", "CephConnection", "ns", "operator", spec={"monitors": ["10.0.0.1:6789"]})
    kubernetes = with_ceph_csi_operator(theirs)
    kubernetes.feed()
    kubernetes.accept(ceph_cluster(), address="10.0.0.9")
    kubernetes.feed()
    assert kubernetes.get_object("CephConnection", "operator", "ns")["spec"]["monitors"] == ["10.0.0.9:6789"]


def test_a_volume_without_a_class_brings_a_driver_or_has_one_fed():
    kubernetes = Kubernetes(volume(), volume("other", driver=ELSEWHERE), *older_rook())
    kubernetes.deploy()
    assert kubernetes.names("DaemonSet") == [f"{RBD}-nodeplugin"]
    assert list(kubernetes.entries(key=ROOKS_KEY, namespace="operator")) == ["ns"]


def test_a_driver_whose_namespace_is_gone_can_be_taken_over_by_the_cluster_that_it_serves():
    second = ceph_cluster("second")
    kubernetes = Kubernetes(storage_class(cluster_id="second", secrets_in="second"))
    kubernetes.accept(second, address="10.0.1.1")
    kubernetes.deploy()
    kubernetes.objects = {key: body for key, body in kubernetes.objects.items() if Ref.of(body).namespace != "ns"}
    (advice,) = [warning for warning in kubernetes.deploy([second])["warnings"] if "kubectl delete" in warning]

    selector = dict(pair.split("=") for pair in advice.partition(" -l ")[2].partition(";")[0].split(","))
    kubernetes.objects = {
        key: body for key, body in kubernetes.objects.items() if not selector.items() <= labels_of(body).items()
    }
    assert f"create DaemonSet second/{RBD}-nodeplugin" in kubernetes.deploy([second])["actions"]


def test_the_plan_shows_that_a_second_cluster_joins_a_new_driver():
    second = ceph_cluster("second")
    kubernetes = Kubernetes(storage_class(), storage_class("b", cluster_id="second", secrets_in="second"))
    kubernetes.accept(second, address="10.0.1.1")
    both = [ceph_cluster(), second]
    planned = kubernetes.deploy(both, check=True)["actions"]
    assert set(kubernetes.deploy(both)["actions"] + kubernetes.deploy(both)["actions"]) == set(planned)
