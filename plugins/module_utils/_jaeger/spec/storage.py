"""`spec.storage` of a Jaeger."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..._core.errors import did_you_mean
from ..._core.objects import Json
from ..._core.spec import Finding, Section, option, refused
from ..._kube.pod_specs import Affinity, Resources, Toleration
from ..._kube.quantities import quantity
from .durations import DURATION_PATTERN, whole_seconds
from .options import flattened, option_findings
from .pods import OBJECT_NAME, PodSettings

# Each type, with the prefix of its options.
PREFIXES = {
    "memory": "memory",
    "badger": "badger",
    "cassandra": "cassandra",
    "elasticsearch": "es",
    "opensearch": "es",
    "kafka": "kafka",
    "grpc": "grpc-storage",
}
DEFAULT_VOLUME_SIZE = "50Gi"
_NO_PLUGINS = "Jaeger 1.60 removed storage plugins; run yours as a server, with type grpc and grpc-storage.server"
_SCHEDULE = r"^(@\w+( \S+)?|\S+( +\S+){4})?$"


class CassandraSchema(Section):
    enabled: bool = True
    image: str = ""
    datacenter: str = "test"
    mode: Literal["prod", "test"] = "prod"
    timeout: str = option("After this long the Job gives up.", default="24h", pattern=DURATION_PATTERN)
    trace_ttl: str = option(default="48h", alias="traceTTL", pattern=DURATION_PATTERN)
    ttl_seconds_after_finished: int | None = option(default=None, ge=0)
    affinity: Affinity | None = None


class CronSettings(PodSettings):
    image: str = ""
    schedule: str = option("Default `55 23 * * *`; for rollover, `0 0 * * *`.", default="", pattern=_SCHEDULE)
    backoff_limit: int | None = option(default=None, ge=0)
    successful_jobs_history_limit: int | None = option(default=None, ge=0)
    ttl_seconds_after_finished: int | None = option(default=None, ge=0)


class Dependencies(CronSettings):
    enabled: bool | None = option("By default on for Cassandra, and for Elasticsearch without a CA.", default=None)
    spark_master: str = ""
    java_opts: str = ""
    cassandra_client_auth_enabled: bool = False
    elasticsearch_client_node_only: bool | None = None
    elasticsearch_nodes_wan_only: bool | None = None
    elasticsearch_time_range: str = ""


class IndexCleaner(CronSettings):
    enabled: bool | None = option("By default on for Elasticsearch and OpenSearch.", default=None)
    number_of_days: int = option("0 deletes every index.", default=7, ge=0)
    priority_class_name: str = ""


class Rollover(CronSettings):
    conditions: str = option("JSON, as Elasticsearch's rollover API takes it.", default="")
    read_ttl: str = option("How long old indices stay readable.", default="", alias="readTTL", pattern=DURATION_PATTERN)

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        if self.read_ttl and not whole_seconds(self.read_ttl):
            yield Finding(("readTTL",), "must be at least a second")


class ElasticsearchVolume(Section):
    size: str | int = option(f"For each node. Default for a new cluster: {DEFAULT_VOLUME_SIZE}.", default="")
    storage_class_name: str | None = None
    ephemeral: bool = option("No claims: the traces last only as long as Elasticsearch's pods.", default=False)

    def findings(self) -> Iterator[Finding]:
        if self.size and quantity(self.size) is None:
            yield Finding(("size",), "must be a quantity such as 100Gi")
        if self.ephemeral and (self.size or self.storage_class_name):
            yield Finding(("ephemeral",), "cannot go with size or storageClassName")


class Elasticsearch(Section):
    name: str = option(default="elasticsearch", pattern=r"^[a-z]([-a-z0-9]{0,34}[a-z0-9])?$")
    image: str = ""
    node_count: int = option(default=3, ge=1)
    node_selector: dict[str, str] = option(default=dict)
    tolerations: tuple[Toleration, ...] = ()
    resources: Resources | None = option("Default: 1 CPU and 16Gi of memory.", default=None)
    proxy_resources: Resources | None = option("OpenShift only.", default=None)
    storage: ElasticsearchVolume = option(default=ElasticsearchVolume)
    redundancy_policy: Literal["ZeroRedundancy", "SingleRedundancy", "MultipleRedundancy", "FullRedundancy"] | None = (
        option("Default: single, or zero with one node.", default=None)
    )
    do_not_provision: bool = option("Use the cluster of this name, which someone else made.", default=False)
    use_cert_management: bool | None = option("For a new cluster it is always on.", default=None)

    @property
    def policy(self) -> str:
        """Returns the redundancy policy that holds."""
        if self.redundancy_policy:
            return self.redundancy_policy
        return "ZeroRedundancy" if self.node_count == 1 else "SingleRedundancy"

    @property
    def index_replicas(self) -> int:
        other_nodes = self.node_count - 1
        replicas = {
            "ZeroRedundancy": 0,
            "SingleRedundancy": 1,
            "MultipleRedundancy": other_nodes // 2,
            "FullRedundancy": other_nodes,
        }
        return replicas[self.policy]

    def findings(self) -> Iterator[Finding]:
        if self.node_count == 1 and self.policy == "SingleRedundancy":
            yield Finding(("redundancyPolicy",), "SingleRedundancy needs a second node")
        if self.node_count == 2:
            yield Finding(("nodeCount",), "two nodes have no majority once one is lost; use three", fatal=False)


class Storage(Section):
    type: str = option(f"One of {', '.join(PREFIXES)}. Default: memory.", default="")
    options: Json = option("Flags with the type's prefix, for every server that uses the storage.", default=dict)
    secret_name: str = option("Its keys become variables, such as `ES_PASSWORD`.", default="", pattern=OBJECT_NAME)
    cassandra_create_schema: CassandraSchema = option(default=CassandraSchema)
    dependencies: Dependencies = option(default=Dependencies)
    es_index_cleaner: IndexCleaner = option(default=IndexCleaner)
    es_rollover: Rollover = option(default=Rollover)
    elasticsearch: Elasticsearch = option("The cluster to provision if no URL is given.", default=Elasticsearch)
    grpc_plugin: Any = refused(_NO_PLUGINS)

    @property
    def kind(self) -> str:
        """Returns the storage type in lower case, with the default filled in and the older name replaced."""
        kind = self.type.lower() or "memory"
        return "grpc" if kind == "grpc-plugin" else kind

    @property
    def is_within_the_server(self) -> bool:
        return self.kind in ("memory", "badger")

    @property
    def prefix(self) -> str:
        """Returns the word with which this storage's options begin."""
        return PREFIXES[self.kind]

    def findings(self) -> Iterator[Finding]:
        yield from option_findings(self.options)
        if self.kind not in PREFIXES:
            hint = did_you_mean(self.type, PREFIXES) or f"; there are {', '.join(PREFIXES)}"
            yield Finding(("type",), f"unknown storage type '{self.type}'{hint}")
        elif self.type == "grpc-plugin" and "grpc-storage.server" not in flattened(self.options):
            yield Finding(("type",), f"grpc-plugin is not supported: {_NO_PLUGINS}")
