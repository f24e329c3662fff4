"""The restarts of a provisioned storage are named and, where they lose traces, asked for. Rollouts can finish."""

import pytest

from plugins.module_utils._core.objects import merged
from plugins.module_utils._jaeger.instance import ECK, OPENSHIFT_ELASTICSEARCH, STRIMZI
from plugins.module_utils._jaeger.storage import kafka
from plugins.module_utils._jaeger.storage.elasticsearch import api
from tests.tools.packaging.releases import Package
from tests.tools.packaging.service_versions import service_version
from tests.unit.jaeger.cluster import HANDLE, JaegerCluster
from tests.unit.jaeger.world import ES, production

CONSENT = f"add -e confirm_change={HANDLE}"
RESTARTS = "its operator restarts its nodes"
READY = {"phase": "Ready", "health": "green", "cluster": {"status": "green"}}
SMALLER = {"resources": {"limits": {"memory": "4Gi"}}}


def provisioned(**settings):
    cluster = {"nodeSelector": {"disk": "ssd"}, "storage": {"ephemeral": True}}
    return {"strategy": "production", "storage": {"type": "elasticsearch", "elasticsearch": cluster | settings}}


def serving(*apis):
    cluster = JaegerCluster()
    cluster.apis |= {(each.api_version, each.kind): each for each in apis}
    return cluster


def in_use(api_version, spec):
    cluster = serving(api(api_version)).running(spec, check=True)
    cluster.add(cluster.running(spec).find("Elasticsearch", "elasticsearch") | {"status": READY})
    return cluster.running(spec)


def line_about(kind, plan):
    (line,) = [each for each in plan if each.split()[1] == kind]
    return line


@pytest.mark.parametrize("api_version", [ECK, OPENSHIFT_ELASTICSEARCH])
def test_an_elasticsearch_with_no_claims_restarts_only_with_consent(api_version):
    cluster = in_use(api_version, provisioned())
    for edit in (SMALLER, {"image": "elasticsearch:8.19.1"}, {"nodeSelector": {}}):
        assert CONSENT in cluster.refusal(provisioned(**edit))
    line = line_about("Elasticsearch", cluster.plan(provisioned(**SMALLER), confirm_change=[HANDLE]))
    assert RESTARTS in line
    assert "no claims" in line


def test_what_restarts_no_node_needs_none():
    cluster = in_use(ECK, provisioned(resources={"limits": {"cpu": "1000m"}}))
    plan = cluster.plan(provisioned(nodeCount=5, resources={"limits": {"cpu": 1}}), check=True)
    assert line_about("Elasticsearch", plan).endswith("()")
    assert CONSENT in cluster.refusal(provisioned(resources={"limits": {"cpu": 1}}), image_pull_secrets=["pull"])


def test_a_cluster_with_claims_or_one_that_never_served_needs_none_and_the_plan_names_the_restart():
    claims = {"storage": {"size": "5Gi"}}
    cluster = in_use(ECK, provisioned(**claims))
    assert line_about("Elasticsearch", cluster.plan(provisioned(**claims, **SMALLER), check=True)).endswith("nodes)")
    assert "stops 2 of its 3" in line_about("Elasticsearch", cluster.plan(provisioned(**claims, nodeCount=1)))
    new = serving(api(ECK)).running(provisioned())
    for name in new.names("Deployment"):
        new.remove("Deployment", name)
    assert RESTARTS in line_about("Elasticsearch", new.plan(provisioned(**SMALLER)))


def test_taking_back_an_edit_of_kafka_names_the_restart_and_drops_no_volume_unasked():
    def edit(kind, changes):
        (name,) = cluster.names(kind)
        body = merged(cluster.find(kind, name), {"spec": changes})
        del body["metadata"]["managedFields"]
        cluster.add(body)

    spec = {"strategy": "streaming", "storage": ES}
    cluster = serving(*kafka.apis(STRIMZI)).running(spec)
    edit("Kafka", {"kafka": {"listeners": [{"name": "plain", "port": 9092}]}})
    assert RESTARTS in line_about("Kafka", cluster.plan(spec, check=True))
    edit("KafkaNodePool", {"storage": {"volumes": [{"id": each, "type": "persistent-claim"} for each in (0, 1)]}})
    assert CONSENT in cluster.refusal(spec)


def apart(replicas, component="collector", **term):
    selector = {"matchExpressions": [{"key": "app.kubernetes.io/component", "operator": "In", "values": [component]}]}
    required = [{"topologyKey": "zone", "labelSelector": selector, **term}]
    affinity = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": required}}
    return {"replicas": replicas, "affinity": affinity}


@pytest.mark.parametrize(
    ("collector", "unavailable", "said"),
    [
        (apart(3), 1, "with one pod fewer"),
        (apart(1), 0, "needs a second zone"),
        (apart(3, component="query"), 0, "in turn)"),
        (apart(3, namespaces=["other"]), 0, "in turn)"),
    ],
)
def test_pods_that_keep_apart_make_room_for_their_successors_unless_there_is_only_one(collector, unavailable, said):
    cluster = JaegerCluster().running(production(collector=collector))
    assert (
        cluster.find("Deployment", "j-collector")["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == unavailable
    )
    edited = production(collector=collector | {"options": {"log-level": "debug"}})
    assert said in line_about("Deployment", cluster.plan(edited, check=True))


def test_the_bundle_asks_for_a_kubernetes_that_lets_a_stopping_pod_sleep():
    assert service_version(Package("jaeger"))["spec"]["minKubeVersion"] == "1.30.0"
