"""The installer against a real API server, from the last release on. Each test goes on from the one before."""

import base64
import json
import time

import pytest

from plugins.module_utils._core.objects import encoded
from plugins.module_utils._operator.install import x509
from plugins.module_utils._operator.install.deployment import Installation
from tests.integration.jaeger_support import jaeger
from tests.integration.operator_support import about, pod_uids, reaches, status, submit
from tests.integration.plan_check import play
from tests.integration.support import eventually, get, names, ok, playbooks_of, refusal, secret, web
from tests.lab import images, operating, operator_image
from tests.lab.processes import kubectl

pytestmark = pytest.mark.long
RELEASED = "7fd1375"
SHOP = web("shop", 31810)
TRACES = jaeger("shop")
AUTHORITY = "daytwo-operator-authority"
WEBHOOKS = "validatingwebhookconfigurations,mutatingwebhookconfigurations"


def install_as_planned(**variables):
    plan, run = (
        ok(operating.install("--check", "--diff", **variables)),
        ok(operating.install("-vvv", "--diff", **variables)),
    )
    assert (plan.writes, sorted(plan.actions)) == ([], sorted(run.actions))
    assert ok(operating.install(**variables)).writes == []
    return run


def calls_to_validate():
    """Counts by the API server's own metrics."""
    lines = kubectl("get", "--raw=/metrics").splitlines()
    counter = "apiserver_admission_webhook_admission_duration_seconds_count"
    return sum(float(line.split()[-1]) for line in lines if line.startswith(counter) and "validate.daytwo.io" in line)


def test_an_installation_of_the_last_release_moves_over_and_no_workload_restarts(tmp_path):
    released = playbooks_of(RELEASED, tmp_path)
    image = operator_image.load(tmp_path / "ansible_collections/daytwo/operators", "localhost/lab/daytwo-operator:0")
    settings = {"variables": {"image_overrides": images.overrides()}}
    ok(released("operator_install", operator_image=image, operator_settings=settings))
    submit(SHOP, TRACES)
    for manifest in (SHOP, TRACES):
        reaches(manifest, seconds=180)
    before = pod_uids("shop")

    operator_image.load()
    run = install_as_planned()
    key = secret(operating.NAMESPACE, AUTHORITY)["authority.key"]
    assert key.splitlines()[1] not in run.output
    assert encoded({"key": key})["key"][40:100] not in run.output

    # An edit that needs no new pod shows when the new operator has been through each.
    about(SHOP, "patch", "--type=merge", '--patch={"spec": {"totalQPS": 900}}')
    about(TRACES, "patch", "--type=merge", '--patch={"spec": {"ingress": {"enabled": false}}}')
    for manifest in (SHOP, TRACES):
        eventually(lambda manifest=manifest: status(manifest)["observedGeneration"] == 2, 120)
        reaches(manifest)
    assert pod_uids("shop") == before


def test_the_api_server_sends_only_the_updates_that_matter():
    before = calls_to_validate()
    about(SHOP, "patch", "--type=json", '--patch=[{"op": "add", "path": "/metadata/finalizers/-", "value": "a.io/b"}]')
    about(SHOP, "patch", "--type=json", '--patch=[{"op": "remove", "path": "/metadata/finalizers/1"}]')
    assert calls_to_validate() == before
    about(SHOP, "label", "team=shop")
    about(SHOP, "annotate", "example.com/team=shop")
    about(SHOP, "patch", "--type=merge", '--patch={"spec": {"totalQPS": 950}}')
    assert calls_to_validate() == before + 3


def test_an_authority_near_its_end_is_replaced_and_stays_trusted():
    nine_years_ago = time.time() - 9 * 365 * 86400
    old = x509.new_authority(Installation(image="").hostnames, nine_years_ago)
    content = {"stringData": {"authority.crt": old.certificate, "authority.key": old.key}}
    kubectl("-n", operating.NAMESPACE, "patch", "secret", AUTHORITY, "--patch", json.dumps(content))
    pods = pod_uids(operating.NAMESPACE)

    assert install_as_planned().says("the new authority takes over")
    new, kept = x509.certificates_in(secret(operating.NAMESPACE, AUTHORITY)["authority.crt"])
    assert kept == old.certificate
    for configuration in get("", WEBHOOKS)["items"]:
        bundle = base64.b64decode(configuration["webhooks"][0]["clientConfig"]["caBundle"]).decode()
        assert set(x509.certificates_in(bundle)) == {new, kept}
    assert pod_uids(operating.NAMESPACE) == pods


def test_cert_manager_is_refused_where_there_is_none():
    assert "Install cert-manager" in refusal(operating.install(operator_certificates="cert-manager"))


def test_uninstalling_leaves_no_webhook_and_no_key():
    before = pod_uids("shop")
    run = ok(play("operator_uninstall"))
    assert all("WebhookConfiguration" in action for action in run.actions[:2])
    assert names("", WEBHOOKS) == names(operating.NAMESPACE, "secrets") == []
    assert pod_uids("shop") == before
