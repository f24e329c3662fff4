"""The step that deletes what the spec no longer wants. It is the last, so old servers work until the new ones do."""

from __future__ import annotations

from ..._core.objects import Ref
from ..._engine.actions import Delete
from ..._engine.converge import NEVER_PRUNED
from ..._engine.plan import Action, Plan
from ..._kube.api_types import AUTOSCALER
from ..._kube.workloads import is_terminating
from ..model.adoption import DATA_KINDS
from ..model.state import JaegerState
from ..pods import passwords
from ..roles import INGESTER, ROLES
from .base import JaegerStep, held_back
from .setup_job import is_complete
from .storage import once_the_storage_is_ready
from .workloads import plan_part

_KINDS_THAT_PODS_NEED = ("ConfigMap", "Secret", "ServiceAccount")


class PruningStep(JaegerStep):
    def plan(self, state: JaegerState) -> Plan:
        unwanted = _unwanted_objects(state)
        in_use = [ref for ref in unwanted if _may_be_in_use(ref, state)]
        if not in_use or _are_servers_ready(state):
            return once_the_storage_is_ready(Plan(actions=_delete(unwanted, state)), state)

        unused = [ref for ref in unwanted if ref not in in_use]
        if unused:
            return once_the_storage_is_ready(Plan(actions=_delete(unused, state), later=_delete(in_use, state)), state)
        return held_back(Plan(actions=_delete(in_use, state)), "the servers to be ready")


def _unwanted_objects(state: JaegerState) -> list[Ref]:
    owner = state.instance.ref
    to_keep = set(state.desired.by_ref)
    setup_job = state.desired.jobs.setup_job()
    if setup_job and not _is_finished_job_with_a_password(Ref.of(setup_job), state):
        to_keep.add(Ref.of(setup_job))
    # A server's own step deletes its autoscaler, before it sets the replicas.
    for server in state.desired.servers:
        to_keep.add(Ref(AUTOSCALER.kind, owner.namespace, server.name))

    unwanted = []
    for ref, body in state.existing.items():
        if ref not in to_keep and not is_terminating(body) and _may_be_pruned(ref, owner):
            unwanted.append(ref)
    return unwanted


def _may_be_pruned(ref: Ref, owner: Ref) -> bool:
    """Whether the object holds neither traces nor keys. The passwords' Secret is only a copy of what the spec said."""
    return ref.kind not in (*NEVER_PRUNED, *DATA_KINDS) or ref == passwords.secret_ref(owner)


def _may_be_in_use(ref: Ref, state: JaegerState) -> bool:
    """Whether the object is of a server that is being replaced, or may be needed by old pods."""
    instance = state.instance
    replaced_servers = [role.deployment_name(instance.ref.name) for role in ROLES if role not in instance.spec.roles]
    return ref.name in replaced_servers or ref.kind in _KINDS_THAT_PODS_NEED


def _are_servers_ready(state: JaegerState) -> bool:
    return all(plan_part(role.part, state).is_done for role in state.instance.spec.roles)


def _is_finished_job_with_a_password(ref: Ref, state: JaegerState) -> bool:
    """Whether this is a finished Job with a password in its pod, as the Go operator and earlier releases made them."""
    job = state.existing.get(ref, {})
    return is_complete(job) and bool(passwords.extract(job, state.instance.ref).passwords)


def _delete(refs: list[Ref], state: JaegerState) -> list[Action]:
    return [Delete.of(state.existing[ref], _why_it_goes(ref, state)) for ref in refs]


def _why_it_goes(ref: Ref, state: JaegerState) -> str:
    instance = state.instance
    if _is_finished_job_with_a_password(ref, state):
        return "it has finished, and shows a password"
    if ref.kind == "Deployment" and ref.name == INGESTER.deployment_name(instance.ref.name):
        return "what it has not read stays in Kafka"
    if ref.kind == "Ingress" and instance.spec.ingress.enabled is None and not instance.publishes_its_ui:
        return "the spec asks for none; ingress.hosts or 'ingress.enabled: true' keeps it"
    return "no longer wanted"
