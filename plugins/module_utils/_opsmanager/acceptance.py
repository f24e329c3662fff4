"""The first step: check the spec against what exists, store it, and make the keys."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from .._core.errors import DaytwoError, Refusal, Unreachable
from .._core.objects import Json, Ref
from .._core.resources import Resource
from .._engine.actions import Apply
from .._engine.context import Context
from .._engine.plan import Action, Plan, in_turn
from .._kube import api_types as api
from .._kube import drift
from .._kube.client import ApiError
from .._kube.live import Live
from .._kube.ownership import has_same_owner
from .._kube.rights import Right, rights, to_apply
from . import (
    application,
    automation,
    doubts,
    guards,
    key_changes,
    keys,
    monitoring_agents,
    moves,
    protection,
    server_objects,
    store_places,
    store_sync,
    stores,
    unknown_data,
    workloads,
)
from .calls import open_api
from .final_objects import every_object
from .names import APPDB
from .spec import OpsManagerSpec
from .state import State, Together
from .step import OpsManagerStep, namespaces


@dataclass(frozen=True)
class Rehearsal(Apply):
    """Overrides are free-form, so the API server is asked about them before anything is written."""

    def vet(self, context: Context, live: Live) -> None:
        ref = Ref.of(self.wanted)
        if ref.kind == "StatefulSet" and not self.live:
            existing = live.anyones(context.client.type_of(self.wanted), ref.namespace, ref.name)
            if existing and not has_same_owner(existing, self.wanted):
                raise Refusal(f"{ref} already exists and is not ours; taking over a deployment is not supported")
        super().vet(context, live)
        try:
            context.client.apply(drift.stamped(self.wanted), dryRun="All")
        except ApiError as error:
            is_a_reader_s_plan = error.status == 403 and context.check_mode
            if error.status != 404 and not is_a_reader_s_plan:  # 404: the namespace is yet to come
                raise Refusal(f"the cluster would not take {ref}: {error}") from None

    def perform(self, context: Context) -> None:
        """A later step writes it."""


def refuse_the_impossible(state: State, shown_stores: Mapping[str, Json] | None = None) -> list[str]:
    """Returns what the user has confirmed."""
    keys.refuse_malformed(state)
    keys.creations(state)  # refuses to make one for data that exists
    confirmed = doubts.settled(state, shown_stores)
    guards.refuse_unsafe(state)
    shape = moves.final(state)
    automation.configuration(state, shape)
    server_objects.shared(state, shape, state.central)
    stores.wanted(state, shape)
    copies = (cluster.live("Secret", state.names.api_key) for cluster in state.reachable)
    if state.names.api_key not in state.keys and not any(copies):
        application.first_user(state)
    return confirmed


def _rehearsals(state: State) -> list[Action]:
    actions = []
    for site, objects in every_object(state):
        for body in workloads.as_applied(objects, site):
            live = site.cluster.existing.get(Ref.of(body))
            if not drift.is_current(live, body):
                actions += site.cluster.there([Rehearsal("try", str(Ref.of(body)), "", body, live)])
    return actions


def _farewell(state: State) -> str:
    listed = {site.name for site in state.appdb_sites}
    gone = [name for name in state.away if name in state.indexes[APPDB] and name not in listed]
    return f"{', '.join(gone)} must never come back: nothing would stop the old members there" if gone else ""


def _storing(state: State) -> list[Action]:
    rehearsals = _rehearsals(state)
    accepted: Json = {"spec": state.given_spec, "indexes": state.indexes, "kept_in": None}
    sources = " and ".join(state.rebuilt.sources)
    reasons = [sources and f"its record was lost or out of date, and is rebuilt from {sources}", _farewell(state)]
    # Storing ends some of these, so they would not be among a real run's last warnings.
    reasons += [f"confirmed: {doubt}" for doubt in unknown_data.doubts(state)]
    return [
        Together(each.verb, each.target, "; ".join(filter(None, reasons)), [*rehearsals, each], each.sides())
        for each in state.remember("the spec", **accepted, **state.image_settings.to_store)
    ]


def _storing_digests(state: State) -> list[Action]:
    reason = "; ".join(f"confirmed: {doubt}" for doubt in key_changes.doubts(state))
    storing = state.remember("the digests of the keys", key_digests=key_changes.digests(state))
    return [replace(action, reason=reason) for action in storing]


def _warnings(state: State) -> Iterator[str]:
    yield from protection.warnings(state)
    yield from state.image_settings.warnings
    yield from monitoring_agents.warnings(state)
    for cluster in state.reachable:
        if len(namesakes := state.names_of(cluster)) > 1:
            yield f"{' and '.join(namesakes)} are one cluster, so they are lost together"
    if state.spec.application_database.cluster_spec_list:
        yield from guards.survival_of(state).warnings
    for name in state.away:
        yield f"{name} is left as it is, because {state.clusters[name].unreachable}"
    if state.spec.backup.enabled and (missing := state.spec.backup.missing_stores):
        yield f"backup is enabled, but the spec has no {' and no '.join(missing)}; add them, or disable backup"


def _rights(namespace: str) -> list[Right]:
    """What no new deployment on one cluster can do without."""
    return [
        *to_apply(
            namespace, api.SECRET, api.SERVICE, api.STATEFUL_SET, api.SERVICE_ACCOUNT, api.ROLE, api.ROLE_BINDING
        ),
        *rights("get create", api.POD, namespace, subresource="portforward"),
    ]


@dataclass(frozen=True, kw_only=True)
class InstanceState(State):
    # Asked only where a new spec moves or drops a store. None if Ops Manager did not say.
    stores: Mapping[str, Json] | None = None


def _changes_stores(state: State) -> bool:
    """Once the spec is accepted, the backup step has the last word."""
    return state.record.get("spec") != state.given_spec and bool(doubts.about_stores(state, None))


def _confirmed_about_stores(state: State, shown: Mapping[str, Json] | None) -> list[str]:
    if not _changes_stores(state):
        return []
    # A store that only leaves can wait for Ops Manager to tell its size.
    if shown is None and not store_places.noted_moves(state, stores.wanted(state, moves.final(state))):
        return []
    return state.require_consent(doubts.about_stores(state, shown))


class InstanceStep(OpsManagerStep[InstanceState]):
    def observe(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> InstanceState:
        state = self.observe_state(resource, live, context).extended(InstanceState)
        try:
            if _changes_stores(state):
                with open_api(state, context) as ops_manager:
                    return replace(state, stores=store_sync.observe(ops_manager))
        except Unreachable:
            raise
        except DaytwoError:
            pass  # a store that cannot be read counts as holding backups
        return state

    def decide(self, resource: Resource[OpsManagerSpec], seen: InstanceState) -> Plan:
        return self.plan(seen)

    def plan(self, state: State) -> Plan:
        shown = state.stores if isinstance(state, InstanceState) else None
        # Where there are other doubts, those about stores are among them.
        confirmed = refuse_the_impossible(state, shown) or _confirmed_about_stores(state, shown)
        warnings = [*confirmed, *_warnings(state)]
        plan = in_turn(
            namespaces(state),
            _storing(state),
            keys.creations(state),
            keys.copies(state),
            _storing_digests(state),
            protection.missing_holds(state),
        )
        if not state.spec.application_database.cluster_spec_list:
            plan = plan if state.record.is_accepted else replace(plan, rights=_rights(state.ref.namespace))
            return replace(plan, warnings=warnings, details={"unreachable": state.away})
        survival = guards.survival_of(state)
        details = {"unreachable": state.away, "survival": survival.as_json()}
        return replace(plan, warnings=warnings, notes=[survival.summary], details=details)
