"""The plan of an edit, made on one look, covers all that the real planners go on to do in the simulated cluster."""

import pytest

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.context import Context
from plugins.module_utils._engine.plan import Outcome
from plugins.module_utils._engine.review.binding import Binding
from plugins.module_utils._engine.review.entries import Entry
from plugins.module_utils._engine.review.resource_plan import ResourcePlan
from plugins.module_utils._kinds import KINDS
from tests.unit.ceph.test_simulation import World
from tests.unit.ceph.world import REF, edited
from tests.unit.support.small_cluster import SmallCluster

STAGES = ("mon", "mgr", "osd")
CONTEXT = Context({}, KINDS)
CONTEXT.client = SmallCluster()
BUDGETS = {"disruptionManagement": {"managePodBudgets": True}}


class Cluster(World):
    def __init__(self):
        super().__init__(1, 3, 1)

    def daemons(self, daemon_type):
        labelled = [(ref, body["metadata"].get("labels", {})) for ref, body in self.objects.items()]
        deployments = [(ref, labels) for ref, labels in labelled if ref.kind == "Deployment"]
        return {
            labels["ceph_daemon_id"]: ref
            for ref, labels in deployments
            if labels.get("ceph_daemon_type") == daemon_type
        }

    def carry_out(self, action):
        if action.verb != "create" or not action.target.startswith("Secret "):
            super().carry_out(action)
        else:
            self.objects[Ref.of(action.secret)] = action.secret

    def accept(self, edit):
        self.cluster = edited(self.cluster, **edit)
        self.record |= {key: self.cluster.record.values[key] for key in ("spec", "pulling")}

    def saved_plan(self):
        saved = ResourcePlan(REF)
        for plan in map(self.plan, STAGES):
            outcome = Outcome(REF, plan.all_actions, may_also=list(plan.may_also), also_changes=plan.also_changes)
            saved.add(outcome, CONTEXT)
        return saved

    def run(self):
        performed = []
        for stage in STAGES:
            for _round in range(100):
                plan = self.plan(stage)
                if plan.is_done:
                    break
                for action in plan.actions:
                    performed.append(Entry.of(action, REF, CONTEXT))
                    self.carry_out(action)
                self.let_daemons_start(1)
            assert plan.is_done
        return performed


@pytest.mark.parametrize(
    ("before", "edit", "is_exact"),
    [
        ({}, {"mon": {"count": 5}}, False),
        ({"mon": {"count": 5}}, {"mon": {"count": 3}}, False),
        ({}, {"resources": {"osd": {"requests": {"memory": "2Gi"}}}}, True),
        (BUDGETS, {"annotations": {"all": {"a": "b"}}}, True),
        ({}, {"cephVersion": {"image": "new"}}, True),
    ],
)
def test_the_run_does_nothing_that_its_plan_has_not_shown(before, edit, is_exact):
    cluster = Cluster()
    cluster.accept(before)
    cluster.run()
    cluster.accept(edit)
    saved = cluster.saved_plan()
    binding = Binding([saved], "2026-01-01T00:00:00Z")
    performed = cluster.run()
    assert len(performed) > 3
    assert [why for entry in performed if (why := binding.why_not_shown(REF, entry))] == []
    assert (saved.unverified == []) == is_exact
