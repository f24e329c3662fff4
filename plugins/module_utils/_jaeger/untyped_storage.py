"""A spec that describes a storage and gives no `storage.type` would run in memory."""

from __future__ import annotations

from collections.abc import Iterator

from .._core.errors import Refusal
from .instance import Instance
from .options import flattened, variable_name
from .roles import ROLES
from .spec_storage import PREFIXES

_LASTING = ("elasticsearch", "cassandra", "badger", "grpc")


def refuse(instance: Instance) -> None:
    if instance.spec.storage.type:
        return
    for sign, storage in _signs(instance):
        raise Refusal(
            f"spec.storage has no type, so the traces would be kept in memory in spite of {sign}; "
            f"add 'type: {storage}' to spec.storage, or 'type: memory' to keep them only as long as the pod"
        )


def _signs(instance: Instance) -> Iterator[tuple[str, str]]:
    spec = instance.spec
    options = [*instance.storage_options, *(name for role in ROLES for name in flattened(spec.server(role).options))]
    variables = instance.secrets.get(spec.storage.secret_name, {})
    for storage in _LASTING:
        prefix = f"{PREFIXES[storage]}."
        yield from ((f"the option {name}", storage) for name in options if name.startswith(prefix))
        yield from ((f"the variable {name}", storage) for name in variables if name.startswith(variable_name(prefix)))
    if spec.storage.elasticsearch.storage.size or spec.storage.elasticsearch.do_not_provision:
        yield "spec.storage.elasticsearch", "elasticsearch"
    # With streaming, Kafka only feeds the storage.
    behind_kafka = "elasticsearch" if spec.asked_strategy == "streaming" else "kafka"
    yield from ((f"the option {name}", behind_kafka) for name in options if name.startswith("kafka."))
    yield from ((f"the variable {name}", behind_kafka) for name in variables if name.startswith("KAFKA_"))
    for field, writer in (("collector", spec.collector), ("ingester", spec.ingester)):
        if writer.kafka_secret_name:
            yield f"spec.{field}.kafkaSecretName", behind_kafka
