"""Whether a resource is in the hands of our operator, which would undo what a playbook does to it."""

from __future__ import annotations

from .._core.errors import Refusal
from .._core.objects import Json, Ref, dig
from .._engine.kind_rows import OPERATORS_FINALIZER
from .._kube.client import Client
from .._kube.live import unless_forbidden


def is_held_by_the_operator(manifest: Json, client: Client) -> bool:
    ref = Ref.of(manifest)
    api = client.served(manifest["apiVersion"]).get(ref.kind)
    if not api:
        return False
    custom_resource = unless_forbidden(lambda: client.get(api, ref.namespace, ref.name) or {})
    if custom_resource is None:
        raise Refusal(f"this user may not get {api.plural}, so it is unknown whether the operator holds {ref}")
    return OPERATORS_FINALIZER in dig(custom_resource, "metadata", "finalizers", default=())
