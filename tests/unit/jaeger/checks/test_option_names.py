"""An option that the running version does not know is refused, and a crash is explained by its real complaint."""

import json
import re
from types import SimpleNamespace

import pytest

from plugins.module_utils._core.errors import Refusal
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.diagnosis import last_log_lines
from tests.unit.jaeger.cluster import JaegerCluster
from tests.unit.jaeger.world import World, production, streaming

ADAPTIVE = {"s": {"SAMPLING_CONFIG_TYPE": "adaptive"}}


def in_storage(name, **spec):
    return production(storage={"options": {name: 1}}, **spec)


def in_collector(name, image="", **spec):
    return production(collector={"options": {name: 1}, "image": image}, **spec)


@pytest.mark.parametrize("version", ["1.x", "2.x", "1.57.0", "1.76.0"])
@pytest.mark.parametrize(
    ("slip", "meant"),
    [
        ("es.num-shardz", "es.num-shards"),
        ("es.use-alias", "es.use-aliases"),
        ("es.index_prefix", "es.index-prefix"),
        ("ess.index-prefix", "es.index-prefix"),
        ("index-prefix", "es.index-prefix"),
    ],
)
def test_a_misspelt_option_is_refused_with_the_nearest_name(version, slip, meant):
    with pytest.raises(Refusal, match=rf"spec\.storage\.options: .*{slip}.*did you mean '{meant}'"):
        World(in_storage(slip, version=version))


def test_the_refusal_comes_before_any_write():
    assert "es.num-shardz" in JaegerCluster().running(production()).refusal(in_storage("es.num-shardz"))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (in_collector("query.base-path"), "it is one of all-in-one and query"),
        (in_collector("cassandra.port"), "it is one of the storage type cassandra"),
        (streaming(collector={"options": {"es.num-shards": 1}}), "this server writes to kafka"),
        (production(query={"options": {"prometheus.server-url": "a"}}), "metricsStorage"),
        (in_collector("sampling.aggregation-buckets"), "SAMPLING_CONFIG_TYPE=adaptive"),
        ({"agent": {"options": {"reporter.grpc.hostport": "a"}}}, "did you mean 'reporter.grpc.host-port'"),
        (in_storage("es.api-key-file", version="1.65.0"), "it came with 1.72"),
        (in_collector("es-archive.api-key-file", "jaegertracing/jaeger-collector:1.65"), "it came with 1.72"),
        ({"storage": {"type": "badger", "options": {"badger.truncate": True}}}, "1.28 was the last"),
        (in_collector("log-levl", "mine/fork:7"), "did you mean 'log-level'"),
        (in_collector("zzz", "jaegertracing/jaeger-collector:latest"), "no option zzz"),
    ],
)
def test_a_refusal_says_where_the_option_belongs(spec, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        World(spec)


@pytest.mark.parametrize(
    "spec",
    [
        {"version": "1.28.0", "storage": {"type": "badger", "options": {"badger.truncate": True}}},
        {"version": "1.62.0", "allInOne": {"options": {"processor.jaeger-compact.workers": 1}}},
        in_storage("es.max-num-spans", version="1.19.0"),
        in_collector("es.api-key-file", "jaegertracing/jaeger-collector:latest", version="1.65.0"),
        production(query={"options": {"prometheus.server-url": "a"}, "metricsStorage": {"type": "prometheus"}}),
        in_collector("sampling.aggregation-buckets", storage={"secretName": "s"}),
        in_collector("sampling.aggregation-buckets", storage={"secretName": "not-read"}),
    ],
)
def test_what_the_running_release_knows_is_accepted(spec):
    assert World(spec, secrets=ADAPTIVE).names("Deployment")


def test_a_forks_own_option_passes_with_a_warning():
    world = World(in_collector("clickhouse.dsn", "mine/fork:7"))
    assert "--clickhouse.dsn=1" in world.container("j-collector")["args"]
    assert "cannot be checked" in world.warnings[0]


def test_only_real_flags_are_said_to_have_no_equivalent_in_v2():
    secrets = {"s": {"ES_USE_ALIAS": "true", "ES_AUTH_REALM": "x", "COLLECTOR_QUEUE_SIZE": "1"}}
    warnings = World(production(version="2.x", storage={"secretName": "s"}), secrets=secrets).warnings
    assert [text.split()[2] for text in warnings if "no equivalent" in text] == ["COLLECTOR_QUEUE_SIZE"]
    assert any("ES_USE_ALIAS" in text and "did you mean 'ES_USE_ALIASES'" in text for text in warnings)


HELP = [
    *("Usage:", "  jaeger-collector [flags]", "", "Flags:"),
    *(f"      --option-{number} string    What it does" for number in range(300)),
    *("", 'Use "jaeger-collector [command] --help" for more information about a command.', ""),
]
STACK = [f"\t/src/file.go:{number}" for number in range(40)]
FATAL = {"level": "fatal", "caller": "x" * 300, "msg": "Failed to init storage", "error": "no node available"}


@pytest.mark.parametrize(
    ("log", "complaint"),
    [
        (["Error: unknown flag: --es.num-shardz", *HELP], "unknown flag: --es.num-shardz"),
        ([*HELP, "unknown flag: --es.num-shardz"], "unknown flag: --es.num-shardz"),
        (["flag provided but not defined: -x", "Usage of proxy:", *["  -a string", "    \ttext"] * 30], "not defined"),
        (["panic: no such directory", "", "goroutine 1 [running]:", *STACK], "panic: no such directory"),
        ([json.dumps(FATAL)], "Failed to init storage: no node available"),
        ([*STACK, "the very last line"], "the very last line"),
    ],
)
def test_a_crash_is_explained_by_its_complaint_and_not_by_its_help_text(log, complaint):
    client = SimpleNamespace(request=lambda *_path, **query: "\n".join(log[-query["tailLines"] :]).encode())
    shown = last_log_lines(client, Ref("Pod", "ns", "p"), "c")
    assert complaint in shown
    assert "--option" not in shown
    assert len(shown.splitlines()) < 16
