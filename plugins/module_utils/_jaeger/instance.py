"""A Jaeger instance: its spec, and the facts about the cluster that its objects depend on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .._core.images import Images
from .._core.objects import Json, Ref
from . import versions
from .flags import renames
from .flags.renames import RenamedOptions
from .roles import COLLECTOR, INGESTER, Role
from .spec.jaeger import JaegerSpec, Writer
from .spec.options import Options, Settings, flattened
from .versions import Version

# The API versions of the operators that can provision a storage.
ECK = "elasticsearch.k8s.elastic.co/v1"
OPENSHIFT_ELASTICSEARCH = "logging.openshift.io/v1"
STRIMZI = "kafka.strimzi.io/v1"
OLDER_STRIMZI = "kafka.strimzi.io/v1beta2"

# The storage options that are for the cron jobs, and for no server.
JOB_OPTIONS = ("skip-dependencies",)


@dataclass(frozen=True, kw_only=True)
class Instance:
    ref: Ref
    spec: JaegerSpec
    version: Version
    images: Images
    # The content of the Secrets whose keys become variables.
    secrets: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # The objects that it has in the cluster.
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    # The claims that its servers mount: empty if missing, and None where this user may not read one.
    claims: Mapping[str, Json | None] = field(default_factory=dict)
    on_openshift: bool = False
    kafka_api: str = STRIMZI
    elasticsearch_api: str = ECK
    # Whether this user may give the OAuth proxy the cluster role that delegateUrls needs.
    may_delegate: bool = True
    # The spec names a service account that has the name of ours, and someone else provides it.
    has_users_account: bool = False

    def existing_object(self, kind: str, name: str) -> Json | None:
        return self.existing.get(Ref(kind, self.ref.namespace, name))

    # Version and images

    @property
    def is_v2(self) -> bool:
        return self.version.major == 2

    def custom_image(self, role: Role) -> str:
        """Returns the image that the spec names for this server. It is empty if that is of v1 and v2 is to run."""
        image = self.spec.server(role).image
        tagged_version = versions.of_image(image) or self.version
        major = versions.major_of_image(image) or tagged_version.major
        if self.is_v2 and major == 1:
            return ""
        return image

    def image(self, role: Role) -> str:
        program = "jaeger" if self.is_v2 else role.v1_image
        default = versions.image_name(program, self.version)
        return self.images.resolve(self.custom_image(role) or default)

    def tool_image(self, program: str, custom_image: str) -> str:
        default = versions.image_name(program, versions.of_tools(self.version))
        return self.images.resolve(custom_image or default)

    # The UI

    @property
    def has_proxy(self) -> bool:
        """Whether OpenShift's OAuth proxy stands in front of the UI."""
        return self.on_openshift and self.spec.ingress.security != "none"

    @property
    def publishes_its_ui(self) -> bool:
        """Whether it has a Route or an Ingress. An Ingress comes with no TLS and no login, so it must be asked for."""
        ingress = self.spec.ingress
        if ingress.enabled is not None:
            return ingress.enabled
        return self.on_openshift or bool(ingress.hosts)

    # The storage

    @property
    def writer(self) -> Role:
        """Returns the server that writes to the storage."""
        return self.spec.roles[0]

    @property
    def reader(self) -> Role | None:
        """Returns the server that answers queries. With Kafka as the only storage there is none."""
        return next((role for role in self.spec.roles if role.queries), None)

    @property
    def uses_elasticsearch(self) -> bool:
        """Whether the storage is Elasticsearch or OpenSearch."""
        return self.spec.storage.prefix == "es"

    def uses_storage(self, role: Role) -> bool:
        """Whether this server talks to the storage. With streaming, the collector talks only to Kafka."""
        return not (role is COLLECTOR and self.spec.effective_strategy == "streaming")

    def storage_type(self, role: Role) -> str:
        return self.spec.storage.kind if self.uses_storage(role) else "kafka"

    @property
    def needs_kafka(self) -> bool:
        """Whether a Kafka must be provisioned, because the strategy is streaming and the user names no brokers."""
        if self.spec.effective_strategy != "streaming":
            return False
        if "kafka.producer.brokers" in self.user_settings[COLLECTOR]:
            return False
        return "kafka.consumer.brokers" not in self.user_settings[INGESTER]

    @property
    def needs_elasticsearch(self) -> bool:
        """Whether an Elasticsearch must come from an operator, because the user gives no URL."""
        if not self.uses_elasticsearch:
            return False
        return not any("es.server-urls" in settings for settings in self.user_settings.values())

    # Options and variables

    @cached_property
    def storage_options(self) -> Options:
        return flattened(self.spec.storage.options)

    def gets_storage_option(self, role: Role, option: str) -> bool:
        """Whether this option of spec.storage.options is passed to this server."""
        if role is INGESTER and option.startswith("kafka.consumer."):
            return True
        if self.storage_type(role) == "kafka":
            return option.startswith("kafka.producer.")
        prefix = self.spec.storage.prefix
        return option.startswith((f"{prefix}.", f"{prefix}-archive."))

    def any_server_gets(self, storage_option: str) -> bool:
        return any(self.gets_storage_option(role, storage_option) for role in self.spec.roles)

    def user_options(self, role: Role) -> RenamedOptions:
        """Returns the user's options for this server, under the names that its version knows."""
        shared = {name: value for name, value in self.storage_options.items() if self.gets_storage_option(role, name)}
        own = flattened(self.spec.server(role).options)
        version = versions.of_image(self.custom_image(role)) or self.version
        return renames.for_version(shared | own, role.name, version)

    def secret_names(self, role: Role) -> list[str]:
        """Returns the Secrets whose keys become this server's variables."""
        names = []
        if self.spec.storage.secret_name:
            names.append(self.spec.storage.secret_name)
        server = self.spec.server(role)
        if isinstance(server, Writer) and server.kafka_secret_name and server.kafka_secret_name not in names:
            names.append(server.kafka_secret_name)
        return names

    @cached_property
    def user_settings(self) -> dict[Role, Settings]:
        """Returns the options and variables that the user has set, for each server that runs."""
        settings = {}
        for role in self.spec.roles:
            variables: dict[str, str] = {}
            for name in self.secret_names(role):
                variables.update(self.secrets.get(name, {}))
            settings[role] = Settings(self.user_options(role).options, variables)
        return settings
