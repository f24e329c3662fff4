"""LVM Storage's volumes are judged by what they will get."""

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.safety.destruction import Destroy
from plugins.module_utils._kube.scheduling import Node
from plugins.module_utils._platform import lvm
from tests.unit.platform.test_lvm import cluster, device_class

WIPES = {"forceWipeDevicesAndDestroyAllData": True}


def volume(node="a", name="vg"):
    return {"metadata": {"name": "pvc-1"}, "spec": {"nodeName": node, "deviceClass": name, "size": "1Gi"}}


def lvm_action(wanted, live=None, volumes=()):
    seen = lvm.LvmState(cluster=live, nodes=[Node("a"), Node("b")], osds=[], volumes=list(volumes), now=0)
    (action,) = lvm.LvmStep().decide(Resource(Ref.of(wanted), None, wanted), seen).actions
    return action


@pytest.mark.parametrize("named", ["vg", ""], ids=["by name", "by default"])
@pytest.mark.parametrize(
    ("before", "after", "complaint"),
    [
        (device_class("/dev/sdb"), [], "the device class vg cannot be removed"),
        (device_class("/dev/sdb"), [device_class("/dev/sdc")], "/dev/sdb cannot be removed"),
        (device_class("/dev/sdb"), [device_class("/dev/sdb", node="b")], "a cannot leave"),
        (device_class(), [device_class("/dev/sdc")], "does not say which devices"),
    ],
)
def test_logical_volumes_keep_their_class_whatever_its_status_says(before, after, complaint, named):
    with pytest.raises(Refusal, match=f"{complaint}.*pvc-1"):
        lvm_action(cluster(*after), cluster(before), [volume(name=named)])


def test_a_path_stays_while_one_node_with_volumes_lists_no_devices():
    live = cluster(device_class("/dev/sdb", optionalPaths=["/dev/sdc"]), devices=["/dev/sdb"])
    assert lvm_action(cluster(device_class("/dev/sdb")), live, [volume("a")])
    with pytest.raises(Refusal, match="/dev/sdc cannot be removed"):
        lvm_action(cluster(device_class("/dev/sdb")), live, [volume("b")])


def test_a_wrong_path_is_corrected_on_the_evidence_that_nothing_lives_there():
    action = lvm_action(cluster(device_class("/dev/sdc")), cluster(device_class("/dev/sbd")), [volume(name="other")])
    assert isinstance(action, Destroy)
    assert [(each.name, each.is_empty) for each in action.targets] == [("/dev/sbd of the device class vg", True)]


@pytest.mark.parametrize(
    ("before", "wiped"),
    [
        (None, "/dev/sdb on a, /dev/sdb on b"),
        (device_class("/dev/sdb", node="a", **WIPES), "/dev/sdb on b"),
        (device_class("/dev/sdb"), "/dev/sdb on b"),
    ],
    ids=["new", "more nodes", "turned on"],
)
def test_the_plan_names_each_device_that_will_be_wiped(before, wiped):
    action = lvm_action(cluster(device_class("/dev/sdb", **WIPES)), before and cluster(before, devices=["/dev/sdb"]))
    assert (isinstance(action, Destroy), action.reason) == (True, f"wipes {wiped}")


@pytest.mark.parametrize("live", [None, cluster(device_class("/dev/sdb"))], ids=["no LVMCluster", "no devices listed"])
def test_no_device_is_wiped_beside_volumes_whose_devices_are_unknown(live):
    with pytest.raises(Refusal, match=r"would wipe /dev/sdb on a.*pvc-1"):
        lvm_action(cluster(device_class("/dev/sdb", **WIPES)), live, [volume()])


@pytest.mark.parametrize(
    ("listed", "path"),
    [("/dev/sdb", "/dev/sdb"), ("/dev/sdb", "/dev/disk/by-id/x"), ("/dev/sdb1", "/dev/sdb"), ("/dev/sdb", "/dev/sdb2")],
    ids=["as the status names it", "as the spec does", "its disk", "its partition"],
)
def test_no_class_wipes_a_device_of_another(listed, path):
    first = device_class("/dev/disk/by-id/x", node="a")
    live = cluster(first, devices=[listed])

    def wiping(path, node):
        return cluster(first, {**device_class(path, node=node, **WIPES), "name": "new"})

    with pytest.raises(Refusal, match=f"would wipe {path} on a.*of the device class vg"):
        lvm_action(wiping(path, "a"), live, [volume()])
    assert lvm_action(wiping(path, "b"), live, [volume()]).reason == f"wipes {path} on b"
    assert lvm_action(wiping("/dev/sdba", "a"), live, [volume()]).reason == "wipes /dev/sdba on a"


def selecting(*terms):
    expressions = [
        {"matchExpressions": [{"key": key, "operator": how, "values": values}]} for key, how, values in terms
    ]
    return cluster({**device_class("/dev/sdb"), "nodeSelector": {"nodeSelectorTerms": expressions}})


HOST, FAST = "kubernetes.io/hostname", ("disk", "In", ["fast"])


@pytest.mark.parametrize(
    ("before", "after", "stays"),
    [
        ([(HOST, "In", ["x", "absent"])], [(HOST, "In", ["x"])], False),
        ([FAST], [("disk", "NotIn", ["slow"])], False),
        ([FAST], [(HOST, "In", ["x", "absent"])], True),
        ([FAST], [FAST, (HOST, "In", ["x"])], True),
        ([FAST], [], True),
    ],
)
def test_a_node_with_volumes_stays_in_its_class_while_its_node_object_is_absent(before, after, stays):
    if stays:
        assert lvm_action(selecting(*after), selecting(*before), [volume("absent")])
    else:
        with pytest.raises(Refusal, match=r"absent cannot leave.*pvc-1"):
            lvm_action(selecting(*after), selecting(*before), [volume("absent")])
