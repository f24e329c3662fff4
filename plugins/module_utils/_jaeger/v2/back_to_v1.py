"""The translation read backwards: from v2's configuration to the v1 options that say where the traces are."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..._core.objects import Json, dig
from ..spec.options import Options, flattened
from ..spec.storage import PREFIXES
from . import options as tables
from .backends import ARCHIVE, MAIN

# By the prefix of each storage's options.
_TABLES = {
    "es": tables.ELASTICSEARCH,
    "cassandra": tables.CASSANDRA | {"servers": tables.Key("connection.servers")},
    "badger": tables.BADGER,
    "grpc-storage": tables.GRPC,
}
_V1_ENCODINGS = {v2_name: v1_name for v1_name, v2_name in tables.KAFKA_ENCODINGS.items()}


class StorageOptions(NamedTuple):
    storage_type: str
    options: Options


def storage_options(config: Json) -> StorageOptions:
    """Reads the storage's type and options. A configuration that is not as we write it raises a built-in error."""
    # Only a collector that writes to Kafka has no main backend.
    storage_type = "kafka"
    values: Json = {}

    backends = config["extensions"]["jaeger_storage"]["backends"]
    for name, suffix in ((MAIN, ""), (ARCHIVE, "-archive")):
        if name in backends:
            ((storage_type, backend),) = backends[name].items()
            values |= _backend_values(backend, PREFIXES[storage_type], suffix)

    values |= _kafka_values(dig(config, "exporters", "kafka"), "kafka.producer")
    values |= _kafka_values(dig(config, "receivers", "kafka"), "kafka.consumer")

    options = {}
    for option, texts in flattened(values).items():
        options[option] = tuple(_with_kubelet_references(text) for text in texts)
    return StorageOptions(storage_type, options)


def _backend_values(backend: Json, family: str, suffix: str) -> Json:
    prefix = family + suffix
    values: Json = {f"{prefix}.enabled": True}
    values |= _values_by_table(backend, prefix, _TABLES.get(family, {}))
    if backend.get("indices"):
        values |= _index_name_values(backend["indices"])
    return values


def _index_name_values(indices: Json) -> Json:
    # The separator stands between the year and the month of Go's layout, as in 2006-01-02.
    separator = indices["spans"]["date_layout"].removeprefix("2006").partition("01")[0]
    return {
        "es.index-date-separator": separator,
        "es.index-rollover-frequency-spans": indices["spans"]["rollover_frequency"],
        "es.index-rollover-frequency-services": indices["services"]["rollover_frequency"],
    }


def _kafka_values(client: Json | None, prefix: str) -> Json:
    if not client:
        return {}
    values = _values_by_table(client, prefix, tables.KAFKA_CONSUMER)
    traces = client["traces"]
    values[f"{prefix}.topic"] = traces.get("topic") or traces["topics"][0]
    values[f"{prefix}.encoding"] = _V1_ENCODINGS[traces["encoding"]]
    return values


def _values_by_table(section: Json, prefix: str, table: tables.Table) -> Json:
    return {f"{prefix}.{option}": dig(section, *key.path.split(".")) for option, key in table.items()}


def _with_kubelet_references(text: str) -> str:
    """Turns each ${env:NAME} into $(NAME)."""
    return re.sub(r"\$\{env:(\w+)\}", r"$(\1)", text)
