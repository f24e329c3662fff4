import json
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.objects import Ref, merged
from plugins.module_utils._jaeger.objects import agent
from plugins.module_utils._jaeger.sidecars import decision, injection
from plugins.module_utils._jaeger.sidecars.asking import ASK, INJECTED, NOTE, asked_for
from tests.unit.jaeger.world import World

INSTANCE = Ref("Jaeger", "ns", "j")


def asking(value):
    return {"metadata": {"annotations": {} if value is None else {ASK: value}}}


@pytest.mark.parametrize(
    ("own", "namespaces", "expected"),
    [
        ("True", None, "true"),
        (None, "true", "true"),
        ("a", "true", "a"),
        ("true", "b", "b"),
        ("a", "b", "a"),
        ("false", "true", ""),
        ("true", "false", "true"),
        (None, None, ""),
    ],
)
def test_the_deployments_annotation_beats_the_namespaces(own, namespaces, expected):
    assert asked_for(asking(own), asking(namespaces)) == expected


def test_jaeger_operator_1317_the_instance_in_the_deployments_namespace_wins():
    instances = [Ref("Jaeger", namespace, "j") for namespace in "abc"]
    for asked in ("j", "true"):
        assert injection.candidates(asked, "b", instances) == [instances[1]]
        assert injection.candidates(asked, "elsewhere", instances) == instances
        assert injection.candidates(asked, "elsewhere", instances[:1]) == instances[:1]


def test_taking_the_sidecar_out_leaves_exactly_what_the_owner_wrote():
    volumes = [{"name": name, "emptyDir": {}} for name in ("shared", "agents")]
    world = World({"agent": {"volumes": volumes, "imagePullSecrets": [{"name": "pull"}]}})
    own = {
        "containers": [{"name": "app", "env": [{"name": "JAEGER_PROPAGATION", "value": "b3"}]}],
        "volumes": [{"name": "shared", "secret": {"secretName": "s"}}],
        "imagePullSecrets": [],
    }
    deployment = {
        "kind": "Deployment",
        "metadata": {"name": "shop", "namespace": "apps"},
        "spec": {"template": {"metadata": {"labels": {"app": "shop"}}, "spec": own}},
    }
    pod, note = injection.with_sidecar(deployment, INSTANCE, agent.sidecar(world.instance))
    assert [each["value"] for each in pod["containers"][0]["env"]] == ["b3", "shop.apps"]
    assert pod["volumes"] == [*own["volumes"], volumes[1]]
    assert "--reporter.grpc.host-port=dns:///j-collector-headless.ns.svc:14250" in pod["containers"][1]["args"]
    injected = merged(
        deployment, {"metadata": {"annotations": {NOTE: json.dumps(note)}}, "spec": {"template": {"spec": pod}}}
    )
    assert injection.with_sidecar(injected, INSTANCE, agent.sidecar(world.instance)) == (pod, note)
    assert injection.without_sidecar(injected) == own


def test_a_namesakes_sidecar_is_not_taken_over():
    view = SimpleNamespace(
        shared_namespaces=["ns"],
        sidecars={INSTANCE: agent.sidecar(World({}).instance)},
        records={},
        variables_from_env_from=lambda _: (),
    )

    def actions(namespace):
        target = f"--reporter.grpc.host-port=dns:///j-collector-headless.{namespace}.svc:14250"
        pod = {"containers": [{"name": "app"}, {"name": "jaeger-agent", "args": [target]}]}
        metadata = {"name": "shop", "namespace": "apps", "labels": {INJECTED: "j"}}
        deployment = {"kind": "Deployment", "metadata": metadata, "spec": {"template": {"spec": pod}}}
        return [action.verb for action in decision.decide(deployment, "true", view).actions]

    assert (actions("ns"), actions("team-b")) == (["update"], [])


def test_the_agent_of_a_deleted_instance_goes_even_if_two_others_have_its_name():
    sidecar = agent.sidecar(World({}).instance)
    view = SimpleNamespace(
        shared_namespaces=["a", "b"],
        sidecars={Ref("Jaeger", each, "j"): sidecar for each in "ab"},
        records={},
        watches=bool,
    )
    metadata, template = {"name": "shop", "namespace": "ns"}, {"spec": {"containers": [{"name": "app"}]}}
    deployment = {"kind": "Deployment", "metadata": metadata, "spec": {"template": template}}
    template["spec"], note = injection.with_sidecar(deployment, INSTANCE, sidecar)
    metadata["annotations"] = {NOTE: json.dumps(note)}
    assert [action.verb for action in decision.decide(deployment, "j", view).actions] == ["remove"]


def test_a_volume_that_the_application_has_come_to_use_stays():
    pod = {"containers": [{"name": "app", "volumeMounts": [{"name": "a"}]}], "volumes": [{"name": "a"}, {"name": "b"}]}
    deployment = {"metadata": {"annotations": {NOTE: '{"volumes": ["a", "b"]}'}}, "spec": {"template": {"spec": pod}}}
    assert injection.without_sidecar(deployment)["volumes"] == [{"name": "a"}]


@pytest.mark.parametrize(("shared", "expected"), [([], []), (["ns"], ["add"]), (["tracing"], [])])
def test_only_a_shared_namespace_gives_agents_to_others(shared, expected):
    found = {INSTANCE: agent.sidecar(World({}).instance)}
    view = SimpleNamespace(
        shared_namespaces=shared, sidecars=found, records={}, variables_from_env_from=lambda _deployment: set()
    )
    metadata, template = {"name": "shop", "namespace": "other"}, {"spec": {"containers": [{"name": "app"}]}}
    deployment = {"kind": "Deployment", "metadata": metadata, "spec": {"template": template}}
    assert [action.verb for action in decision.decide(deployment, "true", view).actions] == expected


@pytest.mark.parametrize(
    ("note", "warning"),
    [({"instance": INSTANCE.handle}, "not a shared one"), ({"instance": "x", "volumes": 5}, "damaged")],
)
def test_a_note_written_by_hand_gains_nothing_and_stops_nothing(note, warning):
    view = SimpleNamespace(
        shared_namespaces=[], sidecars={INSTANCE: agent.sidecar(World({}).instance)}, records={}, watches=bool
    )
    metadata = {"name": "shop", "namespace": "other", "annotations": {NOTE: json.dumps(note)}}
    pod = {"containers": [{"name": "app"}], "volumes": [{"name": "data"}]}
    deployment = {"kind": "Deployment", "metadata": metadata, "spec": {"template": {"spec": pod}}}
    outcome = decision.decide_if_readable(deployment, "true", view)
    assert (outcome.actions, warning in outcome.warnings[-1]) == ([], True)
