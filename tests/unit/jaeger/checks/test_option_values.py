"""A value that Jaeger cannot read, or that would show a password, is refused before any write."""

import json

import pytest

from plugins.module_utils._core.errors import Refusal
from tests.unit.jaeger.world import BROKERS, World, production


def refusal(spec, **surroundings):
    with pytest.raises(Refusal) as caught:
        World(spec, **surroundings)
    return str(caught.value)


@pytest.mark.parametrize("version", ["1.x", "2.x"])
@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("es.max-span-age", "7d", "a duration"),
        ("es.timeout", 30, "a duration"),
        ("es.num-shards", "one", "a whole number"),
        ("es.bulk.size", "5MB", "a whole number"),
        ("es.num-replicas", "08", "a whole number"),
        ("es.version", -7, "not negative"),
        ("es.sniffer", "yes", "true or false"),
    ],
)
def test_a_value_that_the_program_cannot_parse_is_refused(name, value, expected, version):
    message = refusal(production(version=version, storage={"options": {name: value}}))
    assert message.startswith(f"spec.storage.options: {name} must be")
    assert expected in message


def test_so_is_one_of_a_server_of_the_agent_or_of_a_secret_which_is_not_quoted():
    assert "spec.collector.options: downsampling" in refusal(
        production(collector={"options": {"downsampling.ratio": "5%"}})
    )
    assert "spec.agent.options" in refusal({"agent": {"options": {"reporter.grpc.retry.max": "many"}}})
    secrets = {"s": {"ES_MAX_SPAN_AGE": "77d", "AGE": "77d"}}
    for options in ({}, {"es.max-span-age": "$(AGE)"}):
        message = refusal(production(storage={"secretName": "s", "options": options}), secrets=secrets)
        assert "a duration" in message
        assert "77d" not in message


def test_whatever_the_program_parses_passes():
    options = {"es.timeout": 0, "es.max-span-age": "1h30.5m", "es.bulk.size": "0x1_000", "es.sniffer": "F"}
    options |= {"es.num-shards": "$(SHARDS)", "es.bulk.workers": 2.0, "es.server-urls": "http://me:a%2Fb@c@es,http://b"}
    secrets = {"s": {"SHARDS": "3", "ES_TIMEOUT": "beaten by the flag", "ES_NUM_REPLICAS": "", "CASSANDRA_PORT": "x"}}
    world = World(production(storage={"secretName": "s", "options": options}), secrets=secrets)
    assert "--es.timeout=0" in world.container("j-query")["args"]


@pytest.mark.parametrize("login", ["http://u:a/planted", "http://u:a,planted", "http://u:1#planted", "u:planted"])
def test_a_url_whose_password_cannot_be_told_from_the_rest_is_refused_and_not_quoted(login):
    for spec in (
        production(storage={"options": {"es.server-urls": f"{login}@es:9200"}}),
        {"allInOne": {"metricsStorage": {"type": "prometheus", "server-url": f"{login}@prometheus"}}},
    ):
        message = refusal(spec)
        assert "%2F" in message
        assert "planted" not in message


@pytest.mark.parametrize(
    ("spec", "line"),
    [
        ({"strategy": "streaming", **BROKERS}, "type: elasticsearch"),
        ({"strategy": "streaming", "collector": {"kafkaSecretName": "k"}}, "type: elasticsearch"),
        ({"strategy": "production", "storage": {"options": {"kafka.producer.brokers": "k"}}}, "type: kafka"),
    ],
)
def test_kafka_with_no_storage_type_does_not_run_in_memory(spec, line):
    assert line in refusal(spec)


def test_a_token_among_the_agents_tags_reaches_no_application():
    agent = {"options": {"agent.tags": "team=a,token=planted"}}
    message = refusal({"agent": agent})
    assert "collector.tags" in message
    assert "planted" not in message
    world = World({"agent": agent | {"strategy": "DaemonSet"}})
    assert "planted" not in json.dumps([world.state.sidecar, world.get("DaemonSet", "j-agent-daemonset")])
    assert any("sidecars go without the option agent.tags" in text for text in world.warnings)
    by_reference = World({"agent": {"options": {"agent.tags": "token=${TOKEN:}"}}})
    assert "--agent.tags=token=${TOKEN:}" in by_reference.state.sidecar["container"]["args"]
