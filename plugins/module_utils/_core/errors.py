"""The errors that users see. Anything else that escapes is a bug."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

_LONGEST_NAME = 320


class DaytwoError(Exception):
    """Stops the work on one resource. The message is complete and fit to print."""


class InvalidInput(DaytwoError):
    """The manifests or variables are wrong, whatever the cluster holds."""


class Refusal(DaytwoError):
    """The change is unsafe or impossible on this cluster."""


class NotNow(DaytwoError):
    """A passing obstacle. The step waits for what the message names, and looks again."""


class Unreachable(DaytwoError):
    """The cluster does not answer, which stops the work on every resource."""


def did_you_mean(given: str, valid: Iterable[str], cutoff: float = 0.6) -> str:
    """Suggests the nearest valid name, as the end of a message. It gives "" if none is near."""
    by_lower_case = {name.lower(): name for name in valid}
    nearest = difflib.get_close_matches(given[:_LONGEST_NAME].lower(), by_lower_case, n=1, cutoff=cutoff)
    return f"; did you mean '{by_lower_case[nearest[0]]}'?" if nearest else ""


def first_few(names: list[str], most: int = 3) -> str:
    """Lists names in a message, as in "a, b, c and 4 more"."""
    named = ", ".join(names[:most])
    return f"{named} and {len(names) - most} more" if len(names) > most else named
