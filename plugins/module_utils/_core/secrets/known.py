"""Secret values that a run has seen, to strike wherever they turn up without their names."""

from __future__ import annotations

import base64
import binascii
import json
import re
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from ..objects import Json
from .by_form import CEPH_KEY
from .in_objects import LAST_APPLIED, Place, rewritten
from .in_text import secret_spans
from .names import is_circumstance, is_object_name, is_reference, is_secret_name, last_word, looks_random
from .spans import HIDDEN, Span, joined, struck

_SHORTEST = 6
# Up to this many, to search for each value is quicker than to read the text once.
_FEW = 50
_LONGEST_ENCODED = 1000
# A value such as "changeme", which is also part of ordinary words and names.
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,10}")
# One word of a line that was hidden whole.
_WORD_OF_A_LINE = re.compile(r"[^\s\"',;&<>\[\]{}=\\]+")
_PEM_EDGE = "-----"
# A field such as `credentials` may only name a Secret, and a message about that Secret has to say which.
_BEFORE_A_SECRETS_NAME = re.compile(r"\bSecret [a-z0-9-]+/\Z")
# The end of the text before a value, as in `password: "`, `--password ` and `PASSWORD, value: `.
_NAME_BEFORE_A_VALUE = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]++)(?:[\"',\s]++value)?[\"']?(?:(?P<sign>[ \t]*+(?:=|: ))|(?=[ \t]))[ \t\"']*+\Z"
)


class KnownSecrets:
    """A set of secret values, which finds them in any text, also where they are escaped or encoded."""

    def __init__(self) -> None:
        # Most runs never search for most values, so they wait here until one does.
        self._waiting: list[str] = []
        self._values: set[str] = set()
        # From the first characters of a value to the lengths of all values that start so.
        self._lengths_by_prefix: dict[str, set[int]] = defaultdict(set)
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._waiting or self._values)

    def add(self, values: Iterable[str | None]) -> None:
        with self._lock:
            self._waiting += (value for value in values if value and value not in self._values)

    def spans(self, text: str, public: Collection[str] = ()) -> list[Span]:
        """Finds the known values in a text, except those in `public`."""
        if len(text) < _SHORTEST:
            return []
        with self._lock:
            self._take_in_waiting()
            return joined(span for span in self._candidates(text) if self._is_secret(text, span, public))

    def strike(self, text: str, public: Collection[str] = ()) -> str:
        """Hides the known values in a text, and any key of Ceph's."""
        return CEPH_KEY.sub(HIDDEN, struck(text, self.spans(text, public)))

    def _take_in_waiting(self) -> None:
        for value in set(self._waiting):
            for form in _forms(value):
                if len(form) >= _SHORTEST:
                    self._values.add(form)
                    self._lengths_by_prefix[form[:_SHORTEST]].add(len(form))
        self._waiting = []

    def _candidates(self, text: str) -> Iterator[Span]:
        """Yields the spans that start like a known value and have its length."""
        lengths_by_prefix = self._lengths_by_prefix
        if len(lengths_by_prefix) <= _FEW and not any(prefix in text for prefix in lengths_by_prefix):
            return
        for start in range(len(text) - _SHORTEST + 1):
            if lengths := lengths_by_prefix.get(text[start : start + _SHORTEST]):
                for length in lengths:
                    if start + length <= len(text):
                        yield start, start + length

    def _is_secret(self, text: str, span: Span, public: Collection[str]) -> bool:
        start, end = span
        value = text[start:end]
        if value not in self._values or value in public:
            return False
        if _BEFORE_A_SECRETS_NAME.search(text, max(start - 80, 0), start):
            return False
        is_inside_a_word = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
        return not (is_inside_a_word and _is_plain_word(value))


def _is_plain_word(value: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(value))


def _forms(value: str) -> Iterator[str]:
    """Yields the forms in which a server or a log may quote a value. A long value is struck piece by piece."""
    lines = [line.strip() for line in value.splitlines()]
    if len(lines) > 1:
        lines = [line for line in lines if _is_distinctive(line)]
    for line in lines:
        for start in range(0, len(line), _LONGEST_ENCODED):
            yield line[start : start + _LONGEST_ENCODED]
    if _SHORTEST <= len(value) <= _LONGEST_ENCODED:
        yield from _encodings(value)


