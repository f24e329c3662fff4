"""What makes many resources cheap must not make them unsafe."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import NotNow, Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._engine.loop_parts.run_leases import FEWEST_TO_SHARE, RunLeases
from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._jaeger.all_steps import STEPS
from plugins.module_utils._kube.api_types import SECRET
from plugins.module_utils._kube.lease import Leases
from plugins.module_utils._kube.rights import Rights, rights
from tests.unit.jaeger.world import World, production, streaming

JAEGERS = [Ref("Jaeger", "ns", f"j{number}") for number in range(FEWEST_TO_SHARE)]


class LeaseStore(dict):
    def now(self):
        return datetime.now(UTC).timestamp()

    def get(self, _api, _namespace, name):
        return super().get(name)

    def items(self, _api, _namespace):
        return list(self.values())

    def create(self, body):
        return self.setdefault(body["metadata"]["name"], body)

    def path_of(self, _body):
        return ""

    def request(self, _method, _path, body):
        self[body["metadata"]["name"]] = body

    def delete(self, body, precondition):
        del self[body["metadata"]["name"]]


def run(name, store, refs):
    context = SimpleNamespace(leases=Leases(store, name, lambda: False), memory=Memory(), params={"wait_ready": True})
    return RunLeases(
        context,
        {ref: STEPS[0].lease(ref) for ref in refs},
        may_share=STEPS[0].shares_leases,
        keeps=STEPS[0].keeps_lease,
    )


@pytest.mark.parametrize(("first", "second"), [(JAEGERS, JAEGERS[:1]), (JAEGERS[:1], JAEGERS), (JAEGERS, JAEGERS)])
def test_a_shared_lease_and_a_single_one_keep_each_other_out(first, second):
    run("first", store := LeaseStore(), first).take(JAEGERS[0])
    with pytest.raises(NotNow, match=r"another run \(first\)"):
        run("second", store, second).take(JAEGERS[0])
    assert len(store) == 1


def test_a_lapsed_shared_lease_is_not_resumed_beside_a_single_one():
    store = LeaseStore()
    (stalled := run("stalled", store, JAEGERS)).take(JAEGERS[0])
    store["daytwo-jaeger"]["spec"]["renewTime"] = "2000-01-01T00:00:00.000000Z"
    run("other", store, JAEGERS[:1]).take(JAEGERS[0])
    stalled._context.leases.resume(stalled.of(JAEGERS[0]))
    assert (stalled.holds(JAEGERS[0]), list(store)) == (False, ["daytwo-jaeger-j0"])


def test_a_run_that_must_wait_gives_way_with_its_later_leases():
    store, (early, late) = LeaseStore(), JAEGERS[:2]
    one, other = (run(name, store, [early, late]) for name in ("one", "other"))
    one.take(early)
    other.take(late)
    for waiting, ref in ((one, late), (other, early), (other, late)):
        with pytest.raises(NotNow):
            waiting.take(ref)
    assert other.holds(late)
    for each in (one, other):
        each.end_round()
    assert (other.has_yielded(late), one.has_yielded(early)) == (True, False)
    one.begin_round()
    one.take(late)
    assert one.holds(late)


@pytest.mark.parametrize(
    "spec",
    [
        {},
        {"strategy": "streaming", "storage": {"esIndexCleaner": {"enabled": True}, "dependencies": {"enabled": True}}},
        {"agent": {"strategy": "DaemonSet"}},
        production(),
        streaming(),
    ],
)
def test_a_step_that_skips_an_instance_has_nothing_to_do_for_it(spec):
    world = World(spec)
    skipping = [step for step in STEPS if not step.concerns(world.resource)]
    assert skipping
    assert all(step.decide(world.resource, world.state).is_done for step in skipping)


def test_rights_are_asked_once_and_a_role_for_one_name_is_enough():
    asked = []

    def review(_method, _path, body):
        asked.append(question := body["spec"]["resourceAttributes"])
        return {"status": {"allowed": question["name"] == "mine"}}

    checker = Rights(SimpleNamespace(json=review))
    checker.require(rights("patch", SECRET, "ns", "mine") * 2)
    with pytest.raises(Refusal, match=r"lacks the permission to patch secrets in the namespace ns$"):
        checker.require(rights("patch", SECRET, "ns", "theirs"))
    assert len(asked) == 5
