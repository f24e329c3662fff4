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
from ..._core.plain_values import plain_value
from ..._core.sources import is_text
from ..context import InputContext
from ..lookup import find_all, is_among
from ..scopes import VariableScopes
from ..variables import Variables
from . import fields
from .argo import detection as argo
from .argo.reader import ArgoReader
from .flux import detection as flux
from .flux.reader import FluxReader
from .flux.references import references_of
from .release import CHART, ChartSource, Release, chart_name
from .rendering import render
from .values import Origin
from .values_reader import ValuesReader

_OPTION = "ceph_chart_values"
# Other ways to have a controller install a chart.
_OTHER_INSTALLERS = ("ApplicationSet", "HelmChart", "HelmRelease", "HelmChartProxy", "Bundle", "ResourceSet")


@dataclass(frozen=True)
class Expansion:
    """The manifests after the releases among them have been rendered."""

    rendered: list[Document]
    # Without the releases, and without what only fed them.
    others: list[Document]
    values_files: set[Path]


def has_values(params: Json) -> bool:
    """Whether ceph_chart_values is given. An empty mapping counts, and asks for the chart's defaults."""
    return params.get(_OPTION) not in (None, "", [])


def is_plainly_a_release(document: Document, documents: Sequence[Document]) -> bool:
    """Whether the manifests alone show that the document installs Rook's cluster chart."""
    if flux.is_helm_release(document):
        return flux.is_plainly_ours(document, documents)
    return bool(argo.our_sources(document))


def _is_a_release(document: Document, documents: Sequence[Document], context: InputContext) -> bool:
    if flux.is_helm_release(document):
        return flux.is_ours(document, documents, context)
    return bool(argo.our_sources(document))


def render_all(documents: list[Document], params: Json, scopes: VariableScopes, context: InputContext) -> Expansion:
    """Renders each release among the documents, and the one that ceph_chart_values alone may stand for."""
    ours = [document for document in documents if _is_a_release(document, documents, context)]
    variables = scopes.of(ours[0]) if ours else Variables(scopes.own)
    option_reader = ValuesReader(variables, context)
    option_values = list(_read_option(params[_OPTION], _OPTION, option_reader)) if has_values(params) else []

    releases: list[Release] = []
    for document in ours:
        if flux.is_helm_release(document):
            reader = FluxReader(document, documents, scopes.of(document), context)
            releases.append(reader.release(needs_source=not params.get("ceph_chart")))
        else:
            releases += ArgoReader(document, scopes.of(document), context).releases(option_values)
    if has_values(params):
        releases = [_release_for_option(releases, option_values, option_reader, context)]

    rendered: list[Document] = []
    values_files = set(option_reader.files)
    for release in releases:
        rendered += render(release, params, context)
        values_files |= release.reader.files
    others = [
        document for document in documents if not is_among(document, ours) and not _is_from(document, values_files)
    ]
    others = _without_inputs(others, releases)
    if context.applies:
        _warn_of_other_installers(others, context)
    return Expansion(rendered, others, values_files)


def _is_from(document: Document, files: set[Path]) -> bool:
    return document.file is not None and document.file.resolve() in files


def _without_inputs(documents: list[Document], releases: list[Release]) -> list[Document]:
    """Leaves out the sources and values that fed the releases, unless another HelmRelease reads them too."""
    inputs = [document for release in releases for document in release.inputs]
    if not inputs:
        return documents
    still_needed: list[Document] = []
    for document in documents:
        if flux.is_helm_release(document):
            for group, ref in references_of(document):
                still_needed += find_all(inputs, group, ref)
    return [document for document in documents if not is_among(document, inputs) or is_among(document, still_needed)]


def _read_option(entry: Any, label: str, reader: ValuesReader) -> Iterator[Origin]:
    if isinstance(entry, Mapping):
        yield reader.read_mapping(Document(plain_value(entry, label), label))
    elif isinstance(entry, list) and label == _OPTION:
        for index, item in enumerate(entry):
            yield from _read_option(item, f"{label}[{index}]", reader)
    elif not isinstance(entry, str) or not entry.strip():
        raise InvalidInput(f"{label}: give a file of values, YAML text, a mapping, or a list of those")
    elif is_text(entry):
        yield from reader.read_yaml(entry.encode(errors="surrogatepass"), label)
    else:
        # As with helm --values, commas separate files.
        names = [entry] if os.path.exists(entry) else entry.split(",")
        for name in names:
            yield from reader.read_file(Path(os.path.expanduser(name.strip())), _OPTION)


def _release_for_option(
    releases: list[Release], option_values: list[Origin], reader: ValuesReader, context: InputContext
) -> Release:
    """Adds ceph_chart_values to the one release that there is, or makes a release of those values alone."""
    if len(releases) > 1:
        places = " and ".join(release.document.where() for release in releases)
        raise InvalidInput(f"{_OPTION}: it is not clear which release they are for, of {places}; give one at a time")
    if releases:
        release = releases[0]
        release.values += option_values
        release.reader.unset_in_routes += reader.unset_in_routes
        return release
    if not option_values:
        raise InvalidInput(
            f"{_OPTION}: there is no value in what was given. The chart's defaults format every blank disk "
            "of every node; if you mean that, write {}"
        )
    document = Document({}, option_values[-1].document.source)
    return Release(
        document,
        name=CHART,
        namespace=fields.fallback_namespace(document, context),
        source=ChartSource(obstacle=f"{_OPTION}: values do not say which chart they are for, or which version"),
        reader=reader,
        values=list(option_values),
        may_be_wrapped=True,
    )


def _warn_of_other_installers(documents: Sequence[Document], context: InputContext) -> None:
    for document in documents:
        if document.text("kind") in _OTHER_INSTALLERS and _names_our_chart(document):
            context.warn(
                f"{document.where()}: this {document.text('kind')} is not rendered, but applied as it is, "
                f"and its controller would install {CHART}; "
                f"to have Ceph run from here, give its values as {_OPTION}"
            )


def _names_our_chart(document: Document) -> bool:
    for path, text in texts_in(document.body.get("spec")):
        if ("chart" in path or "chartName" in path) and chart_name(text) == CHART:
            return True
    return False
