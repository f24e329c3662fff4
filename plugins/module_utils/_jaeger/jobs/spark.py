"""The CronJob that computes the graph of dependencies between services."""

from __future__ import annotations

from ..._core.objects import Json
from ..spec.storage import Dependencies
from .builder import JobBuilder
from .cassandra import contact_points_for_spark

_IMAGE = "ghcr.io/jaegertracing/spark-dependencies/spark-dependencies"

# The option that fills each of Spark's variables.
_ELASTICSEARCH_OPTIONS = {
    "ES_NODES": "es.server-urls",
    "ES_INDEX_PREFIX": "es.index-prefix",
    "ES_INDEX_DATE_SEPARATOR": "es.index-date-separator",
    "ES_USERNAME": "es.username",
    "ES_PASSWORD": "es.password",
    "ES_USE_ALIASES": "es.use-aliases",
}
_CASSANDRA_OPTIONS = {
    "CASSANDRA_USE_SSL": "cassandra.tls.enabled",
    "CASSANDRA_KEYSPACE": "cassandra.keyspace",
    "CASSANDRA_USERNAME": "cassandra.username",
    "CASSANDRA_PASSWORD": "cassandra.password",
    "CASSANDRA_LOCAL_DC": "cassandra.local-dc",
}


def cron_job(builder: JobBuilder) -> Json:
    instance = builder.instance
    section = instance.spec.storage.dependencies
    container = {
        "name": "spark",
        "image": instance.images.resolve(section.image or _IMAGE),
        "env": _env(builder, section),
    }
    return builder.cron_job(
        suffix="spark-dependencies", component="spark-dependencies", section=section, container=container
    )


def _env(builder: JobBuilder, section: Dependencies) -> tuple[Json, ...]:
    values: Json = {"SPARK_MASTER": section.spark_master, "JAVA_OPTS": section.java_opts}
    if builder.instance.uses_elasticsearch:
        values["STORAGE"] = "elasticsearch"
        values["ES_TIME_RANGE"] = section.elasticsearch_time_range
        values["ES_NODES_WAN_ONLY"] = section.elasticsearch_nodes_wan_only
        values["ES_CLIENT_NODE_ONLY"] = section.elasticsearch_client_node_only
        return builder.env(_ELASTICSEARCH_OPTIONS, values)

    values["CASSANDRA_CONTACT_POINTS"] = contact_points_for_spark(builder.settings)
    values["STORAGE"] = "cassandra"
    values["CASSANDRA_CLIENT_AUTH_ENABLED"] = section.cassandra_client_auth_enabled
    return builder.env(_CASSANDRA_OPTIONS, values)
