"""Nothing is published, leaked or left to be lost unless the spec says so."""

import json

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import decoded, merged
from plugins.module_utils._jaeger.instance import OPENSHIFT_ELASTICSEARCH
from tests.unit.jaeger.cluster import JaegerCluster
from tests.unit.jaeger.world import World, production, streaming

DIRECTORIES = {"badger.directory-key": "/badger/key", "badger.directory-value": "/badger/data"}
CLAIM = {"persistentVolumeClaim": {"claimName": "data"}}


@pytest.mark.parametrize(
    ("ingress", "expected"),
    [
        ({}, []),
        ({"ingressClassName": "nginx"}, []),
        ({"enabled": True}, ["j-query"]),
        ({"hosts": ["a.example"]}, ["j-query"]),
        ({"hosts": ["a.example"], "enabled": False}, []),
    ],
)
def test_there_is_an_ingress_only_where_the_spec_asks_for_one(ingress, expected):
    assert World({"ingress": ingress}).names("Ingress") == expected


def test_the_plan_says_how_to_keep_an_ingress_that_nobody_asked_for():
    cluster = JaegerCluster().running({"ingress": {"enabled": True}})
    (line,) = [line for line in cluster.plan({}) if line.startswith("delete Ingress")]
    assert "ingress.enabled: true" in line


def test_a_route_behind_the_login_stays_the_default():
    assert World({}, on_openshift=True).names("Route") == ["j"]


ES_PASSWORDS = {"es.password": "planted-1", "es.server-urls": "http://me:planted-2@es", "es.use-aliases": True}
LEAKY = [
    production(storage={"options": ES_PASSWORDS, "dependencies": {"javaOpts": "-DtrustStorePassword=planted-3"}}),
    {"storage": {"type": "cassandra", "options": {"cassandra.password": "planted-1"}}},
    streaming(
        storage={"options": {"kafka.producer": {"authentication": "plaintext", "plaintext.password": "planted-1"}}}
    ),
    {"allInOne": {"metricsStorage": {"type": "prometheus", "server-url": "http://me:planted-1@prometheus"}}},
    {"ingress": {"options": {"client-secret": "planted-1"}}},
]


@pytest.mark.parametrize("version", ["1.x", "2.x"])
@pytest.mark.parametrize("spec", LEAKY)
def test_passwords_in_options_are_only_in_a_secret(spec, version):
    world = World(spec | {"version": version}, on_openshift=True)
    assert "planted" not in json.dumps([body for body in world.objects if body["kind"] != "Secret"])
    assert "planted-1" in "".join(decoded(world.get("Secret", "j-secret-options")).values())


def test_a_moved_password_means_what_it_meant_among_the_arguments():
    given = {"es.password": "a$$b", "es.server-urls": "http://me:pw@$(HOST)", "es-archive.password": "$(MINE)"}
    world = World(production(storage={"options": given}))
    stored, container = decoded(world.get("Secret", "j-secret-options")), world.container("j-query")
    moved = [each for each in container["env"] if "valueFrom" in each]
    values = {each["name"]: stored[each["valueFrom"]["secretKeyRef"]["key"]] for each in moved}
    assert values == {"ES_PASSWORD": "a$b", "ES_SERVER_URLS_1": "http://me:pw@"}
    assert container["args"] == ["--es-archive.password=$(MINE)", "--es.server-urls=$(ES_SERVER_URLS_1)$(HOST)"]


def test_a_new_password_rolls_the_pods_and_the_secret_goes_with_the_last_one():
    def with_password(password):
        return production(storage={"options": {"es.password": password}})

    cluster = JaegerCluster().running(with_password("one"))
    before = cluster.find("Deployment", "j-query")["spec"]["template"]
    assert cluster.running(with_password("two")).find("Deployment", "j-query")["spec"]["template"] != before
    assert "j-secret-options" in cluster.names("Secret")
    assert "j-secret-options" not in cluster.running(production()).names("Secret")


def badger(options, volume=None):
    volume = CLAIM if volume is None else volume
    files = {"volumes": [{"name": "data", **volume}], "volumeMounts": [{"name": "data", "mountPath": "/badger"}]}
    return {"storage": {"type": "badger", "options": options}, **(files if volume else {})}


def test_badger_with_its_directories_on_a_claim_keeps_its_traces_there():
    assert "--badger.ephemeral=false" in World(badger(DIRECTORIES)).container("j")["args"]
    storage = World(badger(DIRECTORIES) | {"version": "2.x"}).config("j")["extensions"]["jaeger_storage"]
    assert storage["backends"]["main"]["badger"]["ephemeral"] is False


@pytest.mark.parametrize(
    ("spec", "line"),
    [
        (badger({}), "badger.directory-key: /badger/key"),
        (badger({"badger.ephemeral": False}), "badger.directory-key: /badger/key"),
        (badger({"badger.directory-key": "/badger/key"}), "badger.directory-value: /badger/value"),
        (badger({"badger.ephemeral": False, **DIRECTORIES}, volume={}), "badger.ephemeral: true"),
        ({"strategy": "production", "storage": {"options": {"es.server-urls": "http://es"}}}, "type: elasticsearch"),
        ({"collector": {"options": {"cassandra": {"servers": "a"}}}}, "type: cassandra"),
        ({"storage": {"options": DIRECTORIES}}, "type: badger"),
        ({"storage": {"secretName": "s"}}, "type: elasticsearch"),
        ({"storage": {"elasticsearch": {"storage": {"size": "5Gi"}}}}, "type: elasticsearch"),
    ],
)
def test_traces_that_were_meant_to_last_are_not_left_in_a_pod(spec, line):
    with pytest.raises(Refusal, match=line):
        World(spec, secrets={"s": {"ES_SERVER_URLS": "http://es"}})


@pytest.mark.parametrize(
    "spec",
    [
        badger({"badger.ephemeral": True, **DIRECTORIES}),
        badger({"badger.ephemeral": False, **DIRECTORIES}, volume={"emptyDir": {}}),
        {"storage": {"type": "memory", "options": {"es.server-urls": "http://es"}}},
    ],
)
def test_losing_them_can_be_chosen(spec):
    assert World(spec).names("Deployment") == ["j"]


@pytest.mark.parametrize("surroundings", [{}, {"elasticsearch_api": OPENSHIFT_ELASTICSEARCH}])
def test_a_new_elasticsearch_gets_claims_and_one_that_runs_keeps_its_volumes(surroundings):
    def cluster(volume, *existing):
        spec = merged(production(), {"storage": {"options": None, "elasticsearch": {"storage": volume}}})
        return World(spec, existing=existing, **surroundings).get("Elasticsearch", "elasticsearch")

    assert "50Gi" in json.dumps(cluster({}))
    for running in (cluster({"ephemeral": True}), cluster({"size": "5Gi"})):
        assert "50Gi" not in json.dumps(running)
        assert cluster({}, running) == running


def test_a_finished_job_that_shows_a_password_goes():
    cluster = JaegerCluster().running(spec := {"storage": {"type": "cassandra"}})
    (container,) = cluster.find("Job", "j-cassandra-schema-job")["spec"]["template"]["spec"]["containers"]
    assert cluster.plan(spec) == []
    container["env"].append({"name": "CASSANDRA_PASSWORD", "value": "planted"})
    assert cluster.plan(spec) == ["delete Job ns/j-cassandra-schema-job (it has finished, and shows a password)"]
