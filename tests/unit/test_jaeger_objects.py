import json
import os
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._core.errors import InvalidInput, Refusal
from plugins.module_utils._core.objects import Ref, dotted
from plugins.module_utils._core.validation import validate
from plugins.module_utils._engine.record import Record
from plugins.module_utils._jaeger import versions
from plugins.module_utils._jaeger.instance import OPENSHIFT
from plugins.module_utils._jaeger.server_notes import running_version
from plugins.module_utils._jaeger.spec import JaegerSpec
from plugins.module_utils._jaeger.versions import Choice, Version
from plugins.module_utils._kube.pod_specs import label_findings
from tests.unit.jaeger_world import ES, World, production, streaming


def problems(spec):
    return [f"{dotted(each.path)}: {each.text}" for each in validate(JaegerSpec, spec)[1]]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"strategy": "prodution"}, "did you mean 'production'"),
        ({"storage": {"type": "elastic"}}, "did you mean 'elasticsearch'"),
        ({"storage": {"type": "grpc-plugin"}}, "removed storage plugins"),
        ({"storage": {"type": "kafka"}}, "cannot be queried"),
        ({"agent": {"strategy": "demonset"}}, "unknown strategy"),
        ({"version": 2.1}, "2.1 or 2.10"),
        ({"version": "3.0"}, "must be 1.x, 2.x"),
        ({"serviceAccount": "myAccount"}, "Kubernetes forbids the name 'myAccount'"),
        ({"allInOne": {"options": {"--log-level": "debug"}}}, "without dashes"),
        ({"allInOne": {"options": {"a.b": 1, "a": {"b": 2}}}}, "gives a.b a second time"),
        ({"query": {"options": {"query.additional-headers": [{"A": "b"}]}}}, "in quotes"),
        ({"volumes": [{"name": "a", "configmap": {}}]}, "did you mean 'configMap'"),
        ({"ingress": {"hosts": ["https://a.example"]}}, "no scheme"),
        ({"ingress": {"openshift": {"sar": "{'a': 1}"}}}, "must be JSON"),
        ({"storage": {"esRollover": {"readTTL": "7d"}}}, "readTTL: must match"),
        ({"storage": {"elasticsearch": {"nodeCount": 1, "redundancyPolicy": "SingleRedundancy"}}}, "second node"),
        ({"collector": {"minReplicas": 3, "maxReplicas": 2}}, "above maxReplicas"),
    ],
)
def test_bad_specs_are_refused(spec, message):
    with pytest.raises(InvalidInput, match=message):
        World(spec)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"ingress": {"security": "oauth-proxy"}}, "needs OpenShift"),
        ({"storage": {"type": "elasticsearch"}}, "no es.server-urls"),
        ({"strategy": "production", "storage": {"type": "opensearch"}}, "no es.server-urls"),
        ({"storage": {"type": "grpc"}}, "no grpc-storage.server"),
        ({"allInOne": {"image": "jaegertracing/jaeger:2.12.0"}}, "needs spec.version"),
        ({"allInOne": {"options": {"admin.http.host-port": "web"}}}, "must end in a port"),
        ({"volumeMounts": [{"name": "a", "mountPath": "/a"}]}, "not among the volumes"),
    ],
)
def test_what_cannot_work_is_refused(spec, message):
    with pytest.raises(Refusal, match=message):
        World(spec)


def test_every_field_of_the_operators_schema_is_known_by_name():
    if not (folder := os.environ.get("DAYTWO_PEER_DATA")):
        pytest.skip("DAYTWO_PEER_DATA is not set, so the Go operator's schema cannot be compared")
    definition = yaml.load(Path(folder, "peer-schemas/jaeger.yaml").read_text(), yaml.CSafeLoader)

    def every_field(schema):
        if "properties" in schema:
            return {name: every_field(each) for name, each in schema["properties"].items()}
        return [every_field(schema["items"])] if "items" in schema else 1

    found = problems(every_field(definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]))
    assert found, "the made-up values should have been rejected"
    assert [each for each in found if "unknown field" in each] == []


def test_each_strategy_has_the_operators_objects():
    assert World({}).names("Deployment") == ["j"]
    assert World({}).names("Service") == ["j-agent", "j-collector", "j-collector-headless", "j-query"]
    assert World(production()).names("Deployment") == ["j-collector", "j-query"]
    assert World(production()).names("CronJob") == ["j-es-index-cleaner", "j-spark-dependencies"]
    assert World(streaming(strategy="STREAMING")).names("HorizontalPodAutoscaler") == ["j-collector", "j-ingester"]
    assert World(production(collector={"replicas": 2})).names("HorizontalPodAutoscaler") == []


