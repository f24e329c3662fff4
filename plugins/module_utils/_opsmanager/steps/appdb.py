"""The application database: one change at a time, each carried out by all members before the next."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..._core.errors import Refusal
from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from .. import status, versions
from ..appdb import members, primary, restarts, waits
from ..appdb.changes import final_replica_set
from ..appdb.immediate_changes import current_replica_set, with_wanted_settings
from ..appdb.restarts import RollingRestart
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from ..spec.ops_manager import OpsManagerSpec
from .appdb_reconfiguration import plan_reconfiguration
from .base import OpsManagerStep


@dataclass(frozen=True, kw_only=True)
class AppDbState(OpsManagerState):
    # The name of its pod. The agents are asked only when pods are due to restart.
    primary: str = ""


class AppDbStep(OpsManagerStep[AppDbState]):
    restarts = "members"

    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> AppDbState:
        state = self.observe_state(resource, live, context)
        return state.extended(AppDbState, primary=primary.find_if_restarts_are_due(state, context))

    def plan(self, state: AppDbState) -> Plan:
        current = current_replica_set(state)
        _refuse_without_a_majority(state, current)
        final = final_replica_set(state)
        rolling_restart = _rolling_restart(state, final)
        plan = plan_reconfiguration(state, current, rolling_restart.actions)
        return replace(
            plan,
            may_also=restarts.of_members_left_behind(state, plan.all_actions),
            warnings=list(_warnings(state, final, rolling_restart)),
            notes=_notes(final),
            details={"applicationDatabase": status.of_appdb(state)},
        )


def _refuse_without_a_majority(state: OpsManagerState, replica_set: ReplicaSet) -> None:
    if not replica_set.fault_tolerance.survives(*state.unreachable_names):
        raise Refusal(
            f"the application database has no majority in the clusters that answer; {state.why_unreachable}. "
            "If they are lost for good, run opsmanager_recover"
        )


def _rolling_restart(state: AppDbState, final: ReplicaSet) -> RollingRestart:
    stored = state.stored_replica_set
    if stored and versions.numbers(stored.version) != versions.numbers(final.version):
        # A change of version replaces every pod by itself.
        return RollingRestart()
    if waits.for_disabled_processes(state):
        return RollingRestart()
    return restarts.rolling_restart(state, final, state.primary)


def _warnings(state: OpsManagerState, final: ReplicaSet, rolling_restart: RollingRestart) -> Iterator[str]:
    if with_wanted_settings(state, final) != final:
        yield "mongod keeps its old settings and certificate until every member answers, because they need restarts"
    if final.previous_authority:
        yield "mongod keeps its old certificate until every cluster answers, and has come to trust the new authority"
    if held_back := rolling_restart.held_back:
        yield f"{', '.join(held_back)} keep their old template for now, because a restart would cost the majority"
    for workload in state.appdb_workloads:
        abandoned = members.abandoned_claims(state, workload)
        if abandoned and workload.entry.members:
            listed = " ".join(claim["metadata"]["name"] for claim in abandoned)
            yield (
                f"{workload.cluster_name} stays out of the replica set: its claims are from before the recovery, "
                f"and may hold writes that the others lack. To let it join, run there: "
                f"kubectl -n {state.ref.namespace} delete pvc {listed}"
            )


def _notes(final: ReplicaSet) -> list[str]:
    series = versions.series(final.version)
    if final.compatibility == str(series):
        return []
    return [f"the feature compatibility version stays {final.compatibility} until the spec asks for {series}"]
