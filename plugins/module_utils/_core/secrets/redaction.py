"""Keeping secret values out of diffs and messages."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection

from ..objects import Json
from . import hidden_fields
from .in_objects import Place, rewritten
from .in_text import secret_spans
from .known import KnownSecrets
from .names import is_sensitive
from .spans import HIDDEN, Span, joined, struck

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
# A long line of base64, as a key in PEM has.
_LINE_OF_A_KEY = re.compile(r"^[ \t]*[A-Za-z0-9+/]{60,}=*\r?$", re.MULTILINE)
# From here on the API server quotes whole objects, with the old passwords in them too.
_START_OF_A_DUMP = re.compile(
    r"(?<=Invalid value): (?:\"\{|[&\w.\[\]]{0,100}[{\[])"  # Invalid value: core.PodSpec{...
    r"|, got &(?:value\.valueUnstructured)?\{"  # expected string, got &{...
    r"|\n(?:[ \xa0]{1,4}&?\w+\.\w+\{|@@ |--- )"  # a diff, on the lines below
)
# Text in double quotes. The closing one may have been cut off.
_QUOTED = re.compile(r'"(?:[^"\\]|\\.?)*+"?', re.DOTALL)


def masked_text(text: str) -> str:
    """Hides the secrets in text that we did not write, such as configuration files and arguments."""
    return struck(text, secret_spans(text))


def masked_message(text: str) -> str:
    """Hides the secrets in what another program says. In `cannot load key: permission denied`, the cause stays."""
    return struck(text, secret_spans(text, is_log=True))


def shown_key(key: str) -> str:
    """Makes a key fit for a message. A slip such as `{password:x}`, with no space, makes a key of a secret."""
    if len(key) > _LONGEST_KEY:
        return f"{masked_text(key[:_LONGEST_KEY])}..."
    return masked_text(key)


def masked_log(log: str, lines: int) -> str:
    """The last lines of a log, indented and with their secrets hidden."""
    # Secrets go before anything is cut off, since one can span lines.
    masked = _LINE_OF_A_KEY.sub(HIDDEN, masked_message(log.strip("\n")))
    return "\n".join(f"  {_shortened(line)}" for line in masked.splitlines()[-lines:])


def _shortened(line: str) -> str:
    """Cuts a long line, between two words."""
    if len(line) <= _LOG_LINE_LENGTH:
        return line
    whole_words = line[:_LOG_LINE_LENGTH].rpartition(" ")[0]
    return f"{whole_words} ..."


def masked_complaint(message: str) -> str:
    """Hides the secrets in a message of the API server.

    Only what it quotes is searched. The rest names fields, as in `password: Required value`.
    """
    return _QUOTED.sub(_masked_within_quotes, _without_dump(message))


def _without_dump(message: str) -> str:
    dump = _START_OF_A_DUMP.search(message)
    if not dump:
        return message
    before_the_dump = message[: dump.start()]
    # What follows the last bracket is the reason, as in ": field is immutable".
    last_bracket = max(message.rfind("}"), message.rfind("]: "))
    reason = message[last_bracket + 1 :].lstrip('"')
    is_after_the_dump = len(reason) < len(message) - dump.end()
    if reason.startswith(": ") and "\n" not in reason and is_after_the_dump:
        return before_the_dump + reason
    return before_the_dump


def _masked_within_quotes(quoted: re.Match[str]) -> str:
    after_the_opening = quoted[0][1:]
    content, closing = after_the_opening[:-1], after_the_opening[-1:]
    return f'"{masked_text(content)}{closing}'


def masked_pair(
    before: Json, after: Json, is_secret: bool, known: Callable[[str], list[Span]] = lambda _text: []
) -> tuple[Json, Json]:
    """Hides the secrets on both sides of a diff. A hidden value that changes still shows as a change.

    `known` finds the secrets that no name gives away. What stood in their place before is hidden too, and so is what
    goes from a field that was noted to hold one.
    """
    masker = _DiffMasker(known, hidden_fields.texts_at(hidden_fields.noted_in(before), before))
    if before:
        rewritten(after, masker.look_ahead, is_secret)
    masked_before = rewritten(hidden_fields.without_the_note(before), masker.mask_old, is_secret)
    masked_after = rewritten(after, masker.mask_new, is_secret)
    return masked_before, masked_after


class _DiffMasker:
    """Is shown the texts of a diff in three passes: the new side, the old side, and the new side again.

    A secret is told from its neighbours by its place and its label, which is the text before it on its line.
    """

    def __init__(self, known: Callable[[str], list[Span]], noted_texts: Collection[str]) -> None:
        self._known = known
        self._noted_texts = noted_texts
        self._old_values: dict[tuple[Place, str], list[str]] = defaultdict(list)
        # How many secrets with each place and label the new side has had so far.
        self._new_counts: Counter[tuple[Place, str]] = Counter()
        self._labels_of_known: dict[Place, set[str]] = defaultdict(set)
        self._new_texts: dict[Place, list[str]] = defaultdict(list)
        self._new_lines: dict[Place, set[str]] = {}

    def look_ahead(self, place: Place, text: str, spans: list[Span]) -> str:
        """Notes where the new side has secrets that only `known` finds."""
        self._new_texts[place].append(text)
        known = self._known(text)
        if known and joined([*spans, *known]) != spans:
            self._labels_of_known[place].update(_label(text, start) for start, _end in known)
        return text

    def mask_old(self, place: Place, text: str, spans: list[Span]) -> str:
        spans = joined([*spans, *self._known(text), *self._replaced_by_known(place, text)])
        for start, end in spans:
            self._old_values[place, _label(text, start)].append(text[start:end])
        return struck(text, spans)

    def mask_new(self, place: Place, text: str, spans: list[Span]) -> str:
        parts = []
        position = 0
        for start, end in joined([*spans, *self._known(text)]):
            old_value = self._next_old_value(place, _label(text, start))
            was_marked_before = text == _CHANGED
            is_changed = was_marked_before or old_value not in (None, text[start:end])
            parts.append(text[position:start])
            parts.append(_CHANGED if is_changed else HIDDEN)
            position = end
        parts.append(text[position:])
        return "".join(parts)

    def _next_old_value(self, place: Place, label: str) -> str | None:
        old_values = self._old_values.get((place, label), [])
        index = self._new_counts[place, label]
        self._new_counts[place, label] += 1
        return old_values[index] if index < len(old_values) else None

    def _replaced_by_known(self, place: Place, text: str) -> list[Span]:
        """Finds the old lines that are gone from a text that has or had a known secret. They may hold the old one."""
        labels = self._labels_of_known.get(place, set())
        if not labels and text not in self._noted_texts:
            return []
        if place not in self._new_lines:
            self._new_lines[place] = {line for new_text in self._new_texts[place] for line in new_text.split("\n")}
        spans = []
        line_start = 0
        for line in text.split("\n"):
            if line not in self._new_lines[place]:
                spans.append((line_start + _length_of_label(line, labels), line_start + len(line)))
            line_start += len(line) + 1
        return spans


def _label(text: str, start: int) -> str:
    return text[max(start - _LABEL_LENGTH, 0) : start].rpartition("\n")[2]


def _length_of_label(line: str, labels: set[str]) -> int:
    """The length of the longest of the labels that the line starts with, or 0."""
    for length in reversed(range(_LABEL_LENGTH)):
        if line[:length] in labels:
            return min(length, len(line))
    return 0
