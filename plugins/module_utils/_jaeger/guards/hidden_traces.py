"""The changes that hide or delete stored traces. Each needs the user's consent, with `confirm_change`."""

from __future__ import annotations

from collections.abc import Iterator

from ..._core.objects import Ref
from ..._kube.workloads import rollout_counts
from .. import names
from ..jobs import retention
from ..model.state import JaegerState
from ..record.server_notes import note_of
from ..roles import ALL_IN_ONE
from ..storage import badger, elasticsearch
from . import storage_restarts
from .stored_traces import StoredTraces, changes_that_hide, find_stored_traces


def require_consent(state: JaegerState) -> list[str]:
    """Returns what the change costs in traces. If it costs any, and the user has not agreed, it raises a Refusal."""
    if state.inherited and not state.adopts:
        return []  # it is someone else's, which the first step says
    traces = find_stored_traces(state)
    losses = [
        *_traces_cannot_be_found(traces),
        *_servers_would_look_elsewhere(state, traces),
        *_secrets_have_changed_unnoticed(state),
        *_retention_becomes_shorter(state, traces),
        *_badger_leaves_its_pod(state),
        *_storage_nodes_lose_their_data(state),
    ]
    if losses:
        state.consent.require("; ".join(losses))
    return losses


def _traces_cannot_be_found(traces: StoredTraces) -> Iterator[str]:
    """Something has run, and neither it nor the record says where its traces are."""
    if not traces.are_found:
        yield "it cannot be told where the stored traces are, so this spec may put them out of reach"


def _servers_would_look_elsewhere(state: JaegerState, traces: StoredTraces) -> Iterator[str]:
    """The spec names another storage, address, keyspace, index prefix, topic or directory."""
    changes = changes_that_hide(traces, state)
    if changes:
        yield f"stored traces would be out of reach, as this changes {', '.join(changes)}"


def _secrets_have_changed_unnoticed(state: JaegerState) -> Iterator[str]:
    """A server with no note was started with another content of its Secrets, which may have named another storage."""
    secret_names: set[str] = set()
    for role, its_secrets in state.changed_secrets.items():
        has_nothing_to_lose = state.served_location(role) == {}
        if not has_nothing_to_lose:
            secret_names.update(its_secrets)
    if secret_names:
        yield (
            f"the Secret {' or '.join(sorted(secret_names))}, or a file that the servers read, has changed since "
            "an earlier release started them, so it cannot be told whether the stored traces stay in reach"
        )


def _retention_becomes_shorter(state: JaegerState, traces: StoredTraces) -> Iterator[str]:
    """Elasticsearch's index cleaner or lookback would take traces away sooner."""
    has_traces_in_elasticsearch = any("es.server-urls" in location for location in traces.locations.values())
    if not (state.instance.uses_elasticsearch and has_traces_in_elasticsearch):
        return
    before = retention.set_by(state.existing.values())
    # A CronJob that is missing may be one that the accepted spec is yet to make.
    # A record with no revision may be an older one, so it proves nothing.
    if traces.accepted and state.record.revision:
        before = traces.accepted.retention | before
    yield from retention.losses(before, state.desired.retention)


def _badger_leaves_its_pod(state: JaegerState) -> Iterator[str]:
    """An earlier release ran this spec as ephemeral, so its pod would restart although nobody has edited the spec."""
    deployment = state.servers.get(ALL_IN_ONE)
    if not deployment or note_of(deployment):
        return
    if not badger.is_implicitly_persistent(state.instance):
        return
    if state.has_traces_in_its_pod(ALL_IN_ONE) and rollout_counts(deployment).available:
        yield (
            "the traces that are in the pod now would be lost, as badger moves to its volume "
            f"('{badger.EPHEMERAL}: true' leaves it where it is)"
        )


def _storage_nodes_lose_their_data(state: JaegerState) -> Iterator[str]:
    """A provisioned Elasticsearch restarts nodes that have no claims, or a provisioned Kafka gives up a volume."""
    for wanted in state.desired.by_part[names.STORAGE_PART]:
        ref = Ref.of(wanted)
        effect = storage_restarts.effect_of(wanted, state.existing.get(ref))
        if not effect.loses_traces:
            continue
        if ref.kind == elasticsearch.KIND and _is_elasticsearch_still_starting(state):
            continue
        yield f"this changes {ref}: {effect.text}"


def _is_elasticsearch_still_starting(state: JaegerState) -> bool:
    """Whether it is not ready, and there is no server that could have written to it."""
    return not state.servers and bool(elasticsearch.waiting_for(state.instance, external_cluster=None))
