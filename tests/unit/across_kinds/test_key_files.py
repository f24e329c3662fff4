import base64
import contextlib
from pathlib import Path

import pytest

from plugins.module_utils._core import private_files
from plugins.module_utils._kube.connection import Connection
from plugins.module_utils._opsmanager.application.api import Api


@pytest.fixture
def memory(tmp_path, monkeypatch):
    monkeypatch.setattr(private_files, "_IN_MEMORY", str(tmp_path))
    return tmp_path


def test_a_kubeconfigs_key_stays_in_memory_and_goes_with_the_connection(memory):
    key = base64.b64encode(b"a key of this test").decode()
    kubeconfig = {
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": "https://127.0.0.1:2"}}],
        "users": [{"name": "a", "user": {"client-key-data": key}}],
    }
    with contextlib.closing(Connection({"kubeconfig": kubeconfig})) as connection:
        assert connection.configuration.key_file
        assert [path.read_text() for path in memory.glob("*/*")] == ["a key of this test"]
    assert list(memory.iterdir()) == []


def test_ops_managers_authority_stays_in_memory_and_goes_with_the_session(memory):
    with Api(None, "https://127.0.0.1:2", None, "").trusting("an authority") as api:
        file = Path(api.session.verify)
        assert (file.parent.parent, file.read_text()) == (memory, "an authority")
    assert list(memory.iterdir()) == []
