"""Jaeger's and Ops Manager's specs as people have them: with retired fields, slips of indentation and empty values."""

import pytest

from plugins.module_utils._core.objects import Ref, dotted, encoded, merged
from plugins.module_utils._core.validation import validate
from plugins.module_utils._jaeger.spec.jaeger import JaegerSpec
from plugins.module_utils._kube.ownership import owned_by
from plugins.module_utils._opsmanager.spec.ops_manager import OpsManagerSpec
from plugins.module_utils._playbooks.status import KindInfo
from tests.unit.jaeger.world import World, production
from tests.unit.support.small_cluster import SmallCluster, manifest

OPS = {"version": "8.0.1", "applicationDatabase": {"version": "8.0.4-ent"}}


def nested(path, value):
    for key in reversed(path.split("/")):
        value = {key: value}
    return value


@pytest.mark.parametrize(
    ("path", "value", "place"),
    [
        ("storage/options/esIndexCleaner", {"numberOfDays": 30}, "storage.esIndexCleaner"),
        ("storage/options/esIndexCleaner.enabled", False, "storage.esIndexCleaner"),
        ("storage/options/es/esRollover", {"readTTL": "72h"}, "storage.esRollover"),
        ("storage/options/es/numberOfDays", 30, "storage.esIndexCleaner.numberOfDays"),
        ("storage/options/secretName", "login", "storage.secretName"),
        ("storage/options/type", "cassandra", "storage.type"),
        ("storage/options/dependencies", {"enabled": False}, "storage.dependencies"),
        ("storage/options/collector/replicas", 3, "collector.replicas"),
        ("allInOne/options/storage", {"type": "badger"}, "storage"),
        ("collector/options/resources", {"limits": {"cpu": 1}}, "collector.resources"),
        ("query/options/query/serviceType", "NodePort", "query.serviceType"),
        ("ingress/options/enabled", False, "ingress.enabled"),
        ("ui/options/ingress", {"enabled": False}, "ingress"),
    ],
)
def test_a_field_among_the_options_is_refused_with_its_place(path, value, place):
    spec, (finding,) = validate(JaegerSpec, nested(path, value))
    assert (spec, finding.path) == (None, tuple(path.split("/")))
    assert finding.text.endswith(f"move it to spec.{place}")


def test_flags_and_files_may_use_the_same_words():
    spec = {
        "query": {"options": {"query": {"base-path": "/j"}, "log-level": "debug"}},
        "collector": {"options": {"collector.tags": "a=b", "sampling": {"strategies-file": "/s"}}},
        "ingester": {"options": {"ingester": {"deadlockInterval": "1m"}}},
        "storage": {"options": {"es": {"version": 7, "tls": {"enabled": True}}, "esIndexCleaner": {}}},
        "ui": {"options": {"dependencies": {"menuEnabled": False}, "tracking": {"gaID": "1"}}},
        "sampling": {"options": {"default_strategy": {"type": "probabilistic"}}},
    }
    assert validate(JaegerSpec, spec)[1] == []


def test_a_jaeger_that_was_accepted_with_such_a_slip_still_has_a_status():
    stored = encoded({"spec": '{"storage": {"options": {"type": "badger"}}}', "version": '"1.76.0"'})
    record = owned_by(manifest("v1", "Secret", "daytwo-jaeger-j", data=stored), Ref("Jaeger", "ns", "j"), "record")
    (status,) = SmallCluster(record).run(KindInfo(), manifest("jaegertracing.io/v1", "Jaeger", "j"))["resources"]
    assert (status["error"], status["storage"]) == ("", "memory")


@pytest.mark.parametrize(
    ("options", "variables", "contact_points", "cqlsh"),
    [
        ({"servers": "a"}, {}, "a", ("a", None)),
        ({"servers": "a, b", "port": 9142}, {}, "a:9142,b:9142", ("a", "9142")),
        ({"servers": "a:9142,b:9142"}, {}, "a:9142,b:9142", ("a", "9142")),
        ({"servers": "a:9142", "port": 9042}, {}, "a:9142", ("a", "9142")),
        ({"servers": "fd00::1", "port": 9142}, {}, "[fd00::1]:9142", ("fd00::1", "9142")),
        ({"servers": "a"}, {"CASSANDRA_PORT": "9142"}, "a:$(CASSANDRA_PORT)", ("a", "$(CASSANDRA_PORT)")),
    ],
)
def test_every_job_gets_cassandras_port(options, variables, contact_points, cqlsh):
    storage = {"type": "cassandra", "options": {"cassandra": options}, "secretName": "login"}
    world = World({"strategy": "production", "storage": storage}, secrets={"login": variables})
    assert world.env("j-spark-dependencies", "CronJob")["CASSANDRA_CONTACT_POINTS"] == contact_points
    schema = world.env("j-cassandra-schema-job", "Job")
    assert (schema["CQLSH_HOST"], schema.get("CQLSH_PORT")) == cqlsh


@pytest.mark.parametrize(
    ("path", "value"),
    [
        *((f"{server}/size", 2) for server in ("collector", "query", "ingester")),
        ("ingress/openshift/delegate-urls", "{}"),
        ("applicationDatabase/persistent", True),
        ("applicationDatabase/persistent", False),
        ("applicationDatabase/logLevel", "DEBUG"),
        ("applicationDatabase/monitoringAgent/logLevel", "DEBUG"),
        ("applicationDatabase/podSpec/cpuRequests", "1"),
        ("applicationDatabase/podSpec/podAntiAffinityTopologyKey", "zone"),
        ("backup/podSpec", {"cpu": "1"}),
        ("podSpec", {"cpu": "1"}),
    ],
)
def test_a_retired_field_is_accepted_with_a_warning(path, value):
    is_jaegers = path.startswith(("collector", "query", "ing"))
    declaration, base = (JaegerSpec, {}) if is_jaegers else (OpsManagerSpec, OPS)
    spec, (finding,) = validate(declaration, merged(base, nested(path, value)))
    assert (bool(spec), dotted(finding.path), "retired" in finding.text) == (True, path.replace("/", "."), True)
    assert validate(declaration, merged(base, nested(path, "")))[1] == []


def test_a_retired_field_is_refused_where_tls_would_be_lost():
    old = merged(OPS, nested("applicationDatabase/security/tls", {"ca": "ca", "secretRef": {"prefix": "db"}}))
    spec, findings = validate(OpsManagerSpec, old)
    assert (spec, "would have no TLS" in findings[-1].text) == (None, True)
    assert validate(OpsManagerSpec, merged(old, nested("applicationDatabase/security/certsSecretPrefix", "db")))[0]


def test_empty_sections_are_as_if_they_were_not_there():
    emptied = World(production(allInOne="", ingester="", agent="", storage={"elasticsearch": ""}))
    assert (emptied.objects, emptied.warnings) == (World(production()).objects, [])
