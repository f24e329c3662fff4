"""Deleting by accident, under the real operator. These rules are the same for every kind, so cheap kinds show them."""

import json

import pytest

from tests.integration.jaeger_support import jaeger
from tests.integration.operator_support import (
    about,
    events,
    is_gone,
    reaches,
    status,
    submit,
    submit_past_admission,
    uid_of,
)
from tests.integration.plan_check import play
from tests.integration.support import eventually, get, names, ok, refusal, web
from tests.lab import operating, operator_image
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
SECOND = "second-operator"


@pytest.fixture(scope="module", autouse=True)
def operator(lab):
    operator_image.load()
    ok(operating.install(settings={"sweep-period": 600}, operator_components=["elasticweb", "jaeger"]))


def idle_web(namespace, port, **spec):
    return web(namespace, port, totalQPS=0, **spec)


def objects_in(namespace):
    found = (get(namespace, "deploy,svc,secrets") or {}).get("items", ())
    return {each["metadata"]["uid"] for each in found if "deletionTimestamp" not in each["metadata"]}


def running(manifest):
    submit(manifest)
    assert reaches(manifest)["acceptedUID"] == uid_of(manifest)
    return objects_in(manifest["metadata"]["namespace"])


def test_a_refused_resource_takes_nothing_that_a_playbook_made(namespace):
    traces = jaeger(namespace)
    ok(play("apply", manifests=traces))
    made = objects_in(namespace)
    with_a_slip = jaeger(namespace, version="one")
    theirs = jaeger(namespace)
    theirs["metadata"]["labels"] = {"jaegertracing.io/operated-by": "observability.jaeger-operator"}
    for refused in (with_a_slip, theirs):
        submit_past_admission(refused)
        reaches(refused, "Stalled")
        about(refused, "annotate", f"daytwo.io/confirm-delete={uid_of(refused)}")
        about(refused, "delete", "--timeout=60s")
        assert objects_in(namespace) == made
    assert "never accepted" in dict(events(traces))["Kept"]


def test_an_orphaning_deletion_keeps_all_and_the_next_resource_takes_it_over(namespace, port):
    made = running(shop := idle_web(namespace, port))
    first = uid_of(shop)
    about(shop, "delete", "--cascade=orphan", "--timeout=90s")
    assert (objects_in(namespace), names(namespace, "leases")) == (made, [])

    submit(shop)
    assert reaches(shop)["acceptedUID"] == uid_of(shop) != first
    kubectl("-n", namespace, "delete", "secret/daytwo-elasticweb-shop")
    about(shop, "delete", "--cascade=foreground", "--timeout=60s")
    assert objects_in(namespace) == set()


def test_an_orphaning_deletion_is_honoured_after_the_operator_was_away(namespace, port):
    made = running(shop := idle_web(namespace, port))
    kubectl("-n", operating.NAMESPACE, "scale", f"deploy/{operating.NAME}", "--replicas=0")
    eventually(lambda: not names(operating.NAMESPACE, "pods"))
    about(shop, "delete", "--cascade=orphan", "--wait=false")
    eventually(lambda: get(namespace, "elasticweb/shop")["metadata"]["finalizers"] == ["daytwo.io/teardown"])
    kubectl("-n", operating.NAMESPACE, "scale", f"deploy/{operating.NAME}", "--replicas=1")
    eventually(lambda: is_gone(shop), 120)
    assert objects_in(namespace) == made


def test_a_prune_stops_at_a_release_that_is_not_understood_and_takes_only_what_left_the_set(namespace, port):
    def labelled(manifest):
        return {**manifest, "metadata": {**manifest["metadata"], "labels": {"set": "shop"}}}

    shop, till = labelled(idle_web(namespace, port)), labelled(idle_web(namespace, port + 500, name="till"))
    pruning = ["-n", namespace, "--prune", "-l", "set=shop", "--prune-allowlist=elasticweb.daytwo.io/v1/ElasticWeb"]
    running(shop)
    made = running(till)
    about(till, "annotate", "daytwo.io/release=yes")
    submit(shop, flags=[*pruning, "--wait=false"])
    eventually(lambda: "DeletionBlocked" in dict(events(till)))
    assert ('"true" or "false"' in status(till)["message"], objects_in(namespace)) == (True, made)
    about(till, "annotate", "--overwrite", "daytwo.io/release=false")
    eventually(lambda: is_gone(till))
    assert names(namespace, "deploy,svc") == ["shop", "shop"]
    eventually(lambda: names(namespace, "leases") == [f"daytwo-dependant-{uid_of(shop)}"])


def test_an_object_is_adopted_only_when_its_owner_offers_it(namespace, port):
    shop = idle_web(namespace, port)
    shop["metadata"]["annotations"] = {"daytwo.io/adopt": f"Service/{namespace}/shop"}
    kubectl("create", "namespace", namespace)
    kubectl("-n", namespace, "create", "service", "clusterip", "shop", "--tcp=8080")
    theirs = get(namespace, "service/shop")
    submit(shop)
    mark = reaches(shop, "Stalled")["message"].split()[-1]
    about(shop, "delete", "--timeout=60s")
    assert get(namespace, "service/shop") == theirs
    kubectl("-n", namespace, "annotate", "service/shop", mark)
    running(shop)
    assert get(namespace, "service/shop")["metadata"]["labels"]["daytwo.io/kind"] == "ElasticWeb"


def test_a_namespace_with_no_keys_in_it_goes_and_an_event_says_so(namespace, port):
    running(idle_web(namespace, port))
    kubectl("delete", "namespace", namespace, "--timeout=90s")
    said = [each["message"] for each in get(operating.NAMESPACE, "events")["items"] if each["reason"] == "Kept"]
    assert [text for text in said if f"the namespace {namespace} is being deleted" in text]


def test_a_second_installation_must_not_overlap_and_its_removal_leaves_the_first_alone(namespace, port):
    running(shop := idle_web(namespace, port))
    overlapping = operating.install(operator_namespace=SECOND, operator_components=["jaeger"])
    assert "already serves Jaeger" in refusal(overlapping)
    ok(operating.install(operator_namespace=SECOND, operator_components=["opsmanager"]))
    ok(play("operator_uninstall", operator_namespace=SECOND))
    assert get(namespace, "elasticweb/shop")["metadata"]["finalizers"] == ["daytwo.io/teardown"]
    assert names(operating.NAMESPACE, "sidecarsweeps") == ["cluster"]
    assert (bool(get("", "crd", "opsmanagers.mongodb.com")), bool(get("", "namespace", SECOND))) == (True, True)
    assert status(shop)["phase"] == "Ready"


def test_deleting_a_crd_leaves_the_workloads():
    def deployments():
        found = json.loads(kubectl("get", "deploy", "-A", "-l", "daytwo.io/kind=ElasticWeb", "-o", "json"))["items"]
        return {each["metadata"]["uid"] for each in found}

    running(idle_web("last", 31900))
    before = deployments()
    kubectl("delete", "crd", "elasticwebs.elasticweb.daytwo.io", "--timeout=120s")
    assert deployments() == before
