"""The PersistentVolumes for what ceph-csi has made, and the file that they are written to."""

from dataclasses import replace

import pytest
import yaml

from plugins.module_utils._ceph.csi import classes
from plugins.module_utils._ceph.lifecycle.recovery import persistent_volumes, volume_listing
from plugins.module_utils._ceph.lifecycle.recovery.persistent_volumes import HeldVolume, persistent_volume
from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._engine.context import Context
from tests.unit.ceph import world

UUID = "0a1b2c3d-1111-2222-3333-444455556666"
COMMON = {"name": "pvc-1", "uuid": UUID, "image": f"csi-vol-{UUID}", "bytes": 2**31}
IMAGE = HeldVolume(**COMMON, location=26, pool="fast", journal_pool="fast", format="xfs")
SUBVOLUME = HeldVolume(**COMMON, location=2, filesystem="myfs", group="csi", path="/volumes/csi/a/b")
CLUSTER = world.running()


def storage_class(name, driver="rbd", **parameters):
    provisioner = f"operator.{driver}.csi.ceph.com"
    parameters = {"clusterID": "ns", **parameters}
    return {"kind": "StorageClass", "metadata": {"name": name}, "provisioner": provisioner, "parameters": parameters}


def test_a_volume_has_the_driver_s_handle_and_is_retained():
    spec = persistent_volume(IMAGE, CLUSTER, ())["spec"]
    assert spec["csi"]["volumeHandle"] == f"0001-0002-ns-000000000000001a-{UUID}"
    assert (spec["persistentVolumeReclaimPolicy"], spec["capacity"]) == ("Retain", {"storage": "2Gi"})
    assert (spec["csi"]["driver"], spec["csi"]["fsType"]) == ("ns.rbd.csi.ceph.com", "xfs")
    assert spec["csi"]["nodeStageSecretRef"] == {"name": "rook-csi-rbd-node", "namespace": "ns"}


def test_it_follows_the_class_that_could_have_made_it():
    secret = {"csi.storage.k8s.io/node-stage-secret-name": "own", "csi.storage.k8s.io/node-stage-secret-namespace": "x"}
    known = classes.among(
        [
            storage_class("other-pool", pool="slow"),
            storage_class("other-cluster", pool="fast", clusterID="elsewhere"),
            storage_class("encrypting", pool="fast", encrypted="true"),
            storage_class("right", pool="fast", mounter="rbd-nbd", **secret),
            storage_class("files", driver="cephfs", fsName="myfs"),
        ]
    )
    spec = persistent_volume(IMAGE, CLUSTER, known)["spec"]
    assert (spec["storageClassName"], spec["csi"]["driver"]) == ("right", "operator.rbd.csi.ceph.com")
    assert spec["csi"]["nodeStageSecretRef"] == {"name": "own", "namespace": "x"}
    assert spec["csi"]["volumeAttributes"]["mounter"] == "rbd-nbd"
    assert persistent_volume(SUBVOLUME, CLUSTER, known)["spec"]["storageClassName"] == "files"
    assert persistent_volume(replace(IMAGE, kms="vault"), CLUSTER, known)["spec"]["storageClassName"] == "encrypting"


def test_no_other_claim_can_be_given_it():
    named = {"csi.storage.k8s.io/pvc/name": "db", "csi.storage.k8s.io/pvc/namespace": "shop"}
    assert replace(IMAGE, metadata=named).claim == {"namespace": "shop", "name": "db"}
    spec = persistent_volume(replace(IMAGE, owner="shop"), CLUSTER, ())["spec"]
    assert spec["claimRef"] == {"namespace": "shop", "name": "pvc-1"}


def test_an_image_with_no_known_file_system_is_never_offered_for_formatting():
    assert persistent_volume(replace(IMAGE, format=""), CLUSTER, ())["spec"]["volumeMode"] == "Block"


def test_a_subvolume_needs_a_cluster_id_for_its_group():
    assert persistent_volumes.obstacle(SUBVOLUME, CLUSTER) == ""
    assert "its group other" in persistent_volumes.obstacle(replace(SUBVOLUME, group="other"), CLUSTER)
    assert persistent_volumes.obstacle(replace(IMAGE, problem="its image is gone"), CLUSTER) == "its image is gone"


def test_only_this_cluster_s_volumes_tell_a_file_system_s_id():
    ours = persistent_volume(SUBVOLUME, CLUSTER, ())
    theirs = persistent_volume(
        replace(SUBVOLUME, location=9), replace(CLUSTER, ref=world.REF._replace(namespace="x")), ()
    )
    volumes = [ours, theirs, persistent_volume(IMAGE, CLUSTER, ()), {"spec": {"local": {}}}]
    assert persistent_volumes.fscids_in(volumes, CLUSTER) == {"myfs": 2}


def test_the_file_is_written_once_and_an_edited_one_stays(tmp_path):
    dest, bodies = tmp_path / "volumes.yaml", [persistent_volume(IMAGE, CLUSTER, ())]
    assert volume_listing.write(bodies, Context({"dest": str(dest)}, (), check_mode=True))
    assert not dest.exists()
    context = Context({"dest": str(dest)}, ())
    assert [volume_listing.write(bodies, context), volume_listing.write(bodies, context)] == [True, False]
    assert list(yaml.safe_load_all(dest.read_text())) == bodies
    dest.write_text("edited")
    with pytest.raises(Refusal, match="is left alone"):
        volume_listing.write(bodies, context)
