"""What the work on the database waits for. Each function returns a plan that waits, or None."""

from __future__ import annotations

import math

from ..._core.objects import Ref
from ..._engine.plan import Plan
from ..._kube.diagnosis import Trouble
from ..._kube.workloads import pod_is_ready
from .. import names
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from ..workloads import pods
from . import members
from .changes import next_change
from .immediate_changes import current_replica_set


def troubles(state: OpsManagerState) -> list[Trouble]:
    return [trouble for workload in state.appdb_workloads for trouble in workload.troubles]


def for_disabled_processes(state: OpsManagerState) -> Plan | None:
    """Pauses the work while the spec has a mongod stopped."""
    disabled = [process.name for process in state.appdb_spec.automation_config.processes if process.disabled]
    if not disabled:
        return None
    return Plan(waiting_for=f"automationConfig to enable {', '.join(disabled)} again", paused=True)


def for_goal_state(state: OpsManagerState, replica_set: ReplicaSet) -> Plan | None:
    behind = [member.pod for member in members.behind(state, replica_set)]
    if not behind:
        return None
    hint = Trouble(Ref("Pod", state.ref.namespace, behind[0]), f"says why in the log of {names.AGENT}", math.inf)
    return Plan(
        waiting_for=f"{', '.join(behind)} to reach version {replica_set.number} of the configuration",
        troubles=troubles(state) or [hint],
    )


def for_stateful_set_controller(state: OpsManagerState) -> Plan | None:
    unobserved = [
        workload.name for workload in state.appdb_workloads if workload.live and not pods.is_observed(workload.live)
    ]
    if not unobserved:
        return None
    return Plan(waiting_for=f"Kubernetes to take up {', '.join(unobserved)}")


def for_pods(state: OpsManagerState, replica_set: ReplicaSet) -> Plan | None:
    """Waits until the members' pods are ready, and all other pods are gone."""
    member_pods = {member.pod for member in replica_set.members}
    unsettled = []
    for pod in state.appdb_pods:
        name = pod["metadata"]["name"]
        if name not in member_pods or not pod_is_ready(pod):
            unsettled.append(name)
    if not unsettled:
        return None
    return Plan(waiting_for=f"{', '.join(unsettled)} to be ready or gone", troubles=troubles(state))


def for_running_database(state: OpsManagerState) -> Plan | None:
    """Holds the application back until the database has no change left that it could make first."""
    replica_set = current_replica_set(state)
    if pause := for_disabled_processes(state):
        return pause
    blocked = Plan(waiting_for="opsmanager_appdb to bring the application database to Running", blocked=True)
    if replica_set != state.stored_replica_set:
        return blocked
    if waiting := for_goal_state(state, replica_set):
        return waiting
    if not _suits_the_clients(state, replica_set) or next_change(state, replica_set, replica_set.tls_mode):
        return blocked
    return None


def _suits_the_clients(state: OpsManagerState, replica_set: ReplicaSet) -> bool:
    """Whether the TLS mode has come far enough for the clients to connect as the spec asks."""
    if state.appdb_spec.security.uses_tls:
        return replica_set.prefers_tls
    return replica_set.tls_mode != "requireTLS"
