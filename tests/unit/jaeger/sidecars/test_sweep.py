"""The sweep changes an application only on evidence, and only so that its pods can start."""

import copy
import functools

import pytest

from plugins.module_utils._core.objects import merged
from plugins.module_utils._jaeger.sidecars.asking import ASK, INJECTED
from plugins.module_utils._kube.client import ApiError
from tests.unit.jaeger.cluster import RECORD, JaegerCluster
from tests.unit.support.small_cluster import manifest

ASKS = {"metadata": {"annotations": {ASK: "true"}}}
NOTHING = manifest("v1", "ConfigMap", "unrelated")


def shop(namespace="ns", asks=None, **container):
    asks = ASKS if asks is None else asks
    template = {"metadata": {"labels": {"app": "shop"}}, "spec": {"containers": [{"name": "web", **container}]}}
    return merged(manifest("apps/v1", "Deployment", "shop", namespace, spec={"template": template}), asks)


@functools.cache
def _instance():
    return JaegerCluster().running({}).objects


def beside_an_instance(*bodies):
    return JaegerCluster(*copy.deepcopy(_instance()).values(), *bodies)


def swept(cluster, **params):
    result = cluster.sweep(NOTHING, **params)
    return [each["action"] for each in result["plan"]], "\n".join(result["warnings"])


@pytest.mark.parametrize(("forbidden", "what"), [("secrets", "may not list Secrets"), ("namespaces", "may not read")])
def test_an_agent_stays_where_the_evidence_may_not_be_read(forbidden, what):
    cluster = beside_an_instance(merged(manifest("v1", "Namespace", "ns", ""), ASKS), shop(asks={}))
    assert swept(cluster) == (["add"], "")
    cluster.forbidden = [forbidden]
    actions, warnings = swept(cluster)
    assert (actions, what in warnings) == ([], True)


def test_the_plan_says_that_an_agent_restarts_the_application():
    (entry,) = beside_an_instance(shop()).sweep(NOTHING, check=True)["plan"]
    assert entry["reason"] == "for Jaeger ns/j; its pods restart"


def test_an_unreadable_source_of_variables_restarts_nothing():
    cluster = beside_an_instance(NOTHING, shop(envFrom=[{"configMapRef": {"name": "unrelated"}}]))
    assert swept(cluster) == (["add"], "")
    cluster.forbidden = ["configmaps"]
    assert swept(cluster)[0] == []


def test_an_agent_outlives_a_lost_or_older_record_but_not_its_instance():
    cluster = beside_an_instance(shop())
    older = cluster.find("Secret", RECORD)
    assert swept(cluster.running({"agent": {"options": {"log-level": "debug"}}}))[0] == ["add"]
    cluster.add(older)
    assert swept(cluster)[0] == []
    cluster.remove("Secret", RECORD)
    actions, warnings = swept(cluster)
    assert (actions, "apply that Jaeger" in warnings) == ([], True)
    cluster.tear_down()
    assert swept(cluster)[0] == ["remove"]


@pytest.mark.parametrize(
    ("agent", "needed"),
    [
        ({"volumes": [{"name": "v", "secret": {"secretName": "n"}}]}, manifest("v1", "Secret", "n")),
        ({"imagePullSecrets": [{"name": "n"}]}, manifest("v1", "Secret", "n")),
        ({"volumes": [{"name": "v", "configMap": {"name": "n"}}]}, manifest("v1", "ConfigMap", "n")),
        (
            {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "n"}}]},
            manifest("v1", "PersistentVolumeClaim", "n"),
        ),
    ],
)
def test_no_agent_is_given_whose_pod_could_not_start(agent, needed):
    cluster = JaegerCluster(shop()).running({"agent": agent})
    actions, warnings = swept(cluster)
    assert (actions, f"{needed['kind']} ns/n does not exist" in warnings) == ([], True)
    cluster.add(needed)
    assert swept(cluster) == (["add"], "")


def test_a_playbook_gives_an_agent_to_another_namespace_only_from_a_shared_one():
    cluster = beside_an_instance(shop("apps"))
    actions, warnings = swept(cluster)
    assert (actions, "jaeger_shared_namespaces=ns" in warnings) == ([], True)
    assert swept(cluster, shared_namespaces=["ns"]) == (["add"], "")
    assert swept(cluster)[0] == []


def test_an_agent_that_the_go_operator_gave_to_another_namespace_stays():
    theirs = merged(shop("apps"), {"metadata": {"labels": {INJECTED: "j"}}})
    agent = {"name": "jaeger-agent", "args": ["--reporter.grpc.host-port=dns:///j-collector-headless.ns.svc:14250"]}
    theirs["spec"]["template"]["spec"]["containers"].append(agent)
    actions, warnings = swept(beside_an_instance(theirs))
    assert (actions, "not a shared one" in warnings) == ([], True)


def test_a_deployment_that_asks_is_told_that_the_instances_cannot_be_seen():
    cluster = beside_an_instance(shop())
    cluster.forbidden = ["secrets"]
    assert "may not list Secrets in ns" in swept(cluster)[1]


def test_an_agent_that_a_controller_undoes_is_not_injected_again():
    controller = {"kind": "Shop", "name": "main", "controller": True}
    as_its_owner_wants_it = merged(shop(), {"metadata": {"uid": "1", "ownerReferences": [controller]}})
    cluster = beside_an_instance(as_its_owner_wants_it)
    assert swept(cluster) == (["add", "store"], "")
    assert "injected-1" in cluster.record()
    with_the_agent = cluster.find("Deployment", "shop")

    cluster.add(as_its_owner_wants_it)
    actions, warnings = swept(cluster)
    assert (actions, "its owner, Shop main, undid the agent" in warnings) == ([], True)

    cluster.add(merged(with_the_agent, {"metadata": {"annotations": {ASK: "false"}}}))
    assert swept(cluster) == (["remove", "store"], "")
    assert "injected-1" not in cluster.record()


def test_an_agent_that_someone_has_edited_stays():
    cluster = beside_an_instance(shop())
    swept(cluster)
    cluster.find("Deployment", "shop")["spec"]["template"]["spec"]["containers"][1]["image"] = "another"
    actions, warnings = swept(cluster)
    assert (actions, "someone changed its agent" in warnings) == ([], True)


@pytest.mark.parametrize(("conflicts", "has_agent"), [(4, True), (5, False)])
def test_a_write_that_meets_a_conflict_is_tried_five_times(conflicts, has_agent):
    cluster = beside_an_instance(shop())
    errors = [ApiError(409, "conflict")] * conflicts
    patch = cluster.patch

    def patch_after_conflicts(*args):
        if errors:
            raise errors.pop()
        return patch(*args)

    cluster.patch = patch_after_conflicts
    assert bool(cluster.sweep(NOTHING).get("failed")) != has_agent
    assert (INJECTED in cluster.find("Deployment", "shop")["metadata"].get("labels", {})) == has_agent
