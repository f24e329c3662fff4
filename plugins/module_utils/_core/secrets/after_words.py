"""Finding the secrets that follow a word with no sign between: `--password x`, `requirepass x` and `Bearer x`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .in_assignments import NAME
from .in_commands import BEFORE_A_PASSWORD
from .names import is_secret_name
from .sentences import follows_the_word_header, is_directive, is_second_of_a_pair
from .spans import Span
from .value_ends import unless_harmless, value_end, word_end

_GAP = (
    r"[\"']?,[ \t]*"  # in a list of JSON
    r"|[\"']?[ \t]*\\?\r?\n[ \t]*(?:- +)?"  # up to the next line of a script, or the next item of a list of YAML
    r"|[ \t]+"
)
_BEFORE_AN_ARGUMENT = re.compile(rf"{NAME}(?P<gap>{_GAP})")
# As in --port and -v.
_NEXT_FLAG = re.compile(r"[\"']?--?[a-z][a-z.-]*(?:[=\s\"']|\Z)")
_END_OF_A_DIRECTIVE = re.compile(r";(?!\S)|[\r\n]|\Z")
# In `proxy_pass http://app;`, "pass" is a verb.
_NGINX_TARGET = re.compile(r"(?:proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass\w*[ \t]+[^\s;]{1,300};")
# Each ends where the secret starts, which is the x of its example.
_BEFORE_A_SECRET = re.compile(
    r"(?i:\bidentified (?:with \w+ )?by[ \t]+)"  # CREATE USER admin IDENTIFIED BY x
    r"|(?i:\bset password for \S{1,100} ?= ?)"  # SET PASSWORD FOR admin = x
    r"|\blogin[ \t]+\S{1,100}\s+password[ \t]+"  # login admin password x, in .netrc
    r"|\b[Bb]earer[ \t]+(?![Tt]okens?\b)"  # Bearer x
    r"|\bBasic[ \t]+(?=[A-Za-z0-9+/][a-z]*[A-Z0-9+/=])"  # Basic x, if x is no plain word
    r"|(?m:^[\w.*-]++:(?:\d{4,5}|\*):(?![0-9a-f]{1,4}:)[\w*-]++:[\w*@.-]++:)"  # host:5432:db:admin:x, in .pgpass
)
# As in server.login("admin", "x").
_USER_AND_PASSWORD = re.compile(r"\.(?:login|authenticate)\([\"'][^\"'\n]{1,100}[\"'], ?(?=[\"'])")
# Names that mean a secret only in one format: what marks the format, and what stands before a value.
_IN_ONE_FORMAT = {
    "LoginModule": re.compile(r"\buser_[\w.-]{1,100}+=(?=\\{0,7}\")"),  # user_admin="x", in JAAS
    "kty": re.compile(r"\"(?:k|d|p|q|dp|dq|qi)\\{0,7}\": ?(?=\\{0,7}\")"),  # "d": "x", in a JSON web key
}


def after_names(text: str, has_directives: bool = True) -> Iterator[Span]:
    """Finds the x of `--password x`, and of directives such as Redis's `requirepass x`."""
    position = 0
    while word := _BEFORE_AN_ARGUMENT.search(text, position):
        name = word["name"]
        position = start = word.end()
        if not is_secret_name(name):
            continue
        if _NEXT_FLAG.match(text, start) or text.startswith(("=", ":"), start):
            continue
        if name.startswith("-") or (has_directives and _is_directive(text, word)):
            position = _argument_end(text, word)
            yield from unless_harmless(name, text, start, position)


def _is_directive(text: str, word: re.Match[str]) -> bool:
    if "," in word["gap"]:
        return is_second_of_a_pair(text, word.end())
    is_only_blanks = not word["gap"].strip(" \t")
    if not is_only_blanks or _NGINX_TARGET.match(text, word.start("name")):
        return False
    return is_directive(text, word.start(), word["name"], word.end())


def _argument_end(text: str, word: re.Match[str]) -> int:
    start = word.end()
    if text.startswith(("{", "["), start):
        return value_end(text, start, 0)
    end = word_end(text, start)
    # The value of a header may have several words.
    if follows_the_word_header(text, word.start()) and not text.startswith(("'", '"'), start):
        stop = _END_OF_A_DIRECTIVE.search(text, max(start, end - 1))
        return stop.start() if stop else end
    return end - 1 if text.endswith(";", start, end) else end


def after_phrases(text: str) -> Iterator[Span]:
    """Finds the secrets that follow a fixed phrase, such as SQL's `IDENTIFIED BY`."""
    of_its_format = [pattern for mark, pattern in _IN_ONE_FORMAT.items() if mark in text]
    for pattern in (_BEFORE_A_SECRET, BEFORE_A_PASSWORD, _USER_AND_PASSWORD, *of_its_format):
        position = 0
        while phrase := pattern.search(text, position):
            position = word_end(text, phrase.end())
            yield from unless_harmless("", text, phrase.end(), position)
