"""A reconcile's status, events and the time of the next one."""

from dataclasses import replace

import pytest

from plugins.module_utils._operator.catalog import SERVED
from plugins.module_utils._operator.reconcile.verdict import Event, Verdict

NOW = 1_800_000_000


def verdict(kind="Jaeger", after=None, generation=1, **facts):
    metadata = {"namespace": "a", "name": "b", "uid": "5e1f", "generation": generation}
    body = {"kind": kind, "metadata": metadata, "status": after.status() if after else {}}
    return Verdict(served=SERVED[kind], body=body, **{"now": NOW, **facts})


def conditions(status):
    return {each["type"]: each["status"] for each in status["conditions"]}


def test_a_second_look_at_the_same_state_changes_no_status_and_records_no_event():
    for facts in ({"warnings": ["careful"]}, {"waiting_for": "its pods"}, {"error": "no"}, {"is_released": True}):
        first = verdict(**facts)
        second = verdict(after=first, now=NOW + 500, **facts)
        assert first.events()
        assert (second.status(), second.events()) == (first.status(), [])


def test_cephs_use_of_its_disks_is_written_when_it_has_moved_by_a_hundredth():
    def used(count, after=None):
        return verdict("CephCluster", after, details={"ceph": {"capacity": {"bytesTotal": 1000, "bytesUsed": count}}})

    assert [used(count, used(100)).status()["ceph"]["capacity"]["bytesUsed"] for count in (110, 111)] == [100, 111]


@pytest.mark.parametrize(
    ("kind", "facts", "phase", "true"),
    [
        ("Jaeger", {}, "Running", ["Ready"]),
        ("ObjectBucketClaim", {}, "Bound", ["Ready"]),
        ("MongoDBOpsManager", {"waiting_for": "x"}, "Pending", ["Reconciling"]),
        ("CephCluster", {"error": "x", "waiting_for": "y"}, "Failure", ["Stalled"]),
        ("CephCluster", {"finalizing": True, "error": "x"}, "Deleting", ["Stalled"]),
        ("Jaeger", {"is_released": True}, "Released", []),
    ],
)
def test_phases_and_conditions(kind, facts, phase, true):
    status = verdict(kind, **facts).status()
    assert (status["phase"], [name for name, state in conditions(status).items() if state == "True"]) == (phase, true)


def test_it_looks_less_often_the_longer_nothing_changes():
    def periods(**facts):
        first = verdict(**facts)
        return [verdict(after=first, now=NOW + age, **facts).seconds_to_next(600) for age in (0, 120, 5000)]

    assert periods(waiting_for="its pods") == [1, 5, 30]
    assert periods(error="the port is taken") == [30, 120, 600]
    assert periods(error="a misspelt field", is_invalid=True) == periods() == [600] * 3
    stuck = verdict(after=verdict(waiting_for="a"), now=NOW + 5000, waiting_for="a")
    assert replace(stuck, waiting_for="b").seconds_to_next(600) == 1
    assert replace(stuck, changes=[Event("Changed", "")]).seconds_to_next(600) == 1


def test_a_remedy_is_worded_as_an_annotation():
    refused = verdict("CephCluster", error="To stop it anyway, add -e confirm_delete=CephCluster/a/b")
    assert refused.message.endswith("annotate the resource with daytwo.io/confirm-delete=5e1f")
