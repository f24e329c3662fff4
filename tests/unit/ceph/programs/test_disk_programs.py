"""Which devices the programs on a node read, and which they write."""

import os
import struct
import subprocess
import sys

import pytest

from plugins.module_utils._ceph.cluster_wide import program_sources
from plugins.module_utils._ceph.programs import (
    block_devices,
    disk_preparation,
    disk_survey,
    disk_tools,
    disk_wipe,
    osd_activation,
)
from tests.unit.ceph.world import running


@pytest.fixture
def node(tmp_path, monkeypatch):
    """A made-up sysfs. It returns the devices that were opened, and which one holds the OSD can be set."""
    stacks = {
        "sda": {},
        "sdb": {},
        "rbd0": {},
        "dm-0": {"slave": "rbd0"},
        "dm-1": {"slave": "sda"},
        "md0": {"slave": "dm-0"},
        "loop0": {"backing": "/var/lib/kubelet/plugins/kubernetes.io/csi/volumeDevices/pvc-1/dev/2"},
        "loop1": {"backing": "/srv/osd.img"},
    }
    for name, stack in stacks.items():
        for folder in ("slaves", "queue", *(["loop"] if "backing" in stack else [])):
            (tmp_path / name / folder).mkdir(parents=True)
        (tmp_path / name / "size").write_text("20000000")
        (tmp_path / name / "queue/rotational").write_text("0")
        if "slave" in stack:
            (tmp_path / name / "slaves" / stack["slave"]).symlink_to(tmp_path / stack["slave"])
        if "backing" in stack:
            (tmp_path / name / "loop/backing_file").write_text(stack["backing"])
    seen = {"opened": [], "holder": ""}

    def read_label(path):
        seen["opened"].append(os.path.basename(path))
        return {"uuid": "wanted" if path == seen["holder"] else "other", "fsid": "ours", "finished": True}

    monkeypatch.setenv("ROOK_FSID", "ours")
    monkeypatch.setattr(block_devices, "device_names", lambda _listed: {i: [f"/dev/{n}"] for i, n in enumerate(stacks)})
    for module in (block_devices, disk_survey, osd_activation):
        monkeypatch.setattr(module, "sysfs", lambda number: tmp_path / list(stacks)[number])
    for module in (disk_survey, osd_activation):
        monkeypatch.setattr(module, "read_label", read_label)
    return seen


@pytest.mark.parametrize(
    ("holder", "last_known", "opened"),
    [
        ("/dev/sdb", "/dev/sdb", ["sdb"]),
        ("/dev/sda", "/dev/sdb", ["sdb", "sda", "sdb"]),
        ("", "/dev/sdb", ["sdb", "sda", "sdb"]),
        ("/dev/loop1", "/dev/loop0", ["sda", "sdb", "loop1"]),
        ("/dev/loop1", "", ["sda", "sdb", "loop1"]),
    ],
)
def test_an_osds_start_reads_nothing_that_ceph_may_back(node, holder, last_known, opened):
    node["holder"] = holder
    assert osd_activation.find_osd("wanted", last_known) == ([holder] if holder else [])
    assert node["opened"] == opened


def test_a_survey_opens_a_stacked_device_only_if_it_is_listed_and_local(node):
    found = {each["path"]: each["obstacle"] for each in disk_survey.survey(["/dev/loop1", "/dev/md0"])}
    assert found == {"/dev/sda": "", "/dev/sdb": "", "/dev/md0": "is not a local disk", "/dev/loop1": ""}
    assert node["opened"] == ["sda", "sdb", "loop1"]


def test_a_disk_behind_a_usb_port_is_known_as_one(node, tmp_path, monkeypatch):
    (port := tmp_path / "pci0000:00/usb2/2-1").mkdir(parents=True)
    monkeypatch.setattr(disk_survey, "sysfs", lambda _number: port / "sdb")
    (tmp_path / "sdb").rename(port / "sdb")
    assert disk_survey.describe(1, ["/dev/sdb"])["usb"]


def test_the_program_starts_from_its_config_map_as_the_kubelet_mounts_it(tmp_path):
    (version := tmp_path / "daytwo/..2026_01_01").mkdir(parents=True)
    for name, source in program_sources.programs_config_map(running())["data"].items():
        (version / name).write_text(source)
        (version.parent / name).symlink_to(version / name)
    command = [sys.executable, version.parent / "disks.py", "format", "[]"]
    done = subprocess.run(command, env={}, capture_output=True, text=True, check=False)
    assert done.stderr == "nothing is written: this Job was started without leave to format\n"


