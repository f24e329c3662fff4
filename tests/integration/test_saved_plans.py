"""Saved plans, sets, history and the whole-component roles on a real API server, with the lightest kind."""

import json

import pytest
import yaml

from tests.integration.plan_check import AS_MODULE, in_both_modes, play
from tests.integration.support import eventually, get, kubeconfig_of, names, ok, refusal, web
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl


def notes(name="notes", text="first"):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"text": text}}


def test_a_user_of_one_namespace_plans_applies_rolls_back_and_prunes(namespace, port, tmp_path):
    kubectl("create", "namespace", namespace)
    place = {"kubeconfig": kubeconfig_of(namespace, "edit", tmp_path)}
    team = {**place, "target_namespace": namespace, "manifest_set": "team", "prune": True}
    file = tmp_path / "plan.json"
    shop = f"ElasticWeb/{namespace}/shop"
    first = ok(play("apply", manifests=[notes(), web(namespace, port, totalQPS=1)], **team))
    assert ("Cluster: https://" in first.output, first.output.count("skipping")) == (True, 1)

    edited = [notes(text="{{ 6 * 7 }}"), web(namespace, port, totalQPS=600)]
    (manifests := tmp_path / "manifests.yaml").write_text(yaml.safe_dump_all(edited))
    plan = ok(play("plan", manifests=manifests, dest=[file], **team, **AS_MODULE))
    assert plan.says("spec.replicas: 1 -> 2")
    kubectl("-n", namespace, "patch", "service/shop", "-p", '{"spec": {"selector": {"app": "other"}}}')
    stale = play("apply", manifests=manifests, plan_file=file, **team)
    assert f"repair Service {namespace}/shop" in refusal(stale, writes_nothing=False)
    assert all("dryRun=All" in write.uri for write in stale.writes), stale.writes

    ok(play("plan", manifests=manifests, dest=[file], **team))
    ok(play("apply", manifests=manifests, plan_file=file, **team, **AS_MODULE))
    assert get(namespace, "configmap/notes")["data"] == {"text": "{{ 6 * 7 }}"}

    assert ok(play("history", resource=shop, **place, **AS_MODULE)).says("spec.totalQPS: 1 -> 600")
    ok(in_both_modes("rollback", resource=shop, revision=1, **place))
    assert get(namespace, "deployment/shop")["spec"]["replicas"] == 1
    assert ok(play("status", target_namespace=namespace, **place, **AS_MODULE)).says("1/1 pods")

    ok(play("apply", manifests=notes(), **team))
    assert names(namespace, "deployments,services") == []
    eventually(lambda: names(namespace, "secrets") == [])


def test_a_whole_component_role_runs_in_a_users_own_playbook(namespace, tmp_path):
    instance = {"apiVersion": "jaegertracing.io/v1", "kind": "Jaeger", "metadata": {"name": "traces"}}
    variables = {"manifests": [notes(), instance], "target_namespace": namespace, "wait_ready": False}
    roles = [{"role": f"daytwo.operators.{name}"} for name in ("ceph", "jaeger", "opsmanager")]
    playbook = tmp_path / "site.yml"
    playbook.write_text(json.dumps([{"hosts": "localhost", "gather_facts": False, "vars": variables, "roles": roles}]))
    run = ok(play(playbook))
    assert run.says(f"Jaeger {namespace}/traces is left out, since it is not for the role ceph")
    assert (names(namespace, "deployments"), get(namespace, "configmap/notes")["data"]) == (
        ["traces"],
        {"text": "first"},
    )


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"confirm_wipe": ["node-1:sdb"]}, "confirm_wipe holds for one cluster"),
        ({"ceph_state": "absent"}, "the role ceph only applies"),
        ({"prune": True}, "would not heed prune"),
        ({"target_namspace": "a"}, "did you mean target_namespace"),
    ],
)
def test_a_whole_component_role_refuses_what_the_playbooks_refuse(tmp_path, variables, message):
    playbook = tmp_path / "site.yml"
    site = {"hosts": "all", "connection": "local", "gather_facts": False, "roles": ["daytwo.operators.ceph"]}
    playbook.write_text(json.dumps([site]))
    run = start(command(playbook, "-i", "east,west", manifests=[notes()], **variables)).finish()
    assert message in refusal(run)


def test_a_failures_last_lines_are_its_cause(namespace, port):
    run = play("apply", manifests=[web(namespace, port), web(namespace, 80, "second")], wait_ready=False)
    last_line = run.output.partition("\nPLAY RECAP")[0].strip().splitlines()[-1]
    assert json.loads(last_line.partition("FAILED! => ")[2]).keys() == {"changed", "msg"}
    assert f"ElasticWeb {namespace}/second" in last_line
