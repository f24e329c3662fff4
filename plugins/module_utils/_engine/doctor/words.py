"""Findings as text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import datetime

from ..._core.objects import Json
from .commands import PLACEHOLDERS

_MOST_NAMED = 8
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def listed(names: Iterable[object], most: int = _MOST_NAMED) -> str:
    """Returns "a", "a and b" or "a, b and c". A long list ends in "and 3 more"."""
    texts = [str(name) for name in names]
    if len(texts) > most:
        texts = [*texts[:most], f"{len(texts) - most} more"]
    if len(texts) <= 1:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} and {texts[-1]}"


def is_or_are(count: int) -> str:
    return "is" if count == 1 else "are"


def duration(seconds: float) -> str:
    """A length of time in the largest unit of which it has at least two, such as "90 minutes"."""
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return f"{int(seconds // length)} {unit}s"
    whole_seconds = max(int(seconds), 1)
    return "1 second" if whole_seconds == 1 else f"{whole_seconds} seconds"


def seconds_since(timestamp: str, now: float) -> float:
    return now - datetime.fromisoformat(timestamp).timestamp()


def as_text(findings: Sequence[Json]) -> str:
    """Writes out findings that are in the form of the module's result. Each command has a line of its own."""
    text = "\n\n".join("\n".join(_lines(finding)) for finding in findings)
    hints = [f"Put {meaning} in the place of {word}." for word, meaning in PLACEHOLDERS.items() if word in text]
    return "\n\n".join([text, *hints])


def _lines(finding: Json) -> list[str]:
    lines = [f"{finding['severity'].upper()}: {finding['cause']}", f"  Concerns: {listed(finding['resources'])}"]
    for evidence in finding["evidence"]:
        lines += [f"  {line}" for line in evidence.splitlines()]
    lines += [f"  As a result: {symptom}" for symptom in finding["symptoms"]]
    for remedy in finding["remedies"]:
        lines.append(f"  {remedy['advice']}")
        if remedy["command"]:
            lines.append(f"    {remedy['command']}")
    return lines
