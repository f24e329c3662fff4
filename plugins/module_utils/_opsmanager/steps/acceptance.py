"""The first step: check the spec against what exists, store it, and make the keys."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ..._core.errors import DaytwoError, Unreachable
from ..._core.kinds import Resource
from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.api_types import POD, ROLE, ROLE_BINDING, SECRET, SERVICE, SERVICE_ACCOUNT, STATEFUL_SET
from ..._kube.live import Live
from ..._kube.rights import Right, rights, to_apply
from ..appdb import members, monitoring_agents
from ..appdb.changes import final_replica_set
from ..application.calls import open_api
from ..backup import store_risks, store_sync
from ..backup.stores import wanted_stores
from ..guards import confirmations, dry_runs, key_changes, preflight, unknown_data
from ..model.combined_action import CombinedAction
from ..model.state import OpsManagerState
from ..security import finalizers, key_copies, key_creation
from ..spec.ops_manager import OpsManagerSpec
from .base import OpsManagerStep, create_namespaces


@dataclass(frozen=True, kw_only=True)
class InstanceState(OpsManagerState):
    # Asked for only where a new spec moves or drops a store. None if Ops Manager did not say.
    stores: Mapping[str, Json] | None = None


class InstanceStep(OpsManagerStep[InstanceState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> InstanceState:
        state = self.observe_state(resource, live, context).extended(InstanceState)
        try:
            if _moves_or_drops_a_store(state):
                with open_api(state, context) as api:
                    return replace(state, stores=store_sync.observe(api))
        except Unreachable:
            raise
        except DaytwoError:
            pass  # a store that cannot be read counts as holding backups
        return state

    def decide(self, resource: Resource[OpsManagerSpec], state: InstanceState) -> Plan:
        return self.plan(state)

    def plan(self, state: InstanceState) -> Plan:
        return plan_acceptance(state, state.stores)


def plan_acceptance(state: OpsManagerState, shown_stores: Mapping[str, Json] | None = None) -> Plan:
    # Where there are other risks, those to the stores are among them.
    confirmed = preflight.check(state, shown_stores) or _confirm_risks_to_stores(state, shown_stores)
    warnings = [*confirmed, *_warnings(state)]
    plan = in_turn(
        create_namespaces(state),
        _store_the_spec(state),
        key_creation.create_missing(state),
        key_copies.update_copies(state),
        _store_the_digests_of_the_keys(state),
        finalizers.add_missing(state),
    )
    details: Json = {"unreachable": state.unreachable_names}
    if state.appdb_spec.cluster_spec_list:
        fault_tolerance = members.wanted_fault_tolerance(state)
        details["survival"] = fault_tolerance.as_json()
        plan = replace(plan, notes=[fault_tolerance.summary])
    elif not state.record.is_accepted:
        plan = replace(plan, rights=_rights_for_a_new_deployment(state.ref.namespace))
    return replace(plan, warnings=warnings, details=details)


def _moves_or_drops_a_store(state: OpsManagerState) -> bool:
    """Whether a new spec does so. Once the spec is accepted, the backup step has the last word."""
    return not state.is_spec_accepted and bool(confirmations.risks_to_stores(state, None))


def _confirm_risks_to_stores(state: OpsManagerState, shown_stores: Mapping[str, Json] | None) -> list[str]:
    if not _moves_or_drops_a_store(state):
        return []
    if shown_stores is None:
        moves = store_risks.recorded_moves(state, wanted_stores(state, final_replica_set(state)))
        if not moves:
            # A store that only leaves can wait for Ops Manager to tell its size.
            return []
    return state.require_consent(confirmations.risks_to_stores(state, shown_stores))


def _store_the_spec(state: OpsManagerState) -> list[Action]:
    """Returns the action that stores the spec, once the API server has taken every changed object in a dry run."""
    checks = dry_runs.of_changed_objects(state)
    reason = "; ".join(_remarks_on_storing(state))
    storing = state.remember(
        "the spec", spec=state.given_spec, indexes=state.indexes, kept_in=None, **state.image_settings.to_store
    )
    return [
        CombinedAction(write.verb, write.target, reason, [*checks, write], write.before_and_after())
        for write in storing
    ]


def _remarks_on_storing(state: OpsManagerState) -> Iterator[str]:
    """Yields what the user should know. Storing ends some of it, so it would not be among a run's last warnings."""
    if state.rebuilt.sources:
        yield f"its record was lost or out of date, and is rebuilt from {' and '.join(state.rebuilt.sources)}"
    listed = {workload.cluster_name for workload in state.appdb_workloads}
    dropped = [name for name in state.unreachable_names if name in state.indexes.appdb and name not in listed]
    if dropped:
        yield f"{', '.join(dropped)} must never come back: nothing would stop the old members there"
    for risk in unknown_data.risks(state):
        yield f"confirmed: {risk}"


def _store_the_digests_of_the_keys(state: OpsManagerState) -> list[Action]:
    reason = "; ".join(f"confirmed: {risk}" for risk in key_changes.risks(state))
    storing = state.remember("the digests of the keys", key_digests=key_changes.digests(state))
    return [replace(action, reason=reason) for action in storing]


def _warnings(state: OpsManagerState) -> Iterator[str]:
    yield from finalizers.warnings(state)
    yield from state.image_settings.warnings
    yield from monitoring_agents.warnings(state)
    for cluster in state.reachable:
        aliases = state.names_of(cluster)
        if len(aliases) > 1:
            yield f"{' and '.join(aliases)} are one cluster, so they are lost together"
    for name in state.unreachable_names:
        yield f"{name} is left as it is, because {state.clusters[name].unreachable}"
    yield from warnings_about_the_spec(state)


def warnings_about_the_spec(state: OpsManagerState) -> Iterator[str]:
    if state.appdb_spec.cluster_spec_list:
        yield from members.wanted_fault_tolerance(state).warnings
    backup = state.spec.backup
    if backup.enabled and backup.missing_stores:
        missing = " and no ".join(backup.missing_stores)
        yield f"backup is enabled, but the spec has no {missing}; add them, or disable backup"


def _rights_for_a_new_deployment(namespace: str) -> list[Right]:
    """Returns the rights that no new deployment on one cluster can do without."""
    return [
        *to_apply(namespace, SECRET, SERVICE, STATEFUL_SET, SERVICE_ACCOUNT, ROLE, ROLE_BINDING),
        *rights("get create", POD, namespace, subresource="portforward"),
    ]
