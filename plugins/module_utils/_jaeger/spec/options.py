"""A server's options: nested or dotted in the manifest, flags on the command line, or variables from a Secret."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from .._core.errors import Refusal
from .._core.objects import FieldPath, Json
from .._core.spec import Finding
from .roles import Port

Options = dict[str, tuple[str, ...]]

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
# Repeating one of these would keep only the last value.
_COMMA_LISTS = (".server-urls", ".remote-read-clusters", ".servers", ".brokers", ".tags", ".cipher-suites", ".tenants")
_REFERENCE = re.compile(r"\$\((\w+)\)")
_TRUE = ("1", "t", "true")
_DURATION_PART = r"([0-9]{1,18}(?:\.[0-9]{0,18})?)(ms|h|m|s)"
DURATION_PATTERN = rf"^({_DURATION_PART})*$"
_SECONDS = {"h": 3600, "m": 60, "s": 1, "ms": 0.001}


def _leaves(tree: Json, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, key))
        elif value not in (None, []):
            yield (*path, key), value


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{Decimal(repr(value)).normalize():f}" if isinstance(value, float) else str(value)


def flattened(tree: Json) -> Options:
    options = {}
    for path, value in _leaves(tree):
        name, values = ".".join(path), tuple(map(_text, value if isinstance(value, list) else [value]))
        options[name] = (",".join(values),) if name.endswith(_COMMA_LISTS) else values
    return options


def option_findings(tree: Json, where: FieldPath = ("options",)) -> Iterator[Finding]:
    seen = set()
    for path, value in _leaves(tree):
        name = ".".join(path)
        if not _NAME.fullmatch(name):
            yield Finding((*where, *path), "is not the name of a flag; write it without dashes in front")
        elif name in seen:
            yield Finding((*where, *path), f"gives {name} a second time")
        elif isinstance(value, list) and any(isinstance(item, dict | list | None) for item in value):
            yield Finding((*where, *path), "must be a list of plain values; put an item with ': ' in quotes")
        seen.add(name)


def with_implied_tls(options: Options) -> Options:
    prefixes = {name.partition(".tls.")[0] for name in options if ".tls." in name}
    return {f"{prefix}.tls.enabled": ("true",) for prefix in prefixes if f"{prefix}.tls" not in options} | options


def single(values: Mapping[str, object]) -> Options:
    return {name: (_text(value),) for name, value in values.items()}


def variable_name(option: str) -> str:
    return re.sub("[.-]", "_", option).upper()


def is_true(text: str) -> bool:
    return text.lower() in _TRUE


def has_password(urls: str) -> bool:
    return bool(re.search("://[^/,]*@", urls))


def seconds(duration: str) -> int:
    return round(sum(float(count) * _SECONDS[unit] for count, unit in re.findall(_DURATION_PART, duration)))


@dataclass(frozen=True)
class Settings:
    """As Jaeger reads them: a flag beats the variable of the same name."""

    options: Options
    # From Secrets, so their values must not be copied into an object.
    variables: Mapping[str, str] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.options or variable_name(name) in self.variables

    def get(self, name: str, default: str = "") -> str:
        return self.options[name][-1] if name in self.options else self.variables.get(variable_name(name), default)

    def expanded(self, name: str, default: str = "") -> str:
        return self.filled_in(self.get(name, default))

    def filled_in(self, value: str) -> str:
        """With each $(VARIABLE) replaced, as the kubelet does."""
        return _REFERENCE.sub(lambda found: self.variables.get(found[1], found[0]), value)

    def is_from_a_secret(self, name: str) -> bool:
        return name in self and (name not in self.options or self.expanded(name) != self.get(name))

    def is_on(self, name: str, default: bool = False) -> bool:
        return is_true(self.get(name, str(default)))

    def for_pod(self, name: str, default: str = "") -> str:
        """The value for a container's arguments or variables, where the kubelet fills in a Secret's."""
        return f"$({variable_name(name)})" if name in self and name not in self.options else self.get(name, default)

    def first_for_pod(self, name: str, default: str = "") -> str:
        first, comma, _others = self.get(name).partition(",")
        if comma and name not in self.options and has_password(first):
            raise Refusal(f"{variable_name(name)} lists URLs with passwords; give those as ES_USERNAME and ES_PASSWORD")
        return first.strip() if comma else self.for_pod(name, default)

    def port(self, port: Port) -> int:
        number = self.get(port.option).rpartition(":")[2] or str(port.number)
        if not re.fullmatch("[0-9]{1,9}", number) or not 0 < int(number) < 2**16:
            raise Refusal(f"the option {port.option} must end in a port, as in ':{port.number}'")
        return int(number)

    def flags(self) -> list[str]:
        return [f"--{name}={value}" for name in sorted(self.options) for value in self.options[name]]
