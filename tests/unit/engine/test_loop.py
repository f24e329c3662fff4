"""The loop's own rules, with a step whose plans are given."""

import pytest

from plugins.module_utils._core.kinds import Resource
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.spec import Section
from plugins.module_utils._engine.actions import Apply
from plugins.module_utils._engine.plan import Plan
from plugins.module_utils._engine.step import Step
from plugins.module_utils._kube.diagnosis import Trouble
from tests.unit.support.small_cluster import SmallCluster, manifest

NAMESPACE = manifest("v1", "Namespace", "ns", namespace="")
THING = manifest("v1", "ConfigMap", "thing")
WRITE = Plan(actions=[Apply("update", "the thing", "", THING, THING)])


class Scripted(Step):
    """Decides on each of its plans in turn, and then on the last one for ever."""

    poll_seconds = 0

    def __init__(self, *plans):
        self.plans = list(plans)

    def resources(self, context):
        return [Resource(Ref("Thing", "ns", "a"), Section(), {})]

    def observe(self, resource, live, context):
        return None

    def decide(self, resource, seen):
        return self.plans.pop(0) if len(self.plans) > 1 else self.plans[0]


def run(*plans, **params):
    return SmallCluster(NAMESPACE).run(Scripted(*plans), [THING], **params)


def test_a_plan_that_was_made_without_the_lease_is_not_carried_out():
    assert not run(WRITE, Plan())["changed"]
    assert len(run(WRITE, WRITE, Plan())["plan"]) == 1


def test_a_wait_ends_when_the_plan_is_empty_or_at_once_if_the_user_does_not_wait():
    plans = (Plan(waiting_for="a pod"), Plan())
    assert run(*plans)["ready"]
    assert run(*plans, wait_ready=False)["waiting_for"] == ["Thing ns/a: a pod"]


def test_a_pause_is_no_failure():
    result = run(Plan(waiting_for="approval", paused=True))
    assert not result["ready"]
    assert not result.get("failed")


@pytest.mark.parametrize(
    ("plan", "complaint"),
    [
        (WRITE, "gave up after 5 tries to update the thing"),
        (Plan(waiting_for="a pod"), "no progress for 0 s while waiting for a pod"),
        (Plan(waiting_for="monitors", blocked=True), "this step needs monitors"),
    ],
)
def test_what_cannot_end_fails(plan, complaint):
    assert complaint in run(plan, wait_timeout=0)["msg"]


def test_a_hopeless_wait_fails_before_its_timeout():
    trouble = Trouble(Ref("Pod", "ns", "p"), "cannot pull its image", patience_seconds=0)
    assert "cannot pull its image" in run(Plan(waiting_for="a pod", troubles=[trouble]))["msg"]
