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

from .objects import Json
from .secret_names import is_circumstance, is_object_name, is_reference, is_secret_name, last_word, looks_random
from .secrets_by_form import CEPH_KEY
from .secrets_in_objects import LAST_APPLIED, Place, rewritten
from .secrets_in_text import joined, secret_spans
from .value_ends import Span

HIDDEN = "(hidden)"
_SHORTEST = 6
# Up to this many, to search for each value is quicker than to read the text once.
_FEW = 50
_LONGEST_ENCODED = 1000
# Such a value is also part of ordinary words and names.
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{0,10}")
# One word of a line that was hidden whole, if it looks like no word of a language.
_ODD_WORD = re.compile(r"[^\s\"',;&<>\[\]{}=\\]+")
_PEM_EDGE = "-----"
# A field such as `credentials` may only name a Secret, and a message about that Secret has to say which.
_BEFORE_A_SECRETS_NAME = re.compile(r"\bSecret [a-z0-9-]+/\Z")
_NAME_BEFORE_A_VALUE = re.compile(
    r"(?<![\w.-])(?P<name>[\w.-]++)(?:[\"',\s]++value)?[\"']?(?:(?P<sign>[ \t]*+(?:=|: ))|(?=[ \t]))[ \t\"']*+\Z"
)


class KnownSecrets:
    def __init__(self) -> None:
        # Most runs never search for most values, so they wait here until one does.
        self._waiting: list[str] = []
        self._values: set[str] = set()
        self._lengths_by_start: dict[str, set[int]] = defaultdict(set)
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        return bool(self._waiting or self._values)

    def add(self, values: Iterable[str | None]) -> None:
        with self._lock:
            self._waiting += (value for value in values if value and value not in self._values)

    def spans(self, text: str, public: Collection[str] = ()) -> list[Span]:
        if len(text) < _SHORTEST:
            return []
        with self._lock:
            self._take_in_waiting()
            return joined(span for span in self._candidates(text) if self._is_secret(text, span, public))

    def strike(self, text: str, public: Collection[str] = ()) -> str:
        return CEPH_KEY.sub(HIDDEN, struck(text, self.spans(text, public)))

    def _take_in_waiting(self) -> None:
        for form in {form for value in set(self._waiting) for form in _forms(value) if len(form) >= _SHORTEST}:
            self._values.add(form)
            self._lengths_by_start[form[:_SHORTEST]].add(len(form))
        self._waiting = []

    def _candidates(self, text: str) -> Iterator[Span]:
        known = self._lengths_by_start
        if len(known) <= _FEW and not any(start in text for start in known):
            return
        for start in range(len(text) - _SHORTEST + 1):
            if lengths := known.get(text[start : start + _SHORTEST]):
                yield from ((start, start + length) for length in lengths if start + length <= len(text))

    def _is_secret(self, text: str, span: Span, public: Collection[str]) -> bool:
        start, end = span
        value = text[start:end]
        if value not in self._values or value in public:
            return False
        if _BEFORE_A_SECRETS_NAME.search(text, max(start - 80, 0), start):
            return False
        is_inside_a_word = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
        return not (is_inside_a_word and is_plain_word(value))


def struck(text: str, spans: list[Span]) -> str:
    starts, ends = [0, *(end for _start, end in spans)], [*(start for start, _end in spans), len(text)]
    return HIDDEN.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def is_plain_word(value: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(value))


def _forms(value: str) -> Iterator[str]:
    """As a server or a log may quote it. A long value is struck piece by piece."""
    lines = [line.strip() for line in value.splitlines()]
    for line in lines if len(lines) < 2 else (line for line in lines if _is_odd(line)):
        yield from (line[start : start + _LONGEST_ENCODED] for start in range(0, len(line), _LONGEST_ENCODED))
    if _SHORTEST <= len(value) <= _LONGEST_ENCODED:
        in_json = json.dumps(value, ensure_ascii=False)[1:-1]
        # Go's JSON also escapes what means something in HTML.
        in_go = re.sub("[<>&]", lambda sign: f"\\u{ord(sign[0]):04x}", in_json)
        yield from (value, in_json, in_go, json.dumps(value)[1:-1], value.replace("'", "''"), unquote(value))
        yield quote(value, safe="", errors="replace")
        yield base64.b64encode(value.encode(errors="replace")).decode()


def _is_odd(text: str) -> bool:
    return not (text.startswith(_PEM_EDGE) or text.endswith(":") or is_plain_word(text))


class Found(NamedTuple):
    """What the names in manifests give away as secret."""

    # No output may show these.
    passwords: list[str]
    # These may be harmless, as a plain word or a part of a hidden line is. They are struck from messages only.
    suspects: list[str]


def secrets_among(bodies: Iterable[Json]) -> Found:
    passwords: set[str] = set()
    suspects: set[str] = set()

    def note(place: Place, text: str, spans: list[Span]) -> None:
        for start, end in spans:
            value, name = text[start:end].strip(), _name_of_value(place, text, start)
            if not is_circumstance(name):
                note_value(value, _may_be_a_name(name, value, place))
                continue
            for inner_start, inner_end in secret_spans(value):
                note_value(value[inner_start:inner_end], may_be_a_name=False)

    def note_value(value: str, may_be_a_name: bool) -> None:
        if len(value) < _SHORTEST or value.lower() in ("password", "secret"):
            return
        is_one_value = "\n" not in value and not is_plain_word(value)
        (passwords if is_one_value and not may_be_a_name else suspects).add(value)
        suspects.update(filter(_is_odd, _ODD_WORD.findall(value, 0, _LONGEST_ENCODED)))

    def in_any_object(place: Place, text: str, spans: list[Span]) -> str:
        if spans and place[0] != "binaryData" and place[-1] != LAST_APPLIED:
            note(place, text, spans)
        return text

    def in_a_secret(place: Place, text: str, spans: list[Span]) -> str:
        if len(place) != 2 or place[0] not in ("data", "stringData"):
            return in_any_object(place, text, spans)
        content = _decoded(text) if place[0] == "data" else text
        note(place, content, [(0, len(content))] if is_secret_name(place[1]) else secret_spans(content))
        return text

    for body in bodies:
        rewritten(body, in_a_secret if body.get("kind") == "Secret" else in_any_object)
    return Found(sorted(passwords), sorted(each for each in suspects - passwords if len(each) >= _SHORTEST))


def _name_of_value(place: Place, text: str, start: int) -> str:
    """Empty if only its form or its position gave the value away."""
    if start == 0:
        return str(place[-1])
    found = _NAME_BEFORE_A_VALUE.search(text[max(start - 120, 0) : start])
    return found["name"] if found and (found["sign"] or is_secret_name(found["name"])) else ""


def _may_be_a_name(name: str, value: str, place: Place) -> bool:
    """Of a Secret, a user or the like, which other objects have to show."""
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
