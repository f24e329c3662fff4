"""The operator as a pod under its own roles, with ElasticWeb and Jaeger. Each test goes on from the one before."""

import json
import time

import pytest

from tests.integration.jaeger_support import address, application, containers, jaeger, round_trip
from tests.integration.operator_support import (
    about,
    events,
    is_gone,
    kinds_of_owners,
    look_again_writes_nothing,
    pod_uids,
    reaches,
    settle,
    status,
    submit,
)
from tests.integration.plan_check import in_both_modes, play
from tests.integration.support import create, eventually, fetch, get, names, ok, open_schema, web
from tests.lab import operating, operator_image
from tests.lab.layout import NODES
from tests.lab.processes import LabError, kubectl

SHOP = web("shop", 31800)
TRACES = jaeger("tracing")
SETTINGS = {
    "sweep-period": 10,
    "shared-namespaces": ["tracing"],
    "tracing-enabled": True,
    "otlp-endpoint": "http://traces-collector.tracing:4318",
}


def install(*arguments, traced=False, **variables):
    return operating.install(*arguments, settings=SETTINGS | {"tracing-enabled": traced}, **variables)


def test_the_installer_leaves_another_operators_crd_and_runs_a_pod_that_is_not_root():
    operator_image.load()
    create(open_schema("objectbucket.io", "ObjectBucketClaim", "objectbucketclaims"))
    theirs = eventually(lambda: get("", "crd", "objectbucketclaims.objectbucket.io"))["spec"]
    kubectl("create", "namespace", operating.NAMESPACE)
    kubectl("label", "namespace", operating.NAMESPACE, "pod-security.kubernetes.io/enforce=restricted")
    plan, run = ok(install("--check")), ok(install())
    assert (plan.writes, sorted(plan.actions)) == ([], sorted(run.actions))
    assert run.says("ObjectBucketClaim is not watched")
    assert get("", "crd", "objectbucketclaims.objectbucket.io")["spec"] == theirs
    assert ok(install()).changed == 0
    assert kubectl("-n", operating.NAMESPACE, "exec", f"deploy/{operating.NAME}", "--", "id", "-u") == "1001\n"


def test_a_resource_gets_ready_and_follows_an_edit_and_a_deleted_child():
    submit(SHOP)
    assert (reaches(SHOP)["realQPS"], status(SHOP)["observedGeneration"]) == (1000, 1)
    assert eventually(lambda: fetch(f"http://{NODES['node-1'].address}:31800")) == "Hello from the lab\n"
    assert about(SHOP, "get", "--no-headers").split()[:4] == ["shop", "Ready", "1000", "800"]
    submit(web("shop", 31800, totalQPS=1200))
    assert reaches(SHOP)["realQPS"] == 1500
    settle()
    kubectl("-n", "shop", "delete", "service/shop")
    eventually(lambda: get("shop", "service/shop"), 30)
    assert any("update Deployment shop/shop" in text for reason, text in events(SHOP) if reason == "Changed")
    assert kinds_of_owners("shop") == {"Secret"}


def test_the_api_server_refuses_what_the_declaration_does():
    pool = {"apiVersion": "ceph.rook.io/v1", "kind": "CephBlockPool", "metadata": SHOP["metadata"]}
    for manifest, complaint in (
        (web("shop", 31800, singlePodQPS=0), "greater than or equal to 1"),
        (web("shop", 31800, totalQSP=5), "unknown field .*totalQSP"),
        ({**pool, "spec": {"replicated": {"size": 1, "requireSafeReplicaSize": True}}}, "loses data"),
        ({**pool, "spec": {}}, "either replicated.size or erasureCoded"),
    ):
        with pytest.raises(LabError, match=complaint):
            submit(manifest)


def test_admission_refuses_with_the_playbooks_message():
    misspelt = jaeger("shop", allInOne={"options": {"log-levl": "debug"}})
    with pytest.raises(LabError, match=r"denied the request.*did you mean 'log-level'"):
        submit(misspelt)
    assert is_gone(misspelt)


