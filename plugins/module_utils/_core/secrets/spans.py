"""Spans, which are the start and the end of a secret in a text."""

from __future__ import annotations

from collections.abc import Iterable

Span = tuple[int, int]

HIDDEN = "(hidden)"


def joined(spans: Iterable[Span]) -> list[Span]:
    """Puts the spans in order, joins those that overlap or touch, and drops the empty ones."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if start >= end:
            continue
        if result and start <= result[-1][1]:
            earlier_start, earlier_end = result.pop()
            result.append((earlier_start, max(end, earlier_end)))
        else:
            result.append((start, end))
    return result


def struck(text: str, spans: list[Span]) -> str:
    """The text with "(hidden)" in place of each span. The spans must be in order."""
    visible = []
    position = 0
    for start, end in spans:
        visible.append(text[position:start])
        position = end
    visible.append(text[position:])
    return HIDDEN.join(visible)
