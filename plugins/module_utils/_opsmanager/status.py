"""The status of each part, in the terms of MongoDB's own resource."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._core.objects import Json, annotation, dig
from .._kube.workloads import is_rolled_out
from . import names
from .appdb import members
from .model.state import OpsManagerState
from .model.workload import AppDbWorkload, ServerWorkload, Workload


class _Replicas(NamedTuple):
    workload: Workload[Any]
    wanted: int

    @property
    def available(self) -> int:
        return int(dig(self.workload.live, "status", "availableReplicas", default=0))

    @property
    def are_awaited(self) -> bool:
        if not self.wanted or self.workload.cluster.unreachable:
            return False
        return not is_rolled_out(self.workload.live) or self.available != self.wanted

    def as_cluster_status(self) -> Json:
        return {
            "clusterName": self.workload.cluster_name,
            "members": self.available,
            "reachable": not self.workload.cluster.unreachable,
        }


def _summary(all_replicas: Sequence[_Replicas], version: str, pending: str) -> Json:
    """Returns what the status of every part has. `pending` is the part's own reason for not running yet, if any."""
    troubles = [trouble for replicas in all_replicas for trouble in replicas.workload.troubles]
    unready = [replicas.workload.name for replicas in all_replicas if replicas.are_awaited]
    in_member_clusters = [replicas for replicas in all_replicas if replicas.workload.cluster_name]
    if troubles:
        phase, message = "Failed", f"{troubles[0].subject} {troubles[0].text}"
    elif pending:
        phase, message = "Pending", pending
    elif unready:
        phase, message = "Pending", f"{unready[0]} is not ready"
    else:
        phase, message = "Running", ""
    return {
        "phase": phase,
        "version": version,
        "message": message,
        "resourcesNotReady": [{"kind": "StatefulSet", "name": name} for name in unready],
        "clusterStatusList": [replicas.as_cluster_status() for replicas in in_member_clusters],
    }


def of_appdb(state: OpsManagerState) -> Json:
    stored = state.stored_replica_set
    replicas = [_Replicas(workload, _expected_members(state, workload)) for workload in state.appdb_workloads]
    return {
        **_summary(replicas, stored.reached if stored else "", _why_appdb_is_pending(state)),
        "members": len(stored.members) if stored else 0,
        "featureCompatibilityVersion": stored.compatibility if stored else "",
    }


def _expected_members(state: OpsManagerState, workload: AppDbWorkload) -> int:
    """Returns how many pods should be ready. In a cluster that a recovery gave up, only those that exist count."""
    if workload.cluster_name in state.record.lost:
        return len(workload.pods)
    return workload.entry.members


def _why_appdb_is_pending(state: OpsManagerState) -> str:
    stored = state.stored_replica_set
    if not stored:
        return "not deployed"
    if not stored.fault_tolerance.survives(*state.unreachable_names):
        return "no majority in the clusters that answer"
    if behind := members.behind(state, stored):
        return f"{behind[0].pod} has not reached its configuration"
    if stored.reached != state.appdb_spec.version:
        return f"not on {state.appdb_spec.version} yet"
    return ""


def _pending_upgrade(state: OpsManagerState, workloads: Sequence[ServerWorkload]) -> str:
    for workload in workloads:
        if any(annotation(pod, names.VERSION_ANNOTATION) != state.spec.version for pod in workload.pods):
            return f"not on {state.spec.version} yet"
    return ""


def of_application(state: OpsManagerState) -> Json:
    workloads = state.application_workloads
    pending = _pending_upgrade(state, workloads)
    if not pending and state.names.api_key not in state.keys:
        pending = "no first user yet"
    replicas = [_Replicas(workload, workload.entry.members) for workload in workloads]
    return {
        **_summary(replicas, state.record.version, pending),
        "replicas": sum(workload.entry.members for workload in workloads),
        "url": state.url(),
    }


def of_monitoring(state: OpsManagerState) -> Json:
    if state.find_secret(state.names.monitoring_config):
        return {"phase": "Running", "message": ""}
    return {"phase": "Pending", "message": "no agent key yet"}


def of_backup(state: OpsManagerState) -> Json:
    backup = state.spec.backup
    if not backup.enabled:
        return {**_summary([], "", ""), "phase": "Disabled"}
    workloads = state.daemon_workloads
    replicas = [_Replicas(workload, state.spec.daemons_in(workload.entry)) for workload in workloads]
    return {
        **_summary(replicas, state.record.version, _pending_upgrade(state, workloads)),
        "warnings": [f"there is no {name}" for name in backup.missing_stores],
    }
