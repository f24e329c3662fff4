"""A new cluster gets its keys only once every node that could get a monitor is known to have no monitor data."""

from plugins.module_utils._ceph.cluster_wide.identity import IdentityState, IdentityStep
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.probes import Phase, Probe
from tests.unit.ceph.world import decide, targets, unborn


def plan_with(searches):
    return decide(IdentityStep(), IdentityState, unborn(), searches=searches, has_override=True)


def plan_after_search(phase=Phase.SUCCEEDED, output="found:"):
    """The search of n0 has come to this, and the other nodes have no monitor data."""
    first, *others = (action.wanted for action in plan_with({}).actions)
    searches = {Ref.of(job): Probe(job, Phase.SUCCEEDED, "found:") for job in others}
    return plan_with({Ref.of(first): Probe(first, phase, output), **searches})


def test_keys_are_made_once_no_node_has_monitor_data():
    assert "create Secret ns/rook-ceph-mon" in targets(plan_after_search().actions)


def test_a_search_that_is_running_is_waited_for_and_a_lost_one_is_repeated():
    running = plan_after_search(Phase.RUNNING)
    assert (list(running.actions), running.waiting_for) == ([], "1 nodes to be searched for old monitor data")
    assert targets(plan_after_search(Phase.LOST).actions) == ["delete Job ns/rook-ceph-find-mon-data-n0"]


def test_monitor_data_or_an_unreadable_folder_stops_the_run():
    with_data = plan_after_search(output="found:\nmon-a/data/store.db\n").actions
    assert with_data[-1].reason.startswith("there is monitor data in n0:/var/lib/rook/mon-a,")
    unreadable = plan_after_search(Phase.FAILED, "Permission denied").actions
    assert unreadable[-1].reason == "cannot read /var/lib/rook on n0:\n  Permission denied"
    assert {action.verb for action in (*with_data, *unreadable)} == {"delete", "fail"}
