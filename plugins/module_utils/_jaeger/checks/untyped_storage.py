"""A spec that describes a storage and gives no `storage.type` would run in memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..._core.errors import Refusal
from ..instance import Instance
from ..roles import ROLES
from ..spec.options import flattened, variable_name
from ..spec.storage import PREFIXES

_PERSISTENT_TYPES = ("elasticsearch", "cassandra", "badger", "grpc")


class _Sign(NamedTuple):
    """Something in the spec that shows which storage its author had in mind."""

    setting: str
    storage_type: str


def refuse_storage_without_type(instance: Instance) -> None:
    if instance.spec.storage.type:
        return
    sign = next(_signs_of_a_storage(instance), None)
    if sign:
        raise Refusal(
            f"spec.storage has no type, so the traces would be kept in memory in spite of {sign.setting}; "
            f"add 'type: {sign.storage_type}' to spec.storage, or 'type: memory' to keep them only as long as the pod"
        )


def _signs_of_a_storage(instance: Instance) -> Iterator[_Sign]:
    spec = instance.spec
    options = list(instance.storage_options)
    for role in ROLES:
        options += flattened(spec.server(role).options)
    variables = list(instance.secrets.get(spec.storage.secret_name, {}))

    for storage_type in _PERSISTENT_TYPES:
        for setting in _settings_with_prefix(f"{PREFIXES[storage_type]}.", options, variables):
            yield _Sign(setting, storage_type)

    if spec.storage.elasticsearch.storage.size or spec.storage.elasticsearch.do_not_provision:
        yield _Sign("spec.storage.elasticsearch", "elasticsearch")

    # With streaming, Kafka only feeds the storage.
    type_for_kafka = "elasticsearch" if spec.asked_strategy == "streaming" else "kafka"
    for setting in _settings_with_prefix("kafka.", options, variables):
        yield _Sign(setting, type_for_kafka)
    if spec.collector.kafka_secret_name:
        yield _Sign("spec.collector.kafkaSecretName", type_for_kafka)
    if spec.ingester.kafka_secret_name:
        yield _Sign("spec.ingester.kafkaSecretName", type_for_kafka)


def _settings_with_prefix(prefix: str, options: list[str], variables: list[str]) -> Iterator[str]:
    for option in options:
        if option.startswith(prefix):
            yield f"the option {option}"
    for variable in variables:
        if variable.startswith(variable_name(prefix)):
            yield f"the variable {variable}"
