"""What can be said of a Jaeger's new spec before it is stored, from that spec and the record alone."""

from __future__ import annotations

from dataclasses import replace

from .._core.errors import Refusal
from .._core.kinds import Resource
from .._engine.context import Context
from .._engine.record import Record
from .._engine.safety.consent import CHANGE, Consent
from .._kube.live import Live
from . import versions
from .checks import caveats
from .checks.refusals import refuse_what_cannot_work
from .desired import DesiredObjects
from .guards import hidden_traces
from .instance import Instance
from .model.existing import is_openshift
from .model.servers import running_version
from .model.state import JaegerState
from .record.jaeger import JaegerRecord
from .spec.jaeger import JaegerSpec

_SOME_ADDRESS = "from-the-secret:1"
# By the prefix of a storage's options: the variables with which a Secret can complete a spec.
_MAY_BE_IN_A_SECRET = {
    "es": {"ES_SERVER_URLS": f"http://{_SOME_ADDRESS}"},
    "grpc-storage": {"GRPC_STORAGE_SERVER": _SOME_ADDRESS},
    "badger": {"BADGER_EPHEMERAL": "true"},
}
_BROKERS = {"KAFKA_PRODUCER_BROKERS": _SOME_ADDRESS, "KAFKA_CONSUMER_BROKERS": _SOME_ADDRESS}


def admit(jaeger: Resource[JaegerSpec], stored: Record, live: Live, context: Context) -> list[str]:
    """Refuses a spec that cannot work, and returns the warnings.

    The Secrets that it names are not read, and may not exist yet. So it says only what holds with any content.
    """
    record = JaegerRecord.of(stored)
    running = running_version(record, jaeger.spec, existing={})
    choice = versions.choose(str(jaeger.spec.version), running, move=context.params.get("jaeger_move") or "keep")
    instance = Instance(
        ref=jaeger.ref, spec=jaeger.spec, version=choice.version, images=context.images, on_openshift=is_openshift(live)
    )
    state = JaegerState(
        desired=DesiredObjects(instance),
        choice=choice,
        given_spec=jaeger.given_spec,
        consent=Consent.among(context.params, CHANGE, jaeger.ref.handle),
        record=record,
        running=running,
    )

    refusals = []
    warnings = []
    for possible in _with_possible_secrets(instance):
        try:
            warnings.append(_check(replace(state, desired=DesiredObjects(possible))))
        except Refusal as refusal:
            refusals.append(refusal)
    if not warnings:
        raise refusals[-1]
    return [warning for warning in warnings[0] if all(warning in others for others in warnings)]


def _with_possible_secrets(instance: Instance) -> list[Instance]:
    """Returns the instance with empty Secrets, and with ones that give all that a spec may leave out."""
    spec = instance.spec
    secret_names = {name for role in spec.roles for name in instance.secret_names(role)}
    if not secret_names:
        return [instance]
    variables = dict(_MAY_BE_IN_A_SECRET.get(spec.storage.prefix, {}))
    if spec.storage.type and (spec.effective_strategy == "streaming" or spec.storage.kind == "kafka"):
        variables |= _BROKERS
    return [instance, replace(instance, secrets=dict.fromkeys(secret_names, variables))]


def _check(state: JaegerState) -> list[str]:
    desired = state.desired
    refuse_what_cannot_work(desired)
    _objects = desired.by_part  # building them refuses some more
    return [*_lack_of_consent(state), *caveats.warnings(desired, state.given_spec)]


def _lack_of_consent(state: JaegerState) -> list[str]:
    """Consent names a generation of the spec, so it can be given only once that spec is stored."""
    if not state.record.is_accepted:
        return []
    try:
        hidden_traces.require_consent(state)
    except Refusal as refusal:
        return [str(refusal)]
    return []
