"""The Secrets, ConfigMaps and MongoDB resources that a spec refers to. All are on the central cluster."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from .._core.errors import Refusal
from .._core.objects import Json, Ref, decoded, dig
from .._kube.api_types import CONFIG_MAP, SECRET, ApiType
from .._kube.live import Live
from .._kube.secret_makers import is_stand_in
from .names import Names
from .spec import OpsManagerSpec
from .spec_backup import DatabaseStore, S3Store

MONGODB = ApiType("mongodb.com/v1", "MongoDB", "mongodb")
MONGODB_USER = ApiType("mongodb.com/v1", "MongoDBUser", "mongodbusers")


@dataclass(frozen=True)
class Inputs:
    namespace: str
    found: Mapping[Ref, Json] = field(default_factory=dict)
    # The Secrets with the client certificates of databases whose backups are encrypted.
    kmip_clients: tuple[str, ...] = ()
    # Without a cluster to ask, there is nothing to refuse.
    is_offline: bool = False

    def get(self, kind: str, name: str, namespace: str = "") -> Json | None:
        return self.found.get(Ref(kind, namespace or self.namespace, name))

    def is_unknown(self, kind: str, name: str, namespace: str = "") -> bool:
        """With no cluster, or in the plan for a Secret that is still to be made."""
        return self.is_offline or is_stand_in(self.get(kind, name, namespace))

    def text(self, kind: str, name: str, key: str, needed_by: str, namespace: str = "") -> str:
        """Without the line break that `echo` and editors leave at the end."""
        if self.is_unknown(kind, name, namespace):
            return f"{kind} {name} {key}"
        ref = Ref(kind, namespace or self.namespace, name)
        if (body := self.found.get(ref)) is None:
            raise Refusal(f"{needed_by}: there is no {ref}")
        values = values_of(body)
        if not (value := values.get(key, "").removeprefix("\ufeff").rstrip("\r\n")).strip():
            has = f"; it has {', '.join(sorted(values))}" if values and key not in values else ""
            raise Refusal(f"{needed_by}: {ref} has no {key}{has}")
        return value


def values_of(body: Json) -> dict[str, str]:
    return decoded(body) if body["kind"] == "Secret" else dict(body.get("data") or {})


def certificate_secret(names: Names, spec: OpsManagerSpec, of_appdb: bool) -> str:
    security = spec.application_database.security if of_appdb else spec.security
    prefix = f"{security.certs_secret_prefix}-" if security.certs_secret_prefix else ""
    name = security.tls.secret_ref.name or prefix + names.of("db-cert" if of_appdb else "cert")
    return name if security.uses_tls else ""


def observe_inputs(ref: Ref, spec: OpsManagerSpec, live: Live, has_first_user: bool) -> Inputs:
    found: dict[Ref, Json] = {}

    def read(api: ApiType, name: str, namespace: str = "", awaited: bool = True) -> Json | None:
        body = live.given(api, namespace or ref.namespace, name, awaited=awaited) if name else None
        if body:
            found[Ref(api.kind, namespace or ref.namespace, name)] = body
        return body

    read(SECRET, spec.admin_credentials, awaited=not has_first_user)
    for api, name in _named_in(Names(ref), spec):
        read(api, name)
    for store in _stores(spec):
        if database := store.mongodb_resource_ref:
            namespace = database.namespace
            if not read(MONGODB, database.name, namespace):
                read(SECRET, database.name, namespace)
            elif user := read(MONGODB_USER, store.mongodb_user_ref.name, namespace):
                read(SECRET, dig(user, "spec", "passwordSecretKeyRef", "name", default=""), namespace)
    has_kmip = spec.backup.enabled and spec.backup.encryption.kmip and live.serves(MONGODB)
    clients = sorted(_kmip_clients(live.items(MONGODB, ref.namespace))) if has_kmip else []
    return Inputs(ref.namespace, found, tuple(name for name in clients if read(SECRET, name)))


def _stores(spec: OpsManagerSpec) -> tuple[DatabaseStore | S3Store, ...]:
    backup = spec.backup
    stores = backup.op_log_stores + backup.block_stores + backup.s3_stores + backup.s3_op_log_stores
    return stores if backup.enabled else ()


def _named_in(names: Names, spec: OpsManagerSpec) -> Iterator[tuple[ApiType, str]]:
    appdb, backup = spec.application_database, spec.backup
    yield SECRET, appdb.password_secret_key_ref.name
    yield SECRET, certificate_secret(names, spec, of_appdb=True)
    yield SECRET, certificate_secret(names, spec, of_appdb=False)
    yield SECRET, backup.queryable_backup_secret_ref.name
    yield CONFIG_MAP, appdb.security.tls.ca
    yield CONFIG_MAP, spec.security.tls.ca
    yield CONFIG_MAP, backup.encryption.kmip.server.ca if backup.encryption.kmip else ""
    for logging in (spec.logging, backup.logging):
        yield CONFIG_MAP, logging.log_back_ref.name
        yield CONFIG_MAP, logging.log_back_access_ref.name
    for store in _stores(spec):
        if isinstance(store, S3Store):
            yield SECRET, store.s3_secret_ref.name
            yield from ((SECRET, each.name) for each in store.custom_certificate_secret_refs)


def _kmip_clients(databases: list[Json]) -> Iterator[str]:
    for database in databases:
        if (client := dig(database, "spec", "backup", "encryption", "kmip", "client")) is not None:
            parts = (client.get("clientCertificatePrefix"), database["metadata"]["name"], "kmip-client")
            yield "-".join(filter(None, parts))
