"""What the first step tells the user about an instance as it runs. checks/caveats.py has what concerns the spec."""

from __future__ import annotations

from collections.abc import Iterator

from .. import versions
from ..guards.ownership import MAY_NOT_LIST_JAEGERS
from ..jobs.cassandra import keyspace_settings
from ..model.state import JaegerState
from ..roles import ALL_IN_ONE
from ..storage import kafka


def warnings(state: JaegerState) -> Iterator[str]:
    instance = state.instance
    yield from state.images.warnings
    if not state.may_list_custom_resources and not state.record.is_accepted:
        yield f"{MAY_NOT_LIST_JAEGERS}, so it is not known whether an operator has a Jaeger of this name"
    if state.choice.migrated and state.running and state.running.migrated:
        yield "jaeger_migrate moved it to v2; add 'version: 2.x' to its spec, or 'version: 1.x' to go back"
    if instance.needs_kafka and kafka.is_inherited(instance):
        yield "the Kafka that the Go operator made is left as it is; Strimzi 0.46 and later need it moved to KRaft"
    if _has_keyspace_with_other_settings(state):
        yield "spec.storage.cassandraCreateSchema has changed, but the keyspace keeps its replication and TTL"


def _has_keyspace_with_other_settings(state: JaegerState) -> bool:
    created_with = state.record.schema
    wanted = keyspace_settings(state.instance)
    return bool(created_with and wanted and created_with != wanted)


def consequences(state: JaegerState) -> Iterator[str]:
    """Yields what follows from accepting the spec."""
    instance = state.instance
    old_version = state.running.version if state.running else state.choice.version
    if state.servers and not state.inherited and not state.is_record_trusted:
        yield "the record was lost or out of date, and is rebuilt from the servers"
    if old_version != instance.version:
        yield f"Jaeger {instance.version} in place of {old_version}"

    had_an_agent = old_version.release <= versions.LAST_AGENT
    if ALL_IN_ONE in instance.spec.roles and had_an_agent and versions.is_v1_without_agent(instance.version):
        yield "all-in-one loses its agent, so nothing answers on the UDP ports"
    if state.has_traces_in_its_pod(ALL_IN_ONE) and state.desired.locations[instance.writer]:
        yield f"the traces in its pod are not moved to {instance.spec.storage.kind}"
