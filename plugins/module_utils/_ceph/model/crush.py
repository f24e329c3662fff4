"""Failure domains in Ceph's CRUSH map."""

from __future__ import annotations

from collections.abc import Iterable

from .._core.objects import Json
from .report import Report


def domain_type(rule: Json) -> str:
    return next((step["type"] for step in rule["steps"] if step["op"].startswith("choose")), "osd")


def rule_of(pool: Json, report: Report) -> Json:
    return dict(next(rule for rule in report.crush["rules"] if rule["rule_id"] == pool["crush_rule"]))


def ancestors(report: Report) -> dict[int, dict[str, str]]:
    """Each OSD's buckets, by type, from the smallest up."""
    real = (bucket for bucket in report.crush.get("buckets", ()) if "~" not in bucket["name"])
    parents = {item["id"]: bucket for bucket in real for item in bucket["items"]}
    found = {}
    for osd_id in report.osds:
        found[osd_id], position = {"osd": f"osd.{osd_id}"}, osd_id
        while bucket := parents.get(position):
            found[osd_id][bucket["type_name"]], position = bucket["name"], bucket["id"]
    return found


def failure_domains(report: Report) -> dict[int, str]:
    """Each OSD's bucket of the smallest type that any pool spreads its copies over, but at least its host."""
    ranks = {each["name"]: each["type_id"] for each in report.crush.get("types", ())}
    used = {domain_type(rule_of(pool, report)) for pool in report.pools.values()}
    smallest = min(used, key=ranks.__getitem__, default="host")
    kind = "host" if smallest == "osd" else smallest
    return {osd_id: chain.get(kind) or chain.get("host", chain["osd"]) for osd_id, chain in ancestors(report).items()}


def count_domains(report: Report, kind: str, root: str, device_class: str, without: Iterable[int] = ()) -> int:
    """How many copies fit."""
    gone = set(without)
    return len(
        {
            chain[kind]
            for osd_id, chain in ancestors(report).items()
            if kind in chain and root in chain.values() and osd_id not in gone and not report.osds[osd_id].destroyed
            if device_class in ("", report.osds[osd_id].device_class)
        }
    )


def copies_that_fit(pool: Json, report: Report, without: Iterable[int] = ()) -> int | None:
    """None for a rule with several steps, which only Ceph can judge."""
    steps = [step for step in rule_of(pool, report)["steps"] if step["op"].startswith(("take", "choose"))]
    if len(steps) != 2:
        return None
    root, _tilde, device_class = steps[0]["item_name"].partition("~")
    return count_domains(report, steps[1]["type"], root, device_class, without)
