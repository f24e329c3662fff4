"""The Secrets, ConfigMaps and MongoDB resources that a spec refers to. All are on the central cluster."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, decoded, dig
from ..._kube.api_types import CONFIG_MAP, SECRET, ApiType
from ..._kube.live import Live
from ..._kube.secret_makers import is_stand_in
from ..names import Names
from ..spec.appdb import AppDbSecurity
from ..spec.backup import DatabaseStore, S3Store
from ..spec.ops_manager import OpsManagerSpec, Security

MONGODB = ApiType("mongodb.com/v1", "MongoDB", "mongodb")
MONGODB_USER = ApiType("mongodb.com/v1", "MongoDBUser", "mongodbusers")


@dataclass(frozen=True)
class Inputs:
    namespace: str
    objects: Mapping[Ref, Json] = field(default_factory=dict)
    # The Secrets with the client certificates of databases whose backups are encrypted.
    kmip_clients: tuple[str, ...] = ()
    # Without a cluster to ask, there is nothing to refuse.
    is_offline: bool = False

    def get(self, kind: str, name: str, namespace: str = "") -> Json | None:
        return self.objects.get(Ref(kind, namespace or self.namespace, name))

    def is_unknown(self, kind: str, name: str, namespace: str = "") -> bool:
        """Whether its content cannot be known: there is no cluster, or it is a Secret that is still to be made."""
        return self.is_offline or is_stand_in(self.get(kind, name, namespace))

    def text(self, kind: str, name: str, key: str, needed_by: str, namespace: str = "") -> str:
        """Returns one value, without the line break that `echo` and editors leave at the end, or refuses."""
        if self.is_unknown(kind, name, namespace):
            return f"{kind} {name} {key}"
        ref = Ref(kind, namespace or self.namespace, name)
        body = self.objects.get(ref)
        if body is None:
            raise Refusal(f"{needed_by}: there is no {ref}")
        values = values_of(body)
        value = values.get(key, "").removeprefix("\ufeff").rstrip("\r\n")
        if not value.strip():
            other_keys = f"; it has {', '.join(sorted(values))}" if values and key not in values else ""
            raise Refusal(f"{needed_by}: {ref} has no {key}{other_keys}")
        return value


def values_of(body: Json) -> dict[str, str]:
    """Returns the data of a Secret or a ConfigMap as text."""
    if body["kind"] == "Secret":
        return decoded(body)
    return dict(body.get("data") or {})


def appdb_certificate_secret(names: Names, spec: OpsManagerSpec) -> str:
    return _certificate_secret(spec.application_database.security, names.with_suffix("db-cert"))


def application_certificate_secret(names: Names, spec: OpsManagerSpec) -> str:
    return _certificate_secret(spec.security, names.with_suffix("cert"))


def _certificate_secret(security: AppDbSecurity | Security, usual_name: str) -> str:
    """Returns the name of the user's Secret with the certificate. It is empty without TLS."""
    if not security.uses_tls:
        return ""
    if security.tls.secret_ref.name:
        return security.tls.secret_ref.name
    if security.certs_secret_prefix:
        return f"{security.certs_secret_prefix}-{usual_name}"
    return usual_name


@dataclass(frozen=True)
class _Reader:
    """Reads objects by name, and keeps those that exist."""

    live: Live
    namespace: str
    objects: dict[Ref, Json] = field(default_factory=dict)

    def read(self, api: ApiType, name: str, namespace: str = "", awaited: bool = True) -> Json | None:
        if not name:
            return None
        namespace = namespace or self.namespace
        body = self.live.given(api, namespace, name, awaited=awaited)
        if body:
            self.objects[Ref(api.kind, namespace, name)] = body
        return body


def observe_inputs(ref: Ref, spec: OpsManagerSpec, live: Live, has_first_user: bool) -> Inputs:
    reader = _Reader(live, ref.namespace)
    reader.read(SECRET, spec.admin_credentials, awaited=not has_first_user)
    _read_settings(reader, Names(ref), spec)
    stores = _stores(spec)
    for store in stores:
        if isinstance(store, S3Store):
            _read_s3_secrets(reader, store)
    for store in stores:
        _read_database(reader, store)
    kmip_clients = _read_kmip_clients(reader, spec)
    return Inputs(ref.namespace, reader.objects, kmip_clients)


def _stores(spec: OpsManagerSpec) -> tuple[DatabaseStore | S3Store, ...]:
    backup = spec.backup
    if not backup.enabled:
        return ()
    return backup.op_log_stores + backup.block_stores + backup.s3_stores + backup.s3_op_log_stores


def _read_settings(reader: _Reader, names: Names, spec: OpsManagerSpec) -> None:
    appdb = spec.application_database
    backup = spec.backup
    reader.read(SECRET, appdb.password_secret_key_ref.name)
    reader.read(SECRET, appdb_certificate_secret(names, spec))
    reader.read(SECRET, application_certificate_secret(names, spec))
    reader.read(SECRET, backup.queryable_backup_secret_ref.name)
    reader.read(CONFIG_MAP, appdb.security.tls.ca)
    reader.read(CONFIG_MAP, spec.security.tls.ca)
    if backup.encryption.kmip:
        reader.read(CONFIG_MAP, backup.encryption.kmip.server.ca)
    for logging in (spec.logging, backup.logging):
        reader.read(CONFIG_MAP, logging.log_back_ref.name)
        reader.read(CONFIG_MAP, logging.log_back_access_ref.name)


def _read_s3_secrets(reader: _Reader, store: S3Store) -> None:
    reader.read(SECRET, store.s3_secret_ref.name)
    for certificate in store.custom_certificate_secret_refs:
        reader.read(SECRET, certificate.name)


def _read_database(reader: _Reader, store: DatabaseStore | S3Store) -> None:
    """Reads the store's MongoDB resource and its user, or else the Secret of that name."""
    database = store.mongodb_resource_ref
    if not database:
        return
    if not reader.read(MONGODB, database.name, database.namespace):
        reader.read(SECRET, database.name, database.namespace)
        return
    if user := reader.read(MONGODB_USER, store.mongodb_user_ref.name, database.namespace):
        password_secret = dig(user, "spec", "passwordSecretKeyRef", "name", default="")
        reader.read(SECRET, password_secret, database.namespace)


def _read_kmip_clients(reader: _Reader, spec: OpsManagerSpec) -> tuple[str, ...]:
    """Reads the client certificates of the databases whose backups are encrypted, and returns those that exist."""
    if not spec.backup.kmip or not reader.live.serves(MONGODB):
        return ()
    secrets = []
    for database in reader.live.items(MONGODB, reader.namespace):
        client = dig(database, "spec", "backup", "encryption", "kmip", "client")
        if client is None:
            continue
        name = f"{database['metadata']['name']}-kmip-client"
        prefix = client.get("clientCertificatePrefix")
        secrets.append(f"{prefix}-{name}" if prefix else name)
    return tuple(name for name in sorted(secrets) if reader.read(SECRET, name))
