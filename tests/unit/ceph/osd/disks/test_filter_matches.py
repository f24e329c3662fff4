"""Device filters are matched while observing, and only looked up while deciding."""

from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph.osd.disks import filter_matches, observation
from plugins.module_utils._ceph.osd.disks.disk import Disk
from plugins.module_utils._ceph.osd.disks.surveys import Survey
from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import edited, running, targets

SURVEY = Survey(tuple(Disk(f"/dev/{name}", [f"/dev/{name}"], 10**10) for name in ("sdb", "sdc")), task="now")


def observed():
    cluster = edited(running(), storage={"nodes": [{"name": "n3", "deviceFilter": "^(sdc)+$"}]})
    state = OsdState(**cluster.as_fields(), stored={"n3": SURVEY}, task="now")
    no_pods = SimpleNamespace(owned=lambda *_what: {}, client=None)
    return observation.with_fresh_surveys(state, no_pods, SimpleNamespace(scratch={}))


def test_the_planner_matches_nothing_itself(monkeypatch):
    state = observed()
    monkeypatch.setattr(filter_matches, "matching", None)
    assert targets(OsdStep().plan(state).actions)[-1] == "format /dev/sdc on n3"


def test_a_filter_that_takes_too_long_is_tried_once_and_refused_by_the_plan(monkeypatch):
    tried = []

    def too_slow(_pattern, names):
        tried.append(names)
        raise Refusal("takes too long")

    monkeypatch.setattr(filter_matches, "matching", too_slow)
    state = observed()
    with pytest.raises(Refusal, match="takes too long"):
        OsdStep().plan(state)
    assert tried == [("sdb",)]
