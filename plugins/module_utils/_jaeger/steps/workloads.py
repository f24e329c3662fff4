"""The steps after the storage. Each keeps the objects of one part: a server, the agents, the ingress or the jobs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from ..._core.kinds import Resource
from ..._core.objects import Json, Ref, annotation, dig, merged
from ..._engine import image_settings
from ..._engine.actions import Apply, Delete
from ..._engine.context import Context
from ..._engine.converge import applies, apply_if_needed
from ..._engine.plan import Action, Plan
from ..._kube import drift
from ..._kube.api_types import AUTOSCALER
from ..._kube.disruption import RESTART
from ..._kube.workloads import is_rolled_out, rollout_counts
from .. import names
from ..desired import WORKLOAD_KINDS
from ..guards import prerequisites
from ..jobs.builder import TARGET
from ..model.state import JaegerState
from ..objects import rollout
from ..openshift.certificates import SERVING_CERTIFICATE
from ..record.server_notes import ServerNote, note_of, with_note
from ..roles import ROLES, Role
from ..spec.jaeger import JaegerSpec
from .base import JaegerStep
from .storage import once_the_storage_is_ready

_ROLE_OF_PART = {role.part: role for role in ROLES}


class PartStep(JaegerStep):
    def __init__(self, part: str) -> None:
        self.part = part

    def concerns(self, resource: Resource[JaegerSpec]) -> bool:
        spec = resource.spec
        if self.part == names.AGENT_PART:
            return spec.agent.is_daemon_set
        if self.part == names.INGRESS_PART:
            return True
        if self.part == names.JOBS_PART:
            return spec.storage.kind != "memory"
        return any(role.part == self.part for role in spec.roles)

    def plan(self, state: JaegerState) -> Plan:
        return once_the_storage_is_ready(plan_part(self.part, state), state)


class _OtherObjects(NamedTuple):
    """A part's objects besides its workload, in the order in which they are applied."""

    before_the_workload: list[Json]
    autoscalers: list[Json]
    # They now send their traffic to another Deployment or port, and go on doing so until the new pods are ready.
    services_to_switch: list[Json]


def plan_part(part: str, state: JaegerState) -> Plan:
    wanted = state.wanted(part)
    workload = next((body for body in wanted if body["kind"] in WORKLOAD_KINDS), None)
    if not workload:
        return Plan(actions=applies(wanted, state.existing))

    # The first step has refused this already, unless this one is called alone.
    prerequisites.check_pod_inputs(state)

    ref = Ref.of(workload)
    live = state.existing.get(ref)
    warnings = []
    if live and ref in state.scaled_by_others:
        workload = merged(workload, {"spec": {"replicas": live["spec"]["replicas"]}})
        warnings.append(f"an autoscaler sets the replicas of {ref}, so the count in the spec has no effect")

    others = _other_objects(wanted, state)
    actions = [
        *_delete_unwanted_autoscaler(ref, state),
        *applies(others.before_the_workload, state.existing),
        *_apply_workload(workload, _ROLE_OF_PART.get(part), state),
        *applies(others.autoscalers, state.existing),
    ]
    switch_services = applies(others.services_to_switch, state.existing)
    if actions:
        return Plan(actions=actions, later=switch_services, warnings=warnings)
    if live and not is_rolled_out(live):
        return Plan(waiting_for=_rollout_progress(live), watch=[live], later=switch_services, warnings=warnings)
    return Plan(actions=switch_services, warnings=warnings)


def _other_objects(wanted: list[Json], state: JaegerState) -> _OtherObjects:
    others = _OtherObjects(before_the_workload=[], autoscalers=[], services_to_switch=[])
    for body in wanted:
        if body["kind"] in WORKLOAD_KINDS:
            continue
        if body["kind"] == AUTOSCALER.kind:
            others.autoscalers.append(body)
        elif body["kind"] == "Service" and _would_switch_traffic(body, state):
            others.services_to_switch.append(body)
        else:
            others.before_the_workload.append(body)
    return others


