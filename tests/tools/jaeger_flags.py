"""Writes Jaeger's flags and their types, as the real programs print them. It needs the lab's cache, but no lab."""

from __future__ import annotations

import functools
import re
import subprocess
from collections.abc import Iterable, Mapping

from plugins.module_utils._jaeger.spec_storage import PREFIXES
from tests.lab import go_programs
from tests.lab.layout import CHECKOUT, RECIPES

TABLE = CHECKOUT / "plugins/module_utils/_jaeger/flag_names.py"
SERVERS = ("all-in-one", "collector", "ingester", "query")
# The variables that give a server more flags, with the values that they take besides a storage type.
SWITCHES = {"SAMPLING_CONFIG_TYPE": ("file", "adaptive"), "METRICS_STORAGE_TYPE": ("prometheus",)}
_FLAG = re.compile(r"^ {2,6}(?:-\w, )?--([\w.-]+)(?: (\S+))?(.*)", re.MULTILINE)
_PARSED = ("bool", "duration", "float", "int", "uint")


def _release(recipe: str) -> str:
    found = re.search(r"jaegertracing/jaeger v(\S+)", (RECIPES / recipe / "go.mod").read_text())
    assert found, f"the recipe {recipe} names no release of Jaeger"
    return found[1]


@functools.cache
def _types(program: str, **variables: str) -> dict[str, str]:
    binary = go_programs.built("jaeger-agent" if program == "agent" else "jaeger") / program
    printed = subprocess.run([binary, "--help"], env=variables, capture_output=True, text=True, check=True).stdout
    return {name: _type(word, text) for name, word, text in _FLAG.findall(printed) if name != "help"}


def _type(word: str, text: str) -> str:
    """A switch has no word after its name. Where the help has another word than the type, the default tells."""
    if word in ("", "string", *_PARSED):
        return word or "bool"
    return "int" if re.search(r"\(default \d+\)$", text) else "string"


def _flags(program: str, **variables: str) -> set[str]:
    return set(_types(program, **variables))


def _by_type() -> dict[str, set[str]]:
    helps = [_types("agent")]
    for server in SERVERS:
        helps += [_types(server, SPAN_STORAGE_TYPE=storage) for storage in PREFIXES]
        for variable, values in SWITCHES.items():
            helps += [_types(server, SPAN_STORAGE_TYPE="blackhole", **{variable: value}) for value in values]
    pairs = {pair for each in helps for pair in each.items()}
    assert len(pairs) == len(dict(pairs)), "the programs differ in the type of a flag"
    return {parsed: {name for name, its_type in pairs if its_type == parsed} for parsed in _PARSED}


def _own(server: str) -> set[str]:
    """Those that it has whatever the variables say."""
    one = _flags(server, SPAN_STORAGE_TYPE="memory", SAMPLING_CONFIG_TYPE="file")
    another = _flags(server, SPAN_STORAGE_TYPE="badger", SAMPLING_CONFIG_TYPE="adaptive")
    return one & another


def _of_storage(storage: str) -> set[str]:
    added = [
        _flags(server, SPAN_STORAGE_TYPE=storage) - _flags(server, SPAN_STORAGE_TYPE="blackhole") for server in SERVERS
    ]
    assert all(each == added[0] for each in added), f"the servers differ in their flags for {storage}"
    return added[0]


def _of_switch(variable: str, value: str, own: Mapping[str, set[str]]) -> tuple[list[str], set[str]]:
    """The servers that heed the variable, and what it gives them."""
    added = {}
    for server in SERVERS:
        flags = _flags(server, SPAN_STORAGE_TYPE="blackhole", **{variable: value}) - own[server]
        added[server] = {name for name in flags if name.startswith("sampling.") == variable.startswith("SAMPLING")}
    servers = [server for server in SERVERS if added[server]]
    assert all(added[server] == added[servers[0]] for server in servers), f"the servers differ for {variable}"
    return servers, added[servers[0]]


def _entry(key: str, names: Iterable[str]) -> str:
    lines = "".join(f'        "{name}",\n' for name in sorted(names))
    return f"    {key}: {{\n{lines}    }},\n"


def _table(comment: str, name: str, entries: Iterable[str]) -> str:
    return f"# {comment}\n{name} = {{\n{''.join(entries)}}}\n"


def source() -> str:
    own = {server: _own(server) for server in SERVERS}
    switched = {(name, value): _of_switch(name, value, own) for name, values in SWITCHES.items() for value in values}
    programs = own | {"agent": _flags("agent")}
    storages = {prefix: _of_storage(storage) for storage, prefix in PREFIXES.items()}
    assert _of_storage("elasticsearch") == storages["es"]
    heeded_by = {name: servers for (name, _value), (servers, _names) in switched.items()}
    return "".join(
        [
            '"""The flags in the help of Jaeger\'s programs. Written by: python -m tests.tools.jaeger_flags"""\n\n',
            "from __future__ import annotations\n\n",
            f"# The servers are of {_release('jaeger')}, and the agent is of {_release('jaeger-agent')}.\n\n",
            _table("Whatever the storage.", "OF_PROGRAM", (_entry(f'"{key}"', each) for key, each in programs.items())),
            _table("By its prefix.", "OF_STORAGE", (_entry(f'"{key}"', each) for key, each in storages.items())),
            _table(
                "By a variable and its value.",
                "OF_SWITCH",
                (_entry(f'("{name}", "{value}")', names) for (name, value), (_servers, names) in switched.items()),
            ),
            _table("The others are text.", "OF_TYPE", (_entry(f'"{key}"', each) for key, each in _by_type().items())),
            _table("Who heeds each.", "HEEDED_BY", (_entry(f'"{key}"', each) for key, each in heeded_by.items())),
        ]
    )


if __name__ == "__main__":
    TABLE.write_text(source())
