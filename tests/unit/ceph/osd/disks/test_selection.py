import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._ceph import disks
from plugins.module_utils._ceph.programs import bluestore_labels
from plugins.module_utils._ceph.report import Osd
from plugins.module_utils._ceph.spec_storage import Storage
from plugins.module_utils._core.validation import validate

BIG = 10**10
NODE = [
    disks.Disk("/dev/sda", ["/dev/sda"], BIG, obstacle="has partitions"),
    disks.Disk("/dev/sda2", ["/dev/sda2"], BIG, partition=True),
    disks.Disk("/dev/sdb", ["/dev/disk/by-id/wwn-1", "/dev/sdb"], BIG),
    disks.Disk("/dev/nvme1n1", ["/dev/nvme1n1", "/dev/xvdf"], BIG),
    disks.Disk("/dev/loop0", ["/dev/loop0"], BIG),
    disks.Disk("/dev/dm-0", ["/dev/dm-0"], BIG),
    disks.Disk("/dev/sdc", ["/dev/sdc"], 10**9),
]


def formatted(storage, found=tuple(NODE), osds=()):
    spec = validate(Storage, storage)[0]
    selection = disks.selection_for(spec, spec.nodes[0] if spec.nodes else None)
    choices = [each for each in disks.chosen(selection, found) if not disks.osd_on(each.disk, dict(osds))]
    return [each.disk.path for each in choices if not disks.reason_to_skip(each, selection, "ours", dict(osds))]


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
    disk = disks.Disk("/dev/sdb", ["/dev/sdb"], BIG, label=label, obstacle="" if label else obstacle)
    is_blank = not label and not obstacle
    is_unfinished = bool(label) and label["uuid"] == "a" and not label["finished"] and never_started
    assert bool(formatted(storage, [disk], {"a": Osd(0, "a", never_started=never_started)})) == (
        is_blank or is_unfinished
    )


def label(**fields):
    def text(value):
        return struct.pack("<I", len(value)) + value.encode()

    pairs = b"".join(text(key) + text(value) for key, value in fields.items())
    return (
        bluestore_labels.LABEL_MAGIC
        + b"u" * 36
        + b"\n"
        + bytes(38)
        + text("main")
        + struct.pack("<I", len(fields))
        + pairs
    )


def test_a_label_gives_identity_and_never_the_key():
    whole = label(ceph_fsid="f", osd_key="secret", ready="ready", whoami="3")
    assert bluestore_labels.parse_label(whole) == {"uuid": "u" * 36, "fsid": "f", "finished": True}
    assert not bluestore_labels.parse_label(label(ceph_fsid="f"))["finished"]
    assert bluestore_labels.parse_label(bytes(4096)) is None


@given(st.binary(max_size=200))
def test_a_damaged_label_still_marks_the_disk(rest):
    assert bluestore_labels.parse_label(bluestore_labels.LABEL_MAGIC + rest) is not None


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
