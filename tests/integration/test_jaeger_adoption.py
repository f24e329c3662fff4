"""Taking instances over from the real Go operator, while it runs."""

import json

import pytest

from tests.integration import jaeger_support as support
from tests.integration.jaeger_support import containers, jaeger, on_opensearch, round_trip
from tests.integration.plan_check import play
from tests.integration.support import create, eventually, four_runs, get, install_schemas, names, ok, refusal, secret
from tests.lab import go_operator, images, lifecycle, stores
from tests.lab.playbooks import command, start
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
KINDS = "deployments,daemonsets,services,configmaps,serviceaccounts,cronjobs,jobs,hpa,ingresses"


def identities(namespace):
    return {
        (each["kind"], each["metadata"]["name"]): (
            each["metadata"]["uid"],
            *map(each.get("spec", {}).get, ("selector", "clusterIP", "replicas")),
        )
        for each in get(namespace, KINDS)["items"]
    }


def test_a_running_instance_is_adopted_and_outlives_its_crd(namespace):
    """Also jaeger-operator#2370: the operator's selectors hold the user's labels."""
    stores.serve("opensearch")
    install_schemas("jaeger")
    go_operator.start()
    storage = on_opensearch("adopted", **{"use-aliases": True})
    manifest = jaeger(
        namespace, strategy="production", labels={"team": "a"}, agent={"strategy": "DaemonSet"}, storage=storage
    )
    manifest["spec"]["ingress"] = {"enabled": True}
    create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}, manifest)
    eventually(lambda: get(namespace, "jaeger/traces")["status"]["phase"] == "Running", 120)
    trace_id = round_trip(manifest)
    kubectl("-n", namespace, "scale", "deploy/traces-collector", "--replicas=2")
    exported, before = get(namespace, "jaeger/traces"), identities(namespace)

    adopt = f"Jaeger/{namespace}/traces"
    for given in (manifest, exported):
        assert f"adopt={adopt}" in refusal(play("apply", manifests=[given]))
    plan = ok(play("apply", "--check", "--diff", manifests=[exported], adopt=adopt))
    assert (plan.writes, [each for each in plan.actions if each.startswith(("create", "delete"))]) == ([], [])
    assert "WARNING" not in plan.output
    start(command("apply", manifests=[exported], adopt=adopt)).read_until("adopt Deployment").kill(True)
    four_runs([exported], adopt=adopt)
    assert identities(namespace) == before
    assert list(containers(namespace, "traces-query")) == ["jaeger-query"]

    manifest["spec"]["labels"] = {"team": "b", "new": "label"}
    ok(play("apply", manifests=[manifest]))
    kubectl("delete", "crd", "jaegers.jaegertracing.io")
    assert "ownerReferences" not in json.dumps(get(namespace, KINDS))
    assert support.operations_in(manifest, trace_id) == ["checkout"]
    round_trip(manifest, "after")
    assert identities(namespace) == before
    ok(play("delete", manifests=[manifest]))
    assert names(namespace, KINDS) == ["default", "kube-root-ca.crt"]


def test_on_openshift_the_cookie_is_kept(namespace):
    lifecycle.up(images.IMAGES)
    install_schemas("openshift-route", "openshift-consolelink")
    install_schemas("jaeger")
    go_operator.start()
    create(*support.without_pods(namespace), manifest := jaeger(namespace))
    eventually(lambda: get(namespace, "deploy/traces") and get(namespace, "route/traces"))
    (flag,) = [each for each in containers(namespace, "traces")["oauth-proxy"]["args"] if "cookie-secret" in each]
    cookie = flag.partition("=")[2]
    check, real = four_runs([manifest], adopt=f"Jaeger/{namespace}/traces", wait_ready=False)
    assert secret(namespace, "traces-ui-oauth-proxy-cookie") == {"cookie-secret": cookie}
    assert cookie not in check.output + real.output + json.dumps(get(namespace, "deploy/traces"))
    assert "ownerReferences" not in json.dumps(get(namespace, f"{KINDS},routes"))
