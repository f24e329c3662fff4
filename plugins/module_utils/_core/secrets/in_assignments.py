"""Finding the secrets that a text assigns to a sensitive name, as in `password: x` and `password = x`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .names import is_auth_section, is_auth_setting, is_secret_name
from .sentences import leads_to_a_cause
from .spans import Span
from .value_ends import Indentation, quoted_end, unless_harmless, value_end

# A name, from the start of its word. In a file within JSON, a name may follow a written-out \n.
NAME = r"(?:\\n|(?<![\w.-]))(?P<name>[\w.-]++)"
# The quote and the bracket that may close a name, as in env["password"].
AFTER_A_NAME = r"(?:\\{0,7}[\"'])?\]?"
_SIGN = (
    r"=>|\|\|=|[:?+]=|="  # as programming languages and Makefiles assign
    r"|:(?!//)"  # password: x, but not token://host
    r"|(?=\([\"'])"  # setPassword("x")
    r"|(?:\|\||\?\?|\| ?default\(?)(?= ?[\"'])"  # password || "x", and password | default("x")
)
_ASSIGNMENT = re.compile(rf"{NAME}(?:\[\d*\])?{AFTER_A_NAME}[ \t]*(?:{_SIGN})[ \t]*")
# A name of several words, as in `"password of db": x`.
_WORDY_ASSIGNMENT = re.compile(
    r"(?:^[ \t]*+|\")(?P<name>[\w.-]++(?:[ /][\w.-]++){1,7})(?:\"[ \t]*+[:=]|[ \t]*+=)[ \t]*", re.MULTILINE
)
# As in define("DB_PASSWORD", "x").
_FIRST_OF_TWO_ARGUMENTS = re.compile(r"\(\s*+\\{0,7}[\"'](?P<name>[\w.-]++)\\{0,7}[\"']\s*+,\s*+(?=\\{0,7}[\"'])")
# As in Terraform's variable "db_password" {.
_BLOCK_WITH_A_LABEL = re.compile(r"(?<=\w )\"(?P<name>[\w.-]++)\" (?=\{)")
# One line of YAML, as in `admin: x` and `- x`.
_ENTRY = re.compile(r"^[ \t]*+(?:- +)?(?:[\"']?(?P<name>[\w.@-]++)[\"']?:(?!\S)[ \t]*)?(?P<value>.*)", re.MULTILINE)
_LINE_END = re.compile(r"[ \t;]*(?:[\r\n]|\Z)")
_END_OF_A_URL_PARAMETER = re.compile(r"[&\s\"']|\Z")
# As in `kind: Secret` and `"kind":"Secret"`.
_SECRET_MANIFEST = re.compile(r"\bkind\\{0,7}[\"']?: ?\\{0,7}[\"']?Secret\b")
# YAML's *login and &login.
_ALIAS = re.compile(r"\*([\w-]+)")
_ANCHOR = re.compile(r"(?<!\S)&([\w-]+)(?![\w-])[ \t]*")


def assigned(text: str, is_log: bool) -> Iterator[Span]:
    """Finds the values of sensitive names in YAML, JSON, TOML, INI, env files, headers, queries and attributes."""
    data_fields = ("data", "stringData") if _SECRET_MANIFEST.search(text) else ()
    indentation = Indentation(text)
    aliases: set[str] = set()
    auth_section_end = 0
    position = 0
    while assignment := _ASSIGNMENT.search(text, position):
        name = assignment["name"]
        position = start = assignment.end()
        if not (is_secret_name(name) or name in data_fields):
            continue
        if is_log and leads_to_a_cause(text, assignment.start("name"), name, start):
            continue
        if is_auth_section(name) and _LINE_END.match(text, start):
            if start > auth_section_end:  # a section within another has been read with that one
                auth_section_end = value_end(text, start, indentation.at(assignment.start()))
                yield from _in_auth_section(text, start, auth_section_end)
            continue
        position = _assigned_value_end(text, assignment, indentation)
        aliases.update(_ALIAS.findall(text, start, position))
        yield from unless_harmless(name, text, start, position)
    if aliases:
        yield from _anchored(text, aliases)


def _assigned_value_end(text: str, assignment: re.Match[str], indentation: Indentation) -> int:
    start = assignment.end()
    is_url_parameter = text.startswith(("?", "&"), max(assignment.start() - 1, 0))
    if is_url_parameter and not quoted_end(text, start):
        stop = _END_OF_A_URL_PARAMETER.search(text, start)
        return stop.start() if stop else len(text)
    return value_end(text, start, indentation.at(assignment.start()))


def _in_auth_section(text: str, start: int, end: int) -> Iterator[Span]:
    """Finds every value under `auth:`, but for the settings and the comments."""
    for entry in _ENTRY.finditer(text, start, end):
        name = entry["name"] or ""
        if not (is_auth_setting(name) or entry["value"].startswith("#")):
            yield from unless_harmless(name, text, *entry.span("value"))


def _anchored(text: str, aliases: set[str]) -> Iterator[Span]:
    """Finds the values of these aliases: `password: *login` has its value at `&login`."""
    indentation = Indentation(text)
    position = 0
    while anchor := _ANCHOR.search(text, position):
        position = anchor.end()
        if anchor[1] not in aliases:
            continue
        depth = indentation.at(anchor.start())
        if text.endswith("- ", 0, anchor.start()):  # the value is a whole item, which starts at its dash
            depth -= len("- ")
        position = value_end(text, position, depth)
        yield anchor.end(), position


def assigned_to_several_words(text: str, is_log: bool) -> Iterator[Span]:
    indentation = Indentation(text)
    position = 0
    while assignment := _WORDY_ASSIGNMENT.search(text, position):
        name = assignment["name"]
        position = assignment.end()
        has_a_flag = name.startswith("-") or " -" in name
        is_a_field_after_a_sentence = is_log and text.startswith("=", assignment.end("name"))
        if is_secret_name(name) and not (has_a_flag or is_a_field_after_a_sentence):
            position = value_end(text, position, indentation.at(assignment.start()))
            yield from unless_harmless(name, text, assignment.end(), position)


def after_a_quoted_name(text: str) -> Iterator[Span]:
    """Finds the value in `define("DB_PASSWORD", "x")`, and the block after `variable "db_password"`."""
    for pattern in (_FIRST_OF_TWO_ARGUMENTS, _BLOCK_WITH_A_LABEL):
        position = 0
        while quoted := pattern.search(text, position):
            position = quoted.end()
            if is_secret_name(quoted["name"]):
                position = value_end(text, position, indentation=len(text))  # no line below goes on with it
                yield from unless_harmless(quoted["name"], text, quoted.end(), position)
