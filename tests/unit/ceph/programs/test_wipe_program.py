"""The program that wipes, on files that stand for disks."""

import os
import shutil

import pytest

from plugins.module_utils._ceph.programs import bluestore_labels, disk_commands, disk_erasing, disk_wipe

BLOCK = 4096
LABEL = (bluestore_labels.LABEL_MAGIC + b"0" * 36).ljust(BLOCK, b"\0")
DATA = b"precious" * 512
NO_LVM = {"obstacle": "", "volumes": [], "group": None}


class CutShort(Exception):
    pass


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """It is found as long as it has a label. Its copy of the label is in the third block."""
    path = tmp_path / "sdb"
    path.write_bytes(LABEL + DATA + LABEL + DATA * 5)

    def survey(_listed):
        has_label = bluestore_labels.LABEL_MAGIC in path.read_bytes()
        return [{**NO_LVM, "path": str(path), "label": {"uuid": "u0", "fsid": "ours"} if has_label else None}]

    (tmp_path / "host").mkdir()
    monkeypatch.setenv("ROOK_FSID", "ours")
    monkeypatch.setattr(disk_wipe, "survey", survey)
    monkeypatch.setattr(disk_erasing, "signatures", lambda _path: [])
    monkeypatch.setattr(os, "fsync", lambda _descriptor: None)
    for module in (bluestore_labels, disk_wipe):
        monkeypatch.setattr(module, "LABEL_OFFSETS", (0, 2 * BLOCK))
    monkeypatch.setattr(disk_erasing, "CHUNK_BYTES", BLOCK)
    monkeypatch.setattr(disk_wipe, "HOST_FOLDER", tmp_path / "host")
    return path


@pytest.mark.parametrize("front", [LABEL, bytes(BLOCK)], ids=["labelled", "only a copy"])
@pytest.mark.parametrize("writes", [1, 4, 8, 14])
def test_a_complete_wipe_that_was_cut_short_is_finished_by_the_next(disk, monkeypatch, front, writes):
    disk.write_bytes(front + disk.read_bytes()[BLOCK:])
    allowed, pwrite = iter(range(writes)), os.pwrite

    def failing(*arguments):
        if next(allowed, None) is None:
            raise CutShort
        return pwrite(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(os, "pwrite", failing)
        with pytest.raises(CutShort):
            disk_wipe.wipe("complete", "random", "2", [])
    assert disk_wipe.read_receipts() == {}
    disk_wipe.wipe("complete", "zero", "1", [])
    assert disk.read_bytes() == bytes(8 * BLOCK)
    assert disk_wipe.read_receipts() == {"u0": "complete"}


def test_a_disk_that_cannot_be_read_fails_the_wipe_after_the_others_are_done(disk, monkeypatch):
    broken = {**NO_LVM, "path": "/dev/sda", "label": None, "obstacle": "cannot be read: Input/output error"}
    found = [broken, *disk_wipe.survey([])]
    monkeypatch.setattr(disk_wipe, "survey", lambda _listed: found)
    with pytest.raises(SystemExit, match="/dev/sda cannot be read"):
        disk_wipe.wipe("quick", "zero", "1", [])
    assert bluestore_labels.LABEL_MAGIC not in disk.read_bytes()


def test_a_file_system_over_an_old_copy_of_the_label_is_left_alone(disk, monkeypatch):
    disk.write_bytes(before := DATA + disk.read_bytes()[BLOCK:])
    monkeypatch.setattr(disk_erasing, "signatures", lambda _path: ["ext4"])
    disk_wipe.wipe("complete", "zero", "1", [])
    assert disk.read_bytes() == before


def test_a_monitors_folder_is_known_as_ours_until_its_store_is_gone(disk, monkeypatch):
    for name, fsid in (("mon-a", "ours"), ("mon-b", "theirs")):
        (disk.parent / f"host/{name}/data/store.db").mkdir(parents=True)
        (disk.parent / f"host/{name}/data/cluster_fsid").write_text(fsid)
    removed, rmtree = [], shutil.rmtree
    monkeypatch.setattr(shutil, "rmtree", lambda path: (removed.append(os.path.basename(path)), rmtree(path)))
    disk_wipe.wipe("quick", "zero", "1", [])
    assert removed == ["store.db", "mon-a"]
    assert [path.name for path in disk.parent.glob("host/mon-*")] == ["mon-b"]


@pytest.mark.parametrize("arguments", [["wipe", "quick", "zero", "1"], ["format", "[]"]])
def test_a_job_that_was_not_started_by_a_destroying_action_writes_nothing(disk, monkeypatch, arguments):
    monkeypatch.setattr(disk_commands.sys, "argv", ["disks.py", *arguments])
    monkeypatch.setattr(disk_commands, "prepare", lambda _orders, _listed: {})
    with pytest.raises(SystemExit, match="nothing is written"):
        disk_commands.main()
    assert disk.read_bytes().startswith(LABEL)
