"""Ranges of semantic versions, as OLM writes them: '>1.0.0 <2.0.0 || 3.x'."""

from __future__ import annotations

import operator
import re
from typing import NamedTuple

from .._core.errors import InvalidInput

# Only olm_operator needs this library, so it is not among those without which nothing runs.
try:
    import semver
except ImportError:
    HAS_SEMVER = False
else:
    HAS_SEMVER = True

    class _Version(semver.Version):
        # Room for all that VERSION matches. The library's own limit is 255.
        MAX_LENGTH = 512  # type: ignore[misc]


_NUMBER = "[0-9]{1,20}"
VERSION = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-[0-9A-Za-z.-]{{1,255}})?(?:\+[0-9A-Za-z.-]+)?"
_WILDCARD = rf"(?P<leading_numbers>{_NUMBER}(?:\.{_NUMBER})?)(?:\.x)+"
_TERM = re.compile(rf"(?P<sign>>=|<=|==|!=|[><=!]|)v?(?:(?P<version>{VERSION})|{_WILDCARD})")
_SPACE_AFTER_A_SIGN = re.compile(r"([<>=!])\s+")
_COMPARISONS = {
    "": operator.eq,
    "=": operator.eq,
    "==": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "!": operator.ne,
    "!=": operator.ne,
}


class _Term(NamedTuple):
    """One comparison. It has either a whole version, or the numbers before a wildcard: '1.4' for '1.4.x'."""

    sign: str
    version: str | None
    leading_numbers: str

    def holds_for(self, version: semver.Version) -> bool:
        compare = _COMPARISONS[self.sign]
        if self.version:
            return bool(compare(version, _parsed(self.version)))
        bound = tuple(int(number) for number in self.leading_numbers.split("."))
        return bool(compare(version.to_tuple()[: len(bound)], bound))


def check(text: str) -> None:
    """Refuses a range that cannot be read."""
    if text:
        _alternatives(text)


def allows(text: str, version: str) -> bool:
    """Whether the version is in the range. An empty range allows every version."""
    if not text:
        return True
    alternatives = _alternatives(text)
    candidate = _parsed(version)
    return any(all(term.holds_for(candidate) for term in terms) for terms in alternatives)


def _alternatives(text: str) -> list[list[_Term]]:
    """Reads a range. A version is in it if all terms of one of the alternatives hold."""
    alternatives = []
    for alternative in text.split("||"):
        words = _SPACE_AFTER_A_SIGN.sub(r"\1", alternative).replace(",", " ").split()
        if not words:
            raise _not_a_range(text)
        alternatives.append([_term(word, text) for word in words])
    return alternatives


def _term(word: str, whole_range: str) -> _Term:
    match = _TERM.fullmatch(word)
    if not match:
        raise _not_a_range(whole_range)
    return _Term(match["sign"], match["version"], match["leading_numbers"] or "")


def _not_a_range(text: str) -> InvalidInput:
    return InvalidInput(f"'{text}' is not a range of versions such as '>1.0.0 <2.0.0' or '1.4.x'")


def _parsed(version: str) -> semver.Version:
    """Reads a version. `Version.parse` is stricter than VERSION: it would refuse a number with a leading zero."""
    without_build = version.partition("+")[0]
    numbers, _dash, prerelease = without_build.partition("-")
    release = _Version(*[int(number) for number in numbers.split(".")])
    return release.replace(prerelease=prerelease or None)
