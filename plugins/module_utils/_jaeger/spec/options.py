"""A server's options: nested or dotted in the manifest, flags on the command line, or variables from a Secret."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from ..._core.errors import Refusal
from ..._core.objects import Json
from ..._core.spec import Finding
from ..ports import Port

# The values of each flag, by its name. A flag with several values is repeated on the command line.
Options = dict[str, tuple[str, ...]]

_FLAG_NAME = re.compile(r"[A-Za-z0-9][\w.-]*", re.ASCII)
# Repeating one of these flags would keep only its last value, so its values are joined by commas.
_COMMA_LISTS = (".server-urls", ".remote-read-clusters", ".servers", ".brokers", ".tags", ".cipher-suites", ".tenants")
_VARIABLE_REFERENCE = re.compile(r"\$\((\w+)\)")
_TRUE = ("1", "t", "true")


class _Leaf(NamedTuple):
    """One value among nested options, with the keys that lead to it."""

    path: tuple[str, ...]
    value: Any

    @property
    def name(self) -> str:
        return ".".join(self.path)


def _leaves(tree: Json, path: tuple[str, ...] = ()) -> Iterator[_Leaf]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*path, key))
        elif value not in (None, []):
            yield _Leaf((*path, key), value)


def _as_text(value: Any) -> str:
    """Writes a value as a flag takes it: booleans in lower case, and numbers with no exponent."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    return str(value)


def flattened(tree: Json) -> Options:
    """Turns the nested options of a manifest into flags with dotted names."""
    options: Options = {}
    for leaf in _leaves(tree):
        values = leaf.value if isinstance(leaf.value, list) else [leaf.value]
        texts = tuple(_as_text(value) for value in values)
        if leaf.name.endswith(_COMMA_LISTS):
            texts = (",".join(texts),)
        options[leaf.name] = texts
    return options


def as_options(values: Mapping[str, object]) -> Options:
    """Makes options that have one value each."""
    return {name: (_as_text(value),) for name, value in values.items()}


def option_findings(tree: Json) -> Iterator[Finding]:
    """Yields what is wrong with the form of a section's options."""
    earlier_names = set()
    for leaf in _leaves(tree):
        where = ("options", *leaf.path)
        if not _FLAG_NAME.fullmatch(leaf.name):
            yield Finding(where, "is not the name of a flag; write it without dashes in front")
        elif leaf.name in earlier_names:
            yield Finding(where, f"gives {leaf.name} a second time")
        elif isinstance(leaf.value, list) and any(isinstance(item, dict | list | None) for item in leaf.value):
            yield Finding(where, "must be a list of plain values; put an item with ': ' in quotes")
        earlier_names.add(leaf.name)


def with_implied_tls(options: Options) -> Options:
    """Turns TLS on wherever the options have a setting for it and do not say whether it is on."""
    prefixes = {name.partition(".tls.")[0] for name in options if ".tls." in name}
    implied: Options = {}
    for prefix in prefixes:
        # Before 1.17 the switch was called <prefix>.tls.
        if f"{prefix}.tls" not in options:
            implied[f"{prefix}.tls.enabled"] = ("true",)
    return implied | options


def variable_name(option: str) -> str:
    """Returns the variable from which Jaeger reads this option, such as ES_SERVER_URLS for es.server-urls."""
    return re.sub("[.-]", "_", option).upper()


def is_true(text: str) -> bool:
    return text.lower() in _TRUE


def has_password(urls: str) -> bool:
    return bool(re.search("://[^/,]*@", urls))


def comma_separated(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


@dataclass(frozen=True)
class Settings:
    """A program's options and variables, read as Jaeger reads them: a flag beats the variable of the same name."""

    options: Options
    # They come from Secrets, so their values must not be copied into an object.
    variables: Mapping[str, str] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.options or variable_name(name) in self.variables

    def is_only_a_variable(self, name: str) -> bool:
        return name not in self.options and variable_name(name) in self.variables

    def get(self, name: str, default: str = "") -> str:
        if name in self.options:
            return self.options[name][-1]
        return self.variables.get(variable_name(name), default)

    def is_on(self, name: str, default: bool = False) -> bool:
        return is_true(self.get(name, str(default)))

    def expand(self, value: str) -> str:
        """Replaces each $(VARIABLE) that is known, as the kubelet does."""
        return _VARIABLE_REFERENCE.sub(lambda match: self.variables.get(match[1], match[0]), value)

    def expanded(self, name: str, default: str = "") -> str:
        """Returns the option's value as the program gets it."""
        return self.expand(self.get(name, default))

    def is_from_a_secret(self, name: str) -> bool:
        """Whether the option is a Secret's variable, or refers to one."""
        if name in self.options:
            return self.expanded(name) != self.get(name)
        return name in self

    def for_pod(self, name: str) -> str:
        """Returns the value for a container's arguments or variables. A Secret's is left for the kubelet to fill in."""
        if self.is_only_a_variable(name):
            return f"$({variable_name(name)})"
        return self.get(name)

    def first_for_pod(self, name: str) -> str:
        """Returns what `for_pod` does, but of a list of addresses only the first."""
        first, comma, _others = self.get(name).partition(",")
        if not comma:
            return self.for_pod(name)
        if name not in self.options and has_password(first):
            raise Refusal(f"{variable_name(name)} lists URLs with passwords; give those as ES_USERNAME and ES_PASSWORD")
        return first.strip()

    def port(self, port: Port) -> int:
        """Returns the number on which the program listens, which an option may have changed."""
        number = self.get(port.option).rpartition(":")[2] or str(port.number)
        if not re.fullmatch("[0-9]{1,9}", number) or not 0 < int(number) < 2**16:
            raise Refusal(f"the option {port.option} must end in a port, as in ':{port.number}'")
        return int(number)

    def flags(self) -> list[str]:
        """Returns the options as arguments for the command line."""
        flags = []
        for name in sorted(self.options):
            for value in self.options[name]:
                flags.append(f"--{name}={value}")
        return flags
