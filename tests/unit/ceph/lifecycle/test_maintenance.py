"""Taking a node out for a while."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.lifecycle.maintenance import MaintenanceState, MaintenanceStep, Objections
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    decide,
    monitors,
    remembering,
    running,
    upgraded,
)


def test_maintenance_and_an_upgrade_exclude_each_other():
    with pytest.raises(Refusal, match="an upgrade is under way"):
        decide(MaintenanceStep(), MaintenanceState, upgraded(("mon",)), hostname="n0", entering=True)
    with pytest.raises(Refusal, match="n0 is in maintenance"):
        monitors(remembering(upgraded(()), maintenance="n0"))


def with_a_pool_that_cannot_spare_an_osd(**spec):
    cluster = running()
    pool = {"pool_name": "p", "size": 3, "min_size": 3}
    report = replace(cluster.report, osd_map={**cluster.report.osd_map, "pools": [pool]})
    return replace(cluster, report=report, spec=replace(cluster.spec, **spec))


def entering(cluster, **reasons):
    objections = Objections(**reasons)
    return decide(MaintenanceStep(), MaintenanceState, cluster, hostname="n0", entering=True, objections=objections)


@pytest.mark.parametrize(
    "override", [{}, {"skip_upgrade_checks": True}, {"continue_upgrade_after_checks_even_if_not_healthy": True}]
)
def test_a_pool_that_cannot_spare_an_osd_is_refused_with_no_advice_that_would_not_help(override):
    with pytest.raises(Refusal, match=r"OSDs of n0 must stop, but the pool p has size 3 and min_size 3.*pool first$"):
        entering(with_a_pool_that_cannot_spare_an_osd(**override), to_osds="unsafe to stop")


def test_such_a_pool_does_not_hold_a_node_that_ceph_can_spare():
    (noted,) = entering(with_a_pool_that_cannot_spare_an_osd()).actions
    assert noted.target == "that n0 is in maintenance"


@pytest.mark.parametrize("objection", ["to_monitors", "from_placement_groups"])
def test_such_a_pool_is_not_blamed_for_another_objection(objection):
    plan = entering(with_a_pool_that_cannot_spare_an_osd(), **{objection: "not yet"})
    assert plan.waiting_for == "n0 to be safe to stop (not yet)"
