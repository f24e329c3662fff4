"""Specs with one field set to something odd, for every field that a kind declares."""

import typing

import yaml

from plugins.module_utils._core.validation import alternatives, is_section
from plugins.module_utils._kinds import KINDS
from tests.lab.layout import CHECKOUT
from tests.unit.jaeger_world import production, streaming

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
_EXAMPLES = [
    body for path in sorted(CHECKOUT.glob("examples/*/*.yaml")) for body in yaml.safe_load_all(path.read_text())
]
_POOL = {"replicated": {"size": 3}}
BASES = [
    *((kind, body["spec"]) for kind in KINDS for body in _EXAMPLES if body["kind"] == kind.name),
    *(
        (kind, spec)
        for kind in KINDS
        for spec in {
            "Jaeger": [streaming(version="2.x"), production(storage={"type": "cassandra"})],
            "CephBlockPool": [_POOL],
            "CephFilesystem": [{"metadataPool": _POOL, "dataPools": [_POOL], "metadataServer": {"activeCount": 1}}],
            "CephFilesystemSubVolumeGroup": [{"filesystemName": "a"}],
            "CephObjectStoreUser": [{"store": "a"}],
            "CephClient": [{"caps": {"mon": "allow r"}}],
        }.get(kind.name, ())
    ),
]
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


def _changes(annotation, seen, path=()):
    """A section that several fields share is entered once, but for its options."""
    for each in alternatives(annotation):
        origin, arguments = typing.get_origin(each) or each, typing.get_args(each)
        yield from ((path, value) for value in _BY_TYPE.get(origin, arguments if origin is typing.Literal else [{}]))
        if is_section(each):
            is_new, hints = each not in seen, typing.get_type_hints(each)
            seen.add(each)
            for name, field in each.fields_by_name().items():
                if "unsupported" not in field.metadata and (is_new or name == "options"):
                    yield from _changes(hints[field.name], seen, (*path, name))
        elif origin is tuple:
            yield from _changes(arguments[0], seen, (*path, 0))
        elif origin is dict:
            for key in _FREE_KEYS.get(path[-1], ["all"]):
                yield from _changes(arguments[1], seen, (*path, key))


def cases(kind):
    bases = [spec for each, spec in BASES if each is kind]
    return [(spec, *change) for spec in bases for change in _changes(kind.component().declaration, set())]


def with_value(tree, path, value):
    if not path:
        return value
    if path[0] == 0:
        first, *others = tree or [None]
        return [with_value(first, path[1:], value), *others]
    return {**(tree or {}), path[0]: with_value((tree or {}).get(path[0]), path[1:], value)}
