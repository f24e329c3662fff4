"""The second step: a storage that is provisioned, and has its schema or aliases."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._core.objects import Json, Ref, annotation, condition, dig
from .._core.resources import Resource
from .._engine.actions import Create, Delete, Fail, refuse_foreign
from .._engine.context import Context
from .._engine.converge import apply_if_needed
from .._engine.plan import Action, Plan
from .._kube.api_types import POD
from .._kube.diagnosis import last_log_lines
from .._kube.live import Live
from .._kube.workloads import is_terminating, selects
from . import elasticsearch, hiding, jobs, kafka, names, storage_restarts
from .acceptance import shared_changes
from .observation import State
from .server_notes import note_of
from .spec import JaegerSpec
from .step import JaegerStep


class StorageStep(JaegerStep):
    def concerns(self, resource: Resource[JaegerSpec]) -> bool:
        return resource.spec.storage.kind != "memory"

    def plan(self, state: State) -> Plan:
        plan = storage_plan(state)
        return held_back(plan, "jaeger_instance to have run") if not plan.is_done and is_unaccepted(state) else plan


def is_unaccepted(state: State) -> bool:
    return bool(state.inherited or not state.record.is_accepted or state.is_record_outdated or shared_changes(state))


def held_back(plan: Plan, waiting_for: str) -> Plan:
    return replace(plan, actions=[], later=plan.all_actions, waiting_for=waiting_for, blocked=True)


def storage_plan(state: State) -> Plan:
    wanted, first_jobs = state.wanted(names.STORAGE), state.blueprint.jobs.first()
    preparing = _prepare(first_jobs[0], state) if first_jobs else Plan()
    foreseen = preparing.all_actions
    if unserved := sorted({body["kind"] for body in wanted} - state.served):
        return Plan(waiting_for=f"an operator to serve the kind {unserved[-1]}", later=foreseen)
    if changes := [change for body in wanted if (change := _change(body, state))]:
        return Plan(actions=changes, later=foreseen)
    if waiting_for := _unready(state):
        return Plan(waiting_for=waiting_for, later=foreseen)
    return preparing


def _change(wanted: Json, state: State) -> Action | None:
    live = state.existing.get(Ref.of(wanted))
    if not (change := apply_if_needed(wanted, live)):
        return None
    reasons = [change.reason, storage_restarts.effect_of(wanted, live).text]
    return replace(change, reason="; ".join(filter(None, reasons)))


def _unready(state: State) -> str:
    instance = state.instance
    if instance.needs_kafka and (waiting_for := kafka.waiting_for(instance)):
        return waiting_for
    return elasticsearch.waiting_for(instance, state.borrowed) if instance.needs_elasticsearch else ""


class _Start(Create):
    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.wanted, context, live, adoptable=False)


@dataclass(frozen=True)
class _GiveUp(Action):
    """Deletes the failed Job, so that the next run tries again."""

    job: Json

    def vet(self, context: Context, live: Live) -> None:
        """Its log goes with it."""
        pods = [pod for pod in live.of_kind(POD, Ref.of(self.job).namespace, names.KIND) if selects(self.job, pod)]
        logs = [last_log_lines(live.client, Ref.of(pod), pod["spec"]["containers"][0]["name"]) for pod in pods[-1:]]
        context.scratch[self.target] = "".join(f"\nThe last lines of its log:\n{each}" for each in logs if each)

    def perform(self, context: Context) -> None:
        context.client.delete(self.job)
        Fail.because(f"{self.target} failed: {self.reason}{context.scratch[self.target]}").perform(context)


def _is_in_use(target: str, state: State) -> bool:
    """No server starts before its storage is prepared, so one that runs stands in for a record that is lost."""
    writer = state.instance.writer
    if noted := [note for note in map(note_of, state.servers.values()) if note]:
        return any(note.get("prepared") == target for note in noted)
    if writer not in state.servers or state.record.get("prepared"):
        return False
    return hiding.served_location(state, writer) == state.blueprint.locations[writer]


def _prepare(wanted: Json, state: State) -> Plan:
    """It runs once for each place that it prepares. The record knows, also after the Job has expired."""
    ref, target = Ref.of(wanted), annotation(wanted, jobs.TARGET)
    if state.record.get("prepared") == target:
        return Plan()
    done = state.record.remember(
        "that the storage is prepared", prepared=target, schema=jobs.schema_settings(state.instance)
    )
    start = _Start("create", str(ref), "", wanted)
    job = state.existing.get(ref)
    if not job and _is_in_use(target, state):
        return Plan(actions=state.record.remember("that the storage is prepared", prepared=target, schema=None))
    if not job:
        return Plan(actions=[start], later=done)
    if is_terminating(job):
        return Plan(waiting_for=f"the old {ref} to go", later=[start, *done])
    is_complete = condition(job, "Complete").get("status") == "True"
    was_the_old_operators = annotation(job, names.INHERITED) and not state.record.get("prepared")
    if is_complete and (was_the_old_operators or annotation(job, jobs.TARGET) == target):
        return Plan(actions=done)
    if any(annotation(job, key) != annotation(wanted, key) for key in (jobs.TARGET, jobs.REQUEST)):
        return Plan(actions=[Delete.of(job, "it was made for other settings")], later=[start, *done])
    if (failure := condition(job, "Failed")).get("status") == "True":
        return Plan(actions=[_GiveUp("delete", str(ref), dig(failure, "message", default="failed"), job)])
    return Plan(waiting_for=f"{ref} to finish", watch=[job], later=done)
