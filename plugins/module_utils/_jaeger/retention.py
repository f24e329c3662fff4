"""How long the CronJobs let traces live."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from .._core.objects import Json, dig

# In seconds, by the component of each CronJob that limits it.
Retention = dict[str, float]

_CLEANER, _LOOKBACK = "cronjob-es-index-cleaner", "cronjob-es-lookback"
_DAY = 86400
_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": _DAY, "weeks": 7 * _DAY}
_UNITS |= {"months": 30 * _DAY, "years": 365 * _DAY}


def of(bodies: Iterable[Json]) -> Retention:
    found = {}
    for body in (each for each in bodies if each["kind"] == "CronJob"):
        component = dig(body, "metadata", "labels", "app.kubernetes.io/component")
        container = body["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]
        env = {each["name"]: each.get("value") for each in container.get("env", ())}
        if component == _CLEANER:
            found[component] = _count(next(iter(container.get("args", ())), "")) * _DAY
        elif component == _LOOKBACK:
            found[component] = _count(env.get("UNIT_COUNT") or "1") * _UNITS.get(env.get("UNIT") or "days", 1)
    return found


def losses(before: Retention, after: Retention) -> Iterator[str]:
    for job, fate, field in (
        (_CLEANER, "deleted", "esIndexCleaner.numberOfDays"),
        (_LOOKBACK, "out of reach", "esRollover.readTTL"),
    ):
        if after.get(job, math.inf) < before.get(job, math.inf):
            was = f"after {_period(before[job])}" if before.get(job, math.inf) < math.inf else "never"
            yield f"traces would be {fate} after {_period(after[job])} (spec.storage.{field}), and until now {was}"


def _count(text: str) -> float:
    return int(text) if text.isdecimal() else math.inf


def _period(seconds: float) -> str:
    return f"{seconds // _DAY:.0f} d" if seconds % _DAY == 0 else f"{seconds:.0f} s"
