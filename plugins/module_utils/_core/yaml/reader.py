"""YAML as kubectl reads it, with the line of every field.

PyYAML parses; its own scalar rules differ from kubectl's (`1e3`, `12:30`, dates, `y`), it accepts duplicate
keys, and it rejects redefined anchors, so the values are built here from its events.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .errors import InvalidInput
from .libraries import yaml
from .limits import (
    MAX_ALIASED_VALUES,
    MAX_DEPTH,
    MAX_OBJECTS,
    TOO_DEEP,
    Budget,
    TooMuch,
    indentation,
    written_length,
)
from .objects import FieldPath
from .redaction import shown_key
from .yaml_scalars import as_key, as_value, plain_scalar, tagged_scalar

_STANDARD_TAG = "tag:yaml.org,2002:"
_PASTING_SLIPS = {
    rb" *\t": "a tab in the indentation; YAML needs spaces",
    rb"[ -]*([^#:]*:)?\xc2\xa0": "a non-breaking space, as copied from a web page; YAML needs ordinary spaces",
    rb"//": "a comment with //; only # starts one",
    rb"```": "a Markdown fence; remove the lines with ```",
}
_LONGEST_SLIP = 200
# A field below this depth is reported with its parent's line.
_DEEPEST_LINES = 20
_AS_THEY_ARE = (str, dict, list)


class PastALimit(InvalidInput):
    """The text may be sound, and there is too much of it."""


class Lines(NamedTuple):
    """Where a field stands, and the fields in it. One with none in it is only a number. 0 is "not known"."""

    own: int = 0
    inner: dict[str, Any] | list[Any] | None = None

    def under(self, part: str | int) -> Lines:
        found = None
        if isinstance(self.inner, dict) and isinstance(part, str):
            found = self.inner.get(part)
        elif isinstance(self.inner, list) and isinstance(part, int) and part < len(self.inner):
            found = self.inner[part]
        return found if isinstance(found, Lines) else Lines(found or 0)

    def at(self, path: FieldPath) -> int:
        return self.under(path[0]).at(path[1:]) if path else self.own

    def nearest(self, path: FieldPath) -> int:
        """Of the field, or else of its nearest parent."""
        return (path and self.under(path[0]).nearest(path[1:])) or self.own


NO_LINES = Lines()


class Parsed(NamedTuple):
    value: Any
    lines: Lines


class _Anchor(NamedTuple):
    value: Any
    values: int
    characters: int
    # When it is written out.
    lines: int
    depth: int


def read_yaml(content: bytes, source: str, last_key_wins: bool = False, budget: Budget | None = None) -> list[Parsed]:
    events = yaml.parse(content, Loader=yaml.CSafeLoader)
    builder = _Builder(events, source, last_key_wins, budget or Budget())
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
            if re.match(pattern, lines[line][:_LONGEST_SLIP]):
                return line, problem
    return None


class _Builder:
    def __init__(self, events: Iterator[Any], source: str, last_key_wins: bool, budget: Budget) -> None:
        self._events = events
        self._last_key_wins = last_key_wins
        self._source = source
        self._budget = budget
        self._anchors: dict[str, _Anchor] = {}
        self._aliased_values = 0
        self._deepest = 0
        self._line_count = 0
        self._documents = 0
        self._last_key = ""

    def document(self) -> Parsed:
        self._anchors = {}
        first = next(self._events)
        self._documents += 1
        if self._documents > 2 * MAX_OBJECTS:  # a chart prints an empty one for each template that is off
            raise self._past_a_limit(first, f"more than {2 * MAX_OBJECTS:,} documents in one file")
        self._budget.begin_object()
        value, inner_lines = self._value(first, 0)
        return Parsed(value, Lines(first.start_mark.line + 1, inner_lines))

    def _error(self, event: Any, problem: str) -> InvalidInput:
        return InvalidInput(f"{self._source}:{event.start_mark.line + 1}: {problem}")

    def _past_a_limit(self, event: Any, limit: str) -> PastALimit:
        return PastALimit(str(self._error(event, limit)))

    def _value(self, event: Any, depth: int, convert: Callable[[Any], Any] = as_value) -> tuple[Any, Any]:
        """With the lines of the fields in it."""
        if depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        try:
            if isinstance(event, yaml.AliasEvent):
                value, lines = self._alias(event, depth), None
            else:
                value, lines = self._anchored(event, depth) if event.anchor else self._node(event, depth)
            return value if isinstance(value, _AS_THEY_ARE) else convert(value), lines
        except TooMuch as limit:
            raise self._past_a_limit(event, str(limit)) from None
        except ValueError as error:
            raise self._error(event, str(error)) from None

    def _node(self, event: Any, depth: int) -> tuple[Any, Any]:
        self._deepest = max(self._deepest, depth)
        if not isinstance(event, yaml.ScalarEvent):
            self._budget.spend(1, 0)
            return self._mapping(depth) if isinstance(event, yaml.MappingStartEvent) else self._sequence(depth)
        breaks = event.value.count("\n")
        self._line_count += breaks
        self._budget.spend(1, written_length(event.value, depth) if breaks else len(event.value))
        if event.tag in (None, "!"):
            return plain_scalar(event.value) if event.implicit[0] and not event.tag else event.value, None
        return tagged_scalar(event.tag.removeprefix(_STANDARD_TAG), event.value), None

    def _anchored(self, event: Any, depth: int) -> tuple[Any, Any]:
        budget = self._budget
        values, characters, line_count, deepest = budget.values, budget.characters, self._line_count, self._deepest
        self._deepest = 0
        self._anchors.pop(event.anchor, None)
        value, lines = self._node(event, depth)
        size = (budget.values - values, budget.characters - characters, self._line_count - line_count)
        anchor = _Anchor(value, *size, self._deepest - depth)
        # The same name inside the value came later, and so it wins.
        self._anchors.setdefault(event.anchor, anchor)
        self._deepest = max(self._deepest, deepest)
        return value, lines

    def _alias(self, event: Any, depth: int) -> Any:
        if not (anchor := self._anchors.get(event.anchor)):
            raise self._error(event, "an alias with no anchor before it; quote text that starts with '*'")
        self._aliased_values += anchor.values
        self._line_count += anchor.lines
        self._deepest = max(self._deepest, depth + anchor.depth)
        if self._deepest > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        if self._aliased_values > MAX_ALIASED_VALUES:
            raise TooMuch(f"aliases expand to more than {MAX_ALIASED_VALUES:,} values")
        try:
            self._budget.spend(anchor.values, anchor.characters + anchor.lines * indentation(depth))
        except TooMuch as limit:
            raise TooMuch(f"aliases expand to {limit}") from None
        return anchor.value

    def _sequence(self, depth: int) -> tuple[list[Any], list[Any] | None]:
        items: list[Any] = []
        lines: list[Any] = []
        may_hold_objects = depth == 0 or self._last_key == "items"
        margin = indentation(depth + 1)
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            self._budget.characters += margin
            self._line_count += 1
            if may_hold_objects and isinstance(event, yaml.MappingStartEvent):
                self._budget.begin_object()
            item, inner_lines = self._value(event, depth + 1)
            items.append(item)
            lines.append(_lines_of(event, inner_lines))
        return items, lines if depth < _DEEPEST_LINES else None

    def _mapping(self, depth: int) -> tuple[dict[str, Any], dict[str, Any] | None]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        lines: dict[str, Any] = {}
        margin = indentation(depth + 1)
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            self._budget.characters += margin
            self._line_count += 1
            key, _no_lines = self._value(event, depth + 1, as_key)
            if not isinstance(key, str):
                raise self._error(event, "a key must be text; quote a value that starts with '{{'")
            key = self._last_key = sys.intern(key)
            is_merge = key == "<<" and isinstance(event, yaml.ScalarEvent) and event.implicit[0]
            if key in own and not is_merge and not self._last_key_wins:
                raise self._error(event, f"the key '{shown_key(key)}' is given twice")
            value, inner_lines = self._value(next(self._events), depth + 1)
            lines[key] = _lines_of(event, inner_lines)
            if is_merge:
                self._merge(event, value, inherited)
            else:
                own[key] = value
        return inherited | own if inherited else own, lines if depth < _DEEPEST_LINES else None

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


def _lines_of(event: Any, inner: Any) -> Lines | int:
    line: int = event.start_mark.line + 1
    return Lines(line, inner) if inner else line
