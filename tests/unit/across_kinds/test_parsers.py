"""Every parser of our own gives a sound value or a message, whatever it is given."""

import json
import math
import random
import re
from types import SimpleNamespace

import pytest

from plugins.module_utils._ceph import releases
from plugins.module_utils._ceph.spec import device_filters
from plugins.module_utils._ceph.spec.health_check import MonitorHealth
from plugins.module_utils._ceph.spec.storage import Selection
from plugins.module_utils._core.errors import DaytwoError, InvalidInput, Refusal
from plugins.module_utils._core.images import Images, repository
from plugins.module_utils._core.objects import Ref
from plugins.module_utils._core.resources import typed
from plugins.module_utils._core.sources import read_documents
from plugins.module_utils._core.yaml.reader import read_yaml
from plugins.module_utils._jaeger import versions as jaeger_versions
from plugins.module_utils._jaeger.objects import agent
from plugins.module_utils._jaeger.ports import OTLP_GRPC
from plugins.module_utils._jaeger.spec import durations, options
from plugins.module_utils._jaeger.spec.jaeger import OpenShiftAccess
from plugins.module_utils._jaeger.v2 import options as v2_options
from plugins.module_utils._jaeger.v2.reader import OptionReader
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.quantities import quantity
from plugins.module_utils._opsmanager.application import settings
from plugins.module_utils._opsmanager.backup import connection_strings
from plugins.module_utils._opsmanager.security import certificates
from plugins.module_utils._opsmanager.spec.appdb import MemberConfig
from plugins.module_utils._opsmanager.spec.appdb_agents import LogRotation
from plugins.module_utils._opsmanager.spec.ops_manager import OpsManagerSpec, Servers
from plugins.module_utils._platform import kubelet_settings, version_ranges
from tests.unit.support import odd_specs

TEXTS_PER_PARSER = 400
SPECS_PER_KIND = 50
REF = Ref("Kind", "ns", "a")


def section(declaration, **given):
    return typed(REF, given, declaration).spec


def manifest(text):
    for document in read_documents(f"# text\n---\n{text}\n"):
        assert re.fullmatch(r"manifests:\d+", document.where())
        assert json.loads(json.dumps(document.body, allow_nan=False)) == document.body


def scalar(text):
    for document in read_yaml(f"{text}: {text}".encode(), "f"):
        assert json.loads(json.dumps(document.value, allow_nan=False)) == document.value


def amount(text):
    value = quantity(text)
    assert value is None or (text.isascii() and 0 <= float(value) < math.inf)


def jaeger_duration(text):
    assert durations.whole_seconds(section(OpenShiftAccess, timeout=text).timeout) >= 0


def ceph_duration(text):
    assert section(MonitorHealth, timeout=text).seconds >= 0


def jaeger_version(text):
    version = jaeger_versions.of_image(f"jaeger:{text}")
    assert version is None or jaeger_versions.parse(str(version)) == version
    if jaeger_versions.SPEC_PATTERN.fullmatch(text):
        assert jaeger_versions.choose(text, None, "keep").version.major in (1, 2)


def ceph_version(text):
    version = releases.Version.within(text)
    assert version is None or releases.Version.within(str(version)) == version


def mongodb_version(text):
    database = {"version": text, "featureCompatibilityVersion": text.rpartition(".")[0]}
    assert section(OpsManagerSpec, version=text, applicationDatabase=database).version.isascii()


def version_range(text):
    allowed = version_ranges.allows(text, "1.4.2")
    assert not text or version_ranges.allows(f"{text} || <1.0.0", "1.4.2") == allowed


def cpu_list(text):
    cpus = kubelet_settings.reserved_cpus({"reservedSystemCPUs": text})
    assert text.isascii()
    assert kubelet_settings.reserved_cpus({"reservedSystemCPUs": ",".join(map(str, cpus))}) == cpus


def device_filter(text):
    names = ("/dev/sdb", "/dev/sdc")
    assert set(device_filters.matching(section(Selection, devicePathFilter=text).device_path_filter, names)) <= {*names}


def jaeger_port(text):
    assert 0 < options.Settings({OTLP_GRPC.option: (text,)}).port(OTLP_GRPC) < 2**16


def jaeger_option(text):
    tables = (v2_options.ELASTICSEARCH, v2_options.KAFKA_PRODUCER, v2_options.PROMETHEUS, v2_options.SAMPLING_FILE)
    for name, key in {key.convert: (name, key) for table in tables for name, key in table.items()}.values():
        try:
            value = OptionReader(options.Settings({name: (text,)})).section("", {name: key})
        except Refusal as error:
            assert name in str(error)  # noqa: PT017
        else:
            assert json.loads(json.dumps(value, allow_nan=False)) == value


def jaeger_option_name(text):
    if not list(options.option_findings({text: 1})):
        assert options.Settings(options.flattened({text: 1})).flags()[0].partition("=") == (f"--{text}", "=", "1")


def agent_target(text):
    container = {"args": [f"--reporter.grpc.host-port={text}"]}
    assert not agent.reports_to(REF, "ns", container) or "a-collector" in text


def access_rule(text):
    assert section(OpenShiftAccess, sar=text).sar == text


def heap(text):
    given = section(Servers, jvmParameters=["-Da=b"]).jvm_parameters
    flags = settings.heap_flags({"resources": {"limits": {"memory": text}}}, given)
    assert all(re.fullmatch(r"-Xm[xs][0-9]+m", flag) for flag in flags)


def jvm_parameter(text):
    given = section(Servers, jvmParameters=[text]).jvm_parameters
    flags = [*given, *settings.heap_flags({"resources": {"limits": {"memory": "5G"}}}, given)]
    assert sum(flag.startswith("-Xmx") for flag in flags) <= 1


