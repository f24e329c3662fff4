"""The templates plan, apply and status, launched as AWX would."""

import json

import yaml

from tests.integration.awx_support import awx_for
from tests.integration.support import get, names, ok, web

TEXT = "{{ 6 * 7 }} {% raw %} $(id)"


def test_plan_apply_and_status_with_a_token_and_survey_answers(namespace, port, tmp_path):
    awx = awx_for(namespace, tmp_path, "rolebinding", "edit")
    shop = web(namespace, port, totalQPS=1)
    notes = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "notes"}, "data": {"text": TEXT}}
    pasted = {"manifests": yaml.safe_dump_all([shop, notes]), "target_namespace": namespace}

    plan = ok(awx.launch("daytwo plan", **pasted))
    assert "create Deployment shop" in plan.output
    assert names(namespace, "deployments,services,secrets,leases") == []
    assert get(namespace, "configmap/notes") is None

    real = ok(awx.plan_and_apply(**pasted, wait_timeout=60))
    assert [(each["name"], each["ready"]) for each in real.artifacts["daytwo_status"]] == [("shop", True)]
    assert get(namespace, "deploy/shop")["status"]["readyReplicas"] == 1
    assert get(namespace, "configmap/notes")["data"] == {"text": TEXT}
    assert awx.credential.token not in json.dumps(real.events)
    assert "Plan: nothing to change." in ok(awx.launch("daytwo plan", **pasted)).output

    (awx.project / "shop.yaml").write_text(yaml.safe_dump(shop))
    assert "1/1 pods, 500 of 1 QPS" in ok(awx.launch("daytwo status", manifests="shop.yaml")).output
    assert ok(awx.launch("daytwo status", manifests="shop.yaml", query="[0].realQPS")).artifacts["daytwo_query"] == 500
