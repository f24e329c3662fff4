"""Which ordinary objects `delete` keeps, because a key or data would go with them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._core.objects import Json, Ref, decoded, dig, uid_of
from .._engine.record import PART as RECORD
from .._kube.api_types import CLAIM, SECRET, ApiType
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import KEYS, PART_LABEL, part_of
from .._kube.secret_makers import MAKERS

# Not even with consent.
NEVER_DELETED = ("Namespace", "CustomResourceDefinition", "PersistentVolumeClaim", "PersistentVolume")
# Deleting one of these has its controller delete data, or all that it has installed.
_HOLD_DATA = {
    "elasticsearch.k8s.elastic.co": ("Elasticsearch",),
    "logging.openshift.io": ("Elasticsearch",),
    "kafka.strimzi.io": ("Kafka", "KafkaNodePool", "KafkaTopic"),
    "mongodb.com": ("MongoDB", "MongoDBMultiCluster"),
    "mongodbcommunity.mongodb.com": ("MongoDBCommunity",),
    "postgresql.cnpg.io": ("Cluster",),
    "snapshot.storage.k8s.io": ("VolumeSnapshot", "VolumeSnapshotContent"),
    "objectbucket.io": ("ObjectBucket",),
    "lvm.topolvm.io": ("LVMCluster",),
    "helm.toolkit.fluxcd.io": ("HelmRelease",),
    "kustomize.toolkit.fluxcd.io": ("Kustomization",),
    "argoproj.io": ("ApplicationSet",),
    "project.openshift.io": ("Project",),
}
_ASKS_FOR_STORAGE = re.compile(r"volumeClaim|storageClass|^storage$|^persistence$", re.IGNORECASE)
# Kubernetes fills such a Secret itself, and would again.
_TOKEN_TYPE = "kubernetes.io/service-account-token"
_LONGEST_CHAIN_OF_OWNERS = 5


def is_custom(body: Json) -> bool:
    group = body["apiVersion"].rpartition("/")[0]
    return "." in group and not group.endswith(".k8s.io")


def data_at_stake(existing: Json, live: Live) -> str:
    """Why data may go with it, as a clause. Empty if nothing shows that."""
    if existing["kind"] in _HOLD_DATA.get(existing["apiVersion"].rpartition("/")[0], ()):
        return "its controller would delete the data that it holds"
    if dig(existing, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
        return "its claims would go with it"
    if is_custom(existing) and existing["kind"] not in MAKERS:
        if any(map(_ASKS_FOR_STORAGE.search, _field_names(existing.get("spec")))):
            return "it asks for storage, which its controller may delete with it"
        if finalizers := existing["metadata"].get("finalizers"):
            return f"its finalizer {finalizers[0]} may delete data with it"
    return _dependants_at_stake(existing, live)


def key_at_stake(existing: Json, wanted: Json, live: Live, namespaces_with_data: set[str], gone: frozenset[str]) -> str:
    """The same for a Secret, and for an object whose Secret goes with it. `gone` is what a plan has deleted."""
    if existing["kind"] != "Secret" and not (is_custom(existing) and existing["kind"] in MAKERS):
        return ""
    namespace = Ref.of(existing).namespace
    if part_of(existing) in (KEYS, RECORD):
        return "it holds the keys or the record of a resource"
    staying = unless_forbidden(lambda: _claims_and_keys_in(namespace, live))
    if staying is None:
        return "this user may not list the namespace's claims and keys, and data may need it"
    if any(uid_of(each) not in gone for each in staying) or namespace in namespaces_with_data:
        return "data that stays in the namespace may need it"
    if existing["kind"] == "Secret" and existing.get("type") != _TOKEN_TYPE:
        given = decoded(wanted)
        if only_there := sorted(key for key, value in decoded(existing).items() if given.get(key) != value):
            return f"the manifests do not have what it holds under {', '.join(only_there)}"
    return ""


def _claims_and_keys_in(namespace: str, live: Live) -> list[Json]:
    keys = live.items(SECRET, namespace, f"{PART_LABEL}={KEYS}", metadata_only=True)
    return [*keys, *live.items(CLAIM, namespace, metadata_only=True)]


def _field_names(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _field_names(item)


def _dependants_at_stake(existing: Json, live: Live) -> str:
    """The garbage collector takes what an object owns, and what that owns."""
    namespace = Ref.of(existing).namespace
    if not is_custom(existing) and not _may_own_claims(existing, live):
        return ""
    # The Secret of an ExternalSecret or the like is judged as a Secret is.
    apis = (CLAIM, SECRET) if is_custom(existing) and existing["kind"] not in MAKERS else (CLAIM,)
    for api in apis:
        owned = _by_owner(api, namespace, live)
        if owned is None:
            return f"this user may not read who owns the {api.plural}, and some may go with it"
        if dependant := owned.get(existing["metadata"]["uid"]):
            return f"{dependant} would go with it"
    return ""


def _may_own_claims(existing: Json, live: Live) -> bool:
    """Kubernetes gives claims to none of its own kinds but a StatefulSet, so the others need no right to look."""
    namespace = Ref.of(existing).namespace
    if not namespace:
        return False
    return existing["kind"] == "StatefulSet" or _by_owner(CLAIM, namespace, live) is not None


def _by_owner(api: ApiType, namespace: str, live: Live) -> dict[str, Ref] | None:
    """From the uid of each owner, however remote, to one of its objects. None if that may not be read."""

    def read() -> dict[str, Ref]:
        dependants = live.items(api, namespace, metadata_only=True)
        return {uid: Ref.of(body) for body in dependants for uid in _owners(body, live)}

    return live.once(("by owner", api, namespace), lambda: unless_forbidden(read))


def _owners(body: Json, live: Live, steps_left: int = _LONGEST_CHAIN_OF_OWNERS) -> Iterator[str]:
    """Their uids. A pod's own claim is scratch space, and lives no longer than the pod anyway."""
    for reference in dig(body, "metadata", "ownerReferences", default=()):
        if reference["kind"] == "Pod":
            continue
        yield reference["uid"]
        api = live.client.served(reference["apiVersion"]).get(reference["kind"])
        if api and steps_left and (owner := live.get(api, Ref.of(body).namespace, reference["name"])):
            yield from _owners(owner, live, steps_left - 1)
