"""When a restarted manager counts as back."""

from dataclasses import replace

from plugins.module_utils._ceph.mgr.step import ManagerStep
from plugins.module_utils._ceph.model.cluster import Cluster
from plugins.module_utils._ceph.record.cluster import ClusterRecord
from tests.unit.ceph.world import (
    REF,
    decide,
    running,
)


def test_a_manager_is_back_only_as_a_new_process():
    cluster = running()
    restarted = replace(cluster, record=ClusterRecord(REF, {**cluster.record.values, "stopped_manager": 1}))
    assert decide(ManagerStep(), Cluster, restarted).waiting_for == "mgr.a to be in service"
