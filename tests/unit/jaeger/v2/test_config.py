"""v2's configuration means what the v1 options meant."""

import pytest

from plugins.module_utils._core.errors import Refusal
from tests.unit.jaeger.world import ES, World, production, streaming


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


def test_v2_leaves_a_receiver_off_that_was_turned_off():
    options = {"collector.zipkin.host-port": "", "collector.otlp.enabled": False}
    assert list(World({"version": 2, "allInOne": {"options": options}}).config("j")["receivers"]) == ["jaeger"]


def test_v2s_sampling_has_the_storage_extension_even_in_front_of_kafka():
    """The real program validates a configuration without it, and then fails to start."""
    config = World(streaming(version="2.x")).config("j-collector")
    assert {"remote_sampling", "jaeger_storage"} <= set(config["service"]["extensions"])
    assert list(config["exporters"]) == ["kafka"]
