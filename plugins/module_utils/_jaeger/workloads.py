"""The steps after the storage: each keeps the objects of one part, and the last prunes those of none."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .._core.objects import Json, Ref, annotation, condition, dig, merged
from .._core.resources import Resource
from .._engine import image_settings
from .._engine.actions import Apply, Delete
from .._engine.context import Context
from .._engine.converge import NEVER_PRUNED, applies, apply_if_needed
from .._engine.plan import Action, Plan
from .._kube import drift
from .._kube.api_types import AUTOSCALER
from .._kube.disruption import RESTART
from .._kube.workloads import is_rolled_out, is_terminating, rollout_counts
from . import hiding, jobs, names, passwords, rollout
from .acceptance import missing_inputs
from .adoption import DATA_KINDS
from .blueprint import WORKLOADS
from .observation import State
from .openshift import SERVING_CERTIFICATE
from .roles import INGESTER, ROLES, Role
from .server_notes import note_of, with_note
from .spec import JaegerSpec
from .step import JaegerStep
from .storage import held_back, is_unaccepted, storage_plan

_PODS_NEED = ("ConfigMap", "Secret", "ServiceAccount")


def _in_turn(plan: Plan, state: State) -> Plan:
    if plan.is_done:
        return plan
    if is_unaccepted(state):
        return held_back(plan, "jaeger_instance to have run")
    return plan if storage_plan(state).is_done else held_back(plan, "jaeger_storage to have finished")


class PartStep(JaegerStep):
    def __init__(self, part: str) -> None:
        self.part = part

    def concerns(self, resource: Resource[JaegerSpec]) -> bool:
        spec = resource.spec
        others = {names.AGENT: spec.agent.is_daemon_set, names.INGRESS: True, names.JOBS: spec.storage.kind != "memory"}
        return others.get(self.part, any(role.part == self.part for role in spec.roles))

    def plan(self, state: State) -> Plan:
        return _in_turn(part_plan(self.part, state), state)


def part_plan(part: str, state: State) -> Plan:
    wanted = state.wanted(part)
    workload = next((body for body in wanted if body["kind"] in WORKLOADS), None)
    if not workload:
        return Plan(actions=applies(wanted, state.existing))
    # The first step has refused this already, unless this one is called alone.
    missing_inputs(state)
    ref = Ref.of(workload)
    live = state.existing.get(ref)
    warnings = []
    if live and ref in state.scaled_by_others:
        workload = merged(workload, {"spec": {"replicas": live["spec"]["replicas"]}})
        warnings.append(f"an autoscaler sets the replicas of {ref}, so the count in the spec has no effect")
    if workload["kind"] == "Deployment":
        role = next(role for role in ROLES if role.part == part)
        # The count of pods may have changed just above.
        workload = rollout.with_room(state.instance, role, workload)
        workload = _with_note(image_settings.with_note(workload, state.images), role, state)
    change = _workload_change(workload, live, state)
    # A Service that now sends its traffic to another Deployment or port goes on doing so until the new pods are ready.
    services = [body for body in wanted if body["kind"] == "Service"]
    switches = [body for body in services if _selects_others(body, state) or _moves_a_port(body, state)]
    autoscaler = ref._replace(kind="HorizontalPodAutoscaler")
    others = [body for body in wanted if body["kind"] not in (*WORKLOADS, autoscaler.kind) and body not in switches]
    is_unwanted = autoscaler in state.existing and autoscaler not in state.blueprint.by_ref
    actions = [
        *([Delete.of(state.existing[autoscaler], "no longer wanted")] if is_unwanted else []),
        *applies(others, state.existing),
        *([change] if change else []),
        *applies([body for body in wanted if body["kind"] == autoscaler.kind], state.existing),
    ]
    switching = applies(switches, state.existing)
    if actions:
        return Plan(actions=actions, later=switching, warnings=warnings)
    if live and not is_rolled_out(live):
        counts = rollout_counts(live)
        progress = f"the pods of {ref} ({counts.available} ready and {counts.updated} up to date, of {counts.wanted})"
        return Plan(waiting_for=progress, watch=[live], later=switching, warnings=warnings)
    return Plan(actions=switching, warnings=warnings)


def _with_note(deployment: Json, role: Role, state: State) -> Json:
    prepared = "".join(annotation(job, jobs.TARGET) for job in state.blueprint.jobs.first())
    note = {**state.stored_revision.as_values(), "prepared": prepared, "location": state.blueprint.locations[role]}
    if not (live := state.servers.get(role)):
        return with_note(deployment, note)
    unchanged = with_note(deployment, note | {"earlier": note_of(live).get("earlier")})
    if not drift.is_outdated(live, unchanged):
        return unchanged
    # If the new pods never become ready, this says where the traces still are.
    return with_note(deployment, note | {"earlier": hiding.served_location(state, role)})


def _moves_a_port(service: Json, state: State) -> bool:
    live = state.existing.get(Ref.of(service))
    # The new pods cannot start before OpenShift has seen this annotation.
    if not live or annotation(live, SERVING_CERTIFICATE) != annotation(service, SERVING_CERTIFICATE):
        return False
    targets = {each["port"]: each.get("targetPort") for each in live["spec"]["ports"]}
    return any(targets.get(each["port"]) not in (None, each["targetPort"]) for each in service["spec"]["ports"])


def _selects_others(service: Json, state: State) -> bool:
    component = "app.kubernetes.io/component"
    now = dig(state.existing.get(Ref.of(service)), "spec", "selector", component)
    return now not in (None, service["spec"]["selector"][component])


@dataclass(frozen=True)
class _ApplyAsRecreate(Apply):
    """The API server fills in `rollingUpdate` for nobody, so an apply cannot remove it."""

    def perform(self, context: Context) -> None:
        context.client.patch(self.wanted, {"spec": {"strategy": {"type": "Recreate", "rollingUpdate": None}}})
        super().perform(context)


def _workload_change(wanted: Json, live: Json | None, state: State) -> Action | None:
    change = apply_if_needed(wanted, live)
    if not (change and live):
        return change
    if change.reason.endswith(RESTART) and wanted["kind"] == "Deployment":
        change = replace(change, reason=change.reason + _how_it_restarts(wanted, state))
    if dig(wanted, "spec", "strategy", "type") == "Recreate" and dig(live, "spec", "strategy", "rollingUpdate"):
        return _ApplyAsRecreate(change.verb, change.target, change.reason, wanted, live)
    return change


def _how_it_restarts(workload: Json, state: State) -> str:
    role = next(role for role, body in state.servers.items() if Ref.of(body) == Ref.of(workload))
    how = rollout.described(role, workload)
    return f"{how}; its traces are in the pod, and go with it" if state.locations.get(role) == {} else how


class PruningStep(JaegerStep):
    """Last, so that the old strategy's servers work until the new ones do."""

    def plan(self, state: State) -> Plan:
        instance = state.instance
        leftovers = [Delete.of(state.existing[ref], _why_it_goes(ref, state)) for ref in _unwanted(state)]
        replaced = {role.workload(instance.ref.name) for role in ROLES if role not in instance.spec.roles}
        in_use = [each for each in leftovers if Ref.of(each.live).name in replaced or each.live["kind"] in _PODS_NEED]
        if in_use and not all(part_plan(role.part, state).is_done for role in instance.spec.roles):
            if unused := [each for each in leftovers if each not in in_use]:
                return _in_turn(Plan(actions=unused, later=in_use), state)
            return held_back(Plan(actions=in_use), "the servers to be ready")
        return _in_turn(Plan(actions=leftovers), state)


