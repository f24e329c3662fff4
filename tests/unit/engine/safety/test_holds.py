"""The finalizer on what cannot be made again."""

from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref, encoded, merged
from plugins.module_utils._engine.record import Record, record_secret
from plugins.module_utils._engine.safety import holds
from plugins.module_utils._engine.safety.consent import DELETE, Consent
from plugins.module_utils._engine.safety.destruction import Destroy, Target
from tests.unit.support.small_cluster import SmallCluster, manifest

OWNER = Ref("CephCluster", "ns", "c")
GIVEN = Consent(DELETE, OWNER.handle, is_given=True)


def secret(*finalizers, **metadata):
    return manifest("v1", "Secret", "key", metadata={"finalizers": list(finalizers), **metadata})


def perform(actions, cluster):
    for action in actions:
        action.perform(SimpleNamespace(client=cluster))


def test_holding_keeps_a_finalizer_that_another_added_since_the_look():
    cluster = SmallCluster(secret("other.io/backup"))
    perform(holds.hold([secret()]), cluster)
    stored = cluster.find("Secret", "key")
    assert stored["metadata"]["finalizers"] == ["other.io/backup", holds.FINALIZER]
    assert holds.hold([stored, None, secret(deletionTimestamp="2026-01-01T00:00:00Z")]) == []


def test_a_held_object_is_destroyed_only_with_consent():
    cluster = SmallCluster(holds.held(secret()))
    stored = cluster.find("Secret", "key")
    with pytest.raises(Refusal, match="add -e confirm_delete=CephCluster/ns/c"):
        holds.destroy(stored, Consent(DELETE, OWNER.handle))
    with pytest.raises(Refusal, match="take the finalizer off"):
        holds.let_go(cluster, stored)
    assert cluster.writes == []
    perform([holds.destroy(stored, GIVEN)], cluster)
    assert [method for method, _path in cluster.writes] == ["PATCH", "DELETE"]


def test_a_successor_with_the_same_name_stays_held():
    cluster = SmallCluster(holds.held(secret()))
    holds.let_go(cluster, merged(cluster.find("Secret", "key"), {"metadata": {"uid": "an earlier one"}}))
    assert cluster.writes == []


def test_a_held_record_is_forgotten_only_by_a_destroying_action():
    cluster = SmallCluster(holds.held({**record_secret(OWNER), "data": encoded({"spec": "{}"})}))
    (forget,) = Record(OWNER, {"spec": {}}).forget()
    with pytest.raises(Refusal, match="take the finalizer off"):
        perform([forget], cluster)
    perform([Destroy.of(forget, [Target("the record")], GIVEN)], cluster)
    assert cluster.objects == {}
