"""Taking a node out for a while."""

from dataclasses import replace

import pytest

from plugins.module_utils._ceph.lifecycle.maintenance import MaintenanceState, MaintenanceStep
from plugins.module_utils._core.errors import Refusal
from tests.unit.ceph.world import (
    decide,
    monitors,
    remembering,
    running,
    upgraded,
)


def test_maintenance_and_an_upgrade_exclude_each_other():
    with pytest.raises(Refusal, match="an upgrade is under way"):
        decide(MaintenanceStep(), MaintenanceState, upgraded(("mon",)), hostname="n0", entering=True)
    with pytest.raises(Refusal, match="n0 is in maintenance"):
        monitors(remembering(upgraded(()), maintenance="n0"))


def test_a_pool_that_cannot_spare_an_osd_is_refused_with_no_advice_that_would_not_help():
    cluster = running()
    pool = {"pool_name": "p", "size": 3, "min_size": 3}
    report = replace(cluster.report, osd_map={**cluster.report.osd_map, "pools": [pool]})
    with pytest.raises(Refusal, match=r"the pool p has size 3 and min_size 3.*Change the pool first$"):
        decide(MaintenanceStep(), MaintenanceState, replace(cluster, report=report), hostname="n0", entering=True)
