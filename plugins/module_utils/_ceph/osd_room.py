"""Whether the other OSDs can take the data of those that go out."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from . import crush
from .report import Report

_WEIGHT_OF_ONE = 0x10000


def weights(report: Report) -> dict[int, float]:
    """Each OSD's weight in CRUSH."""
    real = (bucket for bucket in report.crush.get("buckets", ()) if "~" not in bucket["name"])
    items = (item for bucket in real for item in bucket["items"] if item["id"] >= 0)
    return {item["id"]: item.get("weight", 0) / _WEIGHT_OF_ONE for item in items}


def _gone(report: Report, ids: Collection[int]) -> set[int]:
    return {*ids, *(osd.id for osd in report.osds.values() if not osd.is_in)}


def lack_of_domains(report: Report, ids: Collection[int]) -> str:
    """Empty if every pool can still place all its copies."""
    for name, pool in report.pools.items():
        fit = crush.copies_that_fit(pool, report, without=_gone(report, ids))
        if fit is not None and fit < pool["size"]:
            return f"the pool {name} needs {pool['size']} failure domains, and {fit} would be left"
    return ""


def lack_of_space(report: Report, ids: Collection[int]) -> str:
    """Empty if the data fits."""
    gone, weight_of, chains = _gone(report, ids), weights(report), crush.ancestors(report)
    usable = report.groups.get("bytes_total", 0) * report.osd_map.get("backfillfull_ratio", 0.9)
    used = report.groups.get("bytes_used", 0)

    def lack(what: str, data: float, osd_ids: Iterable[int]) -> str:
        share = sum(weight_of.get(each, 0) for each in osd_ids if each not in gone) / (sum(weight_of.values()) or 1)
        room = usable * share
        return f"{what} cannot hold the data, {int(data) >> 30} GiB in {int(room) >> 30} GiB" if data > room else ""

    for pool in report.pools.values():
        fit = crush.copies_that_fit(pool, report, without=gone)
        if fit is None or fit > pool["size"]:
            continue
        # With no domain to spare, each holds a whole copy, however small it becomes.
        kind = crush.domain_type(crush.rule_of(pool, report))
        for domain in sorted({chains[each].get(kind, "") for each in ids}):
            rest = [each for each, chain in chains.items() if chain.get(kind) == domain and each not in gone]
            if rest and (problem := lack(f"the rest of {domain}", used / pool["size"], rest)):
                return problem
    return lack("the rest", used, weight_of)
