"""Durations as Go writes them, such as `90s` or `1h30m`."""

from __future__ import annotations

import re
from datetime import timedelta

from .libraries import durationpy

# durationpy alone is too lenient: it also takes days, weeks, months and years, and digits of any script.
_NUMBER = r"([0-9]+(\.[0-9]*)?|\.[0-9]+)"
_UNIT = "(ns|us|\u00b5s|\u03bcs|ms|s|m|h)"
_GO_DURATION = re.compile(rf"[-+]?(0|({_NUMBER}{_UNIT})+)")


def is_duration(text: str) -> bool:
    """Whether the text has the syntax of Go's `time.ParseDuration`, whose largest unit is the hour."""
    return _GO_DURATION.fullmatch(text) is not None


def seconds(text: str) -> float:
    """The length of a duration in seconds, to the microsecond. Text that is no duration, such as "", gives 0."""
    if not is_duration(text):
        return 0.0
    try:
        length: timedelta = durationpy.from_str(text)
    except (OverflowError, ValueError):
        # Millions of years, which is more than a timedelta holds.
        length = timedelta.min if text.startswith("-") else timedelta.max
    return length.total_seconds()
