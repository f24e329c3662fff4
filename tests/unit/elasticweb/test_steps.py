"""The steps of an ElasticWeb, run against an API server in a dict. A new kind's tests can start from these."""

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._elasticweb.component import status
from plugins.module_utils._elasticweb.steps import WebRemoval, WebStep
from plugins.module_utils._engine.context import Context
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.live import Live
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import manifest

SPEC = {"image": "nginx:1", "port": 30001, "singlePodQPS": 500, "totalQPS": 800}
WEB = manifest("elasticweb.daytwo.io/v1", "ElasticWeb", "web", spec=SPEC)
RECORD = "daytwo-elasticweb-web"
NAMESPACE = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "ns"}}


def plan_of(result):
    return [f"{entry['action']} {entry['target']}" for entry in result["plan"]]


def applied():
    cluster = ApplyingCluster(NAMESPACE)
    cluster.run(WebStep(), [WEB], wait_ready=False)
    return cluster


def summary_in(cluster):
    return status(Ref("ElasticWeb", "ns", "web"), Live(cluster, ["ns"]), Context({}, KINDS))["summary"]


def test_check_mode_shows_what_the_run_does_and_a_second_run_does_nothing():
    cluster = ApplyingCluster(NAMESPACE)
    expected = ["create Service ns/web", "store the accepted spec", "create Deployment ns/web"]

    assert plan_of(cluster.run(WebStep(), [WEB], check=True)) == expected
    assert cluster.writes == []

    assert plan_of(cluster.run(WebStep(), [WEB], wait_ready=False)) == expected
    assert cluster.find("Deployment", "web")["spec"]["replicas"] == 2

    cluster.writes.clear()
    assert plan_of(cluster.run(WebStep(), [WEB], wait_ready=False)) == []
    assert cluster.writes == []


def test_a_deletion_takes_the_record_last():
    cluster = applied()
    assert plan_of(cluster.run(WebRemoval(), [WEB])) == [
        "delete Deployment ns/web",
        "delete Service ns/web",
        f"delete Secret ns/{RECORD}",
    ]
    assert summary_in(cluster) == "not applied"


def test_the_status_says_what_is_missing():
    cluster = applied()
    cluster.remove("Service", "web")
    assert summary_in(cluster) == "0/2 pods, 0 of 800 QPS; its Service is missing"
    cluster.remove("Secret", RECORD)
    assert summary_in(cluster) == "0/2 pods, and its record is missing, which apply mends; its Service is missing"
