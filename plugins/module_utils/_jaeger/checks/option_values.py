"""Whether a program can read an option's value. No message quotes one, as it may hold a password."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..._core import durations
from ..._core.errors import Refusal
from ..flags.known import OF_TYPE
from ..instance import Instance
from ..objects import agent
from ..roles import Role
from ..spec.jaeger import Reader
from ..spec.options import Settings, variable_name
from .programs import section_with_option, server_program


class _FlagType(NamedTuple):
    accepts: Callable[[str], object]
    description: str


# Values as Go's flag package parses them.
_BOOLEAN = "1|t|T|true|True|TRUE|0|f|F|false|False|FALSE"
_UNSIGNED = r"(0[xX](_?[0-9a-fA-F])+|0[bB](_?[01])+|0[oO](_?[0-7])+|0(_?[0-7])*|[1-9](_?[0-9])*)"
_DIGITS = r"[0-9](_?[0-9])*"
_FLOAT = rf"[-+]?({_DIGITS}(\.({_DIGITS})?)?|\.{_DIGITS})([eE][-+]?{_DIGITS})?"
_FLAG_TYPES = {
    "bool": _FlagType(re.compile(_BOOLEAN).fullmatch, "true or false"),
    "duration": _FlagType(durations.is_duration, "a duration such as 90s or 168h, whose largest unit is h"),
    "float": _FlagType(re.compile(_FLOAT).fullmatch, "a number"),
    "int": _FlagType(re.compile(rf"[-+]?{_UNSIGNED}").fullmatch, "a whole number"),
    "uint": _FlagType(re.compile(_UNSIGNED).fullmatch, "a whole number that is not negative"),
}
# A flag that is not in here takes any text.
_TYPE_OF_FLAG = {flag: _FLAG_TYPES[type_name] for type_name, flags in OF_TYPE.items() for flag in flags}

_URL_OPTIONS = (".server-urls", ".server-url")
_URL_WITH_A_LOGIN = re.compile(r"\w+://([\w.~!$&'()*+;=:@-]|%[0-9a-fA-F]{2})*@[^@]*", re.ASCII)
_MUST_BE_A_URL = (
    "must be a URL such as https://user:password@host; in a password write / as %2F, and so for , ? # and %"
)


def refuse_unreadable_values(instance: Instance) -> None:
    problems: list[str] = []
    for role in instance.spec.roles:
        problems += _problems_in_options(instance, role)
        problems += _problems_in_secrets(instance, role)
        problems += _problems_in_metrics_storage(instance, role)
    problems += _problems_in_agent_options(instance)
    if problems:
        raise Refusal("\n".join(dict.fromkeys(problems)))


def _problems_in_options(instance: Instance, role: Role) -> Iterator[str]:
    settings = instance.user_settings[role]
    for name in settings.options:
        problem = _problem_with_option(name, settings, may_be_empty=instance.is_v2)
        if problem:
            yield f"spec.{section_with_option(instance, role, name)}.options: {name} {problem}"


def _problems_in_secrets(instance: Instance, role: Role) -> Iterator[str]:
    """Yields the variables that Jaeger cannot read. It would start, and take each for zero or false."""
    settings = instance.user_settings[role]
    if not settings.variables:
        return
    secret_names = " or ".join(instance.secret_names(role))
    for name in sorted(server_program(instance, role).flags - settings.options.keys()):
        value = settings.get(name)
        if not value:
            continue
        problem = _problem_with_value(name, value)
        if problem:
            yield f"{variable_name(name)} in the Secret {secret_names} {problem}"


def _problems_in_metrics_storage(instance: Instance, role: Role) -> Iterator[str]:
    server = instance.spec.server(role)
    if isinstance(server, Reader) and _has_a_broken_login(server.metrics_storage.server_url):
        yield f"spec.{role.section}.metricsStorage.server-url {_MUST_BE_A_URL}"


def _problems_in_agent_options(instance: Instance) -> Iterator[str]:
    settings = Settings(agent.user_options(instance).options)
    for name in settings.options:
        problem = _problem_with_option(name, settings, may_be_empty=False)
        if problem:
            yield f"spec.agent.options: {name} {problem}"


def _problem_with_option(name: str, settings: Settings, may_be_empty: bool) -> str:
    """Says what the option's values must be, and is empty if all of them are."""
    values = settings.options[name]
    for value in values:
        expanded = settings.expand(value)
        is_known_only_in_the_pod = name in _TYPE_OF_FLAG and "$(" in expanded
        is_left_out = not expanded and (may_be_empty or any(values))
        if is_known_only_in_the_pod or is_left_out:
            continue
        problem = _problem_with_value(name, expanded)
        if problem:
            return problem
    return ""


def _problem_with_value(name: str, value: str) -> str:
    if name.endswith(_URL_OPTIONS):
        return _MUST_BE_A_URL if _has_a_broken_login(value) else ""
    flag_type = _TYPE_OF_FLAG.get(name)
    if flag_type and not flag_type.accepts(value):
        return f"must be {flag_type.description}"
    return ""


def _has_a_broken_login(urls: str) -> bool:
    """Whether a password in these URLs lacks its escapes.

    Jaeger would take a part of it for the host or the path, and we could not tell the password from them either.
    """
    return any("@" in url and not _URL_WITH_A_LOGIN.fullmatch(url.strip()) for url in urls.split(","))
