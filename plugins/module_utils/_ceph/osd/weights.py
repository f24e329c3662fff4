"""The weights of OSDs in CRUSH."""

from __future__ import annotations

from ..._engine.plan import Action
from ..model.admin import CephCommands, mon
from ..model.cluster import Cluster
from ..model.report import Report

# CRUSH keeps weights as fixed-point numbers.
_WEIGHT_OF_ONE = 0x10000


def crush_weights(report: Report) -> dict[int, float]:
    """Each OSD's weight in CRUSH, by its id."""
    weights = {}
    for bucket in report.crush.get("buckets", ()):
        if "~" in bucket["name"]:
            continue  # the shadow of a bucket for one device class
        for item in bucket["items"]:
            if item["id"] >= 0:  # buckets have negative ids
                weights[item["id"]] = item.get("weight", 0) / _WEIGHT_OF_ONE
    return weights


def of_size(size_bytes: int) -> float:
    """The weight that Ceph gives a new OSD, which is its size in TiB, as CRUSH can store it."""
    return size_bytes * _WEIGHT_OF_ONE // 2**40 / _WEIGHT_OF_ONE


def reweight(cluster: Cluster, osd_id: int, size_bytes: int, reason: str) -> Action:
    weight = of_size(size_bytes)
    command = mon("osd crush reweight", name=f"osd.{osd_id}", weight=weight)
    return CephCommands("set", f"the weight of osd.{osd_id} to {weight:.4f}", reason, cluster.admin, [command])
