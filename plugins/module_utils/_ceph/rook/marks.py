"""The metadata by which an object changes hands.

What a take-over removes from an object is kept in an annotation of that object, in the same write. So a hand-back can
undo exactly as much as was done.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence

from ..._core.objects import Json, Ref, annotation, dig, merged, uid_of
from ..._engine.safety import holds
from ..._kube import drift
from ..._kube.ownership import KIND_LABEL, NAME_LABEL, PART_LABEL, fields_as_ours, owner_labels
from . import api

UNDER_ROOK = "daytwo.io/under-rook"
# Our next write drops whatever Rook had set in these and we do not want. Never a Secret: its keys would go.
_REWRITTEN_KINDS = ("Deployment", "Service", "PodDisruptionBudget", "ServiceMonitor")


def is_owned_by(body: Json, owner_uids: Collection[str]) -> bool:
    return any(owner["uid"] in owner_uids for owner in api.owners_of(body))


def disowned(body: Json, owner_uids: Collection[str]) -> Json:
    """The patch of its metadata that frees an object from these owners, and from Rook's finalizers."""
    owners = api.owners_of(body)
    finalizers = api.finalizers_of(body)
    earlier = _as_under_rook(body)
    under_rook = {
        "owners": [owner for owner in owners if owner["uid"] in owner_uids] or earlier["owners"],
        "finalizers": [name for name in finalizers if api.is_rooks_finalizer(name)] or earlier["finalizers"],
    }
    return {
        "ownerReferences": [owner for owner in owners if owner["uid"] not in owner_uids] or None,
        "finalizers": [name for name in finalizers if not api.is_rooks_finalizer(name)] or None,
        "annotations": {UNDER_ROOK: json.dumps(under_rook)},
    }


def adopted(body: Json, owner_uids: Collection[str], owner: Ref, part: str, is_vital: bool) -> Json:
    """The patch of its metadata that makes an object ours."""
    metadata = merged(disowned(body, owner_uids), {"labels": owner_labels(owner, part)})
    if is_vital and not holds.is_held(body) and "deletionTimestamp" not in body["metadata"]:
        metadata["finalizers"] = [*(metadata["finalizers"] or ()), holds.FINALIZER]
    if body["kind"] in _REWRITTEN_KINDS:
        metadata["managedFields"] = fields_as_ours(body, _shapes_the_object)
    return metadata


def _shapes_the_object(entry: Json) -> bool:
    """Whether a manager has set the selector or a part of the pod. One that has only added a label has not."""
    return bool({"f:selector", "f:template"} & dig(entry, "fieldsV1", "f:spec", default={}).keys())


def reference_to(resource: Json) -> Json:
    """The owner reference that Rook puts on what it makes for one of its resources."""
    kind, _namespace, name = Ref.of(resource)
    whose = {"apiVersion": resource["apiVersion"], "kind": kind, "name": name, "uid": uid_of(resource)}
    return {**whose, "controller": True, "blockOwnerDeletion": True}


def released(body: Json, resources: Mapping[Ref, Json], rooks_finalizers: Sequence[str] = ()) -> Json:
    """The patch of its metadata that makes an object Rook's. `resources` are its possible owners."""
    under_rook = _as_under_rook(body)
    owners = api.owners_of(body)
    for owner in under_rook["owners"]:
        # A resource that was made again has a new uid. With the old one, Kubernetes would collect the object.
        resource = resources.get(Ref(owner["kind"], Ref.of(body).namespace, owner["name"]))
        if resource and not owners:
            owners = [{**owner, "uid": uid_of(resource)}]
    finalizers = [name for name in api.finalizers_of(body) if name != holds.FINALIZER]
    if "deletionTimestamp" in body["metadata"]:  # it takes no new finalizer, and would be gone without ours
        finalizers = api.finalizers_of(body)
    elif owners or rooks_finalizers:
        finalizers = list(dict.fromkeys([*finalizers, *under_rook["finalizers"], *rooks_finalizers]))
    return {
        "ownerReferences": owners or None,
        "finalizers": finalizers or None,
        "labels": dict.fromkeys((KIND_LABEL, NAME_LABEL, PART_LABEL)),
        "annotations": dict.fromkeys((UNDER_ROOK, drift.APPLIED)),
    }


def _as_under_rook(body: Json) -> Json:
    return dict(json.loads(annotation(body, UNDER_ROOK) or '{"owners": [], "finalizers": []}'))
