"""Rook's own kinds, and reading its resources and the objects that they own."""

from __future__ import annotations

from collections.abc import Iterable

from ..._core.objects import Json, Ref, dig, group_of, labels_of, present
from ..._kube import api_types as api
from ..._kube.api_types import ApiType
from ..._kube.live import Live
from .. import names
from ..cluster_wide.monitoring import RULES, SERVICE_MONITOR

VERSIONS = ("ceph.rook.io/v1", "objectbucket.io/v1alpha1")
GROUPS = tuple(group_of(version) for version in VERSIONS)
CLUSTER = ApiType(VERSIONS[0], names.KIND, "cephclusters")
OBJECT_BUCKET = ApiType(VERSIONS[1], "ObjectBucket", "objectbuckets", namespaced=False)
BUCKET_PROVISIONER = ".ceph.rook.io/bucket"

_CHILD_TYPES = (
    *(api.DEPLOYMENT, api.DAEMON_SET, api.JOB, api.CRON_JOB, api.DISRUPTION_BUDGET),
    *(api.SERVICE, api.SECRET, api.CONFIG_MAP, api.CLAIM),
    ApiType("discovery.k8s.io/v1", "EndpointSlice", "endpointslices"),
    *(SERVICE_MONITOR, RULES),
)


def read_resources(live: Live) -> list[Json]:
    """Every resource of Rook's kinds, in all namespaces."""
    served = [kind for version in VERSIONS for kind in live.client.served(version, fresh=True).values()]
    return [body for kind in served for body in live.items(kind)]


def read_objects_in(namespace: str, live: Live) -> dict[Ref, Json]:
    """Everything in the namespace that is of a kind which Rook makes."""
    served = [kind for kind in _CHILD_TYPES if live.serves(kind)]
    return {Ref.of(body): body for kind in served for body in live.items(kind, namespace)}


def read_credentials(resources: Iterable[Json], live: Live) -> dict[Ref, Json]:
    """The Secrets and ConfigMaps that Rook has written for these resources, in whichever namespace."""
    types = {"Secret": api.SECRET, "ConfigMap": api.CONFIG_MAP}
    refs = [ref for body in resources for ref in credentials_of(body)]
    found = {ref: live.get(types[ref.kind], ref.namespace, ref.name) for ref in refs}
    return {ref: body for ref, body in found.items() if body}


def credentials_of(resource: Json) -> list[Ref]:
    kind, namespace, name = Ref.of(resource)
    if kind == names.BUCKET_CLAIM:
        return [Ref("Secret", namespace, name), Ref("ConfigMap", namespace, name)]
    if kind == names.OBJECT_USER:
        return [Ref("Secret", namespace, f"rook-ceph-object-user-{dig(resource, 'spec', 'store')}-{name}")]
    if kind == names.CLIENT:
        return [Ref("Secret", namespace, dig(resource, "spec", "secretName") or f"rook-ceph-client-{name}")]
    return []


def of_cluster(namespace: str, resources: list[Json], classes: Iterable[Json]) -> list[Json]:
    """Those of the resources that belong to the cluster in this namespace."""
    own_classes = {Ref.of(body).name for body in classes if is_bucket_class_of(namespace, body)}
    buckets = {Ref.of(body).name for body in resources if _is_bucket_in(namespace, body)}
    return [body for body in resources if _belongs_to(namespace, body, own_classes, buckets)]


def _is_bucket_in(namespace: str, resource: Json) -> bool:
    return bool(dig(resource, "spec", "additionalState", "objectStoreNamespace") == namespace)


def _belongs_to(namespace: str, resource: Json, bucket_classes: set[str], buckets: set[str]) -> bool:
    spec = resource.get("spec", {})
    if resource["apiVersion"] == OBJECT_BUCKET.api_version:
        # The bucket's own note outlives its StorageClass.
        is_noted = _is_bucket_in(namespace, resource) or spec.get("objectBucketName") in buckets
        return is_noted or spec.get("storageClassName") in bucket_classes
    named = spec.get("clusterNamespace") or spec.get("objectStoreNamespace")
    return bool((named or Ref.of(resource).namespace) == namespace)


def is_bucket_class_of(namespace: str, storage_class: Json) -> bool:
    prefix, is_rooks, _rest = storage_class["provisioner"].partition(BUCKET_PROVISIONER)
    return bool(is_rooks) and dig(storage_class, "parameters", "objectStoreNamespace", default=prefix) == namespace


def is_our_operators(definition: Json) -> bool:
    """Whether a CRD is that of our own operator, whose kinds have the names of Rook's."""
    return labels_of(definition).get("app.kubernetes.io/part-of") == "daytwo-operator"


def as_manifest(ref: Ref, spec: Json) -> Json:
    version = OBJECT_BUCKET.api_version if ref.kind == names.BUCKET_CLAIM else CLUSTER.api_version
    return {
        "apiVersion": version,
        "kind": ref.kind,
        "metadata": {"name": ref.name, "namespace": ref.namespace},
        "spec": spec,
    }


def owners_of(body: Json) -> list[Json]:
    return list(dig(body, "metadata", "ownerReferences", default=()))


def finalizers_of(body: Json) -> list[str]:
    return list(dig(body, "metadata", "finalizers", default=()))


def is_rooks_finalizer(finalizer: str) -> bool:
    return finalizer.partition("/")[0].endswith(GROUPS)


def portable(body: Json) -> Json:
    """The object without what the API server has added, so that it can be created again. Its status stays."""
    metadata = {key: body["metadata"].get(key) for key in ("name", "namespace", "labels", "annotations")}
    return {**body, "metadata": present(metadata)}
