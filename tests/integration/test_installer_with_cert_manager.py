"""The webhooks with a certificate from the real cert-manager. Each test goes on from the one before."""

import os

import pytest
import yaml

from tests.integration.operator_support import submit
from tests.integration.plan_check import play
from tests.integration.support import eventually, get, names, ok, secret, web
from tests.lab import brought_images, operating, operator_image
from tests.lab.layout import CHECKOUT
from tests.lab.processes import LabError, kubectl

MANIFEST = os.environ.get("DAYTWO_CERT_MANAGER_MANIFEST")
HAS_IMAGES = all(
    brought_images.of_repository(f"quay.io/jetstack/cert-manager-{part}")
    for part in ("controller", "webhook", "cainjector")
)
pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not HAS_IMAGES, reason="DAYTWO_LAB_IMAGES lacks the three images of cert-manager"),
    pytest.mark.skipif(not MANIFEST, reason="DAYTWO_CERT_MANAGER_MANIFEST is not set, so it cannot be installed"),
]
WEBHOOKS = "validatingwebhookconfigurations,mutatingwebhookconfigurations"
OURS = "--selector=app.kubernetes.io/part-of=daytwo-operator"


def is_refused_at_admission(namespace):
    """The schema takes this name, which no Service could have. A webhook that is not trusted lets it pass."""
    try:
        submit(web(namespace, 31830, name="1.shop"), flags=["--dry-run=server"])
    except LabError as error:
        return '"validate.daytwo.io" denied' in str(error)
    return False


def cert_manager_answers():
    metadata = {"name": "probe", "namespace": "default"}
    issuer = {"apiVersion": "cert-manager.io/v1", "kind": "Issuer", "metadata": metadata, "spec": {"selfSigned": {}}}
    return submit(issuer, flags=["--dry-run=server"])


def test_the_api_server_trusts_the_installers_authority():
    kubectl("create", "--filename", MANIFEST)
    operator_image.load()
    ok(operating.install())
    eventually(lambda: is_refused_at_admission("shop"), 20)


def test_cert_manager_takes_its_place():
    eventually(cert_manager_answers, 120)
    plan = ok(operating.install("--check", operator_certificates="cert-manager"))
    run = ok(operating.install(operator_certificates="cert-manager"))
    assert sorted(plan.actions) == sorted(run.actions)
    eventually(lambda: is_refused_at_admission("shop"))
    assert names(operating.NAMESPACE, "secrets") == ["daytwo-operator-ca", "daytwo-operator-tls"]
    assert ok(operating.install(operator_certificates="cert-manager")).writes == []


def test_a_renewal_leaves_what_the_api_server_trusts_as_it_is():
    def trusted():
        return [each["webhooks"][0]["clientConfig"]["caBundle"] for each in get("", WEBHOOKS, OURS)["items"]]

    before, certificate = trusted(), secret(operating.NAMESPACE, "daytwo-operator-tls")["tls.crt"]
    kubectl("-n", operating.NAMESPACE, "delete", "secret", "daytwo-operator-tls")
    eventually(lambda: secret(operating.NAMESPACE, "daytwo-operator-tls")["tls.crt"] != certificate)
    assert trusted() == before
    assert is_refused_at_admission("shop")


def test_uninstalling_takes_what_cert_manager_made():
    ok(play("operator_uninstall"))
    assert names(operating.NAMESPACE, "secrets,certificates,issuers") == []


@pytest.mark.parametrize(("variant", "serves_shop"), [("default", True), ("namespaced", False)])
def test_the_overlay_with_webhooks_refuses_a_bad_resource_where_it_serves(variant, serves_shop, tmp_path):
    (tmp_path / "config").symlink_to(CHECKOUT / "config")
    repository, _colon, tag = operator_image.NAME.partition(":")
    image = {"name": "registry.example.com/daytwo-operator", "newName": repository, "newTag": tag}
    overlay = {"resources": [f"config/{variant}-webhooks"], "images": [image]}
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
    kubectl("apply", "--server-side", "--force-conflicts", "--kustomize", str(tmp_path))
    eventually(lambda: is_refused_at_admission(operating.NAMESPACE), 120)
    assert is_refused_at_admission("shop") == serves_shop
    kubectl("delete", "--cascade=foreground", "--kustomize", str(tmp_path))
