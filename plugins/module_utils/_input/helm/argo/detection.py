"""Which sources of an Application install Rook's cluster chart."""

from __future__ import annotations

from pathlib import Path

from ...._core.documents import Document, value_at
from ...._core.files.checkout import find_near
from ...._core.objects import FieldPath, dig
from ...context import ARGO
from ..chart import is_or_wraps_the_chart
from ..release import CHART, OPERATOR_CHART, chart_name, has_cluster_spec, text_has_cluster_spec


def all_sources(application: Document) -> list[FieldPath]:
    """The field of each source. Where both `sources` and `source` are given, Argo CD ignores `source`."""
    sources = dig(application.body, "spec", "sources")
    if sources and isinstance(sources, list):
        return [("spec", "sources", index) for index in range(len(sources))]
    return [("spec", "source")]


def our_sources(document: Document) -> list[FieldPath]:
    """The field of each source that installs Rook's cluster chart. Only an Application has any."""
    if not document.is_a("Application", ARGO):
        return []
    return [source for source in all_sources(document) if _is_ours(document, source)]


def _is_ours(application: Document, source: FieldPath) -> bool:
    chart = _chart_named_by(application, source)
    if chart in (CHART, OPERATOR_CHART):
        return chart == CHART
    folder = application.text(*source, "path")
    if local_chart := _chart_at(application, folder):
        return is_or_wraps_the_chart(local_chart)
    if folder.rstrip("/").endswith(f"charts/{CHART}"):
        return True
    helm = value_at(application.body, (*source, "helm"))
    if chart_name(folder) == CHART and isinstance(helm, dict):
        return True
    values_text = application.text(*source, "helm", "values")
    return has_cluster_spec(dig(helm, "valuesObject")) or text_has_cluster_spec(values_text)


def _chart_named_by(application: Document, source: FieldPath) -> str:
    if chart := application.text(*source, "chart"):
        return chart_name(chart)
    url = application.text(*source, "repoURL")
    return chart_name(url) if url.startswith("oci://") else ""


def chart_in_checkout(application: Document, source: FieldPath) -> Path | None:
    """The folder of the source's chart, if that is kept in the same repository as the Application."""
    if application.text(*source, "chart"):
        return None
    return _chart_at(application, application.text(*source, "path"))


def _chart_at(application: Document, path: str) -> Path | None:
    folder = find_near(application.file, path) if path else None
    return folder if folder and (folder / "Chart.yaml").is_file() else None
