"""The declaration of `spec.backup`, and of the settings that its daemons share with the application."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ..._core.spec import Finding, Section, ignored, option, retired
from .shared import OBJECT_NAME, Claim, Reference, StatefulSetOverride, repeats

_REQUIRED_NAME = r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$"


def jvm_findings(parameters: Sequence[str]) -> Iterator[Finding]:
    for index, parameter in enumerate(parameters):
        if not parameter.startswith("-") or "\n" in parameter:
            yield Finding(("jvmParameters", index), "must be one line that starts with '-'")


class Logging(Section):
    log_back_ref: Reference = option("A ConfigMap with `logback.xml`.", default=Reference, alias="LogBackRef")
    log_back_access_ref: Reference = option(
        "A ConfigMap with `logback-access.xml`.", default=Reference, alias="LogBackAccessRef"
    )


class DatabaseReference(Section):
    name: str = option("A MongoDB resource, or else a Secret with `connectionString`.", pattern=_REQUIRED_NAME)
    namespace: str = option(default="", pattern=OBJECT_NAME)


class NamedStore(Section):
    name: str = option(pattern=r"^[^\s/.][^\s/]*$")


class DatabaseStore(NamedStore):
    mongodb_resource_ref: DatabaseReference
    mongodb_user_ref: Reference = option("A MongoDBUser resource.", default=Reference)
    assignment_labels: tuple[str, ...] = ()


class CertificateReference(Section):
    name: str = option(pattern=_REQUIRED_NAME)
    key: str
    optional: Any = ignored("the certificate must exist")


class S3Store(NamedStore):
    s3_bucket_name: str
    s3_bucket_endpoint: str
    s3_secret_ref: Reference = option("A Secret with `accessKey` and `secretKey`.", default=Reference)
    irsa_enabled: bool = False
    path_style_access_enabled: bool = True
    s3_region_override: str = option(default="")
    object_lock_enabled: bool = False
    mongodb_resource_ref: DatabaseReference | None = option(
        "For its metadata; else the application database.", default=None
    )
    mongodb_user_ref: Reference = option(default=Reference)
    assignment_labels: tuple[str, ...] = ()
    custom_certificate: bool = option("Trust the application database's CA.", default=False)
    custom_certificate_secret_refs: tuple[CertificateReference, ...] = ()

    def findings(self) -> Iterator[Finding]:
        if not (self.s3_secret_ref.name or self.irsa_enabled):
            yield Finding(("s3SecretRef",), "is required unless irsaEnabled is true")
        if self.mongodb_user_ref.name and not self.mongodb_resource_ref:
            yield Finding(("mongodbUserRef",), "needs mongodbResourceRef")


class KmipServer(Section):
    url: str = option("`HOST:PORT`.", pattern=r"^[A-Za-z0-9][A-Za-z0-9.-]*:\d{1,5}$")
    ca: str = option("A ConfigMap with `ca.pem`.", pattern=_REQUIRED_NAME)


class Kmip(Section):
    server: KmipServer


class Encryption(Section):
    kmip: Kmip | None = None


class Daemons(Section):
    members: int = option("Daemons.", default=1, ge=0, le=1000)
    assignment_labels: tuple[str, ...] = ()
    head_db: Claim | None = option("32G unless given.", default=None, alias="headDB")
    jvm_parameters: tuple[str, ...] = ()
    stateful_set: StatefulSetOverride = option(default=StatefulSetOverride)

    def findings(self) -> Iterator[Finding]:
        return jvm_findings(self.jvm_parameters)


class Backup(Daemons):
    enabled: bool = option("Off keeps the stores, their data and the head databases.", default=True)
    external_service_enabled: bool = option("Whether the external Service has the port for queries.", default=True)
    queryable_backup_secret_ref: Reference = option("A Secret with `queryable.pem`.", default=Reference)
    logging: Logging = option(default=Logging)
    encryption: Encryption = option(default=Encryption)
    op_log_stores: tuple[DatabaseStore, ...] = ()
    block_stores: tuple[DatabaseStore, ...] = ()
    s3_stores: tuple[S3Store, ...] = ()
    s3_op_log_stores: tuple[S3Store, ...] = ()
    file_system_stores: tuple[NamedStore, ...] = option("Each must have been made in Ops Manager's UI.", default=())
    pod_spec: Any = retired("MongoDB's operator 1.4", "use statefulSet")

    @property
    def missing_stores(self) -> list[str]:
        """The kinds of store that no backup can start without, and that the spec lacks."""
        missing = []
        if not (self.op_log_stores or self.s3_op_log_stores):
            missing.append("oplog store")
        if not (self.block_stores or self.s3_stores or self.file_system_stores):
            missing.append("snapshot store")
        return missing

    @property
    def uses_irsa(self) -> bool:
        """Whether some store logs in to S3 with the IAM role of the pods' service account."""
        return self.enabled and any(store.irsa_enabled for store in (*self.s3_stores, *self.s3_op_log_stores))

    @property
    def kmip(self) -> Kmip | None:
        """The key server that encrypts the backups, while backup is on."""
        return self.encryption.kmip if self.enabled else None

    def findings(self) -> Iterator[Finding]:
        yield from super().findings()
        for name, field in self.fields_by_name().items():
            if name.endswith("Stores"):
                yield from repeats([store.name for store in getattr(self, field.name)], name, "name")
        for index, store in enumerate(self.s3_op_log_stores):
            if store.object_lock_enabled:
                yield Finding(("s3OpLogStores", index, "objectLockEnabled"), "is only for snapshot stores")
