"""One cluster with encrypted OSDs on claims, whose volumes are logical volumes of the guest. The tests run in order."""

import json

import pytest

from tests.integration import ceph_support as support
from tests.integration import guest_disks as disks
from tests.integration.ceph_support import NAMESPACE, ceph
from tests.integration.guest_disks import osds, play
from tests.integration.support import create, get, names, ok, secret
from tests.lab import guest
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long

BELOW = guest.Disk("below", 64)
GIBIBYTES = {"data": 5, "metadata": 2, "wal": 1}
STORAGE_CLASS = {
    "apiVersion": "storage.k8s.io/v1",
    "kind": "StorageClass",
    "metadata": {"name": "by-hand"},
    "provisioner": "kubernetes.io/no-provisioner",
    "volumeBindingMode": "WaitForFirstConsumer",
    "allowVolumeExpansion": True,
}


def add_volumes(name, parts):
    on_guest = {"key": "kubernetes.io/hostname", "operator": "In", "values": [guest.NAME]}
    for part in parts:
        guest.run(f"lvcreate --yes -L {GIBIBYTES[part]}G -n {name}-{part} below")
        spec = {
            "storageClassName": "by-hand",
            "accessModes": ["ReadWriteOnce"],
            "capacity": {"storage": f"{GIBIBYTES[part]}Gi"},
            "local": {"path": f"/dev/below/{name}-{part}"},
            "volumeMode": "Block",
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_guest]}]}},
        }
        create({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": f"{name}-{part}"}, "spec": spec})


def device_set(name, parts, data_size, **settings):
    templates = []
    for part in parts:
        size = {"requests": {"storage": f"{data_size if part == 'data' else GIBIBYTES[part]}Gi"}}
        spec = {"resources": size, "volumeMode": "Block", "storageClassName": "by-hand"}
        templates.append({"metadata": {"name": part, "annotations": {"crushDeviceClass": "guest"}}, "spec": spec})
    return {"name": name, "count": 1, "volumeClaimTemplates": templates, **settings}


def manifest(image="v18.2.7", data_size=5):
    cluster = disks.cluster_with_the_guest(image)
    cluster["spec"]["storage"] |= {
        "allowOsdCrushWeightUpdate": True,
        "storageClassDeviceSets": [
            device_set("secret", GIBIBYTES, data_size, encrypted=True),
            device_set("plain", ["data", "metadata"], data_size),
        ],
    }
    return cluster


def volume_of(claim):
    return get(NAMESPACE, "pvc", claim)["spec"]["volumeName"]


def osd_on(claim):
    (pod,) = support.pods(f"app=rook-ceph-osd,ceph.rook.io/pvc={claim}")
    return int(pod["metadata"]["labels"]["ceph-osd-id"])


def grow(image, size):
    """The test does what a CSI driver's resizer would."""
    claims = ("secret-data-0", "plain-data-0")
    asked = ok(play("apply", manifests=[manifest(image, size)]))
    assert [action for action in asked.actions if action.startswith(("expand", "restart"))] == [
        f"expand PersistentVolumeClaim {NAMESPACE}/{claim} (to {size}Gi)" for claim in claims
    ]
    capacity = {"capacity": {"storage": f"{size}Gi"}}
    for claim in claims:
        guest.run(f"lvextend -L {size}G below/{volume_of(claim)}")
        kubectl("patch", "pv", volume_of(claim), "-p", json.dumps({"spec": capacity}))
        kubectl("-n", NAMESPACE, "patch", "pvc", claim, "--subresource=status", "-p", json.dumps({"status": capacity}))
    ok(play("apply", manifests=[manifest(image, size)]))
    weights = {node["id"]: node.get("crush_weight") for node in ceph("osd", "tree")["nodes"]}
    for osd_id in map(osd_on, claims):
        assert int(ceph("osd", "metadata", str(osd_id))["bluestore_bdev_size"]) == pytest.approx(size * 2**30, rel=0.01)
        assert weights[osd_id] == pytest.approx(size / 1024, rel=0.01)
    usable = {node["id"]: node["kb_avail"] * 1024 for node in ceph("osd", "df")["nodes"]}
    assert all(usable[osd_id] > (size - 1) * 2**30 for osd_id in map(osd_on, claims))
    disks.assert_objects_are_whole()
    assert ok(play("apply", manifests=[manifest(image, size)])).writes == []


def test_a_killed_preparation_of_encrypted_volumes_is_finished():
    guest.start([BELOW])
    guest.run(f"vgcreate below {BELOW.by_id}")
    create(STORAGE_CLASS)
    add_volumes("a", GIBIBYTES)
    cluster = manifest()
    del cluster["spec"]["storage"]["storageClassDeviceSets"][1]
    moments = ("^cryptsetup luksFormat .*/mnt/osd-db", "^[/a-z]*ceph-osd .*--mkfs")
    disks.kill_the_jobs_at(moments, "apply", manifests=[cluster])
    ok(play("apply", manifests=[cluster]))
    add_volumes("b", ["data", "metadata"])
    ok(play("apply", manifests=[manifest()]))
    disks.assert_all_up_and_clean(5)
    disks.write_objects()

    assert [disks.signatures(f"/dev/below/a-{part}") for part in GIBIBYTES] == [["crypto_LUKS"]] * 3
    assert [disks.signatures(f"/dev/below/b-{part}") for part in ("data", "metadata")] == [["ceph_bluestore"]] * 2
    facts = [ceph("osd", "metadata", str(osd_on(claim))) for claim in ("secret-data-0", "plain-data-0")]
    assert [(each["bluefs_dedicated_db"], each["bluefs_dedicated_wal"]) for each in facts] == [("1", "1"), ("1", "0")]
    assert list(secret(NAMESPACE, "rook-ceph-osd-encryption-key-secret-data-0")) == ["dmcrypt-key"]
    assert ok(play("apply", manifests=[manifest()])).writes == []


def test_the_osds_grow_with_their_claims():
    grow("v18.2.7", 7)


def test_the_osds_survive_a_reboot_and_an_upgrade_and_grow_again():
    guest.reboot_with_other_device_names()
    ok(play("apply", manifests=[manifest("v20.2.4", 7)]))
    disks.assert_all_up_and_clean(5)
    grow("v20.2.4", 12)


def test_an_osd_gets_new_volumes_under_the_same_id():
    osd_id = osd_on("secret-data-0")
    old_uuid, old_key = osds()[osd_id]["uuid"], secret(NAMESPACE, "rook-ceph-osd-encryption-key-secret-data-0")
    name = f"osd.{osd_id}"
    replacing = {"target_namespace": NAMESPACE, "osd": name, "confirm_replace": name, "accept_fewer_copies": True}
    claims = ["secret-data-0", "secret-metadata-0", "secret-wal-0"]
    assert ok(play("ceph_replace_osd", **replacing)).says(f"kubectl -n {NAMESPACE} delete pvc {' '.join(claims)}")
    assert disks.open_encrypted_devices() == []

    kubectl("-n", NAMESPACE, "delete", "pvc", *claims)
    add_volumes("c", GIBIBYTES)
    guest.run("lvextend -L 12G below/c-data")
    kubectl("patch", "pv", "c-data", "-p", '{"spec":{"capacity":{"storage":"12Gi"}}}')
    ok(play("ceph_replace_osd", **replacing))
    disks.assert_all_up_and_clean(5)
    assert (osd_on("secret-data-0"), volume_of("secret-data-0")) == (osd_id, "c-data")
    assert osds()[osd_id]["uuid"] != old_uuid
    assert secret(NAMESPACE, "rook-ceph-osd-encryption-key-secret-data-0") != old_key
    disks.assert_objects_are_whole()


def test_the_cleanup_wipes_every_volume():
    disks.wipe(manifest("v20.2.4", 12))
    claims = names(NAMESPACE, "pvc")
    assert [disks.signatures(f"/dev/below/{volume_of(claim)}") for claim in claims] == [[]] * 5
