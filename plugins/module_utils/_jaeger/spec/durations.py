"""The durations in a Jaeger's spec, such as `48h` or `1h30m`."""

from __future__ import annotations

from ..._core import durations

_PART = r"([0-9]{1,18}(?:\.[0-9]{0,18})?)(ms|h|m|s)"
DURATION_PATTERN = rf"^({_PART})*$"


def whole_seconds(duration: str) -> int:
    """The length of a duration as Go reads it, rounded. Text that is no duration gives 0."""
    return round(durations.seconds(duration))
