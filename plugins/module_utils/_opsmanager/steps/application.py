"""The Ops Manager application, one cluster after another, and its first user."""

from __future__ import annotations

from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.live import Live
from .. import names, status
from ..appdb import waits
from ..appdb.changes import final_replica_set
from ..application import files, first_user, objects, releases, services
from ..model.state import OpsManagerState
from ..model.workload import ServerWorkload
from ..record.replica_set import ReplicaSet
from ..security import key_copies
from ..spec.ops_manager import OpsManagerSpec
from ..workloads.rollouts import rollout
from .base import OpsManagerStep, after


class ApplicationStep(OpsManagerStep[OpsManagerState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> OpsManagerState:
        return self.observe_state(resource, live, context)

    def plan(self, state: OpsManagerState) -> Plan:
        return after(waits.for_running_database(state), _plan(state))


def wait_for_api(state: OpsManagerState) -> Plan | None:
    """Returns what a step that needs Ops Manager's API must wait for, or None if the application runs."""
    if wait := waits.for_running_database(state):
        return wait
    plan = _plan(state)
    if plan.actions:
        return Plan(waiting_for="opsmanager_application to bring Ops Manager to Running", blocked=True)
    if plan.waiting_for:
        return Plan(waiting_for=plan.waiting_for, troubles=plan.troubles)
    return None


def _plan(state: OpsManagerState) -> Plan:
    replica_set = final_replica_set(state)
    workloads = _in_order_of_rollout(state)
    return in_turn(
        releases.remember_started(state, releases.newest_started(state)),
        _secrets_and_services(state, workloads, replica_set),
        *_rollouts(state, workloads, replica_set),
        first_user.create_if_missing(state),
        key_copies.update_copies(state, expected=[state.names.api_key]),
        Plan(details={"opsManager": status.of_application(state)}),
    )


def _in_order_of_rollout(state: OpsManagerState) -> list[ServerWorkload]:
    """Returns the workloads in the clusters that answer. Those that are being emptied come last."""
    reachable = [workload for workload in state.application_workloads if not workload.cluster.unreachable]
    return sorted(reachable, key=lambda workload: workload.entry.members == 0)


def _secrets_and_services(
    state: OpsManagerState, workloads: list[ServerWorkload], replica_set: ReplicaSet
) -> list[Action]:
    # A cluster that goes by several names has these once, as the first of its workloads wants them.
    first_in_cluster = {workload.cluster: workload for workload in reversed(workloads)}
    actions = []
    for cluster, workload in first_in_cluster.items():
        actions += cluster.route(applies(files.shared_objects(state, replica_set, cluster), cluster.existing))
        actions += services.writes(state, workload)
    return actions


def _rollouts(state: OpsManagerState, workloads: list[ServerWorkload], replica_set: ReplicaSet) -> list[Plan]:
    return [
        rollout(workload, objects.of_application(state, workload, replica_set), names.SERVER) for workload in workloads
    ]
