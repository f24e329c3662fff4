"""Which monitor goes first, and when one that is out of quorum is replaced."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.mon import failover, leaving
from plugins.module_utils._ceph.record.monitor import Monitor
from tests.unit.ceph.world import NODES, edited, monitors, on_host, remembering, reporting, running, with_monitors

ON_THE_POD_NETWORK = Monitor("b", "n1", "n1", False, False, "10.1.0.1")


@pytest.mark.parametrize(
    ("second", "quorum", "first_to_go"),
    [
        (on_host("b", 1), "abcd", "mon.d"),
        (on_host("b", 0), "abcd", "mon.b"),
        (ON_THE_POD_NETWORK, "abcd", "mon.b"),
        (ON_THE_POD_NETWORK, "bcd", "mon.a"),
    ],
    ids=["the newest", "one that shares its node", "one on the other network", "one that is out"],
)
def test_which_of_too_many_monitors_goes(second, quorum, first_to_go):
    cluster = with_monitors(running(), [on_host("a", 0), second, on_host("c", 2), on_host("d", 3)], 4, quorum)
    assert [str(action) for action in leaving.retirements(cluster)] == [f"retire {first_to_go} (mon.count is 3)"]


def with_c_out_for(seconds, nodes=NODES):
    cluster = remembering(reporting(running(), quorum=("a", "b")), out_of_quorum_since={"c": 0})
    return replace(cluster, healing=True, now=seconds, nodes=nodes)


def test_only_a_heal_starts_or_heeds_a_timer():
    cluster = replace(reporting(running(), quorum=("a", "b")), now=7)
    assert failover.plan(cluster).is_done
    assert failover.plan(replace(cluster, healing=True)).actions[0].changes == {"out_of_quorum_since": {"c": 7}}
    assert failover.plan(replace(with_c_out_for(9999), healing=False)).is_done


def test_a_monitor_has_until_the_timeout_unless_its_node_is_gone():
    assert failover.plan(with_c_out_for(5)).is_done

    waiting = failover.plan(with_c_out_for(5, {**NODES, "n2": replace(NODES["n2"], cordoned=True)}))
    assert (waiting.waiting_for, waiting.paused) == ("mon.c, whose node is cordoned; it is replaced after 600 s", True)

    without_n2 = {name: node for name, node in NODES.items() if name != "n2"}
    assert str(failover.plan(with_c_out_for(5, without_n2)).actions[0]) == "retire mon.c (its node is gone)"


def test_a_monitor_is_not_retired_while_no_node_can_take_its_successor():
    plan = failover.plan(with_c_out_for(9999, {name: NODES[name] for name in ("n0", "n1", "n2")}))
    assert not plan.actions
    assert plan.waiting_for.startswith("mon.c, which cannot be replaced: mon.count is 3")


def test_a_restart_waits_while_ceph_objects():
    plan = monitors(edited(running(), labels={"all": {"a": "b"}}), settle=True, objection="no quorum")
    assert (list(plan.actions), plan.waiting_for) == ([], "mon.c to be safe to stop (no quorum)")
