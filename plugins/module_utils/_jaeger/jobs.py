"""The Jobs that prepare a storage, and the CronJobs that look after it."""

from __future__ import annotations

import re

from .._core.objects import Json, digest, merged, without_nulls
from .._kube.api_types import CRON_JOB, JOB
from .._kube.ownership import owner_labels
from . import cassandra, configuration, names, openshift, passwords, pods
from .instance import Instance
from .options import Settings, seconds, variable_name
from .spec_pods import PodSettings
from .spec_storage import CronSettings
from .wiring import Wiring, variables

# Digests: of what the Job prepares, and of how it does so.
TARGET, REQUEST = "daytwo.io/target", "daytwo.io/request"
_SPARK_IMAGE = "ghcr.io/jaegertracing/spark-dependencies/spark-dependencies"
_NIGHTLY = "55 23 * * *"
_ES_ACCESS = (
    "username",
    "password",
    *(f"tls.{name}" for name in ("enabled", "ca", "cert", "key", "server-name", "skip-host-verify")),
)
_ES_TOOLS = {
    **{variable_name(f"es.{name}"): f"es.{name}" for name in _ES_ACCESS},
    "INDEX_PREFIX": "es.index-prefix",
    "INDEX_DATE_SEPARATOR": "es.index-date-separator",
}


def schema_settings(instance: Instance) -> list[str | int] | None:
    """What a keyspace keeps from the Job that made it."""
    schema = instance.spec.storage.cassandra_create_schema
    is_cassandra = instance.spec.storage.kind == "cassandra"
    return [schema.mode, schema.datacenter, seconds(schema.trace_ttl or "48h")] if is_cassandra else None


