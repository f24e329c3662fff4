"""Matching disks' names against a user's regular expression, in bounded time."""

from __future__ import annotations

import functools
import json
import re
import subprocess
import sys

from ..._core.errors import Refusal

SECONDS = 10.0
# Python's engine backtracks, Rook's does not: `(.*)*x` would take years over one path under /dev/disk.
# This finds a group that is repeated, five repetitions, or twenty optional parts and alternatives.
_MAY_EXPLODE = re.compile(r"\)[*+{]|([*+{][^*+{]*){5}|([?|][^?|]*){20}")
_SEARCH = "import json,re,sys;p,names=json.load(sys.stdin);print(json.dumps([n for n in names if re.search(p,n)]))"
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "ascii": r"\x00-\x7f",
    "blank": r"\t ",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r"\t-\r ",
    "upper": "A-Z",
    "word": "0-9A-Za-z_",
    "xdigit": "0-9A-Fa-f",
}
_POSIX_CLASS = r"\[:(\^?\w+):\]"
# An escaped character, or a whole set in square brackets.
_ESCAPE_OR_SET = re.compile(rf"\\.|\[\^?+\]?+(?:{_POSIX_CLASS}|\\.|[^\]\\])*+\]")


def in_pythons_syntax(pattern: str) -> str:
    """Translates a filter from Go's syntax, which Rook uses. Python would take [[:digit:]] for another set."""
    return _ESCAPE_OR_SET.sub(_translate_escape_or_set, pattern)


def _translate_escape_or_set(match: re.Match[str]) -> str:
    text = match[0]
    if text == r"\z":
        return r"\Z"
    if text.startswith("\\"):
        return text
    # The set's own bracket must not be taken for the start of a class.
    return "[" + re.sub(rf"\\.|{_POSIX_CLASS}", _spell_out_class, text[1:])


def _spell_out_class(match: re.Match[str]) -> str:
    class_name = match[1]
    if not class_name:  # an escaped character
        return match[0]
    if class_name not in _POSIX_CLASSES:
        raise re.error(f"the class {match[0]} is not known")
    return _POSIX_CLASSES[class_name]


@functools.cache
def matching(given_pattern: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """The names that the filter matches. It may start a process, so call it while observing and not in a planner."""
    pattern = in_pythons_syntax(given_pattern)
    if not _MAY_EXPLODE.search(pattern):
        return tuple(name for name in names if re.search(pattern, name))
    try:
        return _search_in_a_process(pattern, names)
    except subprocess.TimeoutExpired:
        raise Refusal(
            f"the device filter '{given_pattern}' takes too long to match; write it with fewer repetitions"
        ) from None


def _search_in_a_process(pattern: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """Searches with a time limit. A search cannot be stopped from another thread, but a process can be."""
    command = [sys.executable, "-I", "-S", "-c", _SEARCH]
    request = json.dumps([pattern, names]).encode()
    process = subprocess.run(command, input=request, capture_output=True, check=True, timeout=SECONDS)
    return tuple(json.loads(process.stdout))
