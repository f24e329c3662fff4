"""Matching disks' names against a user's regular expression, in bounded time."""

from __future__ import annotations

import functools
import json
import re
import subprocess
import sys

from .._core.errors import Refusal

SECONDS = 10.0
# Python's engine backtracks, Rook's does not: `(.*)*x` would take years over one path under /dev/disk.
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
_ESCAPE_OR_SET = re.compile(rf"\\.|\[\^?+\]?+(?:{_POSIX_CLASS}|\\.|[^\]\\])*+\]")


def in_pythons_syntax(pattern: str) -> str:
    """Rook's filters are Go's, which has classes such as [[:digit:]]. Python would take those for other sets."""

    def spelt_out(found: re.Match[str]) -> str:
        if found[1] and found[1] not in _POSIX_CLASSES:
            raise re.error(f"the class {found[0]} is not known")
        return _POSIX_CLASSES[found[1]] if found[1] else found[0]

    def translated(found: re.Match[str]) -> str:
        if found[0].startswith("\\"):
            return r"\Z" if found[0] == r"\z" else found[0]
        return "[" + re.sub(rf"\\.|{_POSIX_CLASS}", spelt_out, found[0][1:])

    return _ESCAPE_OR_SET.sub(translated, pattern)


@functools.cache
def matching(given_pattern: str, names: tuple[str, ...]) -> tuple[str, ...]:
    pattern = in_pythons_syntax(given_pattern)
    if not _MAY_EXPLODE.search(pattern):
        return tuple(name for name in names if re.search(pattern, name))
    # A search cannot be stopped from another thread, but a process can.
    command, given = [sys.executable, "-I", "-S", "-c", _SEARCH], json.dumps([pattern, names]).encode()
    try:
        return tuple(
            json.loads(subprocess.run(command, input=given, capture_output=True, check=True, timeout=SECONDS).stdout)
        )
    except subprocess.TimeoutExpired:
        raise Refusal(
            f"the device filter '{given_pattern}' takes too long to match; write it with fewer repetitions"
        ) from None
