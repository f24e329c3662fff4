"""The installer's authority, cert-manager in its place, and the webhooks that trust them."""

import base64
import time

import pytest

from plugins.module_utils._core.objects import decoded, encoded
from plugins.module_utils._engine.memory import Memory
from plugins.module_utils._kube.api_types import CRD
from plugins.module_utils._operator.install import x509
from plugins.module_utils._operator.install.cert_manager import CERTIFICATE, ISSUER
from tests.unit.operator.operated_cluster import OperatedCluster

AUTHORITY = "daytwo-operator-authority"
WEBHOOKS = ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration")
YEAR = 365 * 86400


class ReadyCluster(OperatedCluster):
    """CRDs are served and Deployments are ready as soon as they are written."""

    def __init__(self):
        self.after_write = lambda: None
        super().__init__()

    def add(self, body):
        if body["kind"] == CRD.kind:
            body = {**body, "status": {"conditions": [{"type": "Established", "status": "True"}]}}
        if body["kind"] == "Deployment":
            counts = dict.fromkeys(("replicas", "updatedReplicas", "readyReplicas", "availableReplicas"), 1)
            body = {**body, "status": {"observedGeneration": 1, **counts}}
        added = super().add(body)
        self.after_write()
        return added

    def install(self, **params):
        return self.task("operator_install", Memory(), image="x", namespace="ns", components=["jaeger"], **params)

    def webhook(self, kind=WEBHOOKS[0]):
        return self.find(kind, "ns-admission")["webhooks"][0]

    def trusted(self, kind=WEBHOOKS[0]):
        return x509.certificates_in(base64.b64decode(self.webhook(kind)["clientConfig"]["caBundle"]).decode())

    def signing(self):
        return x509.certificates_in(decoded(self.find("Secret", AUTHORITY))["authority.crt"])[0]


def actions(result):
    assert not result.get("failed"), result["msg"]
    return [f"{each['action']} {each['target']}" for each in result["plan"]]


def installed_as_planned(cluster, **params):
    planned = actions(cluster.install(check=True, **params))
    assert actions(cluster.install(**params)) == planned
    assert actions(cluster.install(**params)) == []
    return planned


@pytest.fixture
def cluster():
    cluster = ReadyCluster()
    installed_as_planned(cluster)
    return cluster


def pass_years(cluster, years):
    cluster.now = lambda: time.time() + years * YEAR


def test_both_webhooks_trust_the_authority_and_block_nothing_while_the_operator_is_down(cluster):
    for kind in WEBHOOKS:
        assert cluster.trusted(kind) == [cluster.signing()]
        assert cluster.webhook(kind)["failurePolicy"] == "Ignore"
    (rule,) = cluster.webhook()["rules"]
    assert (rule["resources"], rule["operations"]) == (["jaegers"], ["CREATE", "UPDATE"])


def test_the_webhooks_are_confined_to_the_watched_namespaces(cluster):
    assert "namespaceSelector" not in cluster.webhook()
    installed_as_planned(cluster, watch_namespaces=["ns"])
    assert cluster.webhook()["namespaceSelector"]["matchExpressions"][0]["values"] == ["ns"]


def test_an_authority_with_years_left_is_kept(cluster):
    pass_years(cluster, 7)
    assert actions(cluster.install()) == []


@pytest.mark.parametrize("years", [9, 11])
def test_an_authority_near_or_past_its_end_is_replaced_with_no_gap_in_trust(cluster, years):
    old = cluster.signing()
    is_trusted = []
    cluster.after_write = lambda: is_trusted.extend({old, cluster.signing()} <= {*cluster.trusted(k)} for k in WEBHOOKS)
    pass_years(cluster, years)
    assert installed_as_planned(cluster)[-1] == f"rotate Secret ns/{AUTHORITY}"
    assert is_trusted
    assert all(is_trusted)
    assert cluster.signing() != old
    assert decoded(cluster.find("Secret", AUTHORITY)).keys() == {"authority.crt", "authority.key"}


def test_a_replacement_that_was_stopped_goes_on_with_the_same_successor(cluster):
    successor = x509.new_authority(["a.ns.svc"], time.time())
    cluster.find("Secret", AUTHORITY)["data"] |= encoded({"next.crt": successor.certificate, "next.key": successor.key})
    installed_as_planned(cluster)
    assert cluster.signing() == successor.certificate


@pytest.mark.parametrize(
    "key", ["", "text", x509.new_authority(["a.ns.svc"], 0).key], ids=["none", "no key", "another"]
)
def test_an_authority_without_its_key_is_replaced(cluster, key):
    old = cluster.signing()
    cluster.find("Secret", AUTHORITY)["data"] |= encoded({"authority.key": key})
    assert f"replace Secret ns/{AUTHORITY}" in installed_as_planned(cluster)
    assert cluster.trusted() == [cluster.signing()] != [old]


def test_cert_manager_is_refused_where_it_is_not_served(cluster):
    assert "Install cert-manager" in cluster.install(certificates="cert-manager")["msg"]


def test_a_change_of_source_removes_what_the_other_needed(cluster):
    cluster.apis |= {(api.api_version, api.kind): api for api in (CERTIFICATE, ISSUER)}
    assert f"delete Secret ns/{AUTHORITY}" in installed_as_planned(cluster, certificates="cert-manager")
    assert "caBundle" not in cluster.webhook()["clientConfig"]
    assert "delete Certificate ns/daytwo-operator-tls" in installed_as_planned(cluster)


def test_uninstalling_removes_the_webhooks_first_and_the_authority_too(cluster):
    removals = actions(cluster.task("operator_uninstall", Memory(), check=True, namespace="ns"))
    assert removals[:3] == [*(f"delete {kind} ns-admission" for kind in WEBHOOKS), "stop Deployment ns/daytwo-operator"]
    assert f"delete Secret ns/{AUTHORITY}" in removals


def test_the_operator_cannot_be_given_another_name(cluster):
    assert "operator-name cannot be set" in cluster.install(settings={"operator-name": "daytwo-mine"})["msg"]
