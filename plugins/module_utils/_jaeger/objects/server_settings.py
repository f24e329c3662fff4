"""What we add to each server's settings: for its storage, Kafka, OpenShift, sampling and the UI."""

from __future__ import annotations

from .. import names
from ..instance import Instance
from ..openshift import certificates
from ..pods.extras import Extras, as_env
from ..roles import COLLECTOR, INGESTER, Role
from ..spec.jaeger import Reader
from ..spec.options import as_options
from ..storage import badger, elasticsearch, kafka
from . import json_files

# What the schema Job's image assumes. The servers' own defaults differ.
_CASSANDRA_DEFAULTS = {"cassandra.servers": "cassandra", "cassandra.keyspace": "jaeger_v1_test"}


def extras_for(instance: Instance, role: Role) -> Extras:
    """Returns all the options, variables and files that we add to this server."""
    extras = storage_extras(instance, role)
    extras += _kafka_extras(instance, role)
    extras += certificates.trusted_ca_extras(instance)
    if role.collects:
        extras += certificates.collector_extras(instance)
        extras += json_files.sampling_extras(instance, role)
    server = instance.spec.server(role)
    if isinstance(server, Reader):
        extras += _metrics_and_tracing_extras(instance, server)
        extras += json_files.ui_extras(instance, role)
    return extras


def storage_extras(instance: Instance, role: Role, for_jobs: bool = False) -> Extras:
    """Returns what this server, or a job that works like it, needs to reach the storage."""
    if instance.storage_type(role) == "badger":
        return badger.extras(instance)
    if instance.storage_type(role) == "cassandra":
        return Extras(as_options(_CASSANDRA_DEFAULTS))
    if not (instance.uses_storage(role) and instance.needs_elasticsearch):
        return Extras()

    extras = elasticsearch.client_extras(instance, for_jobs=for_jobs)
    settings = instance.user_settings[role]
    archives_to_the_same_cluster = settings.is_on("es-archive.enabled") and "es-archive.server-urls" not in settings
    if archives_to_the_same_cluster and not for_jobs:
        extras += elasticsearch.client_extras(instance, "es-archive")
    return extras


def _kafka_extras(instance: Instance, role: Role) -> Extras:
    if role is COLLECTOR and instance.needs_kafka:
        return kafka.client_extras(instance, "producer")
    if role is INGESTER and instance.needs_kafka:
        return kafka.client_extras(instance, "consumer")
    return Extras()


def _metrics_and_tracing_extras(instance: Instance, server: Reader) -> Extras:
    variables = {
        "METRICS_STORAGE_TYPE": server.metrics_storage.type,
        "PROMETHEUS_SERVER_URL": server.metrics_storage.server_url,
    }
    if server.tracing_enabled is False:
        variables["JAEGER_DISABLED"] = "true"
        variables["OTEL_TRACES_SAMPLER"] = "always_off"
    elif server.tracing_enabled and server is instance.spec.query:
        variables["QUERY_ENABLE_TRACING"] = "true"
        variables["OTEL_EXPORTER_OTLP_ENDPOINT"] = f"http://{names.collector_service(instance.ref)}:4317"
    return Extras(env=as_env(variables))