def test_production_without_a_storage_runs_as_all_in_one_and_says_what_it_drops():
    spec = {"strategy": "production", "collector": {"maxReplicas": 5, "serviceType": "NodePort"}}
    assert "runs as allInOne" in problems(spec)[0]
    assert World(spec).names("Deployment") == ["j"]
    assert [text.partition(":")[0] for text in World(spec).warnings] == ["spec.collector.maxReplicas"]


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
    assert [each["label"] for each in ui({}, openshift=True)["menu"]] == ["Log Out"]


def test_aliases_bring_the_rollover_jobs_unless_ilm_or_the_user_manages_them():
    aliases = {
        "options": {"es.use-aliases": True},
        "esRollover": {"readTTL": "1h30m"},
        "dependencies": {"enabled": False},
    }
    world = World(production(storage=aliases))
    assert world.names("Job") + world.names("CronJob") == [
        *("j-es-rollover-create-mapping", "j-es-index-cleaner", "j-es-lookback", "j-es-rollover")
    ]
    assert world.env("j-es-lookback", "CronJob") == {"UNIT": "seconds", "UNIT_COUNT": "5400"}
    assert world.env("j-es-index-cleaner", "CronJob") == {"ROLLOVER": "true"}
    ilm = World(production(storage={"options": {"es.use-aliases": True, "es.use-ilm": True}}))
    assert ilm.env("j-es-rollover-create-mapping", "Job") == {"ES_USE_ILM": "true"}
    assert "j-es-rollover" not in ilm.names("CronJob")
    assert World(production(collector={"options": {"es.use-aliases": True}})).names("Job") == []


def test_the_cleaner_has_the_writers_prefix_and_no_copy_of_a_secret():
    secrets = {"es": {"ES_PASSWORD": "hunter22", "ES_INDEX_PREFIX": "mine", "ES_SERVER_URLS": "http://me:pw@es:9200"}}
    world = World({"strategy": "production", "storage": {"type": "elasticsearch", "secretName": "es"}}, secrets=secrets)
    assert world.container("j-es-index-cleaner", "CronJob")["args"] == ["7", "$(ES_SERVER_URLS)"]
    assert world.env("j-es-index-cleaner", "CronJob") == {"INDEX_PREFIX": "$(ES_INDEX_PREFIX)"}
    assert not [value for value in secrets["es"].values() if value in json.dumps(world.objects)]


def test_cassandras_servers_use_the_keyspace_that_the_job_makes():
    world = World({"storage": {"type": "cassandra"}})
    assert world.env("j-cassandra-schema-job", "Job")["KEYSPACE"] == "jaeger_v1_test"
    assert "--cassandra.keyspace=jaeger_v1_test" in world.container("j")["args"]


@pytest.mark.parametrize(("policy", "replicas"), [("Zero", 0), ("Single", 1), ("Multiple", 2), ("Full", 4)])
def test_the_redundancy_policy_sets_the_index_replicas(policy, replicas):
    cluster = {"nodeCount": 5, "redundancyPolicy": f"{policy}Redundancy"}
    world = World({"strategy": "production", "storage": {"type": "elasticsearch", "elasticsearch": cluster}})
    assert {f"--es.num-replicas={replicas}", "--es.num-shards=5"} <= set(world.container("j-collector")["args"])


@pytest.mark.parametrize("surroundings", [{}, {"elasticsearch_api": OPENSHIFT}])
def test_elasticsearch_never_moves_to_other_volumes(surroundings):
    def world(volume, existing=()):
        storage = {"type": "elasticsearch", "elasticsearch": {"storage": volume}}
        return World({"strategy": "production", "storage": storage}, existing=existing, **surroundings)

    running = [world({"size": "5Gi", "storageClassName": "a"}).get("Elasticsearch", "elasticsearch")]
    assert "9Gi" in json.dumps(world({"size": "9Gi", "storageClassName": "a"}, running).objects)
    for volume in ({}, {"size": "5Gi", "storageClassName": "b"}):
        with pytest.raises(Refusal, match="without its data"):
            world(volume, running)