def test_ceph_volume_cannot_format_an_nvme_drive(tmp_path, monkeypatch):
    (real := tmp_path / "nvme").write_text("#!/bin/sh\nexit 0\n")
    real.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(disk_tools.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(disk_preparation, "write_configuration", lambda _options: None)
    assert subprocess.call(["nvme"]) == 0
    disk_preparation.prepare([], [])
    assert subprocess.call(["nvme"]) == 1


def test_ceph_volume_cannot_roll_back_by_id(tmp_path, monkeypatch):
    (real := tmp_path / "ceph").write_text("#!/bin/sh\nexit 0\n")
    real.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(disk_tools.tempfile, "tempdir", str(tmp_path))
    disk_tools.restrain_ceph_volume()
    assert subprocess.call(["ceph", "osd", "new", "a"]) == 0
    assert subprocess.call(["ceph", "osd", "purge-new", "osd.3"]) == 1


@pytest.mark.parametrize(
    ("script", "cause"),
    [("echo why >&2; exit 1", "why"), ("exit 3", "exit status 3, with no message"), ("kill -KILL $$", "killed")],
)
def test_a_tools_failure_has_its_true_cause(script, cause):
    with pytest.raises(disk_tools.Failed, match=f"^sh -c failed: {cause}$"):
        disk_tools.run("sh", "-c", script)


def test_a_tools_output_is_passed_on_without_cephs_keys():
    key = "AQBvaBFZAAAAABAA9VHgwCg3rWn8fMaX8KL01A=="
    output = f"ceph-authtool --add-key {key}\nlvchange --addtag ceph.cephx_lockbox_secret={key} a/b\nkey = {key}"
    assert disk_tools.last_lines(output.encode()) == output.replace(key, "(hidden)")


@pytest.mark.parametrize(
    ("label", "given_up", "expected"),
    [
        ({"uuid": "a", "fsid": "theirs", "finished": True}, "a", True),
        ({"uuid": "b", "fsid": "theirs", "finished": True}, "a", False),
        ({"uuid": "a", "fsid": "theirs", "finished": True}, "", False),
        ({"uuid": "a", "fsid": "ours", "finished": True}, "a", False),
        ({"uuid": "a", "fsid": "", "finished": True}, "a", False),
    ],
)
def test_the_job_erases_only_the_very_osd_that_was_given_up(monkeypatch, label, given_up, expected):
    monkeypatch.setenv("ROOK_FSID", "ours")
    assert disk_preparation.may_erase(label, {"given_up": given_up, "unfinished": "a"}) is expected


@pytest.mark.parametrize(
    "label",
    [
        {"uuid": "a", "fsid": "", "finished": False},
        {"uuid": "a", "fsid": "ours", "finished": False},
        {"uuid": "a", "fsid": "theirs", "finished": True},
    ],
)
def test_the_job_erases_no_label_inside_a_file_system(node, monkeypatch, label):
    monkeypatch.setattr(disk_survey, "read_label", lambda _path: label)
    monkeypatch.setattr(disk_survey, "signatures", lambda _path: ["xfs"])
    monkeypatch.setattr(disk_preparation, "erase_labels", lambda path: pytest.fail(f"{path} was written"))
    order = {"name": "/dev/sdb", "bytes": 20000000 * 512, "class": "ssd", "unfinished": "a", "given_up": "a"}
    assert disk_preparation.blank_disks_for({**order, "metadata": [], "share": 0}, groups=()) == {}
    assert disk_survey.describe(1, ["/dev/sdb"])["obstacle"] == "holds xfs"


def md_superblock(offset):
    """Version 1 of the format: the magic, the version, its own sector, and the sum of all that."""
    words = [0] * 64
    words[0], words[1], words[36] = 0xA92B4EFC, 1, offset // 512
    words[54] = sum(words)
    return struct.pack("<64I", *words)


@pytest.mark.parametrize(
    ("offset", "is_left_alone"),
    [
        pytest.param(4096, True, id="the disk has joined an array"),
        pytest.param(2**21 - 8192, False, id="the OSD stores an image of an array's member"),
    ],
)
def test_a_wipe_leaves_a_raid_member_that_still_starts_with_our_label(tmp_path, monkeypatch, offset, is_left_alone):
    monkeypatch.setattr(disk_wipe, "HOST_FOLDER", tmp_path)
    monkeypatch.setenv("ROOK_FSID", "ours")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    content = (b"bluestore block device\n".ljust(offset, b"\0") + md_superblock(offset)).ljust(2**21, b"\0")
    (disk := tmp_path / "disk").write_bytes(content)
    assert "linux_raid_member" in disk_survey.signatures(str(disk))

    disk_wipe.wipe_disk(str(disk), "a", disk_wipe.Sanitize("complete", "zero", 1))
    assert disk.read_bytes() == (content if is_left_alone else bytes(2**21))
    assert disk_wipe.read_receipts() == {"a": "reused" if is_left_alone else "complete"}
