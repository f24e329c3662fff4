"""The second step: a storage that is provisioned, and has its schema or aliases."""

from __future__ import annotations

from dataclasses import replace

from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._engine.converge import apply_if_needed
from ..._engine.plan import Action, Plan
from .. import names
from ..guards import storage_restarts
from ..model.state import JaegerState
from ..spec.jaeger import JaegerSpec
from ..storage import elasticsearch, kafka
from .acceptance import has_accepted
from .base import JaegerStep, held_back
from .setup_job import plan_setup_job

_WAITING_FOR_ACCEPTANCE = "jaeger_instance to have run"


class StorageStep(JaegerStep):
    def concerns(self, resource: Resource[JaegerSpec]) -> bool:
        return resource.spec.storage.kind != "memory"

    def plan(self, state: JaegerState) -> Plan:
        plan = _plan_storage(state)
        if plan.is_done or has_accepted(state):
            return plan
        return held_back(plan, _WAITING_FOR_ACCEPTANCE)


def once_the_storage_is_ready(plan: Plan, state: JaegerState) -> Plan:
    """Holds a later step's plan back until the first two steps have done their work."""
    if plan.is_done:
        return plan
    if not has_accepted(state):
        return held_back(plan, _WAITING_FOR_ACCEPTANCE)
    if not _plan_storage(state).is_done:
        return held_back(plan, "jaeger_storage to have finished")
    return plan


def _plan_storage(state: JaegerState) -> Plan:
    """Waits for the operators, applies their objects, waits for those to be ready, and runs the setup Job."""
    wanted = state.wanted(names.STORAGE_PART)
    setup = plan_setup_job(state)

    unserved_kinds = {body["kind"] for body in wanted} - state.served_kinds
    if unserved_kinds:
        return Plan(waiting_for=f"an operator to serve the kind {max(unserved_kinds)}", later=setup.all_actions)

    changes = _apply_storage_objects(wanted, state)
    if changes:
        return Plan(actions=changes, later=setup.all_actions)

    waiting_for = _waiting_for_provisioned_storage(state)
    if waiting_for:
        return Plan(waiting_for=waiting_for, later=setup.all_actions)
    return setup


def _apply_storage_objects(wanted: list[Json], state: JaegerState) -> list[Action]:
    """Returns the writes that are needed. The reason of each says what it does to the nodes."""
    changes: list[Action] = []
    for body in wanted:
        live = state.existing.get(Ref.of(body))
        change = apply_if_needed(body, live)
        if change:
            reasons = [change.reason, storage_restarts.effect_of(body, live).text]
            changes.append(replace(change, reason="; ".join(reason for reason in reasons if reason)))
    return changes


def _waiting_for_provisioned_storage(state: JaegerState) -> str:
    instance = state.instance
    waiting_for = ""
    if instance.needs_kafka:
        waiting_for = kafka.waiting_for(instance)
    if instance.needs_elasticsearch and not waiting_for:
        waiting_for = elasticsearch.waiting_for(instance, state.external_elasticsearch)
    return waiting_for
