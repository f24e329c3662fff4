import os

import pytest

from plugins.module_utils._engine.memory import Memory, open_journal
from plugins.module_utils._playbooks.render import Render
from tests.unit.support.small_cluster import SmallCluster, manifest


def render(dest, text):
    return SmallCluster().run(Render(), [manifest("v1", "ConfigMap", "a", data={"a": text})], dest=str(dest))


@pytest.mark.parametrize("text", ["first", "second"])
def test_a_rendered_file_is_private_also_where_an_open_one_was(tmp_path, text):
    render(tmp_path, "first")
    (file,) = tmp_path.iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o644)
    with file.open() as opened_by_someone:
        assert render(tmp_path, text)["changed"]
        assert "second" not in opened_by_someone.read()
    assert (list(tmp_path.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
    assert not render(tmp_path, text)["changed"]


@pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="only Linux has files in memory")
def test_the_journal_is_on_no_disk():
    with open_journal() as journal:
        assert os.readlink(f"/proc/self/fd/{journal.fileno()}").startswith("/memfd:")


def test_the_journal_works_on_a_system_without_files_in_memory(monkeypatch):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    with open_journal() as journal:
        Memory(journal).put("a", 1)
        assert Memory(journal).get("a") == 1
