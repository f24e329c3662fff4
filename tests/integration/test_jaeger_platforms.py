"""Strimzi, Elasticsearch's operators and OpenShift. Their schemas are real; the tests play their controllers."""

import json

import pytest
from kubernetes import config
from openshift.dynamic import DynamicClient

from tests.integration.jaeger_support import (
    application,
    assert_the_programs_agree,
    containers,
    jaeger,
    on_opensearch,
    pod_spec,
    without_pods,
)
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import (
    create,
    four_runs,
    get,
    install_schemas,
    kubeconfig_of,
    names,
    ok,
    open_schema,
    peer_data,
    play_controller,
    refusal,
    secret,
)
from tests.lab.layout import KUBECONFIG
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
# ECK's own schema is not among the peers' files, so this one takes any spec.
ECK = open_schema("elasticsearch.k8s.elastic.co", "Elasticsearch", "elasticsearches")


@pytest.fixture(autouse=True)
def no_pods(namespace):
    create(*without_pods(namespace))


@pytest.fixture
def openshift():
    install_schemas("openshift-route", "openshift-consolelink", "openshift-elasticsearch")


def apply(*manifests, **variables):
    return ok(play("apply", manifests=manifests, wait_ready=False, **variables))


def flags(namespace, deployment, container):
    return dict(each.removeprefix("--").split("=", 1) for each in containers(namespace, deployment)[container]["args"])


def keep_the_host_as_openshift_does(namespace, name, folder):
    """OpenShift never clears a Route's host. On a bare CRD, a second owner of the field has the same effect."""
    route = get(namespace, f"route/{name}")
    claim = {key: route[key] for key in ("apiVersion", "kind")}
    claim |= {"metadata": {"name": name}, "spec": {"host": route["spec"]["host"]}}
    (path := folder / "host.json").write_text(json.dumps(claim))
    kubectl("-n", namespace, "apply", "--server-side", "--field-manager=openshift", "-f", str(path))


