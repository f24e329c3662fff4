"""Comparing the parameters of `ceph osd pool set` with a pool as the OSD map shows it."""

from __future__ import annotations

from collections.abc import Mapping

from ...._core.objects import Json
from ...._kube.quantities import quantity
from ...model.report import Report
from .wanted import WantedPool

_FLAGS = ("bulk", "nodelete", "nopgchange", "nosizechange", "noscrub", "nodeep-scrub", "allow_ec_overwrites")
# The autoscaler changes these, so they are set when the spec changes and never as drift.
_AUTOSCALED = ("pg_num", "pgp_num")


def has_flag(live_pool: Json, flag: str) -> bool:
    return flag in live_pool.get("flags_names", "").split(",")


def current_value(live_pool: Json, name: str) -> object:
    """A parameter's value in Ceph, or None if the OSD map does not show it."""
    if name in _FLAGS:
        return has_flag(live_pool, name.removeprefix("allow_"))
    options = live_pool.get("options", {})
    return options[name] if name in options else live_pool.get(name)


def needs_setting(live_pool: Json, name: str, wanted: str, last_set: Mapping[str, str]) -> bool:
    """Whether an existing pool lacks the wanted value. Where Ceph cannot tell, what we last set decides."""
    current = current_value(live_pool, name)
    if current is None or name in _AUTOSCALED:
        return last_set.get(name) != wanted
    return not _is_same(current, wanted)


def _is_same(current: object, wanted: str) -> bool:
    if isinstance(current, bool):
        return current == (wanted.lower() in ("true", "1"))
    has_unit = wanted.endswith(tuple("KMGTPE"))
    amount = quantity(f"{wanted}i" if has_unit else wanted)  # to Ceph, 1G is 2^30
    if isinstance(current, int | float) and amount is not None:
        return abs(float(amount) - current) < 1e-6
    return str(current) == wanted


def reset_value(pool: WantedPool, live_pool: Json, name: str, report: Report) -> str:
    """The value that takes back a parameter which the spec has dropped. It is empty where Ceph has no way back."""
    if name == "min_size":
        return str(pool.default_min_size)
    if name == "pg_autoscale_mode":
        default_mode = report.config.get("global osd_pool_default_pg_autoscale_mode", "on")
        if default_mode:
            return default_mode
    if name in live_pool["options"]:
        is_text = isinstance(live_pool["options"][name], str)
        return "unset" if is_text else "0"
    can_be_cleared = name in _FLAGS and name != "allow_ec_overwrites"
    if can_be_cleared and current_value(live_pool, name):
        return "false"
    return ""
