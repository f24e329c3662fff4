"""When the OSDs' budgets let a drain go on."""

import pytest

from plugins.module_utils._ceph.programs import recovery_watcher
from tests.unit.ceph.world import (
    edited,
    osds,
    running,
    with_osd,
)


def test_an_osd_that_is_down_and_out_holds_up_no_drain_and_is_guarded_if_it_returns():
    cluster = edited(running(), disruptionManagement={"managePodBudgets": True})
    plan = osds(with_osd(cluster, 4, up=False, is_in=False))
    others, its_own = (each.wanted["spec"] for each in plan.actions if "Budget" in each.target)
    assert others["selector"]["matchExpressions"] == [
        {"key": "app", "operator": "In", "values": ["rook-ceph-osd", "rook-ceph-recovery-watcher"]},
        {"key": "ceph-osd-id", "operator": "NotIn", "values": ["4"]},
    ]
    assert {"key": "ceph-osd-id", "operator": "In", "values": ["4"]} in its_own["selector"]["matchExpressions"]
    assert (its_own["maxUnavailable"], its_own["unhealthyPodEvictionPolicy"]) == (0, "AlwaysAllow")


@pytest.mark.parametrize(
    ("state", "has_manager", "is_open"),
    [
        ("active+clean+scrubbing", True, True),
        ("active+remapped+backfilling", True, True),
        ("active+recovery_wait+degraded", True, False),
        ("active+undersized", True, False),
        ("peering", True, False),
        ("active+clean", False, False),
    ],
)
def test_the_budget_is_open_only_while_all_data_has_its_copies(state, has_manager, is_open):
    states = [{"state_name": "active+clean"}, {"state_name": state}]
    status = {"mgrmap": {"available": has_manager}, "pgmap": {"pgs_by_state": states}}
    assert (not recovery_watcher.obstacle(status)) is is_open
