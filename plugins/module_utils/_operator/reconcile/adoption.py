"""What the annotation `daytwo.io/adopt` becomes.

The steps look for the mark on a Kubernetes object. A pool or an S3 user cannot bear one, so its cluster does.
"""

from __future__ import annotations

from typing import NamedTuple

from .._core.objects import Json, Ref, dig, digest
from .._engine.adoption_marks import MARK, marks_on, on_behalf_of
from .._engine.record import Record, record_ref
from .._kube.api_types import SECRET, ApiType
from .._kube.live import Live, unless_forbidden
from .annotations import Requests
from .catalog import SERVED

_CEPH_CLUSTER = SERVED["CephCluster"]
_STORAGE_CLASS = ApiType("storage.k8s.io/v1", "StorageClass", "storageclasses", namespaced=False)


class Adoption(NamedTuple):
    # The variable `adopt`.
    entries: list[str]
    # How to get the offer that is missing for what the resource names in Ceph.
    remedy: str = ""


def adoption_by(body: Json, record: Record, live: Live) -> Adoption:
    handles, ref, remedy = Requests(body).to_adopt, Ref.of(body), ""
    if ref.handle in handles and SERVED[ref.kind].is_in_ceph:
        remedy = _missing_offer(body, _cluster_namespace(body, record, live), live)
    if remedy:
        handles = [each for each in handles if each != ref.handle]
    return Adoption([*handles, on_behalf_of(body)] if handles else [], remedy)


def _missing_offer(body: Json, namespace: str, live: Live) -> str:
    """An offer is for this spec and no later one, which could name another pool."""
    offer = f"{Ref.of(body).handle}:{digest([body['metadata']['uid'], body.get('spec')])[:10]}"
    clusters = [owner for owner in Record.all_in(namespace, live) if owner.kind == _CEPH_CLUSTER.name]
    if not clusters:
        return f"apply a CephCluster in the namespace {namespace} first"
    cluster, its_record = clusters[0], record_ref(clusters[0])
    resource = unless_forbidden(lambda: live.get(_CEPH_CLUSTER.api, namespace, cluster.name))
    if offer in (*marks_on(resource), *marks_on(live.get(SECRET, namespace, its_record.name))):
        return ""
    return f"someone who may write {cluster} or the {its_record} must annotate that with {MARK}={offer}"


def _cluster_namespace(body: Json, record: Record, live: Live) -> str:
    """As the steps find it: what the record says comes first."""
    ref = Ref.of(body)
    if ref.kind == "CephObjectStoreUser":
        return str(dig(record.get("spec", body.get("spec")), "clusterNamespace") or ref.namespace)
    if ref.kind != "ObjectBucketClaim":
        return ref.namespace
    if binding := record.get("binding"):
        return str(binding["namespace"])
    storage_class = live.get(_STORAGE_CLASS, "", body["spec"]["storageClassName"])
    in_provisioner = dig(storage_class, "provisioner", default="").partition(".ceph.rook.io/bucket")[0]
    return str(dig(storage_class, "parameters", "objectStoreNamespace") or in_provisioner or ref.namespace)
