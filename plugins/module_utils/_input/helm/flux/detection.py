"""Whether a HelmRelease installs Rook's cluster chart."""

from __future__ import annotations

from collections.abc import Sequence

from ...._core.documents import Document, texts_in
from ...._core.objects import dig
from ...._kube.client import ApiError
from ...context import FLUX_RELEASES, FLUX_SOURCES, InputContext
from ...data_entries import from_base64
from ...lookup import find_all
from ..release import CHART, OPERATOR_CHART, VITAL_KEYS, chart_name, has_cluster_spec, text_has_cluster_spec
from .references import CHART_REF, CHART_TEMPLATE, find_in_cluster, ref_at, source_reference, values_references


def is_helm_release(document: Document) -> bool:
    return document.is_a("HelmRelease", FLUX_RELEASES)


def is_plainly_ours(release: Document, documents: Sequence[Document]) -> bool:
    """Whether the manifests alone show that the release installs Rook's cluster chart."""
    chart = _chart_in_manifests(release, documents)
    if chart in (CHART, OPERATOR_CHART):
        return chart == CHART
    if not chart and _looks_like_ours(release):
        return True
    # A mirror may rename the chart, so values that only this chart has count too.
    return has_cluster_spec(dig(release.body, "spec", "values")) or _takes_a_cluster_spec(release, documents)


def is_ours(release: Document, documents: Sequence[Document], context: InputContext) -> bool:
    """Whether the release installs Rook's cluster chart. It asks the cluster for a chartRef that no manifest has."""
    if is_plainly_ours(release, documents):
        return True
    ref = ref_at(release, CHART_REF)
    if not ref.name or find_all(documents, FLUX_SOURCES, ref):
        return False
    try:
        if source := find_in_cluster(FLUX_SOURCES, ref, release, context):
            return _chart_named_by(source) == CHART
        why = context.why_missing(str(ref))
    except ApiError as error:
        if error.status != 403:
            raise
        why = f"you may not read {ref}"
    if context.applies:
        text = f"{why}, so its chart is not known; the release is applied as an ordinary object"
        context.warn(release.problem(CHART_REF, text))
    return False


def _chart_in_manifests(release: Document, documents: Sequence[Document]) -> str:
    """The name of the release's chart, or "" if neither it nor a source among the manifests gives one."""
    if chart := chart_name(release.text(*CHART_TEMPLATE, "chart")):
        return chart
    group, ref = source_reference(release)
    sources = find_all(documents, group, ref)
    return _chart_named_by(sources[0]) if sources else ""


def _chart_named_by(source: Document) -> str:
    return chart_name(source.text("spec", "chart") or source.text("spec", "url"))


def _looks_like_ours(release: Document) -> bool:
    if CHART in (release.text("metadata", "name"), release.text(*CHART_REF, "name")):
        return True
    return any(dig(release.body, "spec", "values", key) is not None for key in VITAL_KEYS)


def _takes_a_cluster_spec(release: Document, documents: Sequence[Document]) -> bool:
    """Whether a manifest that valuesFrom names has values with cephClusterSpec."""
    for group, ref in values_references(release):
        for holder in find_all(documents, group, ref):
            for _path, text in texts_in(holder.body):
                if text_has_cluster_spec(from_base64(text) or text):
                    return True
    return False
