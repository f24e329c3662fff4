"""Finding the passwords in command lines, where only the program tells what a flag or a position means."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .secret_names import is_harmless
from .value_ends import Span, quoted_end, word_end

_PROGRAMS_BY_FLAG = {
    "p": re.compile(r"mysql\w*|mariadb[\w-]*|mongo\w*|cqlsh|cypher-shell|rabbitmqadmin|sshpass|login|7z"),
    "P": re.compile(r"sqlcmd|bcp|mosquitto_\w+|ipmitool|zip|unzip"),
    "a": re.compile(r"(?:redis|valkey|keydb)-(?:cli|benchmark)"),
    "w": re.compile(r"ldap[a-z]+"),
}
_PROGRAM = "|".join(programs.pattern for programs in _PROGRAMS_BY_FLAG.values())
_WORD_START = r"(?<![^\s\"'`(\[,;|&])"
# Between two arguments: in a script, or in a list of YAML or JSON.
_GAP = r"(?:[\"']?,\s*+|[\"']?(?:[ \t]*+\\)?\s++(?:- +)?)"
_PART_OF_A_COMMAND = re.compile(
    rf"(?:{_WORD_START}|(?<=bin/)|(?<=\./))(?P<program>{_PROGRAM})(?=[\s\"',\]])"
    rf"|{_WORD_START}-(?:(?P<user>[uU]|-user(?:name)?\b)|(?P<flag>[pPaw])(?:{_GAP}|(?<=[pP])))"
    r"|(?<=\s)(?P<quote>[\"'])(?=\w)"
    r"|(?P<end>;|&&|\|)"
    # A command goes on after a backslash, and in the next items of a list.
    r"|(?P<line_end>(?<![\\,\[])(?<!\\\r)\n(?![ \t]*+(?:--?\w|- +(?:\S++\s*?\n|[\"'-])|args:|[\"'\]])))"
)
_ANY_PASSWORD_FLAG = re.compile(f"-[{''.join(_PROGRAMS_BY_FLAG)}]")
_PORT_PATH_OR_VARIABLE = re.compile(r"\d{1,5}|[\d.]+(?::\d+)+|/[a-z]+(?:/[\w.-]+)*|\$[A-Z_]+")

_ARGUMENT = r"[ \t]++[^\s;|&-][^\s;|&]{0,200}+"
_OPTIONS = r"(?:[ \t]++-\w{1,9}){0,5}"
_COMMANDS_WITH_A_PASSWORD = (
    # curl -su admin:x
    rf"{_WORD_START}(?:(?:-[A-Za-z]{{0,6}}u|--user|--proxy-user)(?:{_GAP}|=)|-u)[\"']?[^\s:=]{{0,100}}:"
    r"(?!//|\d{1,5}(?![^\s\"',]))(?=\S)"
    rf"|\bhtpasswd{_OPTIONS}[ \t]++-\w{{0,5}}b\w{{0,5}}{_OPTIONS}(?:{_ARGUMENT}){{1,2}}[ \t]++(?=[^\s;|&>])"
    rf"|{_WORD_START}-U ?[\"']?[\w.-]{{1,100}}%"  # smbclient -U admin%x
    rf"|\b(?:add_user|change_password|authenticate_user|sentinel auth-pass){_ARGUMENT}[ \t]++"
    r"|\buser add [\w.-]{1,100}:"
    r"|\bvault (?:login|operator unseal) (?!-)"
    r"|\bcreate secret [^\n]{0,200}?--from-literal[= ][\w.-]{1,100}="
    rf"|\bmc (?:alias set|config host add)(?:{_ARGUMENT}){{3}}[ \t]++"
    # echo x | docker login --password-stdin, and echo x > /run/password
    rf"|\becho{_OPTIONS}[ \t]++(?=[^|>\n]{{1,200}}+[|>][^|;&\n]{{0,200}}(?:passw(?:or)?d|token)\b)"
)
# To look at the start of words only is much quicker.
BEFORE_A_PASSWORD = re.compile(rf"(?<!\w)(?=[\w-])(?:{_COMMANDS_WITH_A_PASSWORD})")


def after_short_flags(text: str) -> Iterator[Span]:
    """`mysql -px`. With any other program, a -p that follows a user is taken for the password."""
    if not _ANY_PASSWORD_FLAG.search(text):
        return
    flags, position, quoted_until = "", 0, 0
    while found := _PART_OF_A_COMMAND.search(text, position):
        position = found.end()
        if program := found["program"]:
            flags += "".join(flag for flag in _flags_of(program) if flag not in flags)
        elif found["user"]:
            flags = flags or "pP"
        elif found["quote"]:
            if flags and position > quoted_until:
                quoted_until = quoted_end(text, found.start())
        elif not found["flag"]:
            flags = flags if position <= quoted_until else ""
        elif found["flag"] in flags:
            end = word_end(text, position)
            value = text[position:end].rstrip(";,]")
            bare = value.strip("\"'")
            if not (is_harmless("", bare) or _PORT_PATH_OR_VARIABLE.fullmatch(bare) or bare.startswith("--")):
                start = position + value.startswith(("'", '"'))
                yield start, start + len(bare)
            position = max(position, end - 1)


def _flags_of(program: str) -> list[str]:
    return [flag for flag, programs in _PROGRAMS_BY_FLAG.items() if programs.fullmatch(program)]
