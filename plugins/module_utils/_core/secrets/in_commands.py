"""Finding the passwords in command lines, where only the program tells what a flag or a position means."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .names import is_harmless
from .spans import Span
from .value_ends import quoted_end, word_end

# For each short flag, the programs to which it gives a password.
_PROGRAMS_BY_FLAG = {
    "p": re.compile(r"mysql\w*|mariadb[\w-]*|mongo\w*|cqlsh|cypher-shell|rabbitmqadmin|sshpass|login|7z"),
    "P": re.compile(r"sqlcmd|bcp|mosquitto_\w+|ipmitool|zip|unzip"),
    "a": re.compile(r"(?:redis|valkey|keydb)-(?:cli|benchmark)"),
    "w": re.compile(r"ldap[a-z]+"),
}
_PROGRAM = "|".join(programs.pattern for programs in _PROGRAMS_BY_FLAG.values())
# The start of the text, or the place after a space, a quote, a bracket or a shell's operator.
_WORD_START = r"(?<![^\s\"'`(\[,;|&])"
# What stands between two arguments, in a script or in a list of YAML or JSON.
_GAP = r"(?:[\"']?,\s*+|[\"']?(?:[ \t]*+\\)?\s++(?:- +)?)"
_PART_OF_A_COMMAND = re.compile(
    # mysql, /usr/bin/mysql or ./mysql
    rf"(?:{_WORD_START}|(?<=bin/)|(?<=\./))(?P<program>{_PROGRAM})(?=[\s\"',\]])"
    # -u or --user, or else a flag that may give a password. Only -p and -P need no gap before it.
    rf"|{_WORD_START}-(?:(?P<user>[uU]|-user(?:name)?\b)|(?P<flag>[pPaw])(?:{_GAP}|(?<=[pP])))"
    # The quote that opens an argument.
    r"|(?<=\s)(?P<quote>[\"'])(?=\w)"
    # The end of a command.
    r"|(?P<end>;|&&|\|)"
    # The end of a line, though a command goes on after a backslash, and in the next items of a list.
    r"|(?P<line_end>(?<![\\,\[])(?<!\\\r)\n(?![ \t]*+(?:--?\w|- +(?:\S++\s*?\n|[\"'-])|args:|[\"'\]])))"
)
_ANY_PASSWORD_FLAG = re.compile(f"-[{''.join(_PROGRAMS_BY_FLAG)}]")
# What else follows a -p, as in 3306, 8080:80, /var/lib/data and $PASSWORD.
_PORT_PATH_OR_VARIABLE = re.compile(r"\d{1,5}|[\d.]+(?::\d+)+|/[a-z]+(?:/[\w.-]+)*|\$[A-Z_]+")

_ARGUMENT = r"[ \t]++[^\s;|&-][^\s;|&]{0,200}+"
_OPTIONS = r"(?:[ \t]++-\w{1,9}){0,5}"
# Each ends where the password starts, which is the x of its example.
_COMMANDS_WITH_A_PASSWORD = (
    # curl -su admin:x
    rf"{_WORD_START}(?:(?:-[A-Za-z]{{0,6}}u|--user|--proxy-user)(?:{_GAP}|=)|-u)[\"']?[^\s:=]{{0,100}}:"
    r"(?!//|\d{1,5}(?![^\s\"',]))(?=\S)"
    # htpasswd -b users admin x
    rf"|\bhtpasswd{_OPTIONS}[ \t]++-\w{{0,5}}b\w{{0,5}}{_OPTIONS}(?:{_ARGUMENT}){{1,2}}[ \t]++(?=[^\s;|&>])"
    # smbclient -U admin%x
    rf"|{_WORD_START}-U ?[\"']?[\w.-]{{1,100}}%"
    # rabbitmqctl add_user admin x, and Redis's sentinel auth-pass main x
    rf"|\b(?:add_user|change_password|authenticate_user|sentinel auth-pass){_ARGUMENT}[ \t]++"
    # etcdctl user add admin:x
    r"|\buser add [\w.-]{1,100}:"
    # vault login x
    r"|\bvault (?:login|operator unseal) (?!-)"
    # kubectl create secret generic login --from-literal=admin=x
    r"|\bcreate secret [^\n]{0,200}?--from-literal[= ][\w.-]{1,100}="
    # mc alias set store https://s3.example admin x
    rf"|\bmc (?:alias set|config host add)(?:{_ARGUMENT}){{3}}[ \t]++"
    # echo x | docker login --password-stdin, and echo x > /run/password
    rf"|\becho{_OPTIONS}[ \t]++(?=[^|>\n]{{1,200}}+[|>][^|;&\n]{{0,200}}(?:passw(?:or)?d|token)\b)"
)
# To look at the start of words only is much quicker.
BEFORE_A_PASSWORD = re.compile(rf"(?<!\w)(?=[\w-])(?:{_COMMANDS_WITH_A_PASSWORD})")


def after_short_flags(text: str) -> Iterator[Span]:
    """Finds the x of `mysql -px`. With an unknown program, a -p that follows a user is taken for the password."""
    if not _ANY_PASSWORD_FLAG.search(text):
        return
    # The flags that give a password in the command that is being read.
    password_flags: set[str] = set()
    position = 0
    quoted_until = 0
    while part := _PART_OF_A_COMMAND.search(text, position):
        position = part.end()
        if part["program"]:
            password_flags.update(_password_flags_of(part["program"]))
        elif part["user"]:
            password_flags = password_flags or {"p", "P"}
        elif part["quote"]:
            if password_flags and position > quoted_until:
                quoted_until = quoted_end(text, part.start())
        elif part["flag"] in password_flags:
            end = word_end(text, position)
            yield from _password_in(text, position, end)
            position = max(position, end - 1)
        elif not part["flag"] and position > quoted_until:  # the command has ended
            password_flags = set()


def _password_flags_of(program: str) -> list[str]:
    return [flag for flag, programs in _PROGRAMS_BY_FLAG.items() if programs.fullmatch(program)]


def _password_in(text: str, start: int, end: int) -> Iterator[Span]:
    """Yields the span of a flag's argument without its quotes, unless the argument is plainly something else."""
    argument = text[start:end].rstrip(";,]")
    value = argument.strip("\"'")
    if is_harmless("", value) or _PORT_PATH_OR_VARIABLE.fullmatch(value) or value.startswith("--"):
        return
    if argument.startswith(("'", '"')):
        start += 1
    yield start, start + len(value)