def _encodings(value: str) -> Iterator[str]:
    yield value
    in_json = json.dumps(value, ensure_ascii=False)[1:-1]
    yield in_json
    # Go's JSON also escapes what means something in HTML.
    yield re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", in_json)
    yield json.dumps(value)[1:-1]  # in JSON that is all ASCII
    yield value.replace("'", "''")  # in YAML and SQL
    yield unquote(value)
    yield quote(value, safe="", errors="replace")
    yield base64.b64encode(value.encode(errors="replace")).decode()


def _is_distinctive(part: str) -> bool:
    """Whether a part of a secret is worth hiding by itself, unlike a plain word, a label or the edge of a PEM."""
    return not (part.startswith(_PEM_EDGE) or part.endswith(":") or _is_plain_word(part))


class FoundSecrets(NamedTuple):
    """What the names in manifests give away as secret."""

    # No output may show these.
    passwords: list[str]
    # These may be harmless, as a plain word or a part of a hidden line is. They are struck from messages only.
    suspects: list[str]


def secrets_among(bodies: Iterable[Json]) -> FoundSecrets:
    collector = _Collector()
    for body in bodies:
        is_secret = body.get("kind") == "Secret"
        rewritten(body, collector.visit_in_a_secret if is_secret else collector.visit)
    suspects = [value for value in collector.suspects - collector.passwords if len(value) >= _SHORTEST]
    return FoundSecrets(sorted(collector.passwords), sorted(suspects))


class _Collector:
    """Collects the secret values of the texts that it visits, and leaves each text as it is."""

    def __init__(self) -> None:
        self.passwords: set[str] = set()
        self.suspects: set[str] = set()

    def visit(self, place: Place, text: str, spans: list[Span]) -> str:
        if spans and place[0] != "binaryData" and place[-1] != LAST_APPLIED:
            self._add_spans(place, text, spans)
        return text

    def visit_in_a_secret(self, place: Place, text: str, spans: list[Span]) -> str:
        """A Secret holds harmless values too, so each entry is judged by its key and its content."""
        is_an_entry = len(place) == 2 and place[0] in ("data", "stringData")
        if not is_an_entry:
            return self.visit(place, text, spans)
        section, key = place
        content = _decoded(text) if section == "data" else text
        spans_in_content = [(0, len(content))] if is_secret_name(key) else secret_spans(content)
        self._add_spans(place, content, spans_in_content)
        return text

    def _add_spans(self, place: Place, text: str, spans: list[Span]) -> None:
        for start, end in spans:
            value = text[start:end].strip()
            name = _name_of_value(place, text, start)
            if is_circumstance(name):
                # A value such as that of `tokenUrl` is no secret, but may have one in it.
                for inner_start, inner_end in secret_spans(value):
                    self._add_value(value[inner_start:inner_end], may_be_a_name=False)
            else:
                self._add_value(value, _may_be_a_name(name, value, place))

    def _add_value(self, value: str, may_be_a_name: bool) -> None:
        if len(value) < _SHORTEST or value.lower() in ("password", "secret"):
            return
        if may_be_a_name or "\n" in value or _is_plain_word(value):
            self.suspects.add(value)
        else:
            self.passwords.add(value)
        words = _WORD_OF_A_LINE.findall(value, 0, _LONGEST_ENCODED)
        self.suspects.update(word for word in words if _is_distinctive(word))


def _name_of_value(place: Place, text: str, start: int) -> str:
    """The name under which the value at `start` stands. It is empty if only its form or position gave it away."""
    if start == 0:
        return str(place[-1])
    before = _NAME_BEFORE_A_VALUE.search(text[max(start - 120, 0) : start])
    if before and (before["sign"] or is_secret_name(before["name"])):
        return before["name"]
    return ""


def _may_be_a_name(name: str, value: str, place: Place) -> bool:
    """Whether the value may be the name of a Secret, a user or the like, which other objects have to show."""
    if is_reference(name):
        return is_object_name(value) or last_word(name) == "name"
    if "annotations" in place and last_word(name) == "secret":
        return is_object_name(value.rpartition("/")[2])
    is_hidden_with_its_section = bool(name) and not (is_secret_name(name) or name.startswith("-"))
    return is_hidden_with_its_section and is_object_name(value) and not looks_random(value)


def _decoded(text: str) -> str:
    try:
        return base64.b64decode(text).decode()
    except (binascii.Error, ValueError):
        return text
