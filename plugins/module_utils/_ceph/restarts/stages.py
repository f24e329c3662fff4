"""The order in which daemons restart and upgrade. Each type of daemon is one stage."""

from __future__ import annotations

from ..._core.objects import labels_of
from ..._engine.plan import Plan
from .. import names
from ..model.cluster import Cluster

STAGES = names.DAEMON_TYPES


def stages_before(daemon_type: str) -> tuple[str, ...]:
    """The stages that come before this one. An empty type stands for the end, which all stages come before."""
    if not daemon_type:
        return STAGES
    return STAGES[: STAGES.index(daemon_type)]


def outdated(cluster: Cluster, daemon_type: str) -> list[str]:
    """The ids of the daemons whose Deployments name another version than the spec's."""
    wanted_version = f"{cluster.release.version}-0" if cluster.release else ""
    return [
        daemon_id
        for daemon_id, deployment in cluster.daemons(daemon_type).items()
        if labels_of(deployment).get(names.VERSION_LABEL) != wanted_version
    ]


def wait_for_reported_version(cluster: Cluster, daemon_type: str) -> Plan | None:
    """Waits until Ceph reports the spec's version for the whole stage. A pod is ready before Ceph knows that."""
    if not cluster.report or not cluster.release:
        return None
    version = cluster.release.version
    if cluster.report.runs_only(daemon_type, version):
        return None
    deployments = list(cluster.daemons(daemon_type).values())
    return Plan(waiting_for=f"every {daemon_type} to report Ceph {version}", watch=deployments)
