import pytest

from tests.unit.ceph.rook.rook_world import RookWorld


@pytest.fixture
def world(monkeypatch, tmp_path):
    return RookWorld(monkeypatch, tmp_path / "ceph")