def test_a_refused_spec_says_why_and_rests():
    rival = web("shop", 31800, name="rival")
    submit(rival)
    assert "node port 31800 is taken by Service shop/shop" in reaches(rival, "Stalled")["message"]
    settle()
    before = operating.total("controller_runtime_reconcile_total")
    time.sleep(8)
    assert operating.total("controller_runtime_reconcile_total") == before
    about(rival, "delete", "--timeout=60s")


def test_templates_and_ansible_keys_in_a_resource_do_nothing():
    template = "{{ lookup('pipe', 'touch /tmp/evaluated') }}"
    marked = jaeger("tracing", annotations={"example.com/note": template}, ansible_connection="ssh", wait_ready=True)
    submit(marked, flags=["--validate=false"])
    assert (reaches(TRACES)["phase"], get("tracing", "jaeger/traces")["spec"].keys()) == ("Running", {"annotations"})
    assert (
        get("tracing", "deploy/traces")["spec"]["template"]["metadata"]["annotations"]["example.com/note"] == template
    )
    assert "evaluated" not in kubectl("-n", operating.NAMESPACE, "exec", f"deploy/{operating.NAME}", "--", "ls", "/tmp")
    round_trip(TRACES)


def test_one_sweep_gives_its_sidecar_to_a_deployment_whose_namespace_begins_to_ask():
    submit(application("stall", "till"))
    kubectl("annotate", "namespace", "stall", "sidecar.jaegertracing.io/inject=true")
    eventually(lambda: "jaeger-agent" in containers("stall", "till"), 60)
    assert names(operating.NAMESPACE, "sidecarsweeps") == ["cluster"]


def test_converged_resources_cause_no_write():
    eventually(lambda: any("stall/till" in each["message"] for each in get(operating.NAMESPACE, "events")["items"]))
    look_again_writes_nothing(SHOP, TRACES)


def test_the_queries_of_jaegers_manual_find_their_metrics():
    metrics = operating.metrics()
    assert metrics['controller_runtime_reconcile_total{controller="jaeger-controller",result="success"}'] > 0
    assert metrics['controller_runtime_reconcile_total{controller="elasticweb-controller",result="error"}'] > 0
    of_the_queue = {key.partition("{")[0] for key in metrics if 'name="jaeger-controller"' in key}
    wanted = ("retries_total", "depth", "unfinished_work_seconds", "work_duration_seconds_bucket")
    assert {f"workqueue_{name}" for name in wanted} <= of_the_queue


def test_a_resource_goes_from_playbook_to_operator_and_back_with_no_restart():
    handed = web("handed", 31801, totalQPS=1)
    ok(play("apply", manifests=handed))
    pods = pod_uids("handed")
    submit(handed)
    reaches(handed)
    about(handed, "annotate", "daytwo.io/release=true")
    about(handed, "delete", "--timeout=60s")
    assert (ok(play("apply", manifests=handed)).changed, pod_uids("handed")) == (0, pods)


def test_a_new_pod_sends_spans_and_finishes_a_deletion():
    ok(install(traced=True))
    about(SHOP, "delete", "--timeout=120s")
    assert names("shop", "deploy,svc,secrets") == []

    def operations():
        found = json.loads(fetch(f"{address(TRACES, 'query', 16686)}/api/traces?service={operating.NAME}"))["data"]
        return {span["operationName"] for trace in found for span in trace["spans"]}

    eventually(lambda: {"reconcile ElasticWeb", "elasticweb"} <= operations())


def test_the_uninstaller_leaves_workloads_and_lets_resources_be_deleted():
    pods = pod_uids("tracing")
    ok(in_both_modes("operator_uninstall"))
    assert not [name for name in names("", "clusterroles,clusterrolebindings") if operating.NAMESPACE in name]
    assert names(operating.NAMESPACE, "deploy,pods,roles,sidecarsweeps") == []
    about(TRACES, "delete", "--timeout=10s")
    assert (is_gone(TRACES), pod_uids("tracing")) == (True, pods)
    assert ok(play("operator_uninstall")).changed == 0


def test_the_installer_does_the_same_as_an_ordinary_module():
    assert ok(in_both_modes("operator_install", operator_image=operator_image.NAME)).changed
    assert ok(play("operator_install", operator_image=operator_image.NAME)).changed == 0
