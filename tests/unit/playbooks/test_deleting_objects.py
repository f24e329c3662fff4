import pytest

from plugins.module_utils._core.objects import encoded, merged
from plugins.module_utils._engine.safety.consent import DELETE, Consent
from plugins.module_utils._engine.safety.destruction import Destroy
from plugins.module_utils._kube import destruction_guard
from plugins.module_utils._playbooks import delete_objects
from plugins.module_utils._playbooks.apply_objects import ApplyObjects
from plugins.module_utils._playbooks.delete_objects import DeleteObjects
from tests.unit.support.applying_cluster import ApplyingCluster
from tests.unit.support.small_cluster import manifest

LOGIN = manifest("v1", "Secret", "login", stringData={"password": "sesame"})
WIDGET = manifest("example.com/v1", "Widget", "one", spec={"size": 1})
CLAIM = manifest("v1", "PersistentVolumeClaim", "data")


def applied(*bodies):
    cluster = ApplyingCluster()
    for body in bodies:
        cluster.serve(body)
    assert cluster.run(ApplyObjects(), list(bodies))["changed"]
    return cluster


def deleted(cluster, *bodies, **variables):
    result = cluster.run(DeleteObjects(), list(bodies), **variables)
    assert "failed" not in result, result
    return [line["target"] for line in result["plan"]]


def owned_by(owner, body):
    reference = {key: owner[key] for key in ("apiVersion", "kind")}
    reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
    return merged(body, {"metadata": {"ownerReferences": [reference]}})


@pytest.mark.parametrize(
    "holder",
    [
        manifest("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "one"),
        manifest("kafka.strimzi.io/v1beta2", "KafkaTopic", "one"),
        manifest("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "one"),
        merged(WIDGET, {"spec": {"nodes": [{"volumeClaimTemplate": {}}]}}),
        merged(WIDGET, {"metadata": {"finalizers": ["example.com/bucket"]}}),
    ],
    ids=lambda body: body["kind"],
)
def test_a_custom_resource_with_data_and_the_secret_beside_it_go_only_by_name(holder):
    cluster, handle = applied(holder, LOGIN), f"{holder['kind']}/ns/one"
    assert deleted(cluster, holder, LOGIN, confirm_delete=["Widget/other/one"]) == []
    assert any(f"add -e confirm_delete={handle}" in line for line in cluster.said)
    assert deleted(cluster, holder, LOGIN, confirm_delete=[handle]) == [f"{holder['kind']} ns/one", "Secret ns/login"]


def test_an_owner_is_kept_however_far_down_its_claim_is():
    cluster = applied(WIDGET)
    members = cluster.add(owned_by(cluster.find("Widget", "one"), manifest("apps/v1", "StatefulSet", "members")))
    cluster.add(owned_by(members, CLAIM))
    assert deleted(cluster, WIDGET) == []
    assert "PersistentVolumeClaim ns/data would go with it" in cluster.said[-1]
    cluster.remove("PersistentVolumeClaim", "data")
    assert deleted(cluster, WIDGET) == ["Widget ns/one"]


def test_what_makes_a_secret_stays_with_the_claims():
    maker = manifest("bitnami.com/v1alpha1", "SealedSecret", "login")
    cluster = applied(maker, CLAIM)
    assert deleted(cluster, maker, CLAIM, confirm_delete=["PersistentVolumeClaim/ns/data"]) == []


def test_a_secret_is_kept_if_the_manifests_could_not_bring_it_back():
    cluster = applied(LOGIN)
    cluster.find("Secret", "login")["data"] |= encoded({"generated": "only here"})
    assert deleted(cluster, LOGIN) == []
    assert deleted(cluster, LOGIN, confirm_delete=["Secret/ns/login"]) == ["Secret ns/login"]


def test_what_may_not_be_read_keeps_secrets_and_custom_resources():
    plain = manifest("v1", "ConfigMap", "plain")
    cluster = applied(WIDGET, LOGIN, plain)
    cluster.forbidden = ["persistentvolumeclaims"]
    assert deleted(cluster, WIDGET, LOGIN, plain) == ["ConfigMap ns/plain"]


def test_a_secret_passes_the_destruction_guard(monkeypatch):
    cluster = applied(LOGIN)
    monkeypatch.setattr(
        cluster, "delete", lambda *_body, **_options: destruction_guard.require_allowed("delete a Secret")
    )
    assert deleted(cluster, LOGIN) == ["Secret ns/login"]


def test_a_long_run_looks_again_before_it_deletes_a_secret(monkeypatch):
    plain = manifest("v1", "ConfigMap", "plain")
    cluster = applied(LOGIN, plain)
    monkeypatch.setattr(delete_objects, "FRESH_SECONDS", 0)
    cluster.on_read = lambda _path: cluster.find("ConfigMap", "plain") or cluster.add(CLAIM)
    assert deleted(cluster, LOGIN, plain) == ["ConfigMap ns/plain"]


def test_a_plan_deletes_the_secret_whose_data_an_earlier_step_would_have_deleted():
    cluster = applied(LOGIN)
    claim = cluster.add(CLAIM)
    assert deleted(cluster, LOGIN, check=True) == []

    class AfterATeardown(DeleteObjects):
        def run(self, context):
            context.foresee_gone("ns", Destroy.of_object(claim, Consent(DELETE, "it", True)).removes)
            return super().run(context)

    plan = cluster.run(AfterATeardown(), [LOGIN], check=True)["plan"]
    assert [each["target"] for each in plan] == ["Secret ns/login"]
