"""The names of a device set's claims."""

from plugins.module_utils._ceph.osd import device_sets
from plugins.module_utils._core.objects import labels_of
from tests.unit.ceph.world import edited, running, targets


def test_a_set_with_a_dot_in_its_name_finds_its_claims():
    volume = {"spec": {"volumeMode": "Block", "resources": {"requests": {"storage": "9Gi"}}}}
    sets = [{"name": "ssd.a", "count": 1, "volumeClaimTemplates": [{"metadata": {"name": "disk"}, **volume}]}]
    cluster = edited(running(), storage={"storageClassDeviceSets": sets})
    cluster = device_sets.ClusterWithClaims(**cluster.as_fields())
    assert targets(device_sets.missing_claims(cluster)) == ["create PersistentVolumeClaim ns/ssd-a-data-0"]
    pod = device_sets.attach(cluster, "ssd-a-data-0", [], {"spec": {"volumes": []}})
    assert labels_of(pod)[device_sets.SET_LABEL] == "ssd.a"
