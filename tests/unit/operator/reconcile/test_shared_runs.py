"""Several resources in one run, and several installations in one cluster."""

import pytest

from plugins.module_utils._core.objects import Ref, labels_of
from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._kube.api_types import LEASE
from plugins.module_utils._operator.install.deployment import Installation
from tests.unit.operator.operated_cluster import OperatedCluster, job_for, resource, web
from tests.unit.support.small_cluster import manifest

OPERATED_BY = "jaegertracing.io/operated-by"


def webs(*names):
    return [web(name=name, port=31000 + number) for number, name in enumerate(names)]


def events_of(cluster, name):
    return " ".join(event["message"] for event in cluster.events if event["involvedObject"]["name"] == name)


def test_each_resource_gets_its_own_verdict_status_and_events():
    good, other = webs("good", "other")
    bad = web(name="bad", port=31005, singlePodQPS=0)
    cluster = OperatedCluster(good, bad, other)
    outcomes = cluster.reconcile_together(good, bad, other, web(name="gone"))
    assert outcomes == {"good": "waiting", "bad": "refused", "other": "waiting", "gone": "gone"}
    assert "singlePodQPS" in cluster.current(bad)["status"]["message"]
    assert "singlePodQPS" not in str(cluster.current(good)["status"])
    assert "create Deployment ns/good" in events_of(cluster, "good")
    assert "other" not in events_of(cluster, "good")
    assert cluster.current(good)["status"]["acceptedUID"] == cluster.current(good)["metadata"]["uid"]
    assert cluster.current(bad)["status"]["acceptedUID"] == "never"


def test_a_warning_goes_only_to_the_resource_that_it_is_about():
    warned = resource("Jaeger", "a", collector={"replicas": 3})
    plain = resource("Jaeger", "a-b")
    alone = OperatedCluster(warned, plain)
    expected = [alone.reconcile(body).status.get("warnings") for body in (warned, plain)]
    assert expected[0] != expected[1]
    together = OperatedCluster(warned, plain)
    together.reconcile_together(warned, plain)
    assert [together.current(body)["status"].get("warnings") for body in (warned, plain)] == expected


def test_consent_holds_only_for_the_resource_that_gives_it():
    first, second = webs("first", "second")
    cluster = OperatedCluster(first, second)
    cluster.annotate(first, f"daytwo.io/confirm-change={cluster.current(first)['metadata']['uid']}:1")
    started = cluster.task("start", Memory(), job=job_for(first, second))
    assert started["confirm_change"] == [Ref.of(first).handle]


def test_a_resource_that_adopts_is_sent_to_a_run_of_its_own():
    first, second = webs("first", "second")
    cluster = OperatedCluster(first, second)
    cluster.annotate(first, "daytwo.io/adopt=Service/ns/second")
    assert cluster.task("start", Memory(), job=job_for(first, second))["adopt"] == []
    assert cluster.reconcile_together(first, second) == {"first": "alone", "second": "waiting"}
    assert "status" not in cluster.current(first)


def test_of_two_that_want_the_same_port_only_the_first_is_written():
    first, rival = web(name="first"), web(name="rival")
    cluster = OperatedCluster(first, rival)
    assert cluster.reconcile_together(first, rival) == {"first": "waiting", "rival": "alone"}
    assert (bool(cluster.find("Service", "first")), cluster.find("Service", "rival")) == (True, None)


def test_a_crash_is_laid_at_nobodys_door_until_each_has_run_alone():
    bodies = webs("first", "second")
    cluster = OperatedCluster(*bodies)
    assert set(cluster.reconcile_together(*bodies, crashed=True).values()) == {"alone"}
    assert not any("phase" in cluster.current(body)["status"] for body in bodies)
    assert cluster.reconcile_together(bodies[0], crashed=True) == {"first": "refused"}
    assert "a step crashed" in cluster.current(bodies[0])["status"]["message"]


@pytest.mark.parametrize("label", ["", "daytwo.operators", "removed.daytwo-jaeger"])
def test_a_jaeger_is_labelled_with_the_installation_that_runs_it(label):
    traces = resource("Jaeger", labels={OPERATED_BY: label} if label else {})
    cluster = OperatedCluster(traces)
    cluster.reconcile(traces)
    assert labels_of(cluster.current(traces))[OPERATED_BY] == "home.daytwo-operator"
    cluster.playbook(traces)
    assert labels_of(cluster.current(traces))[OPERATED_BY] == "home.daytwo-operator"


@pytest.mark.parametrize(("watched", "is_left_to_it"), [(("ns",), True), (("elsewhere",), False)])
def test_a_jaeger_is_left_to_the_installation_in_its_label_while_that_serves_it(watched, is_left_to_it):
    traces = resource("Jaeger", labels={OPERATED_BY: "blue.daytwo-operator"})
    cluster = OperatedCluster(traces, Installation(image="x", namespace="blue", watched=watched).deployment())
    cluster.reconcile(traces)
    assert (cluster.writes == [] and "status" not in cluster.current(traces)) == is_left_to_it
    cluster.begin_to_delete(traces)
    assert cluster.reconcile(traces).lets_go != is_left_to_it


def test_the_sweep_is_made_in_a_namespace_that_is_watched():
    cluster = OperatedCluster(traces := resource("Jaeger"))
    cluster.reconcile(traces, **{"watch-namespace": ["ns", "a"]})
    assert Ref.of(cluster.find("SidecarSweep", "cluster")).namespace == "a"


def test_a_lease_that_another_run_holds_keeps_only_that_resource_waiting():
    bodies = webs(*"abcdefghijkl")
    spec = {"holderIdentity": "another", "leaseDurationSeconds": 15, "renewTime": "2999-01-01T00:00:00Z"}
    cluster = OperatedCluster(*bodies, LEASE.build("ns", "daytwo-elasticweb-c", spec=spec))
    cluster.reconcile_together(*bodies)
    assert [name for name in "abcdefghijkl" if not cluster.find("Deployment", name)] == ["c"]
    assert "another run" in cluster.current(bodies[2])["status"]["message"]


def test_what_a_run_made_before_it_was_ended_goes_with_the_resource():
    first, second = webs("first", "second")
    cluster, memory = OperatedCluster(first, second), Memory()
    started = cluster.task("start", memory, job=job_for(first, second), expects_work=True)
    cluster.task("elasticweb", memory, **started, wait_ready=False)
    cluster.begin_to_delete(first)
    assert (cluster.reconcile(first).lets_go, cluster.find("Deployment", "first")) == (True, None)


def test_a_resource_for_which_a_run_made_nothing_stays_unaccepted():
    first, second = webs("first", "second")
    in_the_way = manifest("v1", "Service", "other", spec={"ports": [{"nodePort": 31000}]})
    cluster = OperatedCluster(first, second, in_the_way)
    for _run in range(2):
        assert cluster.reconcile_together(first, second)["first"] == "refused"
        assert cluster.current(first)["status"]["acceptedUID"] == "never"


def test_a_finalizer_that_was_removed_is_put_back():
    cluster = OperatedCluster(shop := web())
    cluster.change(shop, metadata={"finalizers": ["example.com/other"]})
    cluster.reconcile(shop)
    assert cluster.current(shop)["metadata"]["finalizers"] == ["example.com/other", "daytwo.io/teardown"]
