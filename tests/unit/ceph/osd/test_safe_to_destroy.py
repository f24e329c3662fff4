"""Ceph's yes to safe-to-destroy does not count for an OSD that is up, while data still moves."""

import json

import pytest

from plugins.module_utils._ceph.model.admin import Admin, Reply, mgr
from plugins.module_utils._ceph.osd.removal import safe_to_destroy
from plugins.module_utils._ceph.osd.state import OsdState
from tests.unit.ceph.world import running, with_osd


@pytest.mark.parametrize(
    ("is_up", "unclean", "objection"), [(True, 2, "2 placement groups are not clean"), (True, 0, ""), (False, 2, "")]
)
def test_a_removal_waits_for_the_last_copy_to_arrive(monkeypatch, is_up, unclean, objection):
    outputs = {"osd safe-to-destroy": "", "pg ls": json.dumps({"outdated": 0, "unclean": unclean})}

    def answer(_admin, _client, commands):
        return [Reply(0, text, "") for each in commands for name, text in outputs.items() if name in str(each)]

    monkeypatch.setattr(Admin, "ask", answer)
    cluster = OsdState(**with_osd(running(), 0, up=is_up, is_in=False).as_fields())
    answers = safe_to_destroy.ask(cluster, None, {"uuid-0": mgr("osd safe-to-destroy", ids=["0"])})
    assert answers["uuid-0"].objection == objection
