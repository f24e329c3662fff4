"""Whether a program can read an option's value. No message quotes one, as it may hold a password."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._core.errors import Refusal
from . import agent, flags
from .flag_names import OF_TYPE
from .instance import Instance
from .options import Settings, flattened, variable_name
from .spec import Reader

# As Go's flag package parses them.
_WHOLE = r"(0[xX](_?[0-9a-fA-F])+|0[bB](_?[01])+|0[oO](_?[0-7])+|0(_?[0-7])*|[1-9](_?[0-9])*)"
_DIGITS = r"[0-9](_?[0-9])*"
_DECIMAL = r"([0-9]+(\.[0-9]*)?|\.[0-9]+)"
_SYNTAX = {
    "bool": ("1|t|T|true|True|TRUE|0|f|F|false|False|FALSE", "true or false"),
    "duration": (
        rf"[-+]?(0|({_DECIMAL}(ns|us|\u00b5s|\u03bcs|ms|s|m|h))+)",
        "a duration such as 90s or 168h, whose largest unit is h",
    ),
    "float": (rf"[-+]?({_DIGITS}(\.({_DIGITS})?)?|\.{_DIGITS})([eE][-+]?{_DIGITS})?", "a number"),
    "int": (rf"[-+]?{_WHOLE}", "a whole number"),
    "uint": (_WHOLE, "a whole number that is not negative"),
}
_TYPES = {name: its_type for its_type, names in OF_TYPE.items() for name in names}
_URLS = (".server-urls", ".server-url")
_WITH_A_LOGIN = re.compile(r"\w+://([\w.~!$&'()*+;=:@-]|%[0-9a-fA-F]{2})*@[^@]*", re.ASCII)
_SOUND_URL = "must be a URL such as https://user:password@host; in a password write / as %2F, and so for , ? # and %"


def refuse_unreadable(instance: Instance) -> None:
    problems = [*_of_servers(instance)]
    agents = Settings(agent.given_options(instance)[0])
    problems += [f"spec.agent.options: {name} {why}" for name, why in _of_options(agents, takes_empty=False)]
    if problems:
        raise Refusal("\n".join(dict.fromkeys(problems)))


def _of_servers(instance: Instance) -> Iterator[str]:
    for role, given in instance.given.items():
        server = instance.spec.server(role)
        for name, why in _of_options(given, takes_empty=instance.is_v2):
            is_shared = name in instance.storage_options and name not in flattened(server.options)
            yield f"spec.{'storage' if is_shared else role.field}.options: {name} {why}"
        for name in sorted(flags.of_server(instance, role) - given.options.keys()) if given.variables else ():
            # Jaeger would start, and take such a variable for zero or false.
            if (value := given.get(name)) and (why := _objection(name, value)):
                yield f"{variable_name(name)} in the Secret {' or '.join(instance.secret_names(role))} {why}"
        if isinstance(server, Reader) and _has_a_broken_login(server.metrics_storage.server_url):
            yield f"spec.{role.field}.metricsStorage.server-url {_SOUND_URL}"


def _of_options(given: Settings, takes_empty: bool) -> Iterator[tuple[str, str]]:
    for name, values in given.options.items():
        for value in map(given.filled_in, values):
            is_known_only_in_the_pod = name in _TYPES and "$(" in value
            is_left_out = not value and (takes_empty or any(values))
            if not (is_known_only_in_the_pod or is_left_out) and (why := _objection(name, value)):
                yield name, why


def _objection(name: str, value: str) -> str:
    if name.endswith(_URLS):
        return _SOUND_URL if _has_a_broken_login(value) else ""
    if name not in _TYPES:
        return ""
    pattern, expected = _SYNTAX[_TYPES[name]]
    return "" if re.fullmatch(pattern, value) else f"must be {expected}"


def _has_a_broken_login(urls: str) -> bool:
    """Jaeger would take a part of the password for the host or the path, and we could not tell it either."""
    return any("@" in url and not _WITH_A_LOGIN.fullmatch(url.strip()) for url in urls.split(","))