def decimal(text):
    assert all(map(math.isfinite, section(LogRotation, sizeThresholdMB=text).for_agent().values()))
    assert 0 <= float(section(MemberConfig, priority=text).priority) <= 1000


def image(text):
    assert text.startswith(repository(text))
    assert Images({text[:100]: "other"}).resolve("a/b:1") in ("a/b:1", "other", "other/b:1")


def pem(text):
    state = SimpleNamespace(inputs=SimpleNamespace(is_offline=False))
    blocks = certificates._normalised(state, text, "the Secret", "CERTIFICATE")
    assert blocks.startswith("-----BEGIN ")
    assert blocks.endswith("-----\n")


def connection_string(text):
    assert not connection_strings.uses_tls(text) or "=true" in text.lower() or text.startswith("mongodb+srv:")


# Each with samples that it takes, which are then damaged.
PARSERS = {
    manifest: [
        "a: &x {b: [1, 'c']}\nd:\n  <<: *x\n  e: |\n    f\n---\n- g: !!str 1",
        '{"a": "\\ud83d\\ude42"}\n{"b": 1}',
    ],
    scalar: ["1_000", "0x1F", "-1.5e3", "0o7", ".5", "!!float 1", "!!binary aGk="],
    amount: ["500m", "1.5Gi", "1e3"],
    jaeger_duration: ["1h30m", "1.5s", "20ms"],
    ceph_duration: ["0", "1h30m"],
    jaeger_version: ["2.x", "v1.62.0"],
    ceph_version: ["ceph version 19.2.3 (abc) squid", "18.2.7"],
    mongodb_version: ["8.0.4-ent", "7.0.12"],
    version_range: [">=1.0.0 <2.0.0-rc.1", "1.4.x || != 3.0.0+a"],
    cpu_list: ["0,1", "0-3,8"],
    device_filter: ["^/dev/sd[b-d]$", "(sdb|nvme.*)"],
    jaeger_port: [":4317", "[::1]:80"],
    jaeger_option: ["1", "0.5", "true", "a=b,c=d", "all", "$(A)$$", "http://a:b@c"],
    jaeger_option_name: ["es.server-urls"],
    agent_target: ["dns:///a-collector-headless.ns.svc:14250,b:1"],
    access_rule: ['{"verb": ["get"]}'],
    heap: ["5G", "1.5Gi"],
    jvm_parameter: ["-Xmx4g", "-Da=b"],
    decimal: ["1", "0.5"],
    pem: ["subject=a\r\n-----BEGIN CERTIFICATE-----\r\nYQ==\r\n-----END CERTIFICATE-----"],
    connection_string: ["mongodb://a:b@c:1,d/?tls=true&w=1", "mongodb+srv://a/?ssl=false"],
    image: ["a/b:1", "a/", "*/b[:@]*", "a:5000/b@sha256:0"],
}
PIECES = [*"0019.,:-+_=*&!|<>[]{}()'\"\\#?ex \t\n", "inf", *odd_specs.ODD_TEXTS]


def damaged(samples, chance):
    text = chance.choice(samples)
    for _number in range(chance.randint(1, 3)):
        start = chance.randint(0, len(text))
        text = text[:start] + chance.choice(PIECES) + text[start + chance.choice([0, 0, 1, 3]) :]
    return text


def is_taken(work, *given):
    try:
        work(*given)
    except DaytwoError as error:
        assert len(str(error).split()) > 2  # noqa: PT017
        return False
    return True


@pytest.mark.filterwarnings("ignore::FutureWarning")  # about sets within sets in a device filter
@pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.__name__)
def test_any_text_gives_a_sound_value_or_a_message(parser):
    samples, chance = PARSERS[parser], random.Random(1)
    assert all(is_taken(parser, sample) for sample in samples)
    for text in [*odd_specs.ODD_TEXTS, *(damaged(samples, chance) for _number in range(TEXTS_PER_PARSER))]:
        is_taken(parser, text)


def rendered(kind, spec):
    objects, _warnings = kind.render(typed(REF._replace(kind=kind.name), spec, kind.declaration), Images())
    assert json.dumps(objects, allow_nan=False)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_an_odd_value_in_any_field_is_rendered_or_refused(kind):
    cases = odd_specs.cases(kind)
    for spec, path, value in random.Random(1).sample(cases, min(SPECS_PER_KIND, len(cases))):
        assert is_taken(rendered, kind, spec)
        is_taken(rendered, kind, odd_specs.with_value(spec, path, value))


@pytest.mark.parametrize(
    ("kind", "path", "value", "message"),
    [
        ("Jaeger", ("version",), 0, "must be 1.x, 2.x or"),
        ("MongoDBOpsManager", ("replicas",), 2**31, "less than or equal to 1000"),
        ("MongoDBOpsManager", ("configuration", "brs.queryable.proxyPort"), odd_specs.HUGE, "must be a whole number"),
        ("MongoDBOpsManager", ("applicationDatabase", "additionalMongodConfig", "a." * 2000), 1, "nested more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_values_that_later_code_could_not_bear_are_refused(kind, path, value, message):
    kind, spec = next(each for each in odd_specs.BASES if each[0].name == kind)
    with pytest.raises(InvalidInput, match=message):
        rendered(kind, odd_specs.with_value(spec, path, value))


def test_a_device_filter_may_repeat_a_group_but_not_without_end(monkeypatch):
    path = "/dev/disk/by-id/wwn-0x5000c500a1b2c3d4e5f60718293a4b5c"
    assert device_filters.matching("^(/[^/]+){4}$", (path, "/dev/sdb")) == (path,)
    monkeypatch.setattr(device_filters, "SECONDS", 0.1)
    with pytest.raises(Refusal, match="takes too long to match"):
        device_filters.matching("(.*)*!", (path,))
