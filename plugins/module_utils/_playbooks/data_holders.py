"""Which ordinary objects `delete` keeps, because a key or data would go with them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from .._core.objects import Json, Ref, decoded, dig, uid_of
from .._engine import pod_needs
from .._engine.record import PART as RECORD
from .._kube.api_types import CLAIM, DAEMON_SET, DEPLOYMENT, SECRET, STATEFUL_SET, ApiType
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import KEYS, KIND_LABEL, ORDINARY, PART_LABEL, owner_of, part_of
from .._kube.secret_makers import MAKERS
from .._kube.workloads import is_terminating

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


def _api_group(body: Json) -> str:
    return str(body["apiVersion"].rpartition("/")[0])


def _is_custom(body: Json) -> bool:
    group = _api_group(body)
    return "." in group and not group.endswith(".k8s.io")


def _makes_a_secret(body: Json) -> bool:
    """Whether it is an ExternalSecret or the like. That is judged as its Secret would be."""
    return _is_custom(body) and body["kind"] in MAKERS


def _has_unknown_controller(body: Json) -> bool:
    """Whether it is a custom resource whose controller we know nothing about."""
    return _is_custom(body) and not _makes_a_secret(body)


def data_at_stake(existing: Json, live: Live) -> str:
    """Says why data may go with the object, as a clause. Empty if nothing shows that."""
    if existing["kind"] in _HOLD_DATA.get(_api_group(existing), ()):
        return "its controller would delete the data that it holds"
    if dig(existing, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete":
        return "its claims would go with it"
    if _has_unknown_controller(existing):
        if any(_ASKS_FOR_STORAGE.search(name) for name in _field_names(existing.get("spec"))):
            return "it asks for storage, which its controller may delete with it"
        if finalizers := existing["metadata"].get("finalizers"):
            return f"its finalizer {finalizers[0]} may delete data with it"
    return _dependants_at_stake(existing, live)


def daemons_at_stake(existing: Json, live: Live, gone: frozenset[str]) -> str:
    """Says which workload of a resource could start no pod without this object. Empty if none."""
    if existing["kind"] not in pod_needs.KINDS:
        return ""
    needed = Ref.of(existing)
    for api in (DEPLOYMENT, STATEFUL_SET, DAEMON_SET):
        workloads = unless_forbidden(partial(live.items, api, needed.namespace, KIND_LABEL)) or []
        for workload in workloads:
            is_of_a_resource = owner_of(workload).kind not in (None, ORDINARY) and not is_terminating(workload)
            if is_of_a_resource and pod_needs.still_needs(workload, needed, gone):
                return f"{Ref.of(workload)} could start no pod without it"
    return ""


def key_at_stake(existing: Json, wanted: Json, live: Live, namespaces_with_data: set[str], gone: frozenset[str]) -> str:
    """Says why a Secret, or an object whose Secret goes with it, may still be needed. Empty if nothing shows that.

    `gone` is what the earlier steps of a plan would have deleted.
    """
    if existing["kind"] != "Secret" and not _makes_a_secret(existing):
        return ""
    if part_of(existing) in (KEYS, RECORD):
        return "it holds the keys or the record of a resource"
    namespace = Ref.of(existing).namespace
    claims_and_keys = unless_forbidden(lambda: _claims_and_keys_in(namespace, live))
    if claims_and_keys is None:
        return "this user may not list the namespace's claims and keys, and data may need it"
    if any(uid_of(body) not in gone for body in claims_and_keys) or namespace in namespaces_with_data:
        return "data that stays in the namespace may need it"
    if keys := _keys_only_in_the_cluster(existing, wanted):
        return f"the manifests do not have what it holds under {', '.join(keys)}"
    return ""


def _keys_only_in_the_cluster(existing: Json, wanted: Json) -> list[str]:
    """Returns the keys of a Secret whose values applying the manifests again would not bring back."""
    if existing["kind"] != "Secret" or existing.get("type") == _TOKEN_TYPE:
        return []
    given = decoded(wanted)
    return sorted(key for key, value in decoded(existing).items() if given.get(key) != value)


def _claims_and_keys_in(namespace: str, live: Live) -> list[Json]:
    keys = live.items(SECRET, namespace, f"{PART_LABEL}={KEYS}", metadata_only=True)
    return [*keys, *live.items(CLAIM, namespace, metadata_only=True)]


def _field_names(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield name
            yield from _field_names(item)
    elif isinstance(value, list):
        for item in value:
            yield from _field_names(item)


def _dependants_at_stake(existing: Json, live: Live) -> str:
    """Says which claim or Secret the garbage collector would take: it takes what an object owns, and what that owns."""
    namespace = Ref.of(existing).namespace
    if not _is_custom(existing) and not _may_own_claims(existing, live):
        return ""
    apis = (CLAIM, SECRET) if _has_unknown_controller(existing) else (CLAIM,)
    for api in apis:
        owned = _by_owner(api, namespace, live)
        if owned is None:
            return f"this user may not read who owns the {api.plural}, and some may go with it"
        if dependant := owned.get(existing["metadata"]["uid"]):
            return f"{dependant} would go with it"
    return ""


def _may_own_claims(existing: Json, live: Live) -> bool:
    """Whether to look for the claims of an object of one of Kubernetes' own kinds.

    Kubernetes gives claims to none of those but a StatefulSet, so for the others a lack of the right to look is no bar.
    """
    namespace = Ref.of(existing).namespace
    if not namespace:
        return False
    return existing["kind"] == "StatefulSet" or _by_owner(CLAIM, namespace, live) is not None


def _by_owner(api: ApiType, namespace: str, live: Live) -> dict[str, Ref] | None:
    """Maps the uid of each owner, however remote, to one of its objects. None if that may not be read."""

    def read() -> dict[str, Ref]:
        dependants = live.items(api, namespace, metadata_only=True)
        return {uid: Ref.of(body) for body in dependants for uid in _owners(body, live)}

    return live.once(("by owner", api, namespace), lambda: unless_forbidden(read))


def _owners(body: Json, live: Live, steps_left: int = _LONGEST_CHAIN_OF_OWNERS) -> Iterator[str]:
    """Yields the uids of an object's owners, and of theirs."""
    for reference in dig(body, "metadata", "ownerReferences", default=()):
        if reference["kind"] == "Pod":  # a pod's own claim is scratch space, and lives no longer than the pod anyway
            continue
        yield reference["uid"]
        api = live.client.served(reference["apiVersion"]).get(reference["kind"])
        if not api or not steps_left:
            continue
        if owner := live.get(api, Ref.of(body).namespace, reference["name"]):
            yield from _owners(owner, live, steps_left - 1)
