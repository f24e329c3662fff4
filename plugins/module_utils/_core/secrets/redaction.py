"""Keeping secret values out of diffs and messages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from .known_secrets import HIDDEN, KnownSecrets, struck
from .objects import Json
from .secret_names import is_sensitive
from .secrets_in_objects import Place, rewritten
from .secrets_in_text import joined, secret_spans
from .value_ends import Span

__all__ = [
    "HIDDEN",
    "KnownSecrets",
    "is_sensitive",
    "masked_complaint",
    "masked_log",
    "masked_message",
    "masked_pair",
    "masked_text",
    "shown_key",
]

_CHANGED = "(hidden, changed)"
_LABEL_LENGTH = 60
_LONGEST_KEY = 320
_LOG_LINE_LENGTH = 300
_LINE_OF_A_KEY = re.compile(r"^[ \t]*[A-Za-z0-9+/]{60,}=*\r?$", re.MULTILINE)
# From here on the API server quotes whole objects, with the old passwords in them too.
_DUMP = re.compile(
    r"(?<=Invalid value): (?:\"\{|[&\w.\[\]]{0,100}[{\[])|, got &(?:value\.valueUnstructured)?\{"
    r"|\n(?:[ \xa0]{1,4}&?\w+\.\w+\{|@@ |--- )"
)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.?)*+"?', re.DOTALL)


def masked_text(text: str) -> str:
    """For text that we did not write: configuration files and arguments."""
    return struck(text, secret_spans(text))


def masked_message(text: str) -> str:
    """For what another program says. In `cannot load key: permission denied`, the cause stays."""
    return struck(text, secret_spans(text, is_log=True))


def shown_key(key: str) -> str:
    """For a message. A slip such as `{password:x}`, with no space, makes a key of a secret."""
    return masked_text(key) if len(key) <= _LONGEST_KEY else f"{masked_text(key[:_LONGEST_KEY])}..."


def masked_log(log: str, lines: int) -> str:
    """Its last lines, indented. Secrets go first, since one can span lines, and a line is cut between words."""
    shown = []
    for line in _LINE_OF_A_KEY.sub(HIDDEN, masked_message(log.strip("\n"))).splitlines()[-lines:]:
        is_too_long = len(line) > _LOG_LINE_LENGTH
        shown.append(f"  {line[:_LOG_LINE_LENGTH].rpartition(' ')[0]} ..." if is_too_long else f"  {line}")
    return "\n".join(shown)


def masked_complaint(message: str) -> str:
    """For the API server's message. It names fields, such as `password: Required value`, and quotes values."""
    if dump := _DUMP.search(message):
        # What follows the last bracket is the reason, as in ": field is immutable".
        reason = message[max(message.rfind("}"), message.rfind("]: ")) + 1 :].lstrip('"')
        is_reason = reason.startswith(": ") and "\n" not in reason and len(reason) < len(message) - dump.end()
        message = message[: dump.start()] + (reason if is_reason else "")
    return _QUOTED.sub(lambda quoted: f'"{masked_text(quoted[0][1:-1])}{quoted[0][1:][-1:]}', message)


def masked_pair(
    before: Json, after: Json, is_secret: bool, known: Callable[[str], list[Span]] = lambda _text: []
) -> tuple[Json, Json]:
    """Both sides of a diff. A hidden value that changes still shows as a change.

    `known` finds the secrets that no name gives away. What stood in their place before is hidden too.
    """
    sides = _Sides(known)
    if before:
        rewritten(after, sides.look_ahead, is_secret)
    return rewritten(before, sides.old, is_secret), rewritten(after, sides.new, is_secret)


class _Sides:
    def __init__(self, known: Callable[[str], list[Span]]) -> None:
        self._known = known
        # A secret is told from its neighbours by its place and by the text before it on its line.
        self._old_values: dict[tuple[Place, str], list[str]] = defaultdict(list)
        self._seen: Counter[tuple[Place, str]] = Counter()
        self._labels_of_known: dict[Place, set[str]] = defaultdict(set)
        self._new_texts: dict[Place, list[str]] = defaultdict(list)
        self._new_lines: dict[Place, set[str]] = {}

    def look_ahead(self, place: Place, text: str, spans: list[Span]) -> str:
        self._new_texts[place].append(text)
        if (known := self._known(text)) and joined([*spans, *known]) != spans:
            self._labels_of_known[place].update(_label(text, start) for start, _end in known)
        return text

    def old(self, place: Place, text: str, spans: list[Span]) -> str:
        spans = joined([*spans, *self._known(text), *self._where_known_ones_come(place, text)])
        for start, end in spans:
            self._old_values[place, _label(text, start)].append(text[start:end])
        return struck(text, spans)

    def new(self, place: Place, text: str, spans: list[Span]) -> str:
        parts, position = [], 0
        for start, end in joined([*spans, *self._known(text)]):
            key = (place, _label(text, start))
            old_values, index = self._old_values.get(key, []), self._seen[key]
            self._seen[key] += 1
            is_changed = text == _CHANGED or (index < len(old_values) and old_values[index] != text[start:end])
            parts += [text[position:start], _CHANGED if is_changed else HIDDEN]
            position = end
        return "".join([*parts, text[position:]])

    def _where_known_ones_come(self, place: Place, text: str) -> list[Span]:
        if not (labels := self._labels_of_known.get(place)):
            return []
        if place not in self._new_lines:
            self._new_lines[place] = {line for each in self._new_texts[place] for line in each.split("\n")}
        spans, start = [], 0
        for line in text.split("\n"):
            if line not in self._new_lines[place]:
                lengths = (length for length in range(_LABEL_LENGTH - 1, -1, -1) if line[:length] in labels)
                spans.append((start + min(next(lengths, 0), len(line)), start + len(line)))
            start += len(line) + 1
        return spans


def _label(text: str, start: int) -> str:
    return text[max(start - _LABEL_LENGTH, 0) : start].rpartition("\n")[2]
