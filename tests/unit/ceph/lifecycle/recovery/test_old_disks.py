"""A plain apply founds no cluster on the disks of an earlier one."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.cluster_wide import old_monitor_data
from plugins.module_utils._ceph.lifecycle.recovery.old_disks import CarefulIdentityStep, NewClusterState
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.probes import Phase, Probe
from tests.unit.ceph import world
from tests.unit.ceph.lifecycle.recovery.remains import NODES, STORAGE, disk, found

BLANK = {"disks": [disk(0, label=None)]}
KEYS = "create Secret ns/rook-ceph-mon"


def plan_for(disks):
    """No node has a monitor's store."""
    cluster = world.unborn(NODES, storage=STORAGE)
    jobs = [action.wanted for action in old_monitor_data.search_so_far(cluster, {}).jobs_to_create]
    searches = {Ref.of(job): Probe(job, Phase.SUCCEEDED, "found:") for job in jobs}
    state = NewClusterState(**cluster.as_fields(), searches=searches, has_override=True, with_disks=disks)
    return CarefulIdentityStep().plan(state)


def test_the_keys_wait_until_the_disks_have_been_read():
    for unread, verb in ((replace(found(), benches={}), "create"), (found(n1={"disks": None}), "read")):
        plan = plan_for(unread)
        assert {action.verb for action in plan.actions} == {verb}
        assert KEYS not in world.targets(plan.actions)
        assert KEYS in world.targets(plan.later)


@pytest.mark.parametrize(
    "findings",
    [
        {},
        {"n0": BLANK},
        {"everywhere": {"disks": [disk(0, label=None, obstacle="cannot be read: its encryption key is missing")]}},
    ],
)
def test_old_osds_are_refused_with_the_way_on(findings):
    failure = plan_for(found(**findings)).actions[-1]
    assert failure.verb == "fail"
    assert "To get that cluster back, run ceph_recover" in failure.reason


@pytest.mark.parametrize(
    "findings",
    [
        {"everywhere": BLANK},
        {"n0": BLANK, "n1": BLANK},
        {"everywhere": {"disks": [disk(0, obstacle="is in use")]}},
        {"everywhere": {"disks": [disk(0, path="/dev/sdc", names=["/dev/sdc"])]}},
    ],
)
def test_blank_disks_a_stray_osd_a_running_cluster_and_unselected_disks_are_no_objection(findings):
    assert KEYS in world.targets(plan_for(found(**findings)).actions)
