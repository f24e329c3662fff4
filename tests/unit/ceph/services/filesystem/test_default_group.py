"""The subvolume group that comes with a file system."""

import pytest

from plugins.module_utils._ceph.model.admin import ENOENT, ESHUTDOWN, Reply
from plugins.module_utils._ceph.services.filesystem import default_group
from plugins.module_utils._ceph.services.filesystem.step import Filesystem
from tests.unit.ceph.services.support import FILES, TIMED_OUT, said, service, with_filesystem
from tests.unit.ceph.world import running, targets

CREATION = "create the subvolume group csi"


@pytest.mark.parametrize(
    ("reply", "now"),
    [
        (Reply(ENOENT, "", ""), [CREATION]),
        (said({}), []),
        (TIMED_OUT, []),
        (Reply(ESHUTDOWN, "", ""), ["restart the active manager"]),
    ],
)
def test_it_is_created_only_once_it_is_seen_to_be_missing(reply, now):
    filesystem = service(Filesystem, FILES, with_filesystem(running()), "fs", answers={"default group": reply})
    plan = default_group.plan(filesystem)
    assert (targets(plan.actions), plan.is_done) == (now, False)


def test_it_is_in_the_plan_of_a_new_file_system():
    assert targets(default_group.plan(service(Filesystem, FILES, running(), "fs")).all_actions) == [CREATION]


def test_the_manager_is_asked_about_it_only_once():
    filesystem = service(Filesystem, FILES, with_filesystem(running()), "fs", record={"has_default_group": True})
    assert (default_group.questions(filesystem), default_group.plan(filesystem).is_done) == ({}, True)
