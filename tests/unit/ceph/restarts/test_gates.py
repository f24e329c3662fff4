"""The gates that every daemon's restart passes."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.record.cluster import Pause
from plugins.module_utils._ceph.restarts.pause import is_held_by_pause
from plugins.module_utils._ceph.restarts.stages import STAGES
from plugins.module_utils._core.objects import Ref, merged
from tests.unit.ceph.world import NODES, edited, osds, remembering, running, targets, with_osd

RELABELLED = edited(running(), labels={"osd": {"a": "b"}})


def with_deployment(cluster, daemon_type, daemon_id, changes):
    body = merged(cluster.daemons(daemon_type)[daemon_id], changes)
    return replace(cluster, existing={**cluster.existing, Ref.of(body): body})


@pytest.mark.parametrize(
    ("pause", "held"),
    [
        (None, []),
        (Pause("mgr", 0), ["osd", "mds", "rgw"]),
        (Pause("osd", 0), ["mds", "rgw"]),
        (Pause("osd", 2), ["osd", "mds", "rgw"]),
    ],
)
def test_a_pause_holds_the_later_stages_and_with_canaries_its_own(pause, held):
    assert [stage for stage in STAGES if is_held_by_pause(pause, stage)] == held


def test_no_osd_restarts_while_an_earlier_stage_is_out_of_service():
    plan = osds(with_deployment(RELABELLED, "mon", "b", {"status": {"availableReplicas": 0}}))
    assert (targets(plan.actions), plan.waiting_for) == ([], "mon.b to be in service")


def test_a_heal_does_not_wait_for_a_daemon_whose_node_is_away():
    down = replace(with_osd(running(), 0, up=False), healing=True)
    away = replace(down, nodes={**NODES, "n0": replace(NODES["n0"], ready=False)})
    assert (osds(down).waiting_for, osds(down).paused) == ("osd.0 to be in service", False)
    assert osds(away).paused


def test_nothing_restarts_while_a_node_is_in_maintenance():
    plan = osds(remembering(RELABELLED, maintenance="n5"))
    assert (targets(plan.actions), plan.waiting_for, plan.paused) == ([], "the maintenance of n5 to end", True)


def test_a_daemon_with_rooks_label_is_named_and_not_restarted():
    label = {"metadata": {"labels": {"ceph.rook.io/do-not-reconcile": ""}}}
    plan = osds(with_deployment(RELABELLED, "osd", "5", label))
    assert "restart osd-5" not in targets(plan.all_actions)
    assert plan.warnings[-1].startswith("osd.5 is left alone")
