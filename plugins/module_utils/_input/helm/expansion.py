"""Finding the releases of Rook's cluster chart among the manifests, and putting what they render in their place."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._core.documents import Document, texts_in
from ..._core.errors import InvalidInput
from ..._core.objects import Json
from ..._core.sources import is_text, plain_value
from ..handover import Scopes
from ..surroundings import Surroundings, all_among
from ..variables import Variables
from . import argo, fields, flux
from .release import CHART, ChartSource, Release, chart_name
from .rendering import render
from .values import Origin, ValuesReader

_OPTION = "ceph_chart_values"
# Other ways to have a controller install a chart.
_OTHER_INSTALLERS = ("ApplicationSet", "HelmChart", "HelmRelease", "HelmChartProxy", "Bundle", "ResourceSet")


@dataclass(frozen=True)
class Expansion:
    rendered: list[Document]
    # Without the releases, and without what only fed them.
    others: list[Document]
    values_files: set[Path]


def has_values(params: Json) -> bool:
    """An empty mapping asks for the chart's defaults."""
    return params.get(_OPTION) not in (None, "", [])


def is_plainly_a_release(document: Document, documents: Sequence[Document]) -> bool:
    if flux.is_helm_release(document):
        return flux.is_plainly_ours(document, documents)
    return bool(argo.our_sources(document))


def render_all(documents: list[Document], params: Json, scopes: Scopes, around: Surroundings) -> Expansion:
    ours = [
        each
        for each in documents
        if (flux.is_ours(each, documents, around) if flux.is_helm_release(each) else argo.our_sources(each))
    ]
    reader = ValuesReader(scopes.of(ours[0]) if ours else Variables(scopes.own), around)
    given = list(_given_values(params[_OPTION], _OPTION, reader)) if has_values(params) else []
    releases: list[Release] = []
    for document in ours:
        if flux.is_helm_release(document):
            flux_reader = flux.FluxReader(document, documents, scopes.of(document), around)
            releases.append(flux_reader.release(needs_source=not params.get("ceph_chart")))
        else:
            releases += argo.ArgoReader(document, scopes.of(document), around).releases(given)
    if has_values(params):
        releases = [_with_values(releases, given, reader, around)]

    rendered = [each for release in releases for each in render(release, params, around)]
    files = reader.files.union(*(release.reader.files for release in releases))
    others = [
        each for each in documents if not _is_among(each, ours) and not (each.file and each.file.resolve() in files)
    ]
    inputs = [each for release in releases for each in release.inputs]
    still_read = [ref for each in others if inputs and flux.is_helm_release(each) for ref in flux.references(each)]
    shared = [each for group, ref in still_read for each in all_among(inputs, group, ref)]
    others = [each for each in others if not _is_among(each, inputs) or _is_among(each, shared)]
    _warn_of_other_installers(others, around)
    return Expansion(rendered, others, files)


def _is_among(document: Document, documents: Sequence[Document]) -> bool:
    return any(document is each for each in documents)


def _given_values(entry: Any, label: str, reader: ValuesReader) -> Iterator[Origin]:
    if isinstance(entry, Mapping):
        yield reader.mapping(Document(plain_value(entry, label), label))
    elif isinstance(entry, list) and label == _OPTION:
        for index, item in enumerate(entry):
            yield from _given_values(item, f"{label}[{index}]", reader)
    elif not isinstance(entry, str) or not entry.strip():
        raise InvalidInput(f"{label}: give a file of values, YAML text, a mapping, or a list of those")
    elif is_text(entry):
        yield from reader.text(entry.encode(errors="surrogatepass"), label)
    else:
        # As with helm --values, commas separate files.
        for name in [entry] if os.path.exists(entry) else entry.split(","):
            yield from reader.file(Path(os.path.expanduser(name.strip())), _OPTION)


def _with_values(releases: list[Release], given: list[Origin], reader: ValuesReader, around: Surroundings) -> Release:
    if len(releases) > 1:
        places = " and ".join(release.document.where() for release in releases)
        raise InvalidInput(f"{_OPTION}: it is not clear which release they are for, of {places}; give one at a time")
    if releases:
        releases[0].values += given
        releases[0].reader.unset_in_routes += reader.unset_in_routes
        return releases[0]
    if not given:
        raise InvalidInput(
            f"{_OPTION}: there is no value in what was given. The chart's defaults format every blank disk "
            "of every node; if you mean that, write {}"
        )
    document = Document({}, given[-1].document.source)
    source = ChartSource(obstacle=f"{_OPTION}: values do not say which chart they are for, or which version")
    namespace = fields.fallback_namespace(document, around)
    return Release(document, CHART, namespace, source, reader, list(given), may_be_wrapped=True)


def _warn_of_other_installers(documents: Sequence[Document], around: Surroundings) -> None:
    for document in documents:
        if around.applies and document.text("kind") in _OTHER_INSTALLERS:
            charts = [
                text for path, text in texts_in(document.body.get("spec")) if "chart" in path or "chartName" in path
            ]
            if CHART in map(chart_name, charts):
                around.warn(
                    f"{document.where()}: this {document.text('kind')} is not rendered, but applied as it is, "
                    f"and its controller would install {CHART}; "
                    f"to have Ceph run from here, give its values as {_OPTION}"
                )