def _rollout_progress(workload: Json) -> str:
    counts = rollout_counts(workload)
    progress = f"{counts.available} ready and {counts.updated} up to date, of {counts.wanted}"
    return f"the pods of {Ref.of(workload)} ({progress})"


def _delete_unwanted_autoscaler(workload: Ref, state: JaegerState) -> list[Action]:
    """Deletes it before the replicas are set, which it would otherwise change again."""
    autoscaler = Ref(AUTOSCALER.kind, workload.namespace, workload.name)
    if autoscaler in state.existing and autoscaler not in state.desired.by_ref:
        return [Delete.of(state.existing[autoscaler], "no longer wanted")]
    return []


# Services


def _would_switch_traffic(service: Json, state: JaegerState) -> bool:
    live = state.existing.get(Ref.of(service))
    if not live:
        return False
    return _selects_another_server(service, live) or _moves_a_port(service, live)


def _selects_another_server(service: Json, live: Json) -> bool:
    selected_now = dig(live, "spec", "selector", names.COMPONENT_LABEL)
    return selected_now not in (None, service["spec"]["selector"][names.COMPONENT_LABEL])


def _moves_a_port(service: Json, live: Json) -> bool:
    if annotation(live, SERVING_CERTIFICATE) != annotation(service, SERVING_CERTIFICATE):
        # This change cannot wait: the new pods cannot start before OpenShift has seen the annotation.
        return False
    targets_now = {port["port"]: port.get("targetPort") for port in live["spec"]["ports"]}
    return any(targets_now.get(port["port"]) not in (None, port["targetPort"]) for port in service["spec"]["ports"])


# The Deployment or DaemonSet


@dataclass(frozen=True)
class _ApplyAsRecreate(Apply):
    """Patches `rollingUpdate` away first. The API server fills that in for no manager, so an apply cannot remove it."""

    def perform(self, context: Context) -> None:
        context.client.patch(self.wanted, {"spec": {"strategy": {"type": "Recreate", "rollingUpdate": None}}})
        super().perform(context)


def _apply_workload(workload: Json, role: Role | None, state: JaegerState) -> list[Action]:
    """Returns the write that the workload needs, if any. `role` is None for the agents' DaemonSet."""
    if not role:
        return applies([workload], state.existing)

    # The count of pods may be an autoscaler's by now, and the strategy depends on it.
    deployment = rollout.with_room_for_a_new_pod(state.instance, role, workload)
    deployment = image_settings.with_note(deployment, state.images)
    deployment = _with_server_note(deployment, role, state)

    live = state.servers.get(role)
    change = apply_if_needed(deployment, live)
    if not change:
        return []
    if not live:
        return [change]
    if change.reason.endswith(RESTART):
        change = replace(change, reason=change.reason + _how_it_restarts(deployment, role, state))
    wants_recreate = dig(deployment, "spec", "strategy", "type") == "Recreate"
    if wants_recreate and dig(live, "spec", "strategy", "rollingUpdate"):
        return [_ApplyAsRecreate(change.verb, change.target, change.reason, deployment, live)]
    return [change]


def _with_server_note(deployment: Json, role: Role, state: JaegerState) -> Json:
    note = ServerNote(
        revision=state.stored_revision,
        prepared=annotation(state.desired.jobs.setup_job(), TARGET),
        location=state.desired.locations[role],
    )
    live = state.servers.get(role)
    if not live:
        return with_note(deployment, note)

    # While nothing else changes, the earlier location stays as it was noted.
    live_note = note_of(live)
    unchanged = with_note(deployment, replace(note, earlier=live_note.earlier if live_note else {}))
    if not drift.is_outdated(live, unchanged):
        return unchanged
    # If the new pods never become ready, this says where the traces still are.
    return with_note(deployment, replace(note, earlier=state.served_location(role) or {}))


def _how_it_restarts(deployment: Json, role: Role, state: JaegerState) -> str:
    text = rollout.how_pods_restart(role, deployment)
    if state.has_traces_in_its_pod(role):
        text += "; its traces are in the pod, and go with it"
    return text
