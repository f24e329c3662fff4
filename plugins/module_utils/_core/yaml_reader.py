"""YAML as kubectl reads it, with the line of every field.

PyYAML parses; its own scalar rules differ from kubectl's (`1e3`, `12:30`, dates, `y`), it accepts duplicate
keys, and it rejects redefined anchors, so the values are built here from its events.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .errors import InvalidInput
from .libraries import yaml
from .objects import FieldPath
from .redaction import shown_key
from .yaml_scalars import as_key, as_value, plain_scalar, tagged_scalar

MAX_BYTES = 64 * 2**20
MAX_DEPTH = 100
MAX_ALIASED_VALUES = 1_000_000
TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"

_STANDARD_TAG = "tag:yaml.org,2002:"
_PASTING_SLIPS = {
    rb" *\t": "a tab in the indentation; YAML needs spaces",
    rb"[ -]*([^#:]*:)?\xc2\xa0": "a non-breaking space, as copied from a web page; YAML needs ordinary spaces",
    rb"//": "a comment with //; only # starts one",
    rb"```": "a Markdown fence; remove the lines with ```",
}


class Parsed(NamedTuple):
    value: Any
    lines: dict[FieldPath, int]


class _Anchor(NamedTuple):
    value: Any
    values: int
    characters: int
    depth: int


def read_yaml(content: bytes, source: str, last_key_wins: bool = False) -> list[Parsed]:
    events = yaml.parse(content, Loader=yaml.CSafeLoader)
    builder = _Builder(events, source, last_key_wins)
    try:
        return [builder.document() for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        # Never the library's own text: it quotes the line, which may hold a secret.
        line = error.problem_mark.line if error.problem_mark else 0
        line, problem = _pasting_slip(content, line) or (line, error.problem)
        raise InvalidInput(f"{source}:{line + 1}: not valid YAML: {problem}") from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position)
        problem = "not valid YAML" if "control" in error.reason else "not UTF-8 text"
        raise InvalidInput(f"{source}:{line + 1}: {problem}: {error.reason}") from None


def _pasting_slip(content: bytes, failed_at: int) -> tuple[int, str] | None:
    """The parser often notices only on the line after, and a slip in the first line later still."""
    lines = content.split(b"\n", failed_at + 1)[: failed_at + 1]
    for line in (0, *range(len(lines))[-2:]):
        for pattern, problem in _PASTING_SLIPS.items():
            if re.match(pattern, lines[line]):
                return line, problem
    return None


class _Builder:
    def __init__(self, events: Iterator[Any], source: str, last_key_wins: bool) -> None:
        self._events = events
        self._last_key_wins = last_key_wins
        self._source = source
        self._anchors: dict[str, _Anchor] = {}
        self._lines: dict[FieldPath, int] = {}
        # With aliases expanded, and over all documents: what later code has to walk through.
        self._values = self._characters = self._aliased_values = self._aliased_characters = 0
        self._deepest = 0

    def document(self) -> Parsed:
        self._anchors, self._lines = {}, {}
        first = next(self._events)
        self._lines[()] = first.start_mark.line + 1
        return Parsed(self._value(first, ()), self._lines)

    def _error(self, event: Any, problem: str) -> InvalidInput:
        return InvalidInput(f"{self._source}:{event.start_mark.line + 1}: {problem}")

    def _value(self, event: Any, path: FieldPath, convert: Callable[[Any], Any] = as_value) -> Any:
        if len(path) > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        try:
            if isinstance(event, yaml.AliasEvent):
                value = self._alias(event, len(path))
            else:
                value = self._anchored(event, path) if event.anchor else self._node(event, path)
            return value if isinstance(value, dict | list) else convert(value)
        except ValueError as error:
            raise self._error(event, str(error)) from None

    def _node(self, event: Any, path: FieldPath) -> Any:
        self._values += 1
        self._deepest = max(self._deepest, len(path))
        if not isinstance(event, yaml.ScalarEvent):
            return self._mapping(path) if isinstance(event, yaml.MappingStartEvent) else self._sequence(path)
        self._characters += len(event.value)
        if event.tag in (None, "!"):
            return plain_scalar(event.value) if event.implicit[0] and not event.tag else event.value
        return tagged_scalar(event.tag.removeprefix(_STANDARD_TAG), event.value)

    def _anchored(self, event: Any, path: FieldPath) -> Any:
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._anchors.pop(event.anchor, None)
        value = self._node(event, path)
        anchor = _Anchor(value, self._values - values, self._characters - characters, self._deepest - len(path))
        # The same name inside the value came later, and so it wins.
        self._anchors.setdefault(event.anchor, anchor)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if not (anchor := self._anchors.get(event.anchor)):
            raise self._error(event, "an alias with no anchor before it; quote text that starts with '*'")
        self._values += anchor.values
        self._characters += anchor.characters
        self._aliased_values += anchor.values
        self._aliased_characters += anchor.characters
        self._deepest = max(self._deepest, depth + anchor.depth)
        if self._deepest > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        if self._aliased_values > MAX_ALIASED_VALUES:
            raise self._error(event, f"aliases expand to more than {MAX_ALIASED_VALUES:,} values")
        if self._aliased_characters > MAX_BYTES:
            raise self._error(event, f"aliases expand to more than {MAX_BYTES >> 20} MiB")
        return anchor.value

    def _sequence(self, path: FieldPath) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            here = (*path, len(items))
            self._lines[here] = event.start_mark.line + 1
            items.append(self._value(event, here))
        return items

    def _mapping(self, path: FieldPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, (*path, "?"), as_key)
            if not isinstance(key, str):
                raise self._error(event, "a key must be text; quote a value that starts with '{{'")
            is_merge = key == "<<" and isinstance(event, yaml.ScalarEvent) and event.implicit[0]
            if key in own and not is_merge and not self._last_key_wins:
                raise self._error(event, f"the key '{shown_key(key)}' is given twice")
            self._lines[(*path, key)] = event.start_mark.line + 1
            value = self._value(next(self._events), (*path, key))
            if is_merge:
                self._merge(event, value, inherited)
            else:
                own[key] = value
        return inherited | own

    def _merge(self, event: Any, parents: Any, inherited: dict[str, Any]) -> None:
        values: dict[str, Any] = {}
        for parent in reversed(parents) if isinstance(parents, list) else [parents]:
            if not isinstance(parent, dict):
                raise self._error(event, "'<<' merges only mappings")
            values |= parent
        for key, value in values.items():
            if inherited.setdefault(key, value) != value:
                way_on = "write <<: [*first, *second]"
                raise self._error(event, f"the key '{shown_key(key)}' is given twice, by two '<<'; {way_on}")
