"""The decisions of the platform's operations."""

import json
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import InvalidInput, Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.resources import Resource
from plugins.module_utils._kube.scheduling import Node
from plugins.module_utils._platform import etcd, etcdctl, lvm, olm, osd_devices, tuning, version_ranges
from plugins.module_utils._platform.osd_devices import OsdDevice


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (">1.0.0 <2.0.0", ["1.0.1", "1.10.0", "2.0.0-rc.1"], ["1.0.0", "2.0.0", "1.0.0+5"]),
        (">= 4.16.0, < 4.17.0", ["4.16.9-202409"], ["4.16.0-202409", "4.17.0"]),
        ("1.4.x || >=v3.0.0 !3.1.0", ["1.4.12", "3.2.0"], ["1.5.0", "3.1.0"]),
        ("<=1.x", ["1.99.0"], ["2.0.0"]),
        (">1.0.0-rc.2", ["1.0.0-rc.10", "1.0.0-rc.2.a", "1.0.0"], ["1.0.0-rc.1", "1.0.0-beta"]),
    ],
)
def test_a_range_orders_versions_as_semver_does(text, inside, outside):
    assert [each for each in (*inside, *outside) if version_ranges.allows(text, each)] == inside


@pytest.mark.parametrize("text", ["1.0", "~1.2.3", ">1.0.0 ||", "latest"])
def test_a_range_that_olm_would_not_read_is_refused(text):
    with pytest.raises(InvalidInput, match="is not a range"):
        version_ranges.check(text)


def test_a_bundle_s_own_version_counts_before_its_name():
    properties = json.dumps({"properties": [{"type": "olm.package", "value": {"version": "2.0.0"}}]})
    step = {
        "resource": {
            "kind": "ClusterServiceVersion",
            "name": "a.v1.0.0",
            "manifest": json.dumps({"properties": properties}),
        }
    }
    for status in ({"bundleLookups": [{"identifier": "a.v1.0.0", "properties": properties}]}, {"plan": [step]}):
        assert olm.version_in({"status": status}, "a.v1.0.0") == "2.0.0"
    assert [olm.version_in({}, name) for name in ("a-operator.v1.2.3-4", "a")] == ["1.2.3-4", ""]


def test_a_plan_that_would_take_a_neighbour_out_of_its_range_is_not_approved():
    plan = {
        "kind": "InstallPlan",
        "metadata": {"name": "p"},
        "spec": {"approved": False, "clusterServiceVersionNames": ["a.v1.1.0", "b.v2.0.0"]},
    }
    ours = {"status": {"currentCSV": "a.v1.1.0"}}
    neighbour = {"metadata": {"annotations": {olm.RANGE: "1.x"}}, "status": {"currentCSV": "b.v2.0.0"}}
    seen = olm.Seen(groups=[], subscription=ours, neighbours=[neighbour], install_plan=plan, installed=None, now=0)
    assert olm._approval(seen, ours, "1.x") == ([], "InstallPlan p is not approved, because b.v2.0.0 is outside '1.x'")


def test_only_members_past_the_threshold_are_due_and_the_leader_is_last():
    mib, limits = 2**20, {"min_size_mib": 100, "threshold_percent": 45}
    sizes = {"leader": (200, 50), "dense": (200, 150), "small": (50, 1), "sparse": (200, 110)}
    members = [etcd.Member(name, "", size * mib, used * mib, name == "leader") for name, (size, used) in sizes.items()]
    assert [each.name for each in etcd.due(members, False, limits)] == ["sparse", "leader"]
    assert [each.name for each in etcd.due(members, True, limits)] == ["small", "sparse", "leader"]


def test_an_alarm_for_corruption_is_never_cleared():
    answers = {"member": {"members": []}, "alarm": {"alarms": [{"alarm": 1}, {"alarm": 2}]}}
    with pytest.raises(Refusal, match="corruption"):
        etcd.observe(etcdctl.Etcdctl("", lambda _at, arguments, _seconds: json.dumps(answers[arguments[0]])))


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (
            {"cpu_manager_policy": "none", "cpu_manager_policy_options": ["full-pcpus-only"]},
            "needs cpu_manager_policy static",
        ),
        ({"cpu_manager_policy_options": ["full-cpus-only"]}, "did you mean 'full-pcpus-only'"),
        (
            {"cpu_manager_policy_options": ["align-by-socket"], "topology_manager_policy": "single-numa-node"},
            "does not go with",
        ),
        (
            {"cpu_manager_policy_options": ["distribute-cpus-across-cores", "full-pcpus-only"]},
            "does not go with full-pcpus-only",
        ),
        ({"reserved_cpus": "3-1"}, "such as 0,1 or 0-3"),
        ({"reserved_cpus": "0,,1"}, "such as 0,1 or 0-3"),
    ],
)
def test_a_combination_that_would_stop_the_kubelets_is_refused(given, complaint):
    defaults = {name: option.get("default") for name, option in tuning.TuningStep.options.items()}
    with pytest.raises(InvalidInput, match=complaint):
        tuning.settings_of({**defaults, "cpu_manager_policy": "static", **given})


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
    seen = lvm.Seen(cluster=live, nodes=[Node("a"), Node("b")], osds=list(osds), volumes=[], now=0)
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
