"""An LVMCluster's devices, and its status."""

from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.scheduling import Node
from plugins.module_utils._platform import lvm, lvm_status, osd_devices
from plugins.module_utils._platform.osd_devices import OsdDevice


@pytest.mark.parametrize(
    ("osd", "same", "other"),
    [
        ("/dev/sdb", ["/dev/sdb", "/dev//sdb/", "/dev/sdb2"], ["/dev/sdba", "/dev/sdc"]),
        ("/dev/sdb1", ["/dev/sdb"], ["/dev/sdb2", "/dev/sdb10"]),
        ("/dev/nvme0n1", ["/dev/nvme0n1p1"], ["/dev/nvme0n10"]),
        ("/dev/disk/by-id/wwn-5", ["/dev/disk/by-id/wwn-5-part1"], ["/dev/disk/by-id/wwn-55"]),
    ],
)
def test_a_disk_overlaps_its_partitions_and_no_other(osd, same, other):
    assert [path for path in (*same, *other) if OsdDevice("", (osd,), "").overlaps(path)] == same


def cluster(*classes, devices=()):
    body = {
        "apiVersion": "v",
        "kind": "LVMCluster",
        "metadata": {"name": "l"},
        "spec": {"storage": {"deviceClasses": list(classes)}},
    }
    group = {"node": "a", "devices": devices}
    return {**body, "status": {"deviceClassStatuses": [{"name": "vg", "nodeStatus": [group]}]}}


def device_class(*paths, node=None, **selector):
    terms = [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}] if node else []
    return {"name": "vg", "deviceSelector": {"paths": paths, **selector}, "nodeSelector": {"nodeSelectorTerms": terms}}


def decide(wanted, live=None, osds=()):
    seen = lvm.LvmState(cluster=live, nodes=[Node("a"), Node("b")], osds=list(osds), volumes=[], now=0)
    return lvm.LvmStep().decide(Resource(Ref.of(wanted), None, wanted), seen)


@pytest.mark.parametrize(
    ("before", "after", "complaint"),
    [
        (device_class("/dev/disk/by-id/x"), [device_class("/dev/y")], "/dev/disk/by-id/x cannot be removed"),
        (device_class("/dev/sdb"), [device_class()], "/dev/sdb cannot be removed"),
        (device_class(), [device_class("/dev/sdc")], "/dev/sdb cannot be removed"),
        (device_class("/dev/sdb"), [], "the device class vg cannot be removed"),
        (device_class("/dev/sdb"), [device_class("/dev/sdb", node="b")], "a cannot leave"),
    ],
)
def test_no_device_leaves_a_volume_group(before, after, complaint):
    with pytest.raises(Refusal, match=complaint):
        decide(cluster(*after), cluster(before, devices=["/dev/sdb"]))


def test_a_device_of_one_of_rook_s_osds_is_refused_on_its_node_alone():
    variables = [{"name": "ROOK_BLOCK_PATH", "value": "/dev/sdb"}]
    pod = {"nodeSelector": {"kubernetes.io/hostname": "a"}, "containers": [{"env": variables}]}
    deployment = {
        "kind": "Deployment",
        "metadata": {"name": "osd-0", "namespace": "rook"},
        "spec": {"template": {"spec": pod}},
    }
    osds = osd_devices.observe(SimpleNamespace(items=lambda api, *_: [deployment] if api.kind == "Deployment" else []))
    assert decide(cluster(device_class("/dev/sdb", node="b")), osds=osds).actions
    with pytest.raises(Refusal, match="osd-0 in rook uses /dev/sdb on a"):
        decide(cluster(device_class("/dev/sdb")), osds=osds)
    with pytest.raises(Refusal, match="perhaps by another name"):
        decide(cluster(device_class("/dev/disk/by-id/x", forceWipeDevicesAndDestroyAllData=True)), osds=osds)


def status_of(state, devices, free=""):
    body = cluster(device_class("/dev/sdb", "/dev/sdc"), devices=devices)
    body["status"]["state"] = state
    node = Node("a", annotations={"capacity.topolvm.io/vg": free})
    volume = {"spec": {"nodeName": "a", "size": "1Gi"}}
    return lvm_status.wait_until_ready(lvm.LvmState(cluster=body, nodes=[node], osds=[], volumes=[volume], now=0), 0)


def test_it_waits_until_the_volume_groups_have_all_their_devices():
    assert status_of("Progressing", []).waiting_for == "LVM Storage, which says Progressing"
    assert status_of("Ready", ["/dev/sdb"]).waiting_for == "the devices of vg"
    ready = status_of("Ready", ["/dev/sdb", "/dev/sdc"], free=str(3 * 2**30))
    assert ready.notes == ["vg on a: 4.0 GiB usable (1 times 4.0 GiB), 3.0 GiB of it free"]
