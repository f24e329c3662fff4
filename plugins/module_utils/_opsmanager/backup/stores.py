"""The backup stores that a spec asks for, as Ops Manager's API takes them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from ..._core.objects import Json, present
from ..appdb import automation
from ..model.state import OpsManagerState
from ..record.replica_set import ReplicaSet
from ..security import certificates
from ..spec.backup import DatabaseStore, S3Store
from . import connection_strings


class StoreKind(NamedTuple):
    path: str
    title: str


BACKUP_API = "/admin/backup"
# These are only looked for. They are made in Ops Manager's UI.
FILE_SYSTEMS = "fileSystemStores"
# By the name of their list in the manifest.
KINDS = {
    "opLogStores": StoreKind(f"{BACKUP_API}/oplog/mongoConfigs", "oplog store"),
    "blockStores": StoreKind(f"{BACKUP_API}/snapshot/mongoConfigs", "block store"),
    "s3OpLogStores": StoreKind(f"{BACKUP_API}/oplog/s3Configs", "S3 oplog store"),
    "s3Stores": StoreKind(f"{BACKUP_API}/snapshot/s3Configs", "S3 snapshot store"),
    FILE_SYSTEMS: StoreKind(f"{BACKUP_API}/snapshot/fileSystemConfigs", "file system store"),
}
# The optional fields. Each is set when the spec gives it, and gets this value when the spec stops giving it.
EMPTY_VALUES: Json = {"labels": [], "s3RegionOverride": "", "customCertificates": [], "objectLockEnabled": False}
_INITIAL_S3_FIELDS = {"acceptedTos": True, "s3MaxConnections": 50, "sseEnabled": False, "disableProxyS3": False}


@dataclass(frozen=True)
class Store:
    kind: str
    name: str
    fields: Json
    # Ops Manager may not give these back as they were sent.
    secret_fields: Json
    # These are sent only when the store is made. From then on they are the UI's.
    initial_fields: Json

    @property
    def key(self) -> str:
        return store_key(self.kind, self.name)

    @property
    def all_fields(self) -> Json:
        return {**self.fields, **self.secret_fields}


def store_key(kind: str, name: str) -> str:
    """Returns KIND/NAME, by which the record and the plans know a store."""
    return f"{kind}/{name}"


def name_of(key: str) -> str:
    return key.partition("/")[2]


def _kind_of(key: str) -> StoreKind:
    return KINDS[key.partition("/")[0]]


def title_of(key: str) -> str:
    return f"the {_kind_of(key).title} {name_of(key)}"


def path_of(key: str) -> str:
    return f"{_kind_of(key).path}/{quote(name_of(key), safe='')}"


def wanted_stores(state: OpsManagerState, replica_set: ReplicaSet) -> list[Store]:
    backup = state.spec.backup
    if not backup.enabled:
        return []
    return [
        *(_in_database(state, "opLogStores", store) for store in backup.op_log_stores),
        *(_in_database(state, "blockStores", store) for store in backup.block_stores),
        *(_in_bucket(state, replica_set, "s3OpLogStores", store) for store in backup.s3_op_log_stores),
        *(_in_bucket(state, replica_set, "s3Stores", store) for store in backup.s3_stores),
    ]


def _in_database(state: OpsManagerState, kind: str, store: DatabaseStore) -> Store:
    needed_by = f"spec.backup.{kind} {store.name}"
    uri = connection_strings.of_database(state, store.mongodb_resource_ref, store.mongodb_user_ref.name, needed_by)
    fields: Json = {"ssl": connection_strings.uses_tls(uri)}
    if store.assignment_labels:
        fields["labels"] = list(store.assignment_labels)
    return Store(kind, store.name, fields, secret_fields={"uri": uri}, initial_fields={"assignmentEnabled": True})


def _in_bucket(state: OpsManagerState, replica_set: ReplicaSet, kind: str, store: S3Store) -> Store:
    needed_by = f"spec.backup.{kind} {store.name}"
    if store.mongodb_resource_ref:
        uri = connection_strings.of_database(state, store.mongodb_resource_ref, store.mongodb_user_ref.name, needed_by)
    else:
        uri = automation.connection_string(state, replica_set)
    secret_fields: Json = {"uri": uri, **_s3_login(state, store, needed_by)}
    if custom_certificates := _custom_certificates(state, store, needed_by):
        secret_fields["customCertificates"] = custom_certificates
    optional = {
        "labels": list(store.assignment_labels),
        "s3RegionOverride": store.s3_region_override,
        "objectLockEnabled": store.object_lock_enabled,
    }
    fields = {
        "s3BucketName": store.s3_bucket_name,
        "s3BucketEndpoint": store.s3_bucket_endpoint,
        "s3AuthMethod": "IAM_ROLE" if store.irsa_enabled else "KEYS",
        "pathStyleAccessEnabled": store.path_style_access_enabled,
        "ssl": connection_strings.uses_tls(uri),
        **present(optional),
    }
    return Store(kind, store.name, fields, secret_fields, {"assignmentEnabled": True, **_INITIAL_S3_FIELDS})


def _s3_login(state: OpsManagerState, store: S3Store, needed_by: str) -> dict[str, str]:
    if store.irsa_enabled:
        return {}
    secret = store.s3_secret_ref.name
    return {
        "awsAccessKey": state.inputs.text("Secret", secret, "accessKey", needed_by).strip(),
        "awsSecretKey": state.inputs.text("Secret", secret, "secretKey", needed_by).strip(),
    }


def _custom_certificates(state: OpsManagerState, store: S3Store, needed_by: str) -> list[Json]:
    texts = {}
    for secret in store.custom_certificate_secret_refs:
        texts[f"{secret.name}/{secret.key}"] = state.inputs.text("Secret", secret.name, secret.key, needed_by)
    if store.custom_certificate and (authority := certificates.appdb_authority(state)):
        texts["ca-pem"] = str(authority)
    return [{"filename": name, "certString": text} for name, text in texts.items()]
