"""The connection string of a store's database, from a MongoDB resource or from a Secret."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, urlencode

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, dig
from ..model.inputs import values_of
from ..model.state import OpsManagerState
from ..spec.backup import DatabaseReference


class _Login(NamedTuple):
    user: str
    password: str
    mechanism: str
    database: str


def hosts_in(uri: object) -> str:
    """Returns the hosts of a connection string, as they are written there."""
    after_scheme = str(uri).partition("://")[2]
    after_login = after_scheme.rpartition("@")[2]
    return re.split("[/?]", after_login)[0]


def uses_tls(uri: str) -> bool:
    after_login = uri.rpartition("@")[2]
    options = after_login.partition("?")[2].lower().split("&")
    if "ssl=true" in options or "tls=true" in options:
        return True
    if "ssl=false" in options or "tls=false" in options:
        return False
    return uri.startswith("mongodb+srv:")


def of_database(state: OpsManagerState, reference: DatabaseReference, user_name: str, needed_by: str) -> str:
    """Returns the connection string of the MongoDB resource of this name, or else the one in the Secret."""
    name = reference.name
    namespace = reference.namespace or state.ref.namespace
    if database := state.inputs.get("MongoDB", name, namespace):
        return _from_resource(state, Ref("MongoDB", namespace, name), database.get("spec", {}), user_name, needed_by)
    return _from_secret(state, namespace, name, needed_by)


def _from_secret(state: OpsManagerState, namespace: str, name: str, needed_by: str) -> str:
    secret = state.inputs.get("Secret", name, namespace)
    if not secret:
        raise Refusal(f"{needed_by}: there is no MongoDB {namespace}/{name}, and no Secret of that name")
    if state.inputs.is_unknown("Secret", name, namespace):
        return f"mongodb://{name}"
    key = "connectionString.standard" if "connectionString.standard" in values_of(secret) else "connectionString"
    uri = state.inputs.text("Secret", name, key, needed_by, namespace).strip()
    if not uri.startswith(("mongodb://", "mongodb+srv://")):
        raise Refusal(f"{needed_by}: {key} in the Secret {namespace}/{name} must start with mongodb://")
    return uri


def _from_resource(state: OpsManagerState, ref: Ref, spec: Json, user_name: str, needed_by: str) -> str:
    hosts = ",".join(_hosts_of_resource(ref, spec))
    options: Json = {"connectTimeoutMS": 20000, "serverSelectionTimeoutMS": 20000}
    if spec.get("type") == "ReplicaSet":
        options["replicaSet"] = ref.name
    if dig(spec, "security", "tls", "enabled") or dig(spec, "security", "certsSecretPrefix"):
        options["ssl"] = "true"
    user_info = ""
    if dig(spec, "security", "authentication", "enabled"):
        login = _login(state, ref, spec, user_name, needed_by)
        user_info = f"{quote(login.user, safe='')}:{quote(login.password, safe='')}@"
        options["authMechanism"] = login.mechanism
        options["authSource"] = login.database
    return f"mongodb://{user_info}{hosts}/?{urlencode(sorted(options.items()))}"


def _hosts_of_resource(ref: Ref, spec: Json) -> list[str]:
    if spec.get("type") == "ShardedCluster":
        stateful_set = f"{ref.name}-mongos"
        count = spec.get("mongosCount")
        config = dig(spec, "mongos", "additionalMongodConfig")
    else:
        stateful_set = ref.name
        count = spec.get("members")
        config = dig(spec, "additionalMongodConfig")
    service = spec.get("service") or f"{ref.name}-svc"
    cluster_domain = spec.get("clusterDomain") or "cluster.local"
    domain = dig(spec, "externalAccess", "externalDomain") or f"{service}.{ref.namespace}.svc.{cluster_domain}"
    port = dig(config, "net", "port", default=27017)
    return [f"{stateful_set}-{ordinal}.{domain}:{port}" for ordinal in range(count or 1)]


def _login(state: OpsManagerState, ref: Ref, spec: Json, user_name: str, needed_by: str) -> _Login:
    modes = dig(spec, "security", "authentication", "modes", default=[])
    if not any(mode.startswith("SCRAM") for mode in modes):
        raise Refusal(f"{needed_by}: {ref} must allow SCRAM")
    user = dig(state.inputs.get("MongoDBUser", user_name, ref.namespace), "spec")
    if not user:
        missing = f"there is no MongoDBUser {ref.namespace}/{user_name}" if user_name else "mongodbUserRef is required"
        raise Refusal(f"{needed_by}: {ref} asks for a login, and {missing}")
    secret = user.get("passwordSecretKeyRef", {})
    key = secret.get("key") or "password"
    has_sha_256 = "SCRAM" in modes or "SCRAM-SHA-256" in modes
    return _Login(
        user=user.get("username", ""),
        password=state.inputs.text("Secret", secret.get("name", ""), key, needed_by, ref.namespace),
        mechanism="SCRAM-SHA-256" if has_sha_256 else "SCRAM-SHA-1",
        database=user.get("db") or "admin",
    )
