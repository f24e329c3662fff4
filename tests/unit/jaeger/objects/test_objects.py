"""The objects that a spec gives."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._kube.pod_specs import label_findings
from tests.unit.jaeger.world import World, production, streaming


def test_each_strategy_has_the_operators_objects():
    assert World({}).names("Deployment") == ["j"]
    assert World({}).names("Service") == ["j-agent", "j-collector", "j-collector-headless", "j-query"]
    assert World(production()).names("Deployment") == ["j-collector", "j-query"]
    assert World(production()).names("CronJob") == ["j-es-index-cleaner", "j-spark-dependencies"]
    assert World(streaming(strategy="STREAMING")).names("HorizontalPodAutoscaler") == ["j-collector", "j-ingester"]
    assert World(production(collector={"replicas": 2})).names("HorizontalPodAutoscaler") == []


def test_storage_options_reach_only_the_servers_that_know_them():
    options = {"kafka": {"producer.topic": "t", "consumer.topic": "t"}, "es.tls.ca": "/ca", "cassandra.port": 1}
    world = World(streaming(storage={"options": options}))
    flags = {
        role: [flag.partition("=")[0] for flag in world.container(f"j-{role}")["args"]]
        for role in ("collector", "ingester", "query")
    }
    assert flags["collector"] == ["--kafka.producer.brokers", "--kafka.producer.topic", "--sampling.strategies-file"]
    assert flags["query"] == ["--es.server-urls", "--es.tls.ca", "--es.tls.enabled", "--query.ui-config"]
    assert flags["ingester"] == [*flags["query"][:3], "--kafka.consumer.brokers", "--kafka.consumer.topic"]
    assert world.warnings == [
        "the storage option cassandra.port is dropped: it is not one of the storage type elasticsearch"
    ]


def test_a_components_settings_beat_the_common_ones():
    volume = {"name": "v", "emptyDir": {}}
    world = World(
        production(
            annotations={"a": "all", "sidecar.istio.io/inject": "true"},
            tolerations=[{"key": "all"}],
            resources={"limits": {"cpu": 1, "memory": "1Gi"}},
            volumes=[volume],
            volumeMounts=[{"name": "v", "mountPath": "/one"}, {"name": "v", "mountPath": "/etc/config"}],
            query={"annotations": {"a": "own"}, "tolerations": [{"key": "own"}], "resources": {"limits": {"cpu": 2}}},
            ui={"options": {"menu": []}},
        )
    )
    template, container = world.template("j-query"), world.container("j-query")
    assert {"a": "own", "sidecar.istio.io/inject": "true"}.items() <= template["metadata"]["annotations"].items()
    assert template["spec"]["tolerations"] == [{"key": "own"}, {"key": "all"}]
    assert container["resources"] == {"limits": {"cpu": "2", "memory": "1Gi"}}
    assert [each["mountPath"] for each in container["volumeMounts"]] == ["/one", "/etc/config", "/etc/jaeger-ui"]
    assert "--query.ui-config=/etc/jaeger-ui/ui.json" in container["args"]


def test_the_ui_learns_what_the_storage_can_do():
    def ui(spec, **surroundings):
        return json.loads(World(spec, **surroundings).get("ConfigMap", "j-ui-configuration")["data"]["ui"])

    assert ui({"storage": {"type": "badger"}}) == {"dependencies": {"menuEnabled": False}}
    assert ui(production(storage={"options": {"es-archive.enabled": True}})) == {"archiveEnabled": True}
    assert ui({"storage": {"type": "badger"}, "ui": {"options": {"dependencies": {"menuEnabled": True}}}}) == {
        "dependencies": {"menuEnabled": True}
    }
    assert [each["label"] for each in ui({}, on_openshift=True)["menu"]] == ["Log Out"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.from_regex(r"[a-z]([a-z0-9]{1,30}[-.]){0,5}[a-z0-9]{1,40}", fullmatch=True))
def test_jaeger_operator_487_any_name_gives_valid_names_and_labels(name):
    spec = streaming(agent={"strategy": "DaemonSet"}, storage={"options": {"es.use-aliases": True}})
    for body in World(spec, name=name, on_openshift=True).objects:
        assert list(label_findings(body["metadata"]["labels"], ())) == []
        limit = {"Service": 63, "Job": 63, "CronJob": 52, "Route": 60}.get(body["kind"], 253)
        assert len(body["metadata"]["name"]) <= limit
        assert body["metadata"]["name"][-1].isalnum()


def test_a_password_in_a_url_is_copied_nowhere():
    urls = "https://me:hunter22@a:9200,https://me:hunter22@b:9200"
    world = World(production(version=2, storage={"options": {"es.server-urls": urls}}))
    assert "hunter22" not in json.dumps(world.config("j-query"))
    with pytest.raises(Refusal, match="ES_SERVER_URLS lists URLs with passwords"):
        World({"storage": {"type": "elasticsearch", "secretName": "s"}}, secrets={"s": {"ES_SERVER_URLS": urls}})
