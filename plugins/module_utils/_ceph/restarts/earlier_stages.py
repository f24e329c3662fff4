"""What a stage waits for in the stages before it."""

from __future__ import annotations

from ..._engine.plan import Plan
from ..._kube.workloads import is_rolled_out
from .. import names
from ..model.cluster import Cluster
from .changes import is_down_and_out
from .pause import PAUSED, is_beyond_the_pause
from .stages import outdated, stages_before, wait_for_reported_version


def wait_for_upgrade(cluster: Cluster, daemon_type: str) -> Plan | None:
    """Waits until the earlier stages run the spec's version. With an empty type, until all stages do."""
    if not cluster.report or not cluster.release:
        return None
    if is_beyond_the_pause(cluster, daemon_type):
        return PAUSED
    version = cluster.release.version
    for stage in stages_before(daemon_type):
        if outdated(cluster, stage):
            return Plan(waiting_for=f"every {stage} to run Ceph {version} first (ceph_{stage})", blocked=True)
        if waiting := wait_for_reported_version(cluster, stage):
            return waiting
    return None


def daemons_out_of_service(cluster: Cluster, daemon_type: str) -> str:
    """Names the daemons that are not rolled out, of the first earlier stage that has any. Empty if none has."""
    for stage in stages_before(daemon_type):
        daemon_ids = [
            daemon_id
            for daemon_id, deployment in cluster.daemons(stage).items()
            if not is_rolled_out(deployment) and not is_down_and_out(cluster, stage, daemon_id)
        ]
        if daemon_ids:
            return names.list_daemons(stage, daemon_ids)
    return ""
