"""What the Go operator made is left alone, or taken over as it is."""

import pytest

from plugins.module_utils._core.objects import decoded, merged
from plugins.module_utils._jaeger import names
from tests.unit.jaeger.cluster import HANDLE, RECORD, JaegerCluster, jaeger

OWNER = {"apiVersion": "jaegertracing.io/v1", "kind": "Jaeger", "name": "j"}
OTHER_MANAGER = {"manager": "kubectl", "operation": "Update", "fieldsV1": {"f:status": {}}}


def made_by_the_go_operator(owners=(OWNER,), on_openshift=False):
    cluster = JaegerCluster()
    if on_openshift:
        cluster.apis[names.ROUTE.api_version, names.ROUTE.kind] = names.ROUTE
    cluster.running({}).remove("Secret", RECORD)
    for body in cluster.objects.values():
        metadata = body["metadata"]
        if body["kind"] == "Namespace":
            continue
        metadata["labels"] = {key: value for key, value in metadata["labels"].items() if "daytwo" not in key}
        metadata["annotations"] = {}
        metadata["ownerReferences"] = list(owners)
        entries = [entry | {"manager": "jaeger-operator"} for entry in metadata.get("managedFields", ())]
        metadata["managedFields"] = [*entries, OTHER_MANAGER]
    return cluster


@pytest.mark.parametrize("owners", [[OWNER], []])
def test_it_is_left_alone_without_adopt(owners):
    refusal = made_by_the_go_operator(owners).refusal({})
    assert "the Go operator made this instance" in refusal
    assert f"add -e adopt={HANDLE}" in refusal


def test_a_resource_that_names_another_operator_is_left_alone_until_it_is_adopted():
    cluster = JaegerCluster(merged(jaeger({}), {"metadata": {"labels": {names.OPERATED_BY: "someone"}}}))
    assert "says that someone operates it" in cluster.refusal({})
    cluster.plan({}, adopt=[HANDLE])
    assert cluster.find("Jaeger", "j")["metadata"]["labels"] == {names.OPERATED_BY: names.OUR_IDENTITY}


def test_the_adoption_takes_only_the_go_operators_fields_and_comes_before_the_record():
    cluster = made_by_the_go_operator()
    patches = {}
    patch = cluster.patch

    def noting_patch(body, changes, *args):
        patches[body["kind"]] = changes["metadata"]
        return patch(body, changes, *args)

    cluster.patch = noting_patch
    verbs = [line.split()[0] for line in cluster.plan({}, adopt=[HANDLE])]
    assert set(verbs[: verbs.index("store")]) == {"adopt"}
    assert "create" not in verbs

    other, ours = patches["Deployment"]["managedFields"]
    assert other == OTHER_MANAGER
    assert (ours["manager"], ours["operation"], "f:spec" in ours["fieldsV1"]) == ("daytwo", "Apply", True)
    assert patches["Deployment"]["ownerReferences"] is None
    assert cluster.plan({}) == []


def test_the_proxy_keeps_the_key_of_its_cookies():
    cluster = made_by_the_go_operator(on_openshift=True)
    cluster.remove("Secret", "j-ui-oauth-proxy-cookie")
    proxy = cluster.find("Deployment", "j")["spec"]["template"]["spec"]["containers"][1]
    proxy["args"] = ["--cookie-secret=the-old-key"]
    cluster.plan({}, adopt=[HANDLE])
    assert decoded(cluster.find("Secret", "j-ui-oauth-proxy-cookie")) == {"cookie-secret": "the-old-key"}
