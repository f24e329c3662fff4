"""What a recovery's programs do to a node's folders. The long tests run them with Ceph's tools."""

import ast
import base64
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from plugins.module_utils._ceph.lifecycle.recovery import calls
from plugins.module_utils._ceph.programs.disk_tools import Failed, run
from plugins.module_utils._ceph.programs.recovery import counters, new_store, old_stores, workbench
from plugins.module_utils._core.errors import DaytwoError, Refusal


@pytest.mark.parametrize("path", sorted(Path(workbench.__file__).parent.glob("*.py")), ids=lambda path: path.name)
def test_they_suit_the_python_of_the_oldest_ceph_image(path):
    source = path.read_text()
    ast.parse(source, feature_version=(3, 6))
    assert not re.search(r"__future__|capture_output|text=True|missing_ok|removeprefix|\b(list|dict|tuple)\[", source)


@pytest.fixture
def node(tmp_path, monkeypatch):
    """Its dataDirHostPath, with a store that has arrived."""
    (tmp_path / "host").mkdir()
    monkeypatch.setattr(workbench, "MEMORY", tmp_path)
    monkeypatch.setattr(new_store, "DATA", tmp_path / "host")
    monkeypatch.setattr(new_store, "RECEIVED", tmp_path / "received")
    monkeypatch.setattr(new_store, "run", lambda *words: run(*words) if words[0] == "tar" else "")
    (tmp_path / "kv_backend").write_text("rocksdb")
    with tarfile.open(tmp_path / "received", "w:gz") as packed:
        packed.add(tmp_path / "kv_backend", "kv_backend")
    return tmp_path / "host"


def install(recovery):
    new_store.install("d", new_store.digest_of(new_store.RECEIVED), recovery)


def test_a_store_replaces_only_what_the_same_recovery_has_put_there(node):
    install("this")
    install("this")
    assert [path.name for path in node.iterdir()] == ["mon-d"]
    with pytest.raises(Failed, match="is left alone"):
        install("a later one")
    (node / "mon-d/recovery").unlink()
    with pytest.raises(Failed, match="is left alone"):
        install("this")
    assert (node / "mon-d/data/kv_backend").read_text() == "rocksdb"


def test_a_store_that_was_damaged_on_its_way_is_not_installed(node):
    with pytest.raises(Failed, match="damaged on its way"):
        new_store.install("d", "another digest", "this")
    assert list(node.iterdir()) == []


def test_a_transfer_that_begins_again_drops_the_earlier_one(node):
    for offset, content in ((0, b"ab"), (2, b"cd"), (0, b"x"), (1, b"y")):
        new_store.receive(offset, base64.b64encode(content).decode())
    assert new_store.RECEIVED.read_bytes() == b"xy"


def test_a_store_on_which_a_monitor_runs_is_not_read(tmp_path):
    lock = tmp_path / "store.db/LOCK"
    assert old_stores.describe("a", tmp_path) == {"name": "a", "damage": "it is empty"}
    lock.parent.mkdir()
    lock.touch()
    assert not old_stores.is_in_use(tmp_path)
    holding = (
        "import fcntl, sys; file = open(sys.argv[1], 'w'); fcntl.lockf(file, fcntl.LOCK_EX); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", holding, lock], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as mon:
        mon.stdout.readline()
        assert old_stores.describe("a", tmp_path) == {"name": "a", "is_in_use": True}
        mon.communicate(b"\n")


def test_too_little_room_for_a_copy_is_not_taken_for_damage(tmp_path, monkeypatch):
    monkeypatch.setattr(old_stores, "WORK", tmp_path)
    monkeypatch.setattr(old_stores, "COPY", tmp_path / "copy")
    (tmp_path / "data/store.db").mkdir(parents=True)
    with open(tmp_path / "data/store.db/1.sst", "wb") as table:
        table.truncate(old_stores.shutil.disk_usage(tmp_path).free)
    with pytest.raises(Failed, match="ephemeral storage"):
        old_stores.describe("a", tmp_path / "data")


def test_only_the_epoch_of_a_map_is_changed_and_only_where_it_is_found():
    encoded = b"header" + (3).to_bytes(4, "little") + b"rest"
    assert counters.with_epoch(encoded, 3, 2**28) == b"header" + (2**28).to_bytes(4, "little") + b"rest"
    with pytest.raises(Failed, match="unknown form"):
        counters.with_epoch(encoded, 4, 2**28)


def test_a_call_brings_its_programs_and_returns_the_result_or_the_failure(monkeypatch):
    def run_here(_client, _pod, _container, command, stdin, _seconds):
        return subprocess.run(
            [sys.executable, *command[1:]], input=stdin, capture_output=True, text=True, check=True
        ).stdout

    monkeypatch.setattr(calls, "run_in_pod", run_here)
    pod = {"spec": {"nodeName": "n0", "containers": [{"name": "workbench"}]}}
    assert calls.call(None, pod, workbench.notes, {}, 5) == {}
    with pytest.raises(DaytwoError, match=r"on n0: .*No such file"):
        calls.call(None, pod, new_store.send, {"offset": 0, "length": 1}, 5)


def test_a_function_that_is_not_known_to_be_harmless_is_not_sent():
    with pytest.raises(Refusal, match="stopped before it could run copy_of in a pod"):
        calls.call(None, {}, old_stores.copy_of, {}, 5)
