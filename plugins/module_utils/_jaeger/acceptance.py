"""The first step: whose the instance is, which version it runs, and what all of its servers share."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from .._core.errors import InvalidInput, Refusal
from .._core.objects import Json, Ref, dig, labels_of
from .._core.resources import Resource
from .._engine.actions import Create
from .._engine.consent import CONFIRM_CHANGE_OPTION
from .._engine.context import Context
from .._engine.converge import applies
from .._engine.plan import Action, Plan
from .._engine.step import Step
from .._kube.api_types import CLAIM, KNOWN
from .._kube.live import Live
from .._kube.rights import Right, to_apply
from .._kube.workloads import rollout_counts
from . import adoption, caveats, hiding, kafka, names, observation, openshift, rollout
from .jobs import schema_settings
from .observation import Request, State
from .roles import ALL_IN_ONE
from .sidecars import foresee
from .spec import JaegerSpec
from .versions import LAST_AGENT

_MODES = {"auto": "auto", **dict.fromkeys(("on", "true", "yes"), "on"), **dict.fromkeys(("off", "false", "no"), "off")}
_UNREAD = "this user may not list jaegers.jaegertracing.io"


@dataclass(frozen=True)
class Asked:
    state: State
    kafka: str = "auto"
    elasticsearch: str = "auto"


def _mode(option: str, given: Any) -> str:
    if mode := _MODES.get(str(given).lower()):
        return mode
    raise InvalidInput(f"{option}: must be auto, true or false")


class InstanceStep(Step[JaegerSpec, Asked]):
    kind = names.KIND
    declaration = JaegerSpec
    keeps_lease = True
    runs_fleets = True
    options = {
        **Step.options,
        **CONFIRM_CHANGE_OPTION,
        "move": {"type": "str", "choices": ["keep", "upgrade", "migrate"], "default": "keep"},
        "kafka_provision": {"type": "raw", "default": "auto"},
        "es_provision": {"type": "raw", "default": "auto"},
    }

    def run(self, context: Context) -> Json:
        context.memory.put("jaeger request", _request(context))
        return super().run(context)

    def observe(self, resource: Resource[JaegerSpec], live: Live, context: Context) -> Asked:
        state = observation.observe(resource, live, context, _request(context))
        if context.check_mode:
            foresee(resource.ref, state.sidecar, context)
        return Asked(state, *(_mode(name, context.params[name]) for name in ("kafka_provision", "es_provision")))

    def decide(self, resource: Resource[JaegerSpec], seen: Asked) -> Plan:
        state, instance = seen.state, seen.state.instance
        _refuse_someone_elses(resource, state)
        _refuse_missing_operators(seen)
        missing = missing_inputs(state)
        losses = hiding.require_consent(state)
        stored = {"spec": resource.given_spec, "sidecar": state.sidecar}
        stored |= state.revision.as_values() | state.images.to_store
        reason = "; ".join([*_consequences(state), *losses])
        # The spec is stored after the adoption: until then, each run looks for what the Go operator made.
        actions = [
            *adoption.claim(state.custom_resource),
            *(adoption.adopt(body, resource.ref) for body in state.inherited),
            *adoption.release(state.existing.values()),
            *(replace(each, reason=reason) for each in state.record.remember("the accepted spec", **stored)),
        ]
        shared = shared_changes(state)
        return Plan(
            actions=actions if state.inherited else [*actions, *shared],
            rights=_later_rights(state) if actions else (),
            later=shared if state.inherited else [],
            warnings=[*caveats.of(state.blueprint, resource.given_spec), *_notices(state), *missing],
            details={
                "version": str(instance.version),
                "strategy": instance.spec.effective_strategy,
                "storage": instance.spec.storage.kind,
            },
        )


def _later_rights(state: State) -> list[Right]:
    bodies = [*state.blueprint.by_ref.values(), *([] if state.record.get("prepared") else state.blueprint.jobs.first())]
    apis = {KNOWN.get((body["apiVersion"], body["kind"])) for body in bodies if Ref.of(body) not in state.existing}
    return to_apply(state.instance.ref.namespace, *filter(None, apis))


def _request(context: Context) -> Request:
    return Request(context.params["move"], tuple(context.params["adopt"]))


def shared_changes(state: State) -> list[Action]:
    return [*_cookie(state), *applies(state.wanted(names.INSTANCE), state.existing)]


def _cookie(state: State) -> list[Action]:
    """The Go operator kept it among the proxy's arguments. A new one would log everyone out."""
    secret = openshift.cookie_secret(state.instance.ref)
    if not state.instance.has_proxy or Ref.of(secret) in state.existing:
        return []
    pods = [dig(body, "spec", "template", "spec") for ref, body in state.existing.items() if ref.kind == "Deployment"]
    proxies = [each for pod in pods for each in pod["containers"] if each["name"] == openshift.PROXY]
    flags = [flag.partition("=") for proxy in proxies for flag in proxy.get("args", ())]
    old = next((value for name, _equals, value in flags if name == "--cookie-secret" and value[:2] != "$("), "")
    return [Create.of(secret, secret_data=lambda: {openshift.COOKIE_KEY: old or secrets.token_hex(16)})]