class Jobs:
    """They reach the storage as the server that writes to it does."""

    def __init__(self, instance: Instance) -> None:
        self._instance, self._storage = instance, instance.spec.storage
        self._wiring = configuration.storage_wiring(instance, instance.writer, for_jobs=True) + openshift.trust(
            instance
        )
        self._settings = configuration.settings_of(instance.given[instance.writer], self._wiring)
        self._wiring += self._writers_certificates()
        # Aliases that only the servers are told of are the user's to manage.
        self._shared = shared = Settings(instance.storage_options, instance.secrets.get(self._storage.secret_name, {}))
        self.uses_aliases = instance.uses_elasticsearch and shared.is_on("es.use-aliases")
        self._skips_dependencies = shared.get("skip-dependencies", "true" if instance.openshift else "")

    @property
    def cleans(self) -> bool:
        """Not unasked where only a server has the index prefix: the Go operator's cleaner never saw those indices."""
        enabled = self._storage.es_index_cleaner.enabled
        sees_the_same = self._shared.get("es.index-prefix") == self._settings.get("es.index-prefix")
        return self._instance.uses_elasticsearch and (sees_the_same if enabled is None else enabled)

    def first(self) -> list[Json]:
        jobs = [passwords.taken_out(job, self._instance.ref)[0] for job in self.first_with_passwords()]
        return [merged(job, {"metadata": {"annotations": {REQUEST: digest(job["spec"])}}}) for job in jobs]

    def first_with_passwords(self) -> list[Json]:
        if self._storage.kind == "cassandra" and self._storage.cassandra_create_schema.enabled:
            return [self._cassandra_schema()]
        return [self._aliases()] if self.uses_aliases else []

    def scheduled(self) -> list[Json]:
        jobs = [self._spark()] if configuration.runs_spark(self._instance) else []
        if self.cleans:
            jobs.append(self._cleaner())
        if self.uses_aliases and not self._settings.is_on("es.use-ilm"):
            rollover = self._storage.es_rollover
            lookback = {"UNIT": "seconds", "UNIT_COUNT": seconds(rollover.read_ttl)} if rollover.read_ttl else {}
            for action, env in (("rollover", {"CONDITIONS": rollover.conditions}), ("lookback", lookback)):
                container = self._rollover_tool(action, env)
                jobs.append(self._cron_job(f"es-{action}", f"cronjob-es-{action}", rollover, container, "0 0 * * *"))
        return jobs

    def _writers_certificates(self) -> Wiring:
        writer = self._instance.spec.server(self._instance.writer)
        paths = [self._settings.get(f"{self._storage.prefix}.tls.{what}") for what in ("ca", "cert", "key")]
        volumes = {each["name"]: each for each in (*self._instance.spec.volumes, *writer.volumes)}
        mounts = [each for each in writer.volume_mounts if any(path.startswith(each.mount_path) for path in paths)]
        return Wiring(folders={each.mount_path: volumes[each.name] for each in mounts if each.name in volumes})

    def _env(self, options: dict[str, str], values: Json) -> tuple[Json, ...]:
        """Without those that the Secret gives under the same name."""
        env = variables({name: self._settings.for_pod(option) for name, option in options.items()} | values)
        return tuple(each for each in env if each["value"] != f"$({each['name']})")

    def _template(self, own: PodSettings, container: Json, labels: Json, shares_volumes: bool = True) -> Json:
        secrets = pods.env_from(filter(None, [self._storage.secret_name]))
        return pods.template(
            self._instance,
            own,
            {**container, "envFrom": secrets},
            self._wiring,
            labels,
            shares_volumes=shares_volumes,
            restartPolicy="OnFailure" if shares_volumes else "Never",
            priorityClassName=getattr(own, "priority_class_name", ""),
        )

    def _labels(self, name: str, component: str, part: str) -> Json:
        return names.selector(self._instance.ref, name, component) | owner_labels(self._instance.ref, part)

    def _job(
        self, suffix: str, component: str, own: PodSettings, container: Json, target: list[str], spec: Json
    ) -> Json:
        name = names.fitted(self._instance.ref.name, f"-{suffix}")
        labels = self._labels(name, component, names.STORAGE)
        spec = merged({"template": self._template(own, container, labels)}, without_nulls(spec))
        job = JOB.build(self._instance.ref.namespace, name, labels, spec=spec)
        place = digest([re.sub("//[^/,]*@", "//", self._settings.get(option)) for option in target])
        return merged(job, {"metadata": {"annotations": {TARGET: place}}})

    def _cassandra_schema(self) -> Json:
        schema = self._storage.cassandra_create_schema
        options = {"KEYSPACE": "cassandra.keyspace"}
        options |= {"CASSANDRA_USERNAME": "cassandra.username", "CASSANDRA_PASSWORD": "cassandra.password"}
        host, port = cassandra.first_host_and_port(self._settings)
        values = {
            "CQLSH_HOST": host,
            "CQLSH_PORT": port,
            "MODE": schema.mode,
            "DATACENTER": schema.datacenter,
            "TRACE_TTL": seconds(schema.trace_ttl or "48h"),
        }
        if self._settings.is_on("cassandra.tls.enabled"):
            values["CQLSH_SSL"] = "--ssl"
            values["SSL_VALIDATE"] = not self._settings.is_on("cassandra.tls.skip-host-verify")
            options["SSL_CERTFILE"] = "cassandra.tls.ca"
        image = self._instance.tool_image("jaeger-cassandra-schema", schema.image)
        container = {"name": "cassandra-schema", "image": image, "env": self._env(options, values)}
        spec = {
            "activeDeadlineSeconds": seconds(schema.timeout or "24h") or None,
            "ttlSecondsAfterFinished": schema.ttl_seconds_after_finished,
            "template": {"spec": {"affinity": pods.as_json(schema.affinity)}},
        }
        writer, target = self._instance.spec.server(self._instance.writer), ["cassandra.servers", "cassandra.keyspace"]
        return self._job("cassandra-schema-job", "cronjob-cassandra-schema", writer, container, target, spec)

    def _es_tool(self, program: str, image: str, argument: str, options: dict[str, str], values: Json) -> Json:
        return {
            "name": program,
            "image": self._instance.tool_image(f"jaeger-{program}", image),
            "args": [argument, self._settings.first_for_pod("es.server-urls")],
            "env": self._env(_ES_TOOLS | options, values),
        }

    def _rollover_tool(self, action: str, values: Json) -> Json:
        options = {"SHARDS": "es.num-shards", "REPLICAS": "es.num-replicas", "ES_USE_ILM": "es.use-ilm"}
        values = {"SKIP_DEPENDENCIES": self._skips_dependencies, **values}
        return self._es_tool("es-rollover", self._storage.es_rollover.image, action, options, values)

    def _aliases(self) -> Json:
        rollover, container = self._storage.es_rollover, self._rollover_tool("init", {})
        name, target = "es-rollover-create-mapping", ["es.server-urls", "es.index-prefix", "es.use-ilm"]
        return self._job(name, f"job-{name}", rollover, container, target, {"backoffLimit": rollover.backoff_limit})

    def _cron_job(
        self, suffix: str, component: str, own: CronSettings, container: Json, schedule: str = _NIGHTLY
    ) -> Json:
        name = names.fitted(self._instance.ref.name, f"-{suffix}", names.CRON_JOB_LENGTH)
        labels = self._labels(name, component, names.JOBS)
        job = {
            "backoffLimit": own.backoff_limit,
            "ttlSecondsAfterFinished": own.ttl_seconds_after_finished,
            "template": self._template(own, container, labels, shares_volumes=own is not self._storage.dependencies),
        }
        spec = {
            "schedule": own.schedule or schedule,
            "concurrencyPolicy": "Forbid",
            "successfulJobsHistoryLimit": own.successful_jobs_history_limit,
            "jobTemplate": {"spec": job},
        }
        labels = pods.user_labels((own, self._instance.spec)) | labels
        return CRON_JOB.build(self._instance.ref.namespace, name, labels, spec=without_nulls(spec))

    def _cleaner(self) -> Json:
        cleaner = self._storage.es_index_cleaner
        values = {"ROLLOVER": self.uses_aliases or None}
        container = self._es_tool("es-index-cleaner", cleaner.image, str(cleaner.number_of_days), {}, values)
        return self._cron_job("es-index-cleaner", "cronjob-es-index-cleaner", cleaner, container)

    def _spark(self) -> Json:
        spark = self._storage.dependencies
        values: Json = {"SPARK_MASTER": spark.spark_master, "JAVA_OPTS": spark.java_opts}
        if self._instance.uses_elasticsearch:
            passed = ["es.index-prefix", "es.index-date-separator", "es.username", "es.password", "es.use-aliases"]
            options = {"ES_NODES": "es.server-urls"}
            values |= {
                "STORAGE": "elasticsearch",
                "ES_TIME_RANGE": spark.elasticsearch_time_range,
                "ES_NODES_WAN_ONLY": spark.elasticsearch_nodes_wan_only,
                "ES_CLIENT_NODE_ONLY": spark.elasticsearch_client_node_only,
            }
        else:
            passed = ["cassandra.keyspace", "cassandra.username", "cassandra.password", "cassandra.local-dc"]
            options = {"CASSANDRA_USE_SSL": "cassandra.tls.enabled"}
            values["CASSANDRA_CONTACT_POINTS"] = cassandra.contact_points(self._settings)
            values |= {"STORAGE": "cassandra", "CASSANDRA_CLIENT_AUTH_ENABLED": spark.cassandra_client_auth_enabled}
        env = self._env(options | {variable_name(option): option for option in passed}, values)
        container = {"name": "spark", "image": self._instance.images.resolve(spark.image or _SPARK_IMAGE), "env": env}
        return self._cron_job("spark-dependencies", "spark-dependencies", spark, container)
