"""How long the CronJobs let traces live."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from ..._core.objects import Json, labels_of
from .. import names
from .elasticsearch import CLEANER, LOOKBACK

# In seconds, by the component of each CronJob that limits it.
Retention = dict[str, float]

_FOREVER = math.inf
_DAY = 86400
_SECONDS_PER_UNIT = {
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": _DAY,
    "weeks": 7 * _DAY,
    "months": 30 * _DAY,
    "years": 365 * _DAY,
}


class _Limit(NamedTuple):
    component: str
    # What becomes of older traces.
    fate: str
    # The field of spec.storage that sets it.
    field: str


_LIMITS = (
    _Limit(CLEANER, "deleted", "esIndexCleaner.numberOfDays"),
    _Limit(LOOKBACK, "out of reach", "esRollover.readTTL"),
)


def set_by(bodies: Iterable[Json]) -> Retention:
    """Reads the retention from the CronJobs among these objects."""
    retention = {}
    for body in bodies:
        if body["kind"] != "CronJob":
            continue
        component = labels_of(body).get(names.COMPONENT_LABEL)
        container = body["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]
        if component == CLEANER:
            retention[CLEANER] = _seconds_of_cleaner(container)
        elif component == LOOKBACK:
            retention[LOOKBACK] = _seconds_of_lookback(container)
    return retention


def _seconds_of_cleaner(container: Json) -> float:
    arguments = container.get("args")
    days = arguments[0] if arguments else ""
    return _count(days) * _DAY


def _seconds_of_lookback(container: Json) -> float:
    env = {variable["name"]: variable.get("value") for variable in container.get("env", ())}
    unit = env.get("UNIT") or "days"
    return _count(env.get("UNIT_COUNT") or "1") * _SECONDS_PER_UNIT.get(unit, 1)


def _count(text: str) -> float:
    """Reads a whole number. Anything else is taken to set no limit."""
    return int(text) if text.isdecimal() else _FOREVER


def losses(before: Retention, after: Retention) -> list[str]:
    """Returns a sentence for each limit that becomes shorter."""
    sentences = []
    for limit in _LIMITS:
        old = before.get(limit.component, _FOREVER)
        new = after.get(limit.component, _FOREVER)
        if new < old:
            until_now = "never" if old == _FOREVER else f"after {_period(old)}"
            sentences.append(
                f"traces would be {limit.fate} after {_period(new)} (spec.storage.{limit.field}), "
                f"and until now {until_now}"
            )
    return sentences


def _period(seconds: float) -> str:
    if seconds % _DAY == 0:
        return f"{seconds // _DAY:.0f} d"
    return f"{seconds:.0f} s"
