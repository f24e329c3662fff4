"""A custom resource as the manifest that the steps are given."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..._core.documents import Document
from ..._core.errors import InvalidInput
from ..._core.objects import FieldPath, Json, Ref, labels_of
from ..._core.resources import Manifests, sort_documents
from ..._engine.context import Context
from ..._kinds import KINDS
from .acceptance import spec_of


def as_manifest(body: Json) -> Json:
    ref = Ref.of(body)
    metadata = {"name": ref.name, "namespace": ref.namespace, "labels": labels_of(body)}
    return {"apiVersion": body["apiVersion"], "kind": ref.kind, "metadata": metadata, "spec": spec_of(body)}


def checked_manifests(body: Json, context: Context) -> Manifests:
    ref = Ref.of(body)
    document = Document(as_manifest(body), str(ref))
    manifests = sort_documents([document], KINDS, lambda: ref.namespace, context.check_specs)
    if path := next(_foreign_references(spec_of(body), ref.namespace, ("spec",)), None):
        raise InvalidInput(document.problem(path, "must be the resource's own: the operator reads no other's Secrets"))
    return manifests


def _foreign_references(value: Any, namespace: str, path: FieldPath) -> Iterator[FieldPath]:
    """Finds the references that name another namespace. A reference is a field whose name ends in Ref."""
    if isinstance(value, dict):
        is_reference = str(path[-1]).endswith("Ref")
        if is_reference and value.get("namespace") not in (None, "", namespace):
            yield (*path, "namespace")
        for key, item in value.items():
            yield from _foreign_references(item, namespace, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _foreign_references(item, namespace, (*path, index))
