"""Backup: the daemons, their entries in Ops Manager, and the stores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

from ..._core.kinds import Resource
from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.live import Live
from .. import names, status
from ..appdb.changes import final_replica_set
from ..application import objects
from ..application.calls import open_api
from ..backup import daemons, store_sync
from ..backup.stores import wanted_stores
from ..model.state import OpsManagerState
from ..model.workload import ServerWorkload
from ..record.replica_set import ReplicaSet
from ..spec.ops_manager import OpsManagerSpec
from ..workloads.rollouts import rollout
from .appdb_reconfiguration import finish_tls_change
from .application import wait_for_api
from .base import OpsManagerStep, after


@dataclass(frozen=True, kw_only=True)
class BackupState(OpsManagerState):
    # As the API shows them. Both are None while Ops Manager cannot be asked.
    daemons: Mapping[str, Json | None] | None = None
    stores: Mapping[str, Json] | None = None


class BackupStep(OpsManagerStep[BackupState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> BackupState:
        state = self.observe_state(resource, live, context)
        if not state.spec.backup.enabled or wait_for_api(state):
            return state.extended(BackupState)
        with open_api(state, context) as api:
            return state.extended(BackupState, daemons=daemons.observe(state, api), stores=store_sync.observe(api))

    def plan(self, state: BackupState) -> Plan:
        replica_set = final_replica_set(state)
        stops = []
        rollouts = []
        for workload in state.daemon_workloads:
            if workload.cluster.unreachable:
                continue
            stop = daemons.stop_old_release(state, workload)
            stops.append(stop)
            after_the_stop = workload if stop.is_done else daemons.without_stateful_set(workload)
            rollouts.append(_rollout(state, after_the_stop, replica_set))
        stores = _plan_stores(state, replica_set)
        plan = in_turn(
            _actions_of(stops),
            *_waits_of(stops),
            _actions_of(rollouts),
            # A daemon is not ready until it is configured, so the wait for the rollouts comes after this.
            daemons.configure(state, state.daemons),
            stores,
            *_waits_of(rollouts),
            finish_tls_change(state),
            Plan(details={"backup": status.of_backup(state)}),
        )
        return replace(after(wait_for_api(state), plan), unverified=stores.unverified)


def _rollout(state: OpsManagerState, workload: ServerWorkload, replica_set: ReplicaSet) -> Plan:
    return rollout(workload, objects.of_daemons(state, workload, replica_set), names.DAEMON)


def _plan_stores(state: BackupState, replica_set: ReplicaSet) -> Plan:
    if not state.spec.backup.enabled:
        return Plan()
    return store_sync.plan(state, wanted_stores(state, replica_set), state.stores)


def _actions_of(plans: list[Plan]) -> list[Action]:
    """Returns the actions of all these plans, so that no cluster waits for another."""
    return [action for plan in plans for action in plan.actions]


def _waits_of(plans: list[Plan]) -> list[Plan]:
    return [replace(plan, actions=()) for plan in plans]
