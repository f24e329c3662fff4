"""Nodes that are taken out for a while."""

from tests.unit.ceph.world import (
    edited,
    healing,
    osds,
    remembering,
    running,
    with_osd,
)


def test_only_one_host_at_a_time_may_be_drained():
    cluster = remembering(edited(running(), disruptionManagement={"managePodBudgets": True}), maintenance="n0")
    actions = osds(healing(with_osd(cluster, 2, up=False), n1={"cordoned": True})).actions
    (budget,) = [each.wanted for each in actions if "Budget" in each.target]
    assert budget["spec"]["selector"]["matchExpressions"][1]["values"] == ["n0"]
