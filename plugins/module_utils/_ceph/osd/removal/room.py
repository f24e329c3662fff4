"""Whether the other OSDs can take the data of those that go out."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ...model import crush
from ...model.report import Report
from ..weights import crush_weights


def _out_afterwards(report: Report, leaving: Collection[int]) -> set[int]:
    out_already = [osd.id for osd in report.osds.values() if not osd.is_in]
    return {*leaving, *out_already}


def lack_of_domains(report: Report, leaving: Collection[int]) -> str:
    """Names a pool that could not place all its copies without these OSDs. Empty if every pool could."""
    out = _out_afterwards(report, leaving)
    for name, pool in report.pools.items():
        copies = crush.copies_that_fit(pool, report, without=out)
        if copies is not None and copies < pool["size"]:
            return f"the pool {name} needs {pool['size']} failure domains, and {copies} would be left"
    return ""


class _Load(NamedTuple):
    """Data that some OSDs have to hold between them."""

    holder: str
    bytes: float
    osd_ids: Iterable[int]


def lack_of_space(report: Report, leaving: Collection[int]) -> str:
    """Says what could not hold its data without these OSDs. Empty if the data fits."""
    out = _out_afterwards(report, leaving)
    weights = crush_weights(report)
    # Ceph's total leaves out the OSDs that are out.
    out_already = _out_afterwards(report, ())
    total_weight = sum(weight for osd_id, weight in weights.items() if osd_id not in out_already) or 1
    usable_bytes = report.groups.get("bytes_total", 0) * report.osd_map.get("backfillfull_ratio", 0.9)
    used_bytes = report.groups.get("bytes_used", 0)

    loads = [*_loads_of_single_domains(report, leaving, used_bytes), _Load("the rest", used_bytes, weights.keys())]
    for load in loads:
        weight = sum(weights.get(osd_id, 0) for osd_id in load.osd_ids if osd_id not in out)
        room = usable_bytes * (weight / total_weight)
        if load.bytes > room:
            return f"{load.holder} cannot hold the data, {int(load.bytes) >> 30} GiB in {int(room) >> 30} GiB"
    return ""


def _loads_of_single_domains(report: Report, leaving: Collection[int], used_bytes: float) -> Iterator[_Load]:
    """The load on the rest of each shrinking domain. With no domain to spare, each holds a whole copy of a pool."""
    out = _out_afterwards(report, leaving)
    buckets_of = crush.ancestors(report)
    staying = [osd_id for osd_id in buckets_of if osd_id not in out]
    for pool in report.pools.values():
        copies = crush.copies_that_fit(pool, report, without=out)
        if copies is None or copies > pool["size"]:
            continue
        domain_type = crush.domain_type(crush.rule_of(pool, report))
        shrinking = {buckets_of[osd_id].get(domain_type, "") for osd_id in leaving}
        for domain in sorted(shrinking):
            rest = [osd_id for osd_id in staying if buckets_of[osd_id].get(domain_type) == domain]
            if rest:
                yield _Load(f"the rest of {domain}", used_bytes / pool["size"], rest)
