"""The OSD planner on made-up clusters whose every OSD must restart."""

from __future__ import annotations

import statistics
import time

from plugins.module_utils._ceph.osd.state import OsdState
from plugins.module_utils._ceph.osd.step import OsdStep
from plugins.module_utils._ceph.restarts.osd_batches import Clearance, candidates
from tests.unit.ceph import world as ceph_world

SIZES = (100, 1000)
TARGET = 12
_OSDS_PER_HOST = 10
_ROUNDS = 7


def measure() -> dict[int, float]:
    clusters = {size: ceph_world.running(size // _OSDS_PER_HOST, _OSDS_PER_HOST) for size in SIZES}
    seconds: dict[int, list[float]] = {size: [] for size in SIZES}
    for _round in range(_ROUNDS):
        for size, before in clusters.items():
            cluster = ceph_world.edited(before, labels={"osd": {"changed": "yes"}})
            started = time.process_time()
            clearance = Clearance({}, dict.fromkeys(candidates(cluster, range(size)), ""))
            plan = ceph_world.decide(OsdStep(), OsdState, cluster, clearance=clearance)
            seconds[size].append(time.process_time() - started)
            if len(plan.actions) + len(plan.later) != size:
                raise SystemExit(f"the plan for {size} OSDs is not the restart of all")
    return {size: statistics.median(each) for size, each in seconds.items()}
