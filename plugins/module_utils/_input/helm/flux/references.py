"""The objects that a HelmRelease names: the source of its chart, and the holders of its values."""

from __future__ import annotations

from typing import NamedTuple

from ...._core.documents import Document
from ...._core.objects import FieldPath, Ref, dig
from ...context import FLUX_SOURCES, InputContext

CHART_REF: FieldPath = ("spec", "chartRef")
CHART_TEMPLATE: FieldPath = ("spec", "chart", "spec")


class Reference(NamedTuple):
    group: str
    ref: Ref


def references_of(release: Document) -> list[Reference]:
    return [source_reference(release), *values_references(release)]


def source_reference(release: Document) -> Reference:
    path = CHART_REF if has_chart_ref(release) else (*CHART_TEMPLATE, "sourceRef")
    return Reference(FLUX_SOURCES, ref_at(release, path))


def values_references(release: Document) -> list[Reference]:
    values_from = dig(release.body, "spec", "valuesFrom")
    if not isinstance(values_from, list):
        return []
    return [Reference("", ref_at(release, ("spec", "valuesFrom", index))) for index in range(len(values_from))]


def has_chart_ref(release: Document) -> bool:
    return bool(dig(release.body, "spec", "chartRef"))


def ref_at(document: Document, path: FieldPath) -> Ref:
    """The object that a field names. Unless the field says otherwise, it is in the document's own namespace."""
    namespace = document.text(*path, "namespace") or document.text("metadata", "namespace")
    return Ref(document.text(*path, "kind"), namespace, document.text(*path, "name"))


def find_in_cluster(group: str, ref: Ref, release: Document, context: InputContext) -> Document | None:
    if not context.client:
        return None
    namespace = ref.namespace or release.text("metadata", "namespace") or context.default_namespace()
    return context.in_cluster(group, ref._replace(namespace=namespace))