def missing_inputs(state: State) -> list[str]:
    """A warning for pods that do not run yet, and a refusal where it would stop those that do."""
    warnings = []
    for ref, sources in state.blueprint.users_inputs().items():
        absent = [source for source in sources if state.fingerprints.get(source) == ""]
        if missing := ", ".join(map(str, sorted([*absent, *_missing_claims(ref, state)]))):
            if ref in state.existing and rollout_counts(state.existing[ref]).available:
                raise Refusal(f"{missing} does not exist, so new pods of {ref} could not start")
            warnings.append(f"{missing} does not exist, so the pods of {ref} cannot start")
    return warnings


def _missing_claims(workload: Ref, state: State) -> list[Ref]:
    instance = state.instance
    roles = [role for role in instance.spec.roles if role.workload(instance.ref.name) == workload.name]
    claims = [name for role in roles for name in rollout.claims_of(instance, role)]
    return [Ref(CLAIM.kind, workload.namespace, name) for name in claims if instance.claims.get(name) == {}]


def _refuse_someone_elses(resource: Resource[JaegerSpec], state: State) -> None:
    if state.adopts and state.is_custom_resource_unread:
        raise Refusal(f"{_UNREAD}, so the Go operator cannot be told to leave this one alone; grant that right")
    if state.adopts:
        return
    # Once it is ours, a label in the manifest is only what the file still says.
    in_manifest = {} if state.record.is_accepted else resource.labels
    operator = adoption.operator_of(labels_of(state.custom_resource or {})) or adoption.operator_of(in_manifest)
    remedy = f"it is left alone. To take it over, add -e adopt={resource.ref.handle}"
    if operator:
        raise Refusal(f"its label {names.OPERATED_BY} says that {operator} operates it; {remedy}")
    if state.inherited:
        raise Refusal(f"the Go operator made this instance, such as its {Ref.of(state.inherited[0])}; {remedy}")


def _refuse_missing_operators(seen: Asked) -> None:
    state, instance = seen.state, seen.state.instance
    if instance.needs_kafka and not kafka.is_inherited(instance):
        lack = "streaming needs Kafka: there is no kafka.producer.brokers in spec.collector.options"
        if seen.kafka == "off":
            raise Refusal(f"{lack}, and provisioning is off")
        if seen.kafka == "auto" and "KafkaNodePool" not in state.served:
            raise Refusal(f"{lack}, and no Strimzi with node pools in the cluster to provision it")
    if instance.needs_elasticsearch:
        lack = "there is no es.server-urls in spec.storage.options"
        if seen.elasticsearch == "off" and not instance.spec.storage.elasticsearch.do_not_provision:
            raise Refusal(f"{lack}, and provisioning is off")
        if seen.elasticsearch != "on" and "Elasticsearch" not in state.served:
            raise Refusal(f"{lack}, and neither ECK nor OpenShift's Elasticsearch operator is in the cluster")


def _notices(state: State) -> Iterator[str]:
    yield from state.images.warnings
    if state.is_custom_resource_unread and not state.record.is_accepted:
        yield f"{_UNREAD}, so it is not known whether an operator has a Jaeger of this name"
    if state.choice.migrated and state.running and state.running.migrated:
        yield "jaeger_migrate moved it to v2; add 'version: 2.x' to its spec, or 'version: 1.x' to go back"
    if state.instance.needs_kafka and kafka.is_inherited(state.instance):
        yield "the Kafka that the Go operator made is left as it is; Strimzi 0.46 and later need it moved to KRaft"
    schema = state.record.get("schema")
    if schema and state.instance.spec.storage.kind == "cassandra" and schema != schema_settings(state.instance):
        yield "spec.storage.cassandraCreateSchema has changed, but the keyspace keeps its replication and TTL"


def _consequences(state: State) -> Iterator[str]:
    instance, before = state.instance, state.running.version if state.running else state.choice.version
    if state.servers and not state.inherited and (state.is_record_outdated or not state.record.is_accepted):
        yield "the record was lost or out of date, and is rebuilt from the servers"
    if before != instance.version:
        yield f"Jaeger {instance.version} in place of {before}"
    if ALL_IN_ONE in instance.spec.roles and before[:2] <= LAST_AGENT[:2] < instance.version[:2] < (2, 0):
        yield "all-in-one loses its agent, so nothing answers on the UDP ports"
    if state.locations.get(ALL_IN_ONE) == {} and state.blueprint.locations[instance.writer]:
        yield f"the traces in its pod are not moved to {instance.spec.storage.kind}"