def test_renamed_flags_follow_the_version_that_runs():
    options = {"collector.http-port": 9000, "es.tls": True, "es.max-num-spans": 5, "collector.port": 1}
    now = World(production(collector={"options": options}))
    assert now.container("j-collector")["args"][:2] == [
        "--collector.http-server.host-port=:9000",
        "--es.max-doc-count=5",
    ]
    assert len(now.warnings) == 4
    ports = {each["port"]: each["targetPort"] for each in now.get("Service", "j-collector")["spec"]["ports"]}
    assert ports[14268] == 9000
    old = World(production(collector={"options": options, "image": "jaegertracing/jaeger-collector:1.16"}))
    assert "--collector.http-port=9000" in old.container("j-collector")["args"]


OLD, V1, V2 = Version(1, 65), *versions.DEFAULTS.values()


@pytest.mark.parametrize(
    ("given_version", "running", "move", "expected"),
    [
        ("", None, "keep", Choice(V1)),
        ("", Choice(OLD), "keep", Choice(OLD)),
        ("", Choice(OLD), "upgrade", Choice(V1)),
        ("", Choice(Version(1, 76)), "upgrade", Choice(Version(1, 76))),
        ("1.65", Choice(V1), "upgrade", Choice(OLD)),
        ("", Choice(OLD), "migrate", Choice(V2, True)),
        ("", Choice(V2, True), "keep", Choice(V2, True)),
        ("2.x", Choice(V2, True), "keep", Choice(V2)),
        ("1.x", Choice(V2, True), "keep", Choice(V1)),
        ("", Choice(V2), "keep", Choice(V1)),
        ("v2.14.1", None, "keep", Choice(Version(2, 14, 1))),
    ],
)
def test_which_version_runs(given_version, running, move, expected):
    assert versions.choose(given_version, running, move) == expected


def test_a_version_may_be_typed_as_a_number():
    assert {World({"version": each}).container("j")["image"] for each in (2, 2.12, "2.x")} == {
        "jaegertracing/jaeger:2.12.0"
    }
    assert World(production(version=2)).container("j-es-index-cleaner", "CronJob")["image"].endswith(":1.75.0")


def test_v2_reads_where_v1_wrote():
    options = {"es.index-prefix": "p", "es.index-date-separator": ".", "es.index-rollover-frequency-spans": "hour"}
    world = World(streaming(version="2.x", storage={"options": options}))
    indices = world.config("j-query")["extensions"]["jaeger_storage"]["backends"]["main"]["elasticsearch"]["indices"]
    assert (indices["index_prefix"], indices["spans"]["date_layout"]) == ("p", "2006.01.02.15")
    consumer = world.config("j-ingester")["receivers"]["kafka"]
    assert consumer["group_id"] == "jaeger-ingester"
    assert consumer["traces"] == world.config("j-collector")["exporters"]["kafka"]["traces"]
    assert consumer["traces"] == {"topic": "jaeger-spans", "encoding": "jaeger_proto"}


def test_v2_names_each_option_that_it_drops_and_refuses_to_drop_the_essential():
    secrets = {"s": {"COLLECTOR_QUEUE_SIZE": "9", "UNRELATED": "x"}}
    spec = production(version="2.x", collector={"options": {"collector.tags": "a=b"}}, storage={"secretName": "s"})
    dropped = [text.split()[2] for text in World(spec, secrets=secrets).warnings]
    assert dropped == ["COLLECTOR_QUEUE_SIZE", "collector.tags"]
    for option in ("es-archive.enabled", "multi-tenancy.enabled", "admin.http.tls.enabled"):
        with pytest.raises(Refusal, match=option):
            World(production(version="2.x", query={"options": {option: True}}))
        assert option in World(production(version="2.x", query={"options": {option: False}})).warnings[0]


def test_passwords_stay_out_of_v2s_config_map():
    storage = {"options": {**ES["options"], "es.password": "hunter22"}, "secretName": "s"}
    world = World(production(version="2.x", storage=storage), secrets={"s": {"ES_USERNAME": "jaeger-user"}})
    backend = world.config("j-query")["extensions"]["jaeger_storage"]["backends"]["main"]["elasticsearch"]
    assert backend["auth"]["basic"] == {"username": "${env:ES_USERNAME}", "password": "${env:ES_PASSWORD}"}
    assert [each["name"] for each in world.container("j-query")["env"] if "valueFrom" in each] == ["ES_PASSWORD"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.from_regex(r"[a-z]([a-z0-9]{1,30}[-.]){0,5}[a-z0-9]{1,40}", fullmatch=True))
