"""Real Jaeger through real Kafka, and on real Cassandra."""

import pytest

from tests.integration import jaeger_support as support
from tests.integration.jaeger_support import BROKERS, jaeger, on_opensearch, round_trip
from tests.integration.plan_check import play
from tests.integration.support import eventually, four_runs, names, ok, refusal
from tests.lab import stores

pytestmark = pytest.mark.long


def test_streaming_and_the_unread_messages_through_the_migration(namespace):
    stores.serve("opensearch", "kafka")
    kafka = {"brokers": BROKERS, "protocol-version": "2.1.0"}
    manifest = jaeger(
        namespace,
        strategy="streaming",
        storage=on_opensearch("streamed"),
        collector={"options": {"kafka": {"producer": kafka}}},
        ingester={"replicas": 1, "options": {"kafka": {"consumer": kafka}, "ingester.deadlockInterval": 0}},
    )
    four_runs([manifest])
    # A new consumer group of v1 starts at the newest message, some time after its pod is ready.
    stored = eventually(lambda: round_trip(manifest, "stored", seconds=5), 90)
    manifest["spec"]["ingester"]["replicas"] = 0
    ok(play("apply", manifests=[manifest]))
    unread = support.send_span(manifest, "unread")
    four_runs([manifest], "jaeger_migrate")
    manifest["spec"] |= {"version": "2.x", "ingester": {"options": {"kafka": {"consumer": kafka}}, "replicas": 1}}
    ok(play("apply", manifests=[manifest]))
    assert support.operations_in(manifest, unread) == ["unread"]
    round_trip(manifest, "under v2")
    assert support.operations_in(manifest, stored) == ["stored"]
    assert support.opensearch("streamed-jaeger-span-*/_count?q=traceID:" + stored)["count"] == 1

    manifest["spec"] |= {"strategy": "production", "collector": {}, "ingester": {}}
    four_runs([manifest])
    assert names(namespace, "deployments") == ["traces-collector", "traces-query"]
    round_trip(manifest, "without Kafka")


def test_cassandra_gets_its_schema_first_and_keeps_its_traces_through_the_migration(namespace):
    storage = {
        "type": "cassandra",
        "options": {"cassandra": {"servers": "cassandra.default.svc", "keyspace": "no-dash"}},
    }
    manifest = jaeger(namespace, strategy="production", storage=storage | {"cassandraCreateSchema": {"mode": "test"}})
    stores.serve("cassandra")
    assert "KEYSPACE" in refusal(play("apply", manifests=[manifest]), writes_nothing=False)
    assert names(namespace, "deployments") == []
    del storage["options"]["cassandra"]["keyspace"]
    four_runs([manifest])
    trace_id = round_trip(manifest, "first")
    four_runs([manifest], "jaeger_migrate")
    assert support.operations_in(manifest, trace_id) == ["first"]
    round_trip(manifest, "second")
