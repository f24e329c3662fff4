"""Which version runs, and which flags it gets."""

import pytest

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._jaeger import versions
from plugins.module_utils._jaeger.model.servers import running_version
from plugins.module_utils._jaeger.record.jaeger import JaegerRecord
from plugins.module_utils._jaeger.versions import Choice, Version
from tests.unit.jaeger.world import World, production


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


def test_an_adopted_instance_keeps_the_version_that_the_operator_chose():
    spec = production(collector={"image": "mine/collector:1.2.0"})
    running = World(spec | {"version": "1.65.0"})
    existing = {Ref.of(body): body for body in running.objects}
    assert running_version(JaegerRecord(running.resource.ref), running.resource.spec, existing) == Choice(OLD)
