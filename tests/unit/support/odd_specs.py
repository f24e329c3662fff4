"""Specs with one field set to something odd, for every field that a kind declares."""

import typing

import yaml

from plugins.module_utils._core.spec_checks.declarations import alternatives, is_section
from plugins.module_utils._kinds import KINDS
from tests.lab.layout import CHECKOUT
from tests.unit.jaeger.world import production, streaming

HUGE = "9" * 5000
ODD_TEXTS = [
    *("", " ", "\n", "1\n", "\0", "é", "²", "\u0661", "-", ".", "/", "$(", "{", "{0}", "%s", "a=b=c", "a.", "[" * 2000),
    *("0", "-1", "1e99", "nan", "9" * 400, HUGE, f"{HUGE}s", f"{'9' * 400}h", f"1.{HUGE}", f"8.0.{HUGE}", f":{HUGE}"),
    *("(" * 2000, "a{99999999999}", "(?au)", "a." * 2000 + "a"),
]
_ODD_KEYS = [{text: "1"} for text in ("", "\n", "a." * 2000 + "a")]
_BY_TYPE = {
    str: ODD_TEXTS,
    int: [0, -1, 2**63 - 1],
    float: [0.5, 1e308],
    bool: [True, False],
    dict: _ODD_KEYS,
    tuple: [[], [None]],
    typing.Any: [*ODD_TEXTS, 0, 1e308, True, [None], [[]], ["a"], [{}], [1], {"a": {}}, *_ODD_KEYS],
}
_POOL = {"replicated": {"size": 3}}
# For what the files in examples/ do not cover.
_MORE_SPECS = {
    "Jaeger": [streaming(version="2.x"), production(storage={"type": "cassandra"})],
    "CephBlockPool": [_POOL],
    "CephFilesystem": [{"metadataPool": _POOL, "dataPools": [_POOL], "metadataServer": {"activeCount": 1}}],
    "CephFilesystemSubVolumeGroup": [{"filesystemName": "a"}],
    "CephObjectStoreUser": [{"store": "a"}],
    "CephClient": [{"caps": {"mon": "allow r"}}],
}


def _valid_specs():
    examples = []
    for path in sorted(CHECKOUT.glob("examples/*/*.yaml")):
        examples += yaml.safe_load_all(path.read_text())
    for kind in KINDS:
        yield from ((kind, body["spec"]) for body in examples if body["kind"] == kind.name)
    for kind in KINDS:
        yield from ((kind, spec) for spec in _MORE_SPECS.get(kind.name, ()))


# Pairs of a kind and a valid spec, into which the odd values are put.
BASES = list(_valid_specs())
# The keys to try in a field that takes any key.
_FREE_KEYS = {
    "limits": ["memory"],
    "requests": ["memory"],
    "configuration": ["brs.queryable.proxyPort"],
    "additionalMongodConfig": ["net", "net.port"],
    "options": [
        *("collector.otlp.grpc.host-port", "collector.grpc-server.max-message-size", "admin.http.host-port"),
        *("query.base-path", "es.server-urls", "es.num-shards", "cassandra.servers", "kafka.producer.required-acks"),
        "sampling.default-sampling-probability",
    ],
    "spec": ["template", "replicas", "volumeClaimTemplates", "containers", "ports"],
}


def _changes(annotation, entered, path=()):
    """Yields the path of each field, with each odd value for it.

    A section that several fields share is entered once, but for its options.
    """
    for declared in alternatives(annotation):
        origin = typing.get_origin(declared) or declared
        arguments = typing.get_args(declared)
        odd_values = arguments if origin is typing.Literal else _BY_TYPE.get(origin, [{}])
        for value in odd_values:
            yield path, value
        if is_section(declared):
            yield from _changes_in_section(declared, entered, path)
        elif origin is tuple:
            yield from _changes(arguments[0], entered, (*path, 0))
        elif origin is dict:
            for key in _FREE_KEYS.get(path[-1], ["all"]):
                yield from _changes(arguments[1], entered, (*path, key))


def _changes_in_section(section, entered, path):
    is_new = section not in entered
    entered.add(section)
    types = typing.get_type_hints(section)
    for name, field in section.fields_by_name().items():
        if "unsupported" not in field.metadata and (is_new or name == "options"):
            yield from _changes(types[field.name], entered, (*path, name))


def cases(kind):
    """Returns triples of a valid spec, the path of one field, and an odd value for it."""
    specs = [spec for its_kind, spec in BASES if its_kind is kind]
    changes = list(_changes(kind.declaration, set()))
    return [(spec, path, value) for spec in specs for path, value in changes]


def with_value(tree, path, value):
    """Returns a copy of the tree with the value at this path. A 0 in the path is a list's first item."""
    if not path:
        return value
    key, *rest = path
    if key == 0:
        first, *others = tree or [None]
        return [with_value(first, rest, value), *others]
    mapping = tree or {}
    return {**mapping, key: with_value(mapping.get(key), rest, value)}
