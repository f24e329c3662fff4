import pytest

from plugins.module_utils._core.objects import merged
from plugins.module_utils._jaeger.sidecars.asking import ASK, INJECTED
from plugins.module_utils._jaeger.sidecars.injection import agent_in
from plugins.module_utils._jaeger.sidecars.sweep import Sweep
from plugins.module_utils._operator.admission import triage
from tests.unit.operator.admission.reviews import SETTINGS, request_for, response_to, with_patch
from tests.unit.operator.operated_cluster import MOMENT, OperatedCluster, resource
from tests.unit.support.small_cluster import manifest


def deployment(asks="true", namespace="ns", image="shop:1", **metadata):
    template = {"metadata": {"labels": {"app": "shop"}}, "spec": {"containers": [{"name": "shop", "image": image}]}}
    if asks:
        metadata["annotations"] = {ASK: asks}
    return manifest("apps/v1", "Deployment", "app", namespace, metadata=metadata, spec={"template": template})


def namespace(name, asks=""):
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "annotations": {ASK: asks}}}


def cluster_with_jaeger(where="ns", **spec):
    cluster = OperatedCluster(namespace(where))
    cluster.playbook(resource("Jaeger", namespace=where, **spec))
    return cluster


def written(cluster, body, old=None, manager="kubectl", **settings):
    response = response_to(cluster, "/inject", request_for(body, old, options={"fieldManager": manager}), **settings)
    assert response["allowed"]
    assert "warnings" not in response
    return with_patch(body, response)


def sweep_changes(cluster):
    return cluster.run(Sweep(), [namespace("ns")], shared_namespaces=["home"])["changed"]


def test_a_new_deployment_gets_what_the_sweep_would_give_it():
    cluster = cluster_with_jaeger()
    admitted = written(cluster, deployment())

    cluster.add(deployment())
    assert sweep_changes(cluster)
    swept = cluster.find("Deployment", "app")
    assert admitted["spec"] == swept["spec"]
    assert admitted["metadata"].items() <= swept["metadata"].items()

    cluster.add(admitted)
    assert not sweep_changes(cluster)


def test_its_namespace_can_ask_for_it_and_it_can_decline():
    cluster = cluster_with_jaeger()
    assert not agent_in(written(cluster, deployment(asks="")))
    cluster.add(namespace("ns", asks="shop"))
    assert agent_in(written(cluster, deployment(asks="")))
    assert not agent_in(written(cluster, deployment(asks="false")))


def test_a_replacement_keeps_the_very_same_pod():
    cluster = cluster_with_jaeger()
    first = written(cluster, deployment())
    assert written(cluster, deployment(), old=first) == first


def test_a_new_image_leaves_the_agent_as_it_is():
    cluster = cluster_with_jaeger()
    first = written(cluster, deployment())
    second = written(cluster, deployment(image="shop:2"))
    assert written(cluster, second, old=first) == second


def test_a_generated_name_is_chosen_here_so_that_the_agent_can_have_it():
    cluster = cluster_with_jaeger()
    admitted = written(cluster, deployment(name="", generateName="x" * 70))
    name = admitted["metadata"]["name"]
    assert len(name) == 63
    assert f"deployment.name={name}," in agent_in(admitted)["args"][0]
    cluster.add(admitted)
    assert not sweep_changes(cluster)


@pytest.mark.parametrize(
    ("where", "settings", "gets_one"),
    [
        ("home", {}, True),
        ("tracing", {}, False),
        ("tracing", {"shared_namespaces": ["tracing"]}, True),
        ("home", {"watch_namespace": ["ns"]}, False),
        ("ns", {"watch_namespace": ["home"]}, False),
        ("ns", {"kinds": ["ElasticWeb"]}, False),
    ],
)
def test_only_an_instance_that_is_open_and_watched_gives_its_agent(where, settings, gets_one):
    assert bool(agent_in(written(cluster_with_jaeger(where), deployment(), **settings))) == gets_one


def test_an_agent_from_a_namespace_that_is_no_longer_shared_is_not_replaced():
    cluster = cluster_with_jaeger("tracing")
    first = written(cluster, deployment(), shared_namespaces=["tracing"])
    cluster.playbook(resource("Jaeger"))
    edit = merged(first, {"spec": {"template": {"metadata": {"labels": {"new": "label"}}}}})
    assert written(cluster, edit, old=first) == edit


def test_it_gets_no_agent_that_would_keep_its_pods_from_starting():
    cluster = cluster_with_jaeger(agent={"imagePullSecrets": [{"name": "missing"}]})
    assert written(cluster, deployment()) == deployment()


def test_a_deployment_with_a_controller_keeps_its_agent_and_no_record_is_written():
    cluster = cluster_with_jaeger()
    owned = deployment(ownerReferences=[{"kind": "Shop", "name": "shop", "controller": True}])
    first = cluster.add(written(cluster, owned))
    assert INJECTED in first["metadata"]["labels"]
    assert not sweep_changes(cluster)
    assert written(cluster, owned, old=first)["spec"] == first["spec"]


def test_the_sweeps_own_removal_is_not_undone():
    cluster = cluster_with_jaeger()
    first = written(cluster, deployment())
    assert written(cluster, deployment(), old=first, manager="daytwo-sidecar") == deployment()


def test_a_deployment_that_the_api_server_will_reject_is_passed_on():
    empty = merged(deployment(), {"spec": {"template": {"spec": {"containers": None}}}})
    assert written(cluster_with_jaeger(), empty) == empty


@pytest.mark.parametrize(
    ("body", "old", "requests"),
    [
        (deployment(asks=""), None, 1),
        (deployment(asks="false"), None, 0),
        (deployment(deletionTimestamp=MOMENT), deployment(image="other"), 0),
        (deployment(labels={"app.kubernetes.io/part-of": "jaeger"}), None, 0),
        (merged(deployment(), {"spec": {"replicas": 5}}), deployment(), 0),
    ],
)
def test_most_writes_are_answered_at_a_glance(body, old, requests):
    cluster = OperatedCluster()
    read = []
    cluster.on_read = read.append
    answer = triage.answer_without_work("/inject", request_for(body, old), SETTINGS, cluster)
    assert answer["response"] == {"uid": "asked", "allowed": True}
    assert len(read) == requests
