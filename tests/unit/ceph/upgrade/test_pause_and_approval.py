"""What lifts a pause, and how long an approval lasts."""

import pytest

from plugins.module_utils._ceph.upgrade.approval import UpgradeState, UpgradeStep
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    decide,
    edited,
    remembering,
    upgraded,
)


def test_only_an_image_that_has_passed_the_guards_lifts_a_pause():
    cluster = remembering(upgraded(("mon",)), pause={"after": "mon", "osds": 0})
    assert not decide(UpgradeStep(), UpgradeState, edited(cluster, cephVersion={"image": "typo"})).actions
    assert [each.changes for each in decide(UpgradeStep(), UpgradeState, cluster).actions] == [{"pause": None}]


def test_an_approval_outlasts_the_stages_and_not_an_edit():
    def plan(cluster, approved=""):
        return decide(UpgradeStep(), UpgradeState, cluster, approved=approved)

    digest = plan(upgraded(())).details["planDigest"]
    assert digest[0].isalpha()
    (storing,) = plan(upgraded(()), digest).actions
    halfway = remembering(upgraded(("mon", "mgr")), **storing.changes)
    assert plan(halfway, digest).details["planDigest"] != digest
    for changed in (upgraded(("mon",)), edited(halfway, skipUpgradeChecks=True)):
        with pytest.raises(Refusal, match="the plan has changed"):
            plan(changed, digest)
