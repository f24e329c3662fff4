"""YAML as kubectl reads it, with the line of every field.

PyYAML parses; its own scalar rules differ from kubectl's (`1e3`, `12:30`, dates, `y`), it accepts duplicate
keys, and it rejects redefined anchors, so the values are built here from its events.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..errors import InvalidInput
from ..libraries import yaml
from ..limits import MAX_ALIASED_VALUES, MAX_DEPTH, MAX_OBJECTS, TOO_DEEP, Budget, TooMuch, indentation, written_length
from ..objects import FieldPath
from ..secrets.redaction import shown_key
from .scalars import as_key, as_value, plain_scalar, tagged_scalar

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
_NEEDS_NO_CONVERSION = (str, dict, list)

# A value, and the lines of the fields in it. It is a plain tuple, because one is made for every value of the input.
_WithLines = tuple[Any, Any]


class PastALimit(InvalidInput):
    """The text may be sound, and there is too much of it."""


class Lines(NamedTuple):
    """The line on which a field stands, and the lines of the fields in it. The line 0 means "not known".

    To save memory, `inner` holds only a number for a field that has no fields in it.
    """

    own: int = 0
    inner: dict[str, Any] | list[Any] | None = None

    def under(self, part: str | int) -> Lines:
        child = None
        if isinstance(self.inner, dict) and isinstance(part, str):
            child = self.inner.get(part)
        elif isinstance(self.inner, list) and isinstance(part, int) and part < len(self.inner):
            child = self.inner[part]
        return child if isinstance(child, Lines) else Lines(child or 0)

    def at(self, path: FieldPath) -> int:
        """The line of exactly this field."""
        if not path:
            return self.own
        return self.under(path[0]).at(path[1:])

    def nearest(self, path: FieldPath) -> int:
        """The line of this field, or else of its nearest parent."""
        if not path:
            return self.own
        return self.under(path[0]).nearest(path[1:]) or self.own


NO_LINES = Lines()


class Parsed(NamedTuple):
    value: Any
    lines: Lines


class _Anchor(NamedTuple):
    """An anchored value, and the size that each alias of it adds when it is written out."""

    value: Any
    values: int
    characters: int
    lines: int
    depth: int


def read_yaml(content: bytes, source: str, last_key_wins: bool = False, budget: Budget | None = None) -> list[Parsed]:
    events = yaml.parse(content, Loader=yaml.CSafeLoader)
    builder = _Builder(events, source, last_key_wins, budget or Budget())
    try:
        return [builder.document() for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        # Never the library's own text: it quotes the line, which may hold a secret.
        failed_at = error.problem_mark.line if error.problem_mark else 0
        _refuse_a_pasting_slip(content, source, failed_at)
        raise _not_yaml(source, failed_at, error.problem) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position)
        problem = "not valid YAML" if "control" in error.reason else "not UTF-8 text"
        raise InvalidInput(f"{source}:{line + 1}: {problem}: {error.reason}") from None


def _refuse_a_pasting_slip(content: bytes, source: str, failed_at: int) -> None:
    """Raises a better message than the parser's, if a common slip is the cause.

    The parser often notices one only on the line after, and a slip in the first line later still.
    """
    lines = content.split(b"\n", failed_at + 1)[: failed_at + 1]
    last_two = range(len(lines))[-2:]
    for index in (0, *last_two):
        for pattern, problem in _PASTING_SLIPS.items():
            if re.match(pattern, lines[index][:_LONGEST_SLIP]):
                raise _not_yaml(source, index, problem) from None


def _not_yaml(source: str, line_index: int, problem: str | None) -> InvalidInput:
    return InvalidInput(f"{source}:{line_index + 1}: not valid YAML: {problem}")


class _Builder:
    """Builds values from the parser's events, and counts them against the limits as it goes."""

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

    def _value(self, event: Any, depth: int, convert: Callable[[Any], Any] = as_value) -> _WithLines:
        """Builds the value that starts with this event."""
        if depth > MAX_DEPTH:
            raise self._error(event, TOO_DEEP)
        try:
            if isinstance(event, yaml.AliasEvent):
                value, lines = self._alias(event, depth), None
            elif event.anchor:
                value, lines = self._anchored(event, depth)
            else:
                value, lines = self._node(event, depth)
            if not isinstance(value, _NEEDS_NO_CONVERSION):
                value = convert(value)
        except TooMuch as limit:
            raise self._past_a_limit(event, str(limit)) from None
        except ValueError as error:
            raise self._error(event, str(error)) from None
        return value, lines

    def _node(self, event: Any, depth: int) -> _WithLines:
        self._deepest = max(self._deepest, depth)
        if not isinstance(event, yaml.ScalarEvent):
            self._budget.spend(1, 0)
            if isinstance(event, yaml.MappingStartEvent):
                return self._mapping(depth)
            return self._sequence(depth)
        text = event.value
        line_breaks = text.count("\n")
        self._line_count += line_breaks
        self._budget.spend(1, written_length(text, depth) if line_breaks else len(text))
        if event.tag not in (None, "!"):
            return tagged_scalar(event.tag.removeprefix(_STANDARD_TAG), text), None
        is_plain = event.implicit[0] and not event.tag
        return (plain_scalar(text) if is_plain else text), None

    def _anchored(self, event: Any, depth: int) -> _WithLines:
        """Builds a value that has an anchor, and notes its size for the aliases to come."""
        values_before = self._budget.values
        characters_before = self._budget.characters
        lines_before = self._line_count
        deepest_before = self._deepest
        self._deepest = 0
        self._anchors.pop(event.anchor, None)

        value, lines = self._node(event, depth)
        anchor = _Anchor(
            value,
            values=self._budget.values - values_before,
            characters=self._budget.characters - characters_before,
            lines=self._line_count - lines_before,
            depth=self._deepest - depth,
        )
        # The same name inside the value came later, and so it wins.
        self._anchors.setdefault(event.anchor, anchor)
        self._deepest = max(self._deepest, deepest_before)
        return value, lines

    def _alias(self, event: Any, depth: int) -> Any:
        anchor = self._anchors.get(event.anchor)
        if not anchor:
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

    def _sequence(self, depth: int) -> _WithLines:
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
        return items, (lines if depth < _DEEPEST_LINES else None)

    def _mapping(self, depth: int) -> _WithLines:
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
            key = sys.intern(key)  # objects repeat the same keys, so this saves memory
            self._last_key = key
            is_merge = key == "<<" and isinstance(event, yaml.ScalarEvent) and event.implicit[0]
            if key in own and not is_merge and not self._last_key_wins:
                raise self._error(event, f"the key '{shown_key(key)}' is given twice")
            value, inner_lines = self._value(next(self._events), depth + 1)
            lines[key] = _lines_of(event, inner_lines)
            if is_merge:
                self._merge(event, value, inherited)
            else:
                own[key] = value
        if inherited:
            own = inherited | own
        return own, (lines if depth < _DEEPEST_LINES else None)

    def _merge(self, event: Any, parents: Any, inherited: dict[str, Any]) -> None:
        """Adds to `inherited` what one `<<` brings. In a list of mappings, the first one wins."""
        if not isinstance(parents, list):
            parents = [parents]
        values: dict[str, Any] = {}
        for parent in reversed(parents):
            if not isinstance(parent, dict):
                raise self._error(event, "'<<' merges only mappings")
            values |= parent
        for key, value in values.items():
            if inherited.setdefault(key, value) != value:
                advice = "write <<: [*first, *second]"
                raise self._error(event, f"the key '{shown_key(key)}' is given twice, by two '<<'; {advice}")


def _lines_of(event: Any, inner: Any) -> Lines | int:
    line: int = event.start_mark.line + 1
    return Lines(line, inner) if inner else line
