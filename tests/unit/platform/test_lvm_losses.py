"""LVM Storage's volumes and a pool's kubelets are judged by what they will get."""

import pytest

from plugins.module_utils._core.errors import DaytwoError, Refusal
from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._core.resources import Resource
from plugins.module_utils._engine.destruction import Destroy
from plugins.module_utils._kube import drift
from plugins.module_utils._kube.ownership import owned_by
from plugins.module_utils._kube.scheduling import Node
from plugins.module_utils._platform import lvm, tuning
from tests.unit.test_platform import cluster, device_class

WIPES = {"forceWipeDevicesAndDestroyAllData": True}


def volume(node="a", name="vg"):
    return {"metadata": {"name": "pvc-1"}, "spec": {"nodeName": node, "deviceClass": name, "size": "1Gi"}}


def lvm_action(wanted, live=None, volumes=()):
    seen = lvm.Seen(cluster=live, nodes=[Node("a"), Node("b")], osds=[], volumes=list(volumes), now=0)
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


MCO = "machineconfiguration.openshift.io"
APPLIED_AT, EARLIER, LATER = (f"2026-01-0{day}T00:00:00Z" for day in (2, 1, 3))
STATIC = {"cpuManagerPolicy": "static", "topologyManagerPolicy": "none", "topologyManagerScope": "container"}
OPTION = {"cpuManagerPolicyOptions": {"full-pcpus-only": "true"}}


def pool(name, *roles, degraded_since=None):
    role = {"key": f"{MCO}/role", "operator": "In", "values": [name, *roles]}
    spec = {"nodeSelector": {"matchLabels": {name: ""}}, "machineConfigSelector": {"matchExpressions": [role]}}
    trouble = {"type": "NodeDegraded", "status": "True", "message": "stuck", "lastTransitionTime": degraded_since}
    status = {"conditions": [trouble] if degraded_since else []}
    return {"kind": "Pool", "metadata": {"name": name, "labels": {name: ""}}, "spec": spec, "status": status}


def config(**settings):
    spec = {"machineConfigPoolSelector": {"matchLabels": {"worker": ""}}, "kubeletConfig": settings}
    return {"kind": "KubeletConfig", "metadata": {"name": "tuning-worker"}, "spec": spec}


def ours(body):
    def fields(value):
        return {f"f:{key}": fields(item) for key, item in value.items()} if isinstance(value, dict) else {}

    body = drift.stamped(owned_by(body, Ref.of(body), ""))
    entry = {"manager": "daytwo", "operation": "Apply", "time": APPLIED_AT, "fieldsV1": fields(body)}
    return merged(body, {"metadata": {"managedFields": [entry]}})


def tune(pools, *configs, kubelets=None, **given):
    defaults = {name: option.get("default") for name, option in tuning.TuningStep.options.items()}
    given = {**defaults, "pool": "worker", "cpu_manager_policy": "static", **given}
    node = {"kind": "Node", "metadata": {"name": "n", "labels": {given["pool"]: ""}}}
    by_name = [{Ref.of(each).name: each for each in bodies} for bodies in (configs, pools)]
    seen = tuning.Seen(configs=by_name[0], pools=by_name[1], nodes=[node], kubelets=kubelets)
    return tuning.TuningStep().decide(Resource(Ref("KubeletConfig", "", f"tuning-{given['pool']}"), None, given), seen)


@pytest.mark.parametrize(
    "given", [{"cpu_manager_policy": "none"}, {"cpu_manager_policy_options": ["distribute-cpus-across-cores"]}]
)
def test_an_option_that_another_has_set_counts_and_one_of_ours_goes(given):
    with pytest.raises(DaytwoError, match="full-pcpus-only"):
        tune([pool("worker")], config(**STATIC, **OPTION), **given)
    assert tune([pool("worker")], ours(config(**STATIC, **OPTION)), **given).actions


def test_an_adoption_that_changes_no_setting_announces_no_reboot():
    assert [*map(str, tune([pool("worker")], config(**STATIC, **OPTION)).actions)] == [
        "adopt KubeletConfig tuning-worker"
    ]


def test_a_pool_never_loses_the_settings_that_it_inherits():
    pools = [pool("worker"), pool("infra", "worker")]
    with pytest.raises(Refusal, match="inherits maxPods from the KubeletConfig tuning-worker"):
        tune(pools, config(maxPods=500), pool="infra")
    assert tune(pools, config(**STATIC), pool="infra").actions


@pytest.mark.parametrize(
    ("since", "existing", "kubelets"),
    [
        (LATER, config(**STATIC), None),
        (EARLIER, ours(config(**STATIC)), None),
        (LATER, ours(config(**STATIC)), {"n": {"error": "", **STATIC}}),
    ],
    ids=["another's config", "degraded before our write", "our settings run everywhere"],
)
def test_a_degraded_pool_takes_no_change(since, existing, kubelets):
    with pytest.raises(Refusal, match="degraded already: stuck"):
        tune([pool("worker", degraded_since=since)], existing, kubelets=kubelets, topology_manager_scope="pod")


def test_what_degraded_the_pool_can_be_corrected_more_than_once():
    down = {"n": {"error": "the node is not ready"}}
    degraded = [pool("worker", degraded_since=LATER)]
    (first,) = tune(degraded, ours(config(**STATIC)), kubelets=down, topology_manager_scope="pod").actions
    written = ours(first.wanted)
    written["metadata"]["managedFields"][0]["time"] = "2026-01-04T00:00:00Z"
    assert tune(degraded, written, kubelets=down, cpu_manager_policy="none").actions
    assert not tune([pool("worker")], written, topology_manager_scope="pod").actions
