"""Noticing `kubectl delete --cascade=orphan`.

The finalizer `orphan` is gone again within moments, long before a playbook starts. What lasts is its effect: the
garbage collector takes the owner reference off every dependant. So each resource has one dependant, an empty Lease.
"""

from __future__ import annotations

from ..._core.objects import Json, Ref, dig, merged
from ..._kube.api_types import LEASE
from ..._kube.client import Client
from ..._kube.live import Live
from ..catalog import NAME
from .annotations import RELEASE


def _dependant_name(body: Json) -> str:
    return f"daytwo-dependant-{body['metadata']['uid']}"


def _dependant(body: Json, client: Client) -> Json | None:
    return client.get(LEASE, Ref.of(body).namespace, _dependant_name(body))


def _is_orphan(dependant: Json | None) -> bool:
    return bool(dependant) and not dig(dependant, "metadata", "ownerReferences")


def is_among_those_with_a_dependant(body: Json, live: Live) -> bool:
    """One listing answers this for all resources of a namespace."""
    namespace = Ref.of(body).namespace

    def names_of_leases() -> set[str]:
        return {Ref.of(lease).name for lease in live.items(LEASE, namespace, metadata_only=True)}

    return _dependant_name(body) in live.once(("names of leases", namespace), names_of_leases)


def ensure_dependant(body: Json, client: Client) -> bool:
    """Creates the resource's dependant if it has none, and answers whether it did."""
    if _dependant(body, client):
        return False
    ref = Ref.of(body)
    owner = {"apiVersion": body["apiVersion"], "kind": ref.kind, "name": ref.name, "uid": body["metadata"]["uid"]}
    lease = LEASE.build(ref.namespace, _dependant_name(body))
    client.create(merged(lease, {"metadata": {"ownerReferences": [owner]}}))
    return True


def is_orphaning(body: Json, client: Client) -> bool:
    """Whether the resource is being deleted with `--cascade=orphan`.

    `body` was read first, and the collector takes the finalizer off last, so one of the two shows it.
    """
    return "orphan" in body["metadata"].get("finalizers", ()) or _is_orphan(_dependant(body, client))


def drop_dependant(body: Json, client: Client) -> None:
    """Deletes the orphaned dependant, which nothing else would.

    The resource is first annotated as released, so that the request survives if this run ends here.
    """
    client.patch(body, {"metadata": {"uid": body["metadata"]["uid"], "annotations": {RELEASE: "true"}}}, NAME)
    if dependant := _dependant(body, client):
        client.delete(dependant)