def _unwanted(state: State) -> list[Ref]:
    """Never what holds traces or keys. The passwords' Secret is only a copy of what the spec said."""
    blueprint, owner = state.blueprint, state.instance.ref
    first_jobs = [ref for ref in map(Ref.of, blueprint.jobs.first()) if not _is_done_with_a_password(ref, state)]
    keep = {*blueprint.by_ref, *first_jobs}
    # A server's own step deletes its autoscaler, before it sets the replicas.
    keep |= {Ref(AUTOSCALER.kind, owner.namespace, each.name) for each in blueprint.servers}
    found = [ref for ref, body in state.existing.items() if ref not in keep and not is_terminating(body)]
    return [ref for ref in found if ref.kind not in (*NEVER_PRUNED, *DATA_KINDS) or ref == passwords.secret_ref(owner)]


def _is_done_with_a_password(ref: Ref, state: State) -> bool:
    """Such a Job is the Go operator's, or an earlier release's."""
    job = state.existing.get(ref, {})
    is_complete = condition(job, "Complete").get("status") == "True"
    return is_complete and bool(passwords.taken_out(job, state.instance.ref)[1])


def _why_it_goes(ref: Ref, state: State) -> str:
    if _is_done_with_a_password(ref, state):
        return "it has finished, and shows a password"
    if ref.kind == "Deployment" and ref.name == INGESTER.workload(state.instance.ref.name):
        return "what it has not read stays in Kafka"
    if ref.kind == "Ingress" and state.instance.spec.ingress.enabled is None and not state.instance.publishes_its_ui:
        return "the spec asks for none; ingress.hosts or 'ingress.enabled: true' keeps it"
    return "no longer wanted"
