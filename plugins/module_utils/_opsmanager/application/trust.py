"""The database's clients trust a new authority before any member shows a certificate that it signed."""

from __future__ import annotations

from dataclasses import replace

from ..._core.objects import Json, merged
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan, in_turn
from .. import names
from ..appdb import monitoring_agents
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from ..security import authorities, certificates
from ..workloads.rollouts import rollout
from . import files, objects

_REASON = "to trust both authorities"


def hand_out_authorities(state: OpsManagerState, replica_set: ReplicaSet) -> Plan:
    """Returns a plan that is done once all clients trust the replica set's authorities.

    The clients are the application, the monitoring agents and the backup daemons.
    """
    secrets = _update_secrets(state, replica_set)
    application = _roll_application(state, replica_set)
    daemons = _roll_daemons(state, replica_set)
    agents = monitoring_agents.publish(state, replica_set) if state.names.monitoring_key in state.keys else []
    plan = in_turn(secrets, *application, agents, *daemons)
    if authorities.trusted(state, replica_set) == certificates.appdb_authority(state):
        return plan
    return replace(
        plan,
        actions=[_with_reason(state, action) for action in plan.actions],
        later=[_with_reason(state, action) for action in plan.later],
    )


def _update_secrets(state: OpsManagerState, replica_set: ReplicaSet) -> list[Action]:
    clusters = dict.fromkeys(workload.cluster for workload in state.server_workloads if workload.live)
    actions = []
    for cluster in clusters:
        actions += cluster.route(applies(files.shared_objects(state, replica_set, cluster), cluster.existing))
    return actions


def _roll_application(state: OpsManagerState, replica_set: ReplicaSet) -> list[Plan]:
    return [
        rollout(workload, objects.of_application(state, workload, replica_set), names.SERVER)
        for workload in state.application_workloads
        if workload.live
    ]


def _roll_daemons(state: OpsManagerState, replica_set: ReplicaSet) -> list[Plan]:
    plans = []
    for workload in state.daemon_workloads:
        if workload.live:
            wanted = _with_live_replicas(objects.of_daemons(state, workload, replica_set), workload.live)
            plans.append(rollout(workload, wanted, names.DAEMON))
    return plans


def _with_live_replicas(wanted: list[Json], live: Json) -> list[Json]:
    """Keeps the number of daemons as it is. A new one would not be ready until the backup step has enabled it."""
    replicas = {"spec": {"replicas": live["spec"]["replicas"]}}
    return [merged(body, replicas) if body["kind"] == "StatefulSet" else body for body in wanted]


def _with_reason(state: OpsManagerState, action: Action) -> Action:
    """Says why an update is made, where a later step updates the same thing again to drop the old authority."""
    updated_twice = ("StatefulSet ", "the monitoring configuration", str(state.secret_ref(state.names.application_tls)))
    if action.verb != "update" or not action.target.startswith(updated_twice):
        return action
    return replace(action, reason=f"{action.reason}; {_REASON}" if action.reason else _REASON)
