"""A Jaeger with everything decided that its objects depend on."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from .._core.images import Images
from .._core.objects import Json, Ref
from . import renames, versions
from .options import Options, Settings, flattened
from .roles import COLLECTOR, INGESTER, Role
from .spec import JaegerSpec, Writer
from .versions import Version

ECK, OPENSHIFT = "elasticsearch.k8s.elastic.co/v1", "logging.openshift.io/v1"
STRIMZI, OLDER_STRIMZI = "kafka.strimzi.io/v1", "kafka.strimzi.io/v1beta2"
# For the cron jobs, not for a server.
JOB_OPTIONS = ("skip-dependencies",)


@dataclass(frozen=True, kw_only=True)
class Instance:
    ref: Ref
    spec: JaegerSpec
    version: Version
    images: Images
    # The content of the Secrets whose keys become variables.
    secrets: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    existing: Mapping[Ref, Json] = field(default_factory=dict)
    # The claims that its servers mount: empty if missing, and None where this user may not read one.
    claims: Mapping[str, Json | None] = field(default_factory=dict)
    openshift: bool = False
    kafka_api: str = STRIMZI
    elasticsearch_api: str = ECK
    may_delegate: bool = True
    # The spec names an account that has the name of ours, and someone else provides it.
    has_users_account: bool = False

    @property
    def is_v2(self) -> bool:
        return self.version.major == 2

    @property
    def has_proxy(self) -> bool:
        return self.openshift and self.spec.ingress.security != "none"

    @property
    def publishes_its_ui(self) -> bool:
        """A Route comes with TLS and a login. An Ingress has neither, so it must be asked for."""
        ingress = self.spec.ingress
        return (self.openshift or bool(ingress.hosts)) if ingress.enabled is None else ingress.enabled

    @property
    def uses_elasticsearch(self) -> bool:
        return self.spec.storage.prefix == "es"

    @property
    def writer(self) -> Role:
        """The server that writes to the storage."""
        return self.spec.roles[0]

    def live(self, kind: str, name: str) -> Json | None:
        return self.existing.get(Ref(kind, self.ref.namespace, name))

    def own_image(self, role: Role) -> str:
        """The spec's image, unless it is one of v1 and v2 is to run."""
        image = self.spec.server(role).image
        major = versions.major_of_image(image) or (versions.of_image(image) or self.version).major
        return "" if self.is_v2 and major == 1 else image

    def image(self, role: Role) -> str:
        default = versions.image_name("jaeger" if self.is_v2 else role.v1_image, self.version)
        return self.images.resolve(self.own_image(role) or default)

    def tool_image(self, program: str, given: str) -> str:
        return self.images.resolve(given or versions.image_name(program, versions.of_tools(self.version)))

    def uses_storage(self, role: Role) -> bool:
        return not (role is COLLECTOR and self.spec.effective_strategy == "streaming")

    def storage_type(self, role: Role) -> str:
        return self.spec.storage.kind if self.uses_storage(role) else "kafka"

    def takes(self, role: Role, storage_option: str) -> bool:
        prefix = self.spec.storage.prefix
        prefixes = ("kafka.producer.",) if self.storage_type(role) == "kafka" else (f"{prefix}.", f"{prefix}-archive.")
        return storage_option.startswith((*prefixes, "kafka.consumer.") if role is INGESTER else prefixes)

    def secret_names(self, role: Role) -> list[str]:
        server = self.spec.server(role)
        names = [self.spec.storage.secret_name, server.kafka_secret_name if isinstance(server, Writer) else ""]
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def storage_options(self) -> Options:
        return flattened(self.spec.storage.options)

    def given_options(self, role: Role) -> tuple[Options, list[str]]:
        shared = {name: value for name, value in self.storage_options.items() if self.takes(role, name)}
        version = versions.of_image(self.own_image(role)) or self.version
        return renames.migrated(shared | flattened(self.spec.server(role).options), role.name, version)

    @cached_property
    def given(self) -> dict[Role, Settings]:
        """What the user set, for each server that runs."""
        return {
            role: Settings(
                self.given_options(role)[0],
                {key: value for name in self.secret_names(role) for key, value in self.secrets.get(name, {}).items()},
            )
            for role in self.spec.roles
        }

    @property
    def needs_kafka(self) -> bool:
        return self.spec.effective_strategy == "streaming" and not (
            "kafka.producer.brokers" in self.given[COLLECTOR] or "kafka.consumer.brokers" in self.given[INGESTER]
        )

    @property
    def needs_elasticsearch(self) -> bool:
        return self.uses_elasticsearch and not any("es.server-urls" in each for each in self.given.values())