def test_kafka_is_provisioned_waited_for_and_never_pruned(namespace, tmp_path):
    manifest = jaeger(namespace, strategy="streaming", storage=on_opensearch("p"))
    waiting = start(command("apply", manifests=[manifest], jaeger_kafka_provision=True))
    waiting.read_until("an operator to serve")
    install_schemas("strimzi-kafka", "strimzi-kafkanodepool", "strimzi-kafkauser")
    waiting.read_until("Strimzi to make Kafka traces ready")
    failure = {"type": "NotReady", "status": "True", "message": "no such storage class"}
    play_controller(namespace, "kafka/traces", {"observedGeneration": 1, "conditions": [failure]})
    waiting.read_until("no such storage class")
    assert names(namespace, "deployments") == []
    for kind in ("kafka", "kafkauser"):
        ready = {"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "True"}]}
        play_controller(namespace, f"{kind}/traces", ready)
    waiting.read_until("create Deployment").kill(True)
    kubectl("-n", namespace, "delete", "leases", "--all")  # a run that does not wait would stop at the dead one's
    assert "provisioning is off" in refusal(play("apply", manifests=[manifest], jaeger_kafka_provision="false"))
    four_runs([manifest], wait_ready=False)
    assert "zookeeper" not in get(namespace, "kafka/traces")["spec"]
    collector = flags(namespace, "traces-collector", "jaeger-collector")
    assert collector["kafka.producer.brokers"] == f"traces-kafka-bootstrap.{namespace}.svc:9093"
    assert_the_programs_agree(tmp_path, 3)
    ok(in_both_modes("jaeger_migrate", manifests=[manifest], wait_ready=False))
    assert_the_programs_agree(tmp_path, 3)

    manifest["spec"] |= {"strategy": "production", "collector": {"replicas": 0}, "query": {"replicas": 0}}
    ok(play("apply", manifests=[manifest]))
    assert names(namespace, "deployments") == ["traces-collector", "traces-query"]
    assert ok(play("delete", manifests=[manifest])).says("confirm_delete=Jaeger/")
    assert len(names(namespace, "kafkas,kafkanodepools,kafkausers")) == 3
    ok(play("delete", manifests=[manifest], confirm_delete=f"Jaeger/{namespace}/traces"))
    assert names(namespace, "kafkas,kafkanodepools,kafkausers") == []


def test_elasticsearch_comes_from_eck_and_stays_with_it(namespace, tmp_path):
    create(ECK)
    install_schemas()
    cluster = {"storage": {"size": "5Gi"}}
    manifest = jaeger(
        namespace, version="2.x", strategy="production", storage={"type": "elasticsearch", "elasticsearch": cluster}
    )
    assert "Elasticsearch elasticsearch to be ready" in apply(manifest).stats["daytwo_status"][0]["waiting_for"]
    assert names(namespace, "deployments") == []
    play_controller(namespace, "elasticsearch/elasticsearch", {"phase": "Ready", "health": "green"})
    four_runs([manifest], wait_ready=False)
    password = containers(namespace, "traces-query")["jaeger-query"]["env"][1]["valueFrom"]["secretKeyRef"]
    assert password == {"name": "elasticsearch-es-elastic-user", "key": "elastic"}
    assert_the_programs_agree(tmp_path, 2)
    install_schemas("openshift-elasticsearch", "openshift-route")
    apply(manifest)
    assert names(namespace, "elasticsearches.logging.openshift.io") == []
    kubectl("delete", "crd", ECK["metadata"]["name"])


def test_openshifts_elasticsearch(namespace, openshift, tmp_path):
    example = peer_data("peer-examples/jaeger/openshift-simple-prod-deploy-es.yaml")
    apply(example, target_namespace=namespace)
    target = "elasticsearches.logging.openshift.io/elasticsearch"
    assert get(namespace, target)["spec"]["redundancyPolicy"] == "ZeroRedundancy"
    counts = ("activePrimaryShards", "activeShards", "initializingShards", "numDataNodes", "numNodes", "pendingTasks")
    health = {"status": "green", **dict.fromkeys((*counts, "relocatingShards", "unassignedShards"), 0)}
    play_controller(namespace, target, {"cluster": health})
    four_runs([example], target_namespace=namespace, wait_ready=False)
    collector = flags(namespace, "simple-prod-collector", "jaeger-collector")
    assert (collector["es.num-replicas"], collector["es.tls.cert"]) == ("0", "/certs/tls.crt")
    assert_the_programs_agree(tmp_path, 2)


def test_the_route_the_proxy_and_the_agents(namespace, openshift, tmp_path):
    access = {"htpasswdFile": "/data/htpasswd", "delegateUrls": '{"/": {"resource": "pods", "verb": "get"}}'}
    manifest = jaeger(
        namespace,
        agent={"strategy": "DaemonSet", "serviceAccount": "with-host-ports"},
        ingress={"hosts": ["traces.apps.example"], "openshift": access},
        volumes=[{"name": "htpasswd", "secret": {"secretName": "htpasswd"}}],
        volumeMounts=[{"name": "htpasswd", "mountPath": "/data"}],
    )
    check, _real = four_runs([manifest, application(namespace, inject="traces")], wait_ready=False)
    routes = DynamicClient(config.new_client_from_config(str(KUBECONFIG)), str(tmp_path / "discovery")).resources
    route = routes.get(api_version="route.openshift.io/v1", kind="Route").get("traces", namespace).spec
    assert (route.to.name, route.port.targetPort, route.tls.termination) == ("traces-query", "https-query", "reencrypt")
    assert names(namespace, "ingresses") == []
    assert get("", f"consolelink/jaeger-{namespace}-traces")["spec"]["href"] == "https://traces.apps.example"
    proxy = flags(namespace, "traces", "oauth-proxy")
    assert json.loads(proxy["openshift-sar"]) == {"namespace": namespace, "resource": "pods", "verb": "get"}
    assert (proxy["openshift-delegate-urls"], proxy["htpasswd-file"]) == (access["delegateUrls"], "/data/htpasswd")
    assert "/data" in [each["mountPath"] for each in containers(namespace, "traces")["oauth-proxy"]["volumeMounts"]]
    assert pod_spec(namespace, "traces")["serviceAccountName"] == "traces-ui-proxy"
    assert (
        get(namespace, "ds/traces-agent-daemonset")["spec"]["template"]["spec"]["serviceAccountName"]
        == "with-host-ports"
    )
    assert flags(namespace, "shop", "jaeger-agent")["reporter.grpc.tls.enabled"] == "true"
    assert_the_programs_agree(tmp_path, 3)
    cookie = secret(namespace, "traces-ui-oauth-proxy-cookie")
    ok(play("jaeger_migrate", manifests=[manifest], wait_ready=False))
    assert_the_programs_agree(tmp_path, 3)
    assert secret(namespace, "traces-ui-oauth-proxy-cookie") == cookie
    assert cookie["cookie-secret"] not in check.output

    binding = f"clusterrolebinding/{namespace}-traces-oauth-proxy-auth-delegator"
    assert get("", binding)["roleRef"]["name"] == "system:auth-delegator"
    keep_the_host_as_openshift_does(namespace, "traces", tmp_path)
    manifest["spec"]["ingress"] = {"security": "none"}
    apply(manifest)
    assert get("", f"consolelink/jaeger-{namespace}-traces")["spec"]["href"] == "https://traces.apps.example"
    assert "traces-ui-proxy" in names(namespace, "serviceaccounts"), "the old pod needs it until a new one is ready"
    assert get(namespace, "route/traces")["spec"]["tls"] == {"termination": "edge"}
    assert (list(containers(namespace, "traces")), get("", binding)) == (["jaeger"], None)


def test_a_user_who_may_not_delegate_gets_the_rest_and_a_warning(namespace, openshift, tmp_path):
    kubectl("-n", namespace, "create", "role", "routes", "--verb=*", "--resource=routes")
    kubectl("-n", namespace, "create", "rolebinding", "routes", "--role=routes", f"--serviceaccount={namespace}:user")
    example = peer_data("peer-examples/jaeger/openshift-custom-sar-oauth-proxy.yaml")
    variables = {"target_namespace": namespace, "kubeconfig": kubeconfig_of(namespace, "edit", tmp_path)}
    run = apply(example, application(namespace, inject="true"), **variables)
    assert run.says("delegateUrls is dropped")
    assert "openshift-delegate-urls" not in flags(namespace, "custom-sar-oauth-proxy", "oauth-proxy")
    assert "jaeger-agent" in containers(namespace, "shop")
    assert apply(example, **variables).changed == 0
    ok(play("delete", manifests=[example], **variables))
    assert names(namespace, "deployments,routes") == ["shop"]
