"""The first step: whose the instance is, which version it runs, and what all of its servers share."""

from __future__ import annotations

import secrets
from dataclasses import dataclass, replace

from ..._core.errors import InvalidInput
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._engine.actions import Create
from ..._engine.context import Context
from ..._engine.converge import applies
from ..._engine.plan import Action, Plan
from ..._engine.safety.consent import CONFIRM_CHANGE_OPTION
from ..._engine.step import Step
from ..._kube.api_types import KNOWN
from ..._kube.live import Live
from ..._kube.rights import Right, to_apply
from .. import names
from ..checks import caveats
from ..guards import hidden_traces, ownership, prerequisites
from ..model import adoption, observation
from ..model.observation import Request
from ..model.state import JaegerState
from ..openshift import oauth_proxy
from ..sidecars.cluster_view import foresee_sidecar
from ..spec.jaeger import JaegerSpec
from . import acceptance_messages

# What each value of kafka_provision and es_provision means.
_PROVISIONING_MODES = {"auto": "auto", "on": "on", "true": "on", "yes": "on", "off": "off", "false": "off", "no": "off"}


@dataclass(frozen=True)
class StateAndModes:
    state: JaegerState
    # Whether to provision each: on, off or auto.
    kafka_mode: str
    elasticsearch_mode: str


class InstanceStep(Step[JaegerSpec, StateAndModes]):
    kind = names.KIND
    declaration = JaegerSpec
    keeps_lease = True
    shares_leases = True
    options = {
        **Step.options,
        **CONFIRM_CHANGE_OPTION,
        "move": {"type": "str", "choices": ["keep", "upgrade", "migrate"], "default": "keep"},
        "kafka_provision": {"type": "raw", "default": "auto"},
        "es_provision": {"type": "raw", "default": "auto"},
    }

    def run(self, context: Context) -> Json:
        observation.tell_later_steps(_request(context), context)
        return super().run(context)

    def observe(self, resource: Resource[JaegerSpec], live: Live, context: Context) -> StateAndModes:
        state = observation.observe(resource, live, context, _request(context))
        if context.check_mode:
            foresee_sidecar(resource.ref, state.sidecar, context)
        return StateAndModes(
            state,
            kafka_mode=_provisioning_mode("kafka_provision", context),
            elasticsearch_mode=_provisioning_mode("es_provision", context),
        )

    def decide(self, resource: Resource[JaegerSpec], observed: StateAndModes) -> Plan:
        state = observed.state
        ownership.refuse_unless_ours(resource, state)
        prerequisites.refuse_if_kafka_cannot_be_provisioned(state, observed.kafka_mode)
        prerequisites.refuse_if_elasticsearch_cannot_be_provisioned(state, observed.elasticsearch_mode)
        missing_inputs = prerequisites.check_pod_inputs(state)
        losses = hidden_traces.require_consent(state)

        # The spec is stored after the adoption: until then, each run looks for what the Go operator made.
        acceptance = _adopt(state) + _store_the_spec(resource, state, losses)
        shared_objects = _apply_shared_objects(state)
        plan = Plan(
            rights=_rights_of_later_steps(state) if acceptance else (),
            warnings=[
                *caveats.warnings(state.desired, resource.given_spec),
                *acceptance_messages.warnings(state),
                *missing_inputs,
            ],
            details={
                "version": str(state.instance.version),
                "strategy": state.instance.spec.effective_strategy,
                "storage": state.instance.spec.storage.kind,
            },
        )
        if state.inherited:
            return replace(plan, actions=acceptance, later=shared_objects)
        return replace(plan, actions=acceptance + shared_objects)


def has_accepted(state: JaegerState) -> bool:
    """Whether the first step has done its work, so that later steps may act."""
    if state.inherited or not state.is_record_trusted:
        return False
    return not _apply_shared_objects(state)


def _request(context: Context) -> Request:
    return Request(context.params["move"], tuple(context.params["adopt"]))


def _provisioning_mode(option: str, context: Context) -> str:
    value = str(context.params[option]).lower()
    if value not in _PROVISIONING_MODES:
        raise InvalidInput(f"{option}: must be auto, true or false")
    return _PROVISIONING_MODES[value]


def _adopt(state: JaegerState) -> list[Action]:
    actions = adoption.label_as_ours(state.custom_resource, state.operator)
    actions += [adoption.adopt(body, state.instance.ref) for body in state.inherited]
    actions += adoption.remove_owner_references(state.existing.values())
    return actions


def _store_the_spec(resource: Resource[JaegerSpec], state: JaegerState, losses: list[str]) -> list[Action]:
    """Stores the spec and what follows from it. The reason tells the user what the change brings and costs."""
    actions = state.record.remember(
        "the accepted spec",
        spec=resource.given_spec,
        sidecar=state.sidecar,
        **state.wanted_revision.to_store(),
        **state.images.to_store,
    )
    reason = "; ".join([*acceptance_messages.consequences(state), *losses])
    return [replace(action, reason=reason) for action in actions]


def _apply_shared_objects(state: JaegerState) -> list[Action]:
    return [*_create_cookie_secret(state), *applies(state.wanted(names.INSTANCE_PART), state.existing)]


def _create_cookie_secret(state: JaegerState) -> list[Action]:
    secret = oauth_proxy.cookie_secret(state.instance.ref)
    if not state.instance.has_proxy or Ref.of(secret) in state.existing:
        return []
    # A new key would log everyone out.
    inherited_key = _cookie_key_of_the_go_operator(state)
    return [Create.of(secret, secret_data=lambda: {oauth_proxy.COOKIE_KEY: inherited_key or secrets.token_hex(16)})]


def _cookie_key_of_the_go_operator(state: JaegerState) -> str:
    """Returns the key that the Go operator kept among the proxy's arguments, or nothing."""
    deployments = [body for ref, body in state.existing.items() if ref.kind == "Deployment"]
    for deployment in deployments:
        for flag in oauth_proxy.flags_in(deployment):
            name, _equals, value = flag.partition("=")
            if name == "--cookie-secret" and not value.startswith("$("):
                return value
    return ""


def _rights_of_later_steps(state: JaegerState) -> list[Right]:
    """Returns the rights for the objects that are yet to be made, so that a lack shows before the first write."""
    bodies = list(state.desired.by_ref.values())
    setup_job = None if state.record.prepared else state.desired.jobs.setup_job()
    if setup_job:
        bodies.append(setup_job)

    apis = set()
    for body in bodies:
        api = KNOWN.get((body["apiVersion"], body["kind"]))
        if api and Ref.of(body) not in state.existing:
            apis.add(api)
    return to_apply(state.instance.ref.namespace, *apis)
