"""The backup stores that a spec asks for, as Ops Manager's API takes them."""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig, present
from . import automation, certificates
from .inputs import values_of
from .shape import Shape
from .spec_backup import DatabaseReference, DatabaseStore, S3Store
from .state import State

# The manifest's lists, with their paths and what they are called.
KINDS = {
    "opLogStores": ("oplog/mongoConfigs", "oplog store"),
    "blockStores": ("snapshot/mongoConfigs", "block store"),
    "s3OpLogStores": ("oplog/s3Configs", "S3 oplog store"),
    "s3Stores": ("snapshot/s3Configs", "S3 snapshot store"),
}
# Set when the spec gives them, and emptied when it stops giving them.
OPTIONAL: Json = {"labels": [], "s3RegionOverride": "", "customCertificates": [], "objectLockEnabled": False}
_S3_AT_FIRST = {"acceptedTos": True, "s3MaxConnections": 50, "sseEnabled": False, "disableProxyS3": False}


@dataclass(frozen=True)
class Store:
    kind: str
    name: str
    fields: Json
    # Ops Manager may not give these back as they were sent.
    secret_fields: Json
    # From then on they are the UI's.
    first_fields: Json

    @property
    def key(self) -> str:
        return f"{self.kind}/{self.name}"

    @property
    def all_fields(self) -> Json:
        return {**self.fields, **self.secret_fields}


def wanted(state: State, shape: Shape) -> list[Store]:
    backup = state.spec.backup
    databases = {"opLogStores": backup.op_log_stores, "blockStores": backup.block_stores}
    buckets = {"s3OpLogStores": backup.s3_op_log_stores, "s3Stores": backup.s3_stores}
    if not backup.enabled:
        return []
    return [
        *(_in_database(state, kind, store) for kind, stores in databases.items() for store in stores),
        *(_in_bucket(state, shape, kind, store) for kind, stores in buckets.items() for store in stores),
    ]


def _uses_tls(uri: str) -> bool:
    options = uri.rpartition("@")[2].partition("?")[2].lower().split("&")
    is_off = "ssl=false" in options or "tls=false" in options
    return "ssl=true" in options or "tls=true" in options or (uri.startswith("mongodb+srv:") and not is_off)


def _in_database(state: State, kind: str, store: DatabaseStore) -> Store:
    uri = _uri(state, store, store.mongodb_resource_ref, f"spec.backup.{kind} {store.name}")
    fields = {"ssl": _uses_tls(uri), **present({"labels": list(store.assignment_labels)})}
    return Store(kind, store.name, fields, {"uri": uri}, {"assignmentEnabled": True})


def _in_bucket(state: State, shape: Shape, kind: str, store: S3Store) -> Store:
    needed_by = f"spec.backup.{kind} {store.name}"
    reference = store.mongodb_resource_ref
    uri = _uri(state, store, reference, needed_by) if reference else automation.connection_string(state, shape)
    login = {"awsAccessKey": "accessKey", "awsSecretKey": "secretKey"} if not store.irsa_enabled else {}
    login = {
        field: state.inputs.text("Secret", store.s3_secret_ref.name, key, needed_by).strip()
        for field, key in login.items()
    }
    trusted = {
        f"{each.name}/{each.key}": state.inputs.text("Secret", each.name, each.key, needed_by)
        for each in store.custom_certificate_secret_refs
    }
    if store.custom_certificate and (authority := certificates.authority(state, of_appdb=True)):
        trusted["ca-pem"] = str(authority)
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
        "ssl": _uses_tls(uri),
        **present(optional),
    }
    files = [{"filename": name, "certString": text} for name, text in trusted.items()]
    secret_fields = {"uri": uri, **login, **present({"customCertificates": files})}
    return Store(kind, store.name, fields, secret_fields, {"assignmentEnabled": True, **_S3_AT_FIRST})


def _uri(state: State, store: DatabaseStore | S3Store, reference: DatabaseReference, needed_by: str) -> str:
    name, namespace = reference.name, reference.namespace or state.ref.namespace
    if database := state.inputs.get("MongoDB", name, namespace):
        return _of_resource(
            state, Ref("MongoDB", namespace, name), database.get("spec", {}), store.mongodb_user_ref.name, needed_by
        )
    if not (secret := state.inputs.get("Secret", name, namespace)):
        raise Refusal(f"{needed_by}: there is no MongoDB {namespace}/{name}, and no Secret of that name")
    key = "connectionString.standard" if "connectionString.standard" in values_of(secret) else "connectionString"
    uri = state.inputs.text("Secret", name, key, needed_by, namespace).strip()
    if state.inputs.is_unknown("Secret", name, namespace):
        return f"mongodb://{name}"
    if not uri.startswith(("mongodb://", "mongodb+srv://")):
        raise Refusal(f"{needed_by}: {key} in the Secret {namespace}/{name} must start with mongodb://")
    return uri


def _of_resource(state: State, ref: Ref, spec: Json, user_name: str, needed_by: str) -> str:
    is_sharded = spec.get("type") == "ShardedCluster"
    pods = f"{ref.name}-mongos" if is_sharded else ref.name
    config = dig(spec, *(["mongos"] if is_sharded else []), "additionalMongodConfig")
    service = (
        f"{spec.get('service') or ref.name + '-svc'}.{ref.namespace}.svc.{spec.get('clusterDomain') or 'cluster.local'}"
    )
    domain, port = dig(spec, "externalAccess", "externalDomain") or service, dig(config, "net", "port", default=27017)
    hosts = ",".join(
        f"{pods}-{n}.{domain}:{port}" for n in range(spec.get("mongosCount" if is_sharded else "members") or 1)
    )
    options: Json = {"connectTimeoutMS": 20000, "serverSelectionTimeoutMS": 20000}
    if spec.get("type") == "ReplicaSet":
        options["replicaSet"] = ref.name
    if dig(spec, "security", "tls", "enabled") or dig(spec, "security", "certsSecretPrefix"):
        options["ssl"] = "true"
    login, modes = "", dig(spec, "security", "authentication", "modes", default=[])
    if dig(spec, "security", "authentication", "enabled"):
        if not any(mode.startswith("SCRAM") for mode in modes):
            raise Refusal(f"{needed_by}: {ref} must allow SCRAM")
        if not (user := dig(state.inputs.get("MongoDBUser", user_name, ref.namespace), "spec")):
            missing = (
                f"there is no MongoDBUser {ref.namespace}/{user_name}" if user_name else "mongodbUserRef is required"
            )
            raise Refusal(f"{needed_by}: {ref} asks for a login, and {missing}")
        given = user.get("passwordSecretKeyRef", {})
        password = state.inputs.text(
            "Secret", given.get("name", ""), given.get("key") or "password", needed_by, ref.namespace
        )
        login = f"{quote(user.get('username', ''), safe='')}:{quote(password, safe='')}@"
        mechanism = "SCRAM-SHA-256" if {"SCRAM", "SCRAM-SHA-256"} & set(modes) else "SCRAM-SHA-1"
        options |= {"authMechanism": mechanism, "authSource": user.get("db") or "admin"}
    return f"mongodb://{login}{hosts}/?{urlencode(sorted(options.items()))}"
