"""Which logical volumes and groups the programs on a node take for theirs."""

import json

import pytest

from plugins.module_utils._ceph.programs import (
    disk_encryption,
    disk_erasing,
    disk_lvm,
    disk_lvm_preparation,
    disk_preparation,
)
from plugins.module_utils._ceph.programs.disk_lvm import Group, Volume

OURS = {"ceph.osd_fsid": "u", "ceph.cluster_fsid": "ours", "ceph.type": "block"}


@pytest.fixture(autouse=True)
def fsid(monkeypatch):
    monkeypatch.setenv("ROOK_FSID", "ours")


def volume(tags, name="ceph-a/osd-block-u"):
    return Volume(name, "lv", "vg", 1, tags, [1])


def group(*volumes, name="ceph-a", is_marked=False, disks=1):
    return Group(name, dict.fromkeys(range(disks), "/dev/sdb"), is_marked, 1, 1, 0, list(volumes))


@pytest.mark.parametrize(
    ("candidate", "expected"),
    [
        pytest.param(group(volume(OURS)), True, id="as Rook makes it"),
        pytest.param(group(name="", is_marked=True), True, id="killed before the group"),
        pytest.param(group(is_marked=True), True, id="killed before the volume"),
        pytest.param(group(volume({disk_lvm.UNFINISHED: "ours/u/block"})), True, id="killed before ceph-volume"),
        pytest.param(group(), False, id="empty, and not made by us"),
        pytest.param(group(name="mine", is_marked=True), False, id="the user has made a group on it"),
        pytest.param(group(volume(OURS), volume({}), is_marked=True), False, id="the user has added a volume"),
        pytest.param(group(volume(OURS, "mine/osd"), name="mine"), False, id="the user's own"),
        pytest.param(group(volume({**OURS, "ceph.cluster_fsid": "theirs"})), False, id="another cluster's"),
        pytest.param(group(volume(OURS), disks=2), False, id="on two disks"),
    ],
)
def test_a_disk_is_ours_as_a_whole_only_if_nothing_else_is_on_it(candidate, expected):
    assert disk_lvm.is_our_group(candidate) is expected


@pytest.mark.parametrize(
    ("tags", "named", "expected"),
    [
        ({**OURS, disk_lvm.UNFINISHED: "ours/u/block"}, ("u", "block"), True),
        ({**OURS, "ceph.type": "db"}, ("u", "db"), True),
        (OURS, ("u", "block"), False),
        ({**OURS, "ceph.type": "db"}, ("other", "db"), False),
        ({disk_lvm.UNFINISHED: "theirs/u/block"}, ("u", "block"), False),
        ({}, ("", ""), False),
    ],
)
def test_the_job_discards_only_what_is_named_and_never_finished_data(tags, named, expected):
    assert disk_lvm_preparation.may_discard(volume(tags), {named}) is expected


@pytest.mark.parametrize(("role", "share", "expected"), [("db", 1, True), ("block", 1, False), ("db", 0, False)])
def test_a_group_takes_only_more_of_what_it_has(role, share, expected):
    disk = {"bytes": 9, "group": {"bytes": 9}, "volumes": [{"role": "db"}]}
    assert disk_preparation.is_unused_and_as_ordered(disk, {"bytes": 9, "share": share}, role) is expected


def test_a_path_cannot_widen_lvms_filter():
    assert '["a|^/dev/a.....b$|", "r|.*|"]' in disk_lvm.settings_for(['/dev/a|".*"b'])


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [(json.dumps({"keyslots": {}}), False), (json.dumps({"keyslots": {"0": {}}}), True), ("damaged", True)],
)
def test_a_luks_header_counts_as_empty_only_if_it_plainly_has_no_key(tmp_path, metadata, expected):
    start = (disk_encryption.LUKS_MAGIC + b"\0\2").ljust(208, b"\0") + b"ceph_fsid=ours"
    (disk := tmp_path / "disk").write_bytes(start.ljust(4096, b"\0") + metadata.encode())
    assert disk_encryption.is_encrypted_by_this_cluster(str(disk))
    assert disk_encryption.read_header(str(disk)).has_key_slots is expected


def luks_volume(path, uuid):
    start = (disk_encryption.LUKS_MAGIC + b"\0\2").ljust(168, b"\0") + uuid
    path.write_bytes((start.ljust(4096, b"\0") + b'{"keyslots": {"0": {}}}').ljust(2**16, b"\0"))
    return str(path)


@pytest.mark.parametrize(("uuid", "is_reused"), [(b"ours", False), (b"the users", True)])
def test_a_volume_that_the_user_has_encrypted_anew_is_theirs(tmp_path, monkeypatch, uuid, is_reused):
    monkeypatch.setattr(disk_erasing, "activate_volume", lambda *_: luks_volume(tmp_path / "disk", uuid))
    tagged = volume({**OURS, "ceph.encrypted": "1", disk_lvm.HEADER_UUID: "ours"})
    assert disk_erasing.volume_has_found_another_use(group(tagged), tagged) is is_reused


def test_a_header_that_is_half_erased_says_that_it_has_no_key(tmp_path, monkeypatch):
    def kill(_path):
        raise KeyboardInterrupt

    monkeypatch.setattr(disk_erasing, "close_encrypted", lambda _folder: None)
    monkeypatch.setattr(disk_erasing, "erase_labels", kill)
    path = luks_volume(tmp_path / "disk", b"ours")
    with pytest.raises(KeyboardInterrupt):
        disk_erasing.erase_start(path)
    assert disk_encryption.read_header(path).has_key_slots is False