def test_jaeger_operator_487_any_name_gives_valid_names_and_labels(name):
    spec = streaming(agent={"strategy": "DaemonSet"}, storage={"options": {"es.use-aliases": True}})
    for body in World(spec, name=name, openshift=True).objects:
        assert list(label_findings(body["metadata"]["labels"], ())) == []
        limit = {"Service": 63, "Job": 63, "CronJob": 52, "Route": 60}.get(body["kind"], 253)
        assert len(body["metadata"]["name"]) <= limit
        assert body["metadata"]["name"][-1].isalnum()


def test_v2_leaves_a_receiver_off_that_was_turned_off():
    options = {"collector.zipkin.host-port": "", "collector.otlp.enabled": False}
    assert list(World({"version": 2, "allInOne": {"options": options}}).config("j")["receivers"]) == ["jaeger"]


def test_a_password_in_a_url_is_copied_nowhere():
    urls = "https://me:hunter22@a:9200,https://me:hunter22@b:9200"
    world = World(production(version=2, storage={"options": {"es.server-urls": urls}}))
    assert "hunter22" not in json.dumps(world.config("j-query"))
    with pytest.raises(Refusal, match="ES_SERVER_URLS lists URLs with passwords"):
        World({"storage": {"type": "elasticsearch", "secretName": "s"}}, secrets={"s": {"ES_SERVER_URLS": urls}})


def test_a_storage_that_a_secret_moves_is_prepared_again():
    def target(url):
        storage = {"type": "elasticsearch", "secretName": "s", "options": {"es.use-aliases": True}}
        job = World({"storage": storage}, secrets={"s": {"ES_SERVER_URLS": url}}).blueprint.jobs.first()[0]
        return job["metadata"]["annotations"]["daytwo.io/target"]

    assert target("http://me:old@a") == target("http://me:new@a") != target("http://b")


def test_the_cleaner_gets_the_writers_certificates_and_never_starts_on_new_indices_unasked():
    own = {"volumes": [{"name": "ca", "secret": {}}], "volumeMounts": [{"name": "ca", "mountPath": "/ca"}]}
    world = World(production(collector={**own, "options": {"es.tls.ca": "/ca/ca.crt"}}))
    assert world.container("j-es-index-cleaner", "CronJob")["volumeMounts"][0]["mountPath"] == "/ca"
    prefixed = World(production(collector={"options": {"es.index-prefix": "mine"}}))
    assert prefixed.names("CronJob") == ["j-spark-dependencies"]
    assert "no index cleaner runs" in prefixed.warnings[0]


@pytest.mark.parametrize(
    ("spec", "warning"),
    [
        ({"allInOne": {"options": {"processor.jaeger-compact.workers": 1}}}, "no agent since 1.63"),
        (production(storage={"esRollover": {"readTTL": "1h"}}), "without es.use-aliases"),
        (production(storage={"elasticsearch": {"nodeCount": 5}}), "no cluster is provisioned"),
        (production(storage={"options": {"es.token-file": "/t"}}), "do not know the option es.token-file"),
        ({"agent": {"hostNetwork": True}}, "no effect on sidecars"),
        ({"ingress": {"openshift": {"sar": "{}"}}}, "the UI is open"),
        ({"version": 2, "storage": {"options": {"memory.max-traces": 0}}}, "needs a limit"),
        ({"version": 2, "allInOne": {"image": "mirror/all-in-one:latest"}}, "it is one of v1"),
    ],
)
def test_what_has_no_effect_is_named(spec, warning):
    (only,) = World(spec).warnings
    assert warning in only


def test_streaming_needs_brokers_on_both_sides():
    with pytest.raises(Refusal, match=r"ingester.options has no kafka.consumer.brokers"):
        World(streaming() | {"ingester": {}})


def test_an_adopted_instance_keeps_the_version_that_the_operator_chose():
    spec = production(collector={"image": "mine/collector:1.2.0"})
    running = World(spec | {"version": "1.65.0"})
    existing = {Ref.of(body): body for body in running.objects}
    assert running_version(Record(running.resource.ref), running.resource.spec, existing) == Choice(OLD)


def test_v2s_sampling_has_the_storage_extension_even_in_front_of_kafka():
    """The real program validates a configuration without it, and then fails to start."""
    config = World(streaming(version="2.x")).config("j-collector")
    assert {"remote_sampling", "jaeger_storage"} <= set(config["service"]["extensions"])
    assert list(config["exporters"]) == ["kafka"]
