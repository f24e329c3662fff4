"""The operator's playbook, started as watches.yaml says. The long tests have the real ansible-operator start it."""

import yaml

from tests.integration.operator_support import about, events, status, submit
from tests.integration.plan_check import play
from tests.integration.support import eventually, names, ok, web
from tests.lab.layout import CHECKOUT
from tests.lab.processes import kubectl

(WATCH,) = [each for each in yaml.safe_load((CHECKOUT / "watches.yaml").read_text()) if each["kind"] == "ElasticWeb"]
SETTINGS = {
    **{f"{name}_period": 60 for name in ("resync", "heal", "sweep")},
    "watch_namespaces": [],
    "shared_namespaces": [],
    "sweep_namespace": "",
    "own_namespace": "default",
    "otlp_endpoint": "",
}


def reconcile(manifest, **variables):
    given = {**WATCH["vars"], "ansible_operator_meta": manifest["metadata"], "daytwo_settings": SETTINGS, **variables}
    return play(CHECKOUT / WATCH["playbook"], **given)


def is_true(manifest, condition):
    return {each["type"]: each["status"] for each in status(manifest)["conditions"]}.get(condition) == "True"


def test_a_resource_gets_its_status_a_rival_is_refused_and_a_deletion_cleans_up(namespace, port, tmp_path):
    kubectl("create", f"--filename={CHECKOUT}/config/crd/elasticwebs.yaml")
    kubectl("wait", "--for=condition=Established", "crd", "--all")
    shop, rival = web(namespace, port), web(namespace, port, name="rival")
    shop["metadata"]["finalizers"] = [WATCH["finalizer"]["name"]]
    submit(shop, rival)
    ok(reconcile(shop))
    assert is_true(shop, "Reconciling")
    eventually(lambda: ok(reconcile(shop)) and is_true(shop, "Ready"))
    assert (status(shop)["realQPS"], ok(reconcile(shop)).writes) == (1000, [])
    assert any(f"create Deployment {namespace}/shop" in text for _reason, text in events(shop))

    ok(reconcile(rival))
    assert is_true(rival, "Stalled")
    assert f"node port {port} is taken" in status(rival)["message"]

    about(shop, "delete", "--wait=false")
    # A step that cannot even be started. Ansible calls that unreachable, which ansible-operator takes for no failure.
    (tmp_path / "file").touch()
    elsewhere = {"ansible_python_interpreter": "/usr/bin/python3", "ansible_remote_tmp": f"{tmp_path}/file/tmp"}
    cut_off = reconcile(shop, **WATCH["finalizer"]["vars"], **elsewhere, ansible_pipelining=False)
    assert (cut_off.says("UNREACHABLE"), cut_off.says("the deletion is not finished")) == (True, True), cut_off.output
    assert "the teardown did not run" in status(shop)["message"]
    eventually(lambda: not reconcile(shop, **WATCH["finalizer"]["vars"]).failed)
    assert names(namespace, "deployments,services") == []
