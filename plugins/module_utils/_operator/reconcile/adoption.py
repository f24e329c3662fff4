"""What the annotation `daytwo.io/adopt` becomes.

The steps look for the mark on a Kubernetes object. A pool or an S3 user cannot bear one, so its cluster does.
"""

from __future__ import annotations

from typing import NamedTuple

from ..._ceph.record.service import ServiceRecord
from ..._core.objects import Json, Ref, dig, digest
from ..._engine.adoption_marks import MARK, marks_on, on_behalf_of
from ..._engine.record import Record, record_ref
from ..._kube.api_types import SECRET, STORAGE_CLASS
from ..._kube.live import Live, unless_forbidden
from ..catalog import SERVED
from .annotations import Requests

_CEPH_CLUSTER = SERVED["CephCluster"]


class Adoption(NamedTuple):
    # The variable `adopt`.
    entries: list[str]
    # How to get the offer that is missing for what the resource names in Ceph.
    remedy: str = ""


def adoption_by(body: Json, record: Record, live: Live) -> Adoption:
    """Works out what the steps may adopt for this resource."""
    ref = Ref.of(body)
    handles = Requests(body).to_adopt
    remedy = ""
    if ref.handle in handles and SERVED[ref.kind].is_in_ceph:
        remedy = _how_to_get_an_offer(body, _cluster_namespace(body, record, live), live)
    if remedy:
        handles = [handle for handle in handles if handle != ref.handle]
    if not handles:
        return Adoption([], remedy)
    return Adoption([*handles, on_behalf_of(body)], remedy)


def _how_to_get_an_offer(body: Json, namespace: str, live: Live) -> str:
    """Says how to have the cluster offer what the resource names in Ceph. Empty if it does so already."""
    # An offer is for this spec and no later one, which could name another pool.
    this_spec = digest([body["metadata"]["uid"], body.get("spec")])[:10]
    offer = f"{Ref.of(body).handle}:{this_spec}"
    clusters = [owner for owner in Record.all_in(namespace, live) if owner.kind == _CEPH_CLUSTER.name]
    if not clusters:
        return f"apply a CephCluster in the namespace {namespace} first"
    cluster = clusters[0]
    its_record = record_ref(cluster)
    cluster_resource = unless_forbidden(lambda: live.get(_CEPH_CLUSTER.api, namespace, cluster.name))
    record_secret = live.get(SECRET, namespace, its_record.name)
    if offer in marks_on(cluster_resource) or offer in marks_on(record_secret):
        return ""
    return f"someone who may write {cluster} or the {its_record} must annotate that with {MARK}={offer}"


def _cluster_namespace(body: Json, record: Record, live: Live) -> str:
    """Finds the namespace of the resource's CephCluster as the steps do: what the record says comes first."""
    ref = Ref.of(body)
    if ref.kind == "CephObjectStoreUser":
        spec = record.spec if record.is_accepted else body.get("spec")
        return str(dig(spec, "clusterNamespace") or ref.namespace)
    if ref.kind != "ObjectBucketClaim":
        return ref.namespace
    if binding := ServiceRecord.of(record).binding:
        return binding.namespace
    storage_class = live.get(STORAGE_CLASS, "", body["spec"]["storageClassName"])
    in_parameters = dig(storage_class, "parameters", "objectStoreNamespace")
    in_provisioner = dig(storage_class, "provisioner", default="").partition(".ceph.rook.io/bucket")[0]
    return str(in_parameters or in_provisioner or ref.namespace)
