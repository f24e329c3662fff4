"""Failure domains in Ceph's CRUSH map."""

from __future__ import annotations

from collections.abc import Iterable

from ..._core.objects import Json
from .report import Report


def domain_type(rule: Json) -> str:
    """Returns the type of bucket over which a rule spreads the copies, such as host or rack."""
    for step in rule["steps"]:
        if step["op"].startswith("choose"):
            return str(step["type"])
    return "osd"


def rule_of(pool: Json, report: Report) -> Json:
    return dict(next(rule for rule in report.crush["rules"] if rule["rule_id"] == pool["crush_rule"]))


def _parent_buckets(report: Report) -> dict[int, Json]:
    """Returns the bucket that holds each OSD or bucket, by the id of what it holds."""
    parents = {}
    for bucket in report.crush.get("buckets", ()):
        if "~" in bucket["name"]:  # a shadow bucket, which Ceph keeps for each device class
            continue
        for item in bucket["items"]:
            parents[item["id"]] = bucket
    return parents


def ancestors(report: Report) -> dict[int, dict[str, str]]:
    """Returns each OSD's CRUSH location: the names of its buckets by type, from the OSD itself up to the root."""
    parents = _parent_buckets(report)
    locations = {}
    for osd_id in report.osds:
        location = {"osd": f"osd.{osd_id}"}
        bucket = parents.get(osd_id)
        while bucket:
            location[bucket["type_name"]] = bucket["name"]
            bucket = parents.get(bucket["id"])
        locations[osd_id] = location
    return locations


def failure_domains(report: Report) -> dict[int, str]:
    """Returns each OSD's bucket of the smallest type that any pool spreads its copies over, but at least its host."""
    type_ids = {bucket_type["name"]: bucket_type["type_id"] for bucket_type in report.crush.get("types", ())}
    types_in_use = {domain_type(rule_of(pool, report)) for pool in report.pools.values()}
    smallest = min(types_in_use, key=lambda name: type_ids[name], default="host")
    if smallest == "osd":
        smallest = "host"
    return {
        osd_id: location.get(smallest) or location.get("host", location["osd"])
        for osd_id, location in ancestors(report).items()
    }


def count_domains(report: Report, kind: str, root: str, device_class: str, without: Iterable[int] = ()) -> int:
    """Counts the buckets of this type under the root that have a usable OSD, which is how many copies fit.

    An empty device class means any. The OSDs in `without` count as gone.
    """
    gone = set(without)
    domains = set()
    for osd_id, location in ancestors(report).items():
        osd = report.osds[osd_id]
        if osd_id in gone or osd.destroyed:
            continue
        if device_class and osd.device_class != device_class:
            continue
        if kind in location and root in location.values():
            domains.add(location[kind])
    return len(domains)


def copies_that_fit(pool: Json, report: Report, without: Iterable[int] = ()) -> int | None:
    """Counts the copies that the pool's rule can place. None for a rule with several steps: only Ceph can judge it."""
    steps = [step for step in rule_of(pool, report)["steps"] if step["op"].startswith(("take", "choose"))]
    if len(steps) != 2:
        return None
    take, choose = steps
    root, _tilde, device_class = take["item_name"].partition("~")
    return count_domains(report, choose["type"], root, device_class, without)
