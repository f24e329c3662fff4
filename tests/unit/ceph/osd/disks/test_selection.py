"""Which disks the spec selects, and which of those are formatted."""

from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._ceph.model.report import Osd
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.filter_matches import observe_matches
from plugins.module_utils._ceph.osd.disks.format_conditions import reason_to_skip_disk
from plugins.module_utils._ceph.osd.disks.selection import selected_disks, selection_for
from plugins.module_utils._ceph.osd.disks.state import ClusterWithDisks
from plugins.module_utils._ceph.spec.storage import Storage
from plugins.module_utils._core.validation import validate

BIG = 10**10


NODE = [
    Disk("/dev/sda", ["/dev/sda"], BIG, obstacle="has partitions"),
    Disk("/dev/sda2", ["/dev/sda2"], BIG, partition=True),
    Disk("/dev/sdb", ["/dev/disk/by-id/wwn-1", "/dev/sdb"], BIG),
    Disk("/dev/nvme1n1", ["/dev/nvme1n1", "/dev/xvdf"], BIG),
    Disk("/dev/loop0", ["/dev/loop0"], BIG),
    Disk("/dev/dm-0", ["/dev/dm-0"], BIG),
    Disk("/dev/sdc", ["/dev/sdc"], 10**9),
]


def formatted(storage, found=tuple(NODE), osds=()):
    spec = validate(Storage, storage)[0]
    selection = selection_for(spec, spec.nodes[0]) if spec.nodes else spec
    nothing_replaced = {"record": SimpleNamespace(replacing={}), "report": None}
    cluster = SimpleNamespace(fsid="ours", osds_by_uuid=dict(osds), selections={"a": selection}, **nothing_replaced)
    selected = selected_disks(selection, found, observe_matches([(selection, found)]))
    unused = [each.disk for each in selected if not ClusterWithDisks.osds_on(cluster, each.disk)]
    return [disk.path for disk in unused if not reason_to_skip_disk(cluster, "a", disk)]


@pytest.mark.parametrize(
    ("storage", "expected"),
    [
        ({"useAllDevices": True}, ["/dev/sdb", "/dev/nvme1n1"]),
        ({"deviceFilter": "^sd"}, ["/dev/sdb"]),
        ({"deviceFilter": "^xvd"}, ["/dev/nvme1n1"]),
        ({"devicePathFilter": "by-id/wwn"}, ["/dev/sdb"]),
        ({"devices": [{"name": "sda2"}, {"name": "loop0"}]}, ["/dev/sda2", "/dev/loop0"]),
        ({"devices": [{"name": "sdb"}, {"fullpath": "/dev/disk/by-id/wwn-1"}]}, ["/dev/sdb"]),
        ({"useAllDevices": True, "devices": [{"name": "sdb"}]}, ["/dev/sdb"]),
        ({"useAllDevices": True, "nodes": [{"name": "a", "deviceFilter": "nvme"}]}, ["/dev/nvme1n1"]),
        ({"useAllDevices": True, "nodes": [{"name": "a", "useAllDevices": False}]}, []),
        ({"devices": [{"name": "sdb"}], "nodes": [{"name": "a"}]}, ["/dev/sdb"]),
    ],
)
def test_selection(storage, expected):
    assert formatted(storage) == expected


@given(
    st.sampled_from(["", "holds xfs", "is in use"]),
    st.none()
    | st.fixed_dictionaries(
        {"uuid": st.sampled_from("ab"), "fsid": st.sampled_from(["ours", "theirs", ""]), "finished": st.booleans()}
    ),
    st.booleans(),
    st.sampled_from([{"useAllDevices": True}, {"devices": [{"name": "sdb"}]}, {"deviceFilter": "."}]),
)
def test_only_a_blank_disk_or_our_own_unfinished_one_is_formatted(obstacle, label, never_started, storage):
    disk = Disk("/dev/sdb", ["/dev/sdb"], BIG, label=label, obstacle=obstacle)
    is_unfinished = bool(label) and label["uuid"] == "a" and not label["finished"] and never_started
    expected = not obstacle and (not label or is_unfinished)
    assert bool(formatted(storage, [disk], {"a": Osd(0, "a", never_started=never_started)})) == expected


def test_a_half_made_osd_whose_disk_has_found_another_use_is_not_formatted():
    label = {"uuid": "a", "fsid": "", "finished": False}
    osds = {"a": Osd(0, "a", never_started=True)}
    unused = Disk("/dev/sdb", ["/dev/sdb"], BIG, label=label)
    reused = Disk("/dev/sdb", ["/dev/sdb"], BIG, label=label, obstacle="holds xfs")
    assert formatted({"useAllDevices": True}, [unused], osds) == ["/dev/sdb"]
    assert formatted({"useAllDevices": True}, [reused], osds) == []


@pytest.mark.parametrize(
    ("cluster", "node", "is_named"),
    [
        ({"deviceFilter": "^sdb"}, {"useAllDevices": True}, True),
        ({"devices": [{"name": "sdb"}]}, {"deviceFilter": "nvme"}, True),
        ({"useAllDevices": True}, {"deviceFilter": "nvme"}, False),
        ({"deviceFilter": "^sdb"}, {}, False),
    ],
)
def test_a_nodes_selection_that_rook_would_overrule_is_named(cluster, node, is_named):
    findings = validate(Storage, {**cluster, "nodes": [{"name": "a", **node}]})[1]
    assert any("Rook would go by" in each.text for each in findings) is is_named
