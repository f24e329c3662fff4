"""Autoscalers keep their counts, and old servers stay until the new ones are ready."""

from tests.unit.jaeger.cluster import HANDLE, JaegerCluster
from tests.unit.jaeger.world import production, streaming
from tests.unit.support.small_cluster import manifest


def test_our_autoscaler_goes_before_the_replicas_are_set():
    plan = JaegerCluster().running(production()).plan(production(collector={"replicas": 3}))
    assert [line.partition(" (")[0] for line in plan[1:]] == [
        "delete HorizontalPodAutoscaler ns/j-collector",
        "update Deployment ns/j-collector",
    ]


def test_the_count_of_a_users_autoscaler_stays():
    spec = production(query={"replicas": 2})
    cluster = JaegerCluster().running(spec)
    target = {"kind": "Deployment", "name": "j-query"}
    cluster.add(manifest("autoscaling/v2", "HorizontalPodAutoscaler", "own", spec={"scaleTargetRef": target}))
    cluster.find("Deployment", "j-query")["spec"]["replicas"] = 7
    assert "an autoscaler sets the replicas of Deployment ns/j-query" in cluster.converge(spec)["warnings"][0]
    assert cluster.find("Deployment", "j-query")["spec"]["replicas"] == 7


def test_a_replaced_server_stays_until_the_new_ones_are_ready():
    cluster = JaegerCluster().running(streaming())
    cluster.pods_start = False
    spec = production(storage={"dependencies": {"enabled": False}})
    cluster.plan(spec, confirm_change=[HANDLE])
    assert "j-ingester" in cluster.names("Deployment")
    assert cluster.names("CronJob") == ["j-es-index-cleaner"]

    cluster.finish_rollouts()
    assert "delete Deployment ns/j-ingester (what it has not read stays in Kafka)" in cluster.plan(spec)
