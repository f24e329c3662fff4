"""Writes Jaeger's flags and their types, as the real programs print them. It needs the lab's cache, but no lab."""

from __future__ import annotations

import functools
import re
import subprocess
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from plugins.module_utils._jaeger.spec.storage import PREFIXES
from tests.lab import go_programs
from tests.lab.layout import CHECKOUT, RECIPES

TABLE = CHECKOUT / "plugins/module_utils/_jaeger/flags/known.py"
SERVERS = ("all-in-one", "collector", "ingester", "query")
# The variables that give a server more flags, with the values that they take besides a storage type.
SWITCHES = {"SAMPLING_CONFIG_TYPE": ("file", "adaptive"), "METRICS_STORAGE_TYPE": ("prometheus",)}
_FLAG = re.compile(r"^ {2,6}(?:-\w, )?--([\w.-]+)(?: (\S+))?(.*)", re.MULTILINE)
_PARSED_TYPES = ("bool", "duration", "float", "int", "uint")


def _release(recipe: str) -> str:
    match = re.search(r"jaegertracing/jaeger v(\S+)", (RECIPES / recipe / "go.mod").read_text())
    assert match, f"the recipe {recipe} names no release of Jaeger"
    return match[1]


class _Switched(NamedTuple):
    """What one value of a switch does."""

    servers: list[str]
    flags: set[str]


@functools.cache
def _types_in_help(program: str, **variables: str) -> dict[str, str]:
    """Runs the program's --help with these variables, and returns the type of each flag in it."""
    recipe = "jaeger-agent" if program == "agent" else "jaeger"
    binary = go_programs.built(recipe) / program
    printed = subprocess.run([binary, "--help"], env=variables, capture_output=True, text=True, check=True).stdout
    return {name: _type(word, text) for name, word, text in _FLAG.findall(printed) if name != "help"}


def _type(word_after_name: str, help_text: str) -> str:
    """Returns a flag's type. Where the help has another word than the type after its name, the default tells."""
    if not word_after_name:
        return "bool"
    if word_after_name in ("string", *_PARSED_TYPES):
        return word_after_name
    return "int" if re.search(r"\(default \d+\)$", help_text) else "string"


def _flags(program: str, **variables: str) -> set[str]:
    return set(_types_in_help(program, **variables))


def _flags_by_type() -> dict[str, set[str]]:
    helps = [_types_in_help("agent")]
    for server in SERVERS:
        for storage in PREFIXES:
            helps.append(_types_in_help(server, SPAN_STORAGE_TYPE=storage))
        for variable, values in SWITCHES.items():
            for value in values:
                helps.append(_types_in_help(server, SPAN_STORAGE_TYPE="blackhole", **{variable: value}))

    types: dict[str, str] = {}
    for types_in_help in helps:
        for name, its_type in types_in_help.items():
            assert types.get(name, its_type) == its_type, "the programs differ in the type of a flag"
            types[name] = its_type
    return {parsed: {name for name in types if types[name] == parsed} for parsed in _PARSED_TYPES}


def _own_flags(server: str) -> set[str]:
    """Returns the flags that a server has whatever the variables say."""
    one = _flags(server, SPAN_STORAGE_TYPE="memory", SAMPLING_CONFIG_TYPE="file")
    another = _flags(server, SPAN_STORAGE_TYPE="badger", SAMPLING_CONFIG_TYPE="adaptive")
    return one & another


def _flags_of_storage(storage: str) -> set[str]:
    added = [
        _flags(server, SPAN_STORAGE_TYPE=storage) - _flags(server, SPAN_STORAGE_TYPE="blackhole") for server in SERVERS
    ]
    assert all(flags == added[0] for flags in added), f"the servers differ in their flags for {storage}"
    return added[0]


def _effect_of_switch(variable: str, value: str, own_flags: Mapping[str, set[str]]) -> _Switched:
    """Returns the servers that heed the variable, and the flags that this value gives them."""
    is_for_sampling = variable.startswith("SAMPLING")
    added = {}
    for server in SERVERS:
        flags = _flags(server, SPAN_STORAGE_TYPE="blackhole", **{variable: value}) - own_flags[server]
        added[server] = {name for name in flags if name.startswith("sampling.") == is_for_sampling}
    servers = [server for server in SERVERS if added[server]]
    assert all(added[server] == added[servers[0]] for server in servers), f"the servers differ for {variable}"
    return _Switched(servers, added[servers[0]])


def _entry(key: str | tuple[str, str], names: Iterable[str]) -> str:
    written_key = repr(key).replace("'", '"')
    lines = "".join(f'        "{name}",\n' for name in sorted(names))
    return f"    {written_key}: {{\n{lines}    }},\n"


def _table(comment: str, name: str, names_by_key: Mapping[Any, Iterable[str]]) -> str:
    entries = "".join(_entry(key, names) for key, names in names_by_key.items())
    return f"# {comment}\n{name} = {{\n{entries}}}\n"


def source() -> str:
    own_flags = {server: _own_flags(server) for server in SERVERS}
    of_storage = {prefix: _flags_of_storage(storage) for storage, prefix in PREFIXES.items()}
    assert _flags_of_storage("elasticsearch") == of_storage["es"]

    of_switch = {}
    heeded_by = {}
    for variable, values in SWITCHES.items():
        for value in values:
            effect = _effect_of_switch(variable, value, own_flags)
            of_switch[variable, value] = effect.flags
            heeded_by[variable] = effect.servers

    return "".join(
        [
            '"""The flags in the help of Jaeger\'s programs. Written by: python -m tests.tools.jaeger_flags"""\n\n',
            "from __future__ import annotations\n\n",
            f"# The servers are of {_release('jaeger')}, and the agent is of {_release('jaeger-agent')}.\n\n",
            _table("Whatever the storage.", "OF_PROGRAM", own_flags | {"agent": _flags("agent")}),
            _table("By its prefix.", "OF_STORAGE", of_storage),
            _table("By a variable and its value.", "OF_SWITCH", of_switch),
            _table("The others are text.", "OF_TYPE", _flags_by_type()),
            _table("Who heeds each.", "HEEDED_BY", heeded_by),
        ]
    )


if __name__ == "__main__":
    TABLE.write_text(source())
