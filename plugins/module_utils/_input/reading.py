"""From a run's variables to plain manifests: decrypted, substituted, and with Rook's chart rendered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._core import kustomize
from .._core.documents import SUFFIXES, Document
from .._core.errors import InvalidInput
from .._core.objects import Json
from .._core.resources import MAX_PROBLEMS_SHOWN, Kind
from .._core.sources import read_documents
from . import sops, substitution
from .handover import Scopes, follow_kustomizations, warn_of_handovers
from .helm import releases
from .surroundings import Surroundings

# They say how manifests are read, and add none.
READING_OPTIONS: Json = {
    "ceph_chart": {"type": "str"},
    "ceph_chart_version": {"type": "str"},
    "flux_variables": {"type": "raw"},
}
VALUES_OPTION: Json = {"ceph_chart_values": {"type": "raw"}}
_MAX_NAMES_SHOWN = 10


def read_input(params: Json, kinds: Sequence[Kind], around: Surroundings) -> list[Document]:
    def is_resource(document: Document) -> bool:
        return any(document.is_a(kind.name, kind.group) or _is_of_any_group(document, kind) for kind in kinds)

    def is_ours(document: Document) -> bool:
        return is_resource(document) or releases.is_plainly_a_release(document, documents)

    passed_over: list[Path] = []
    documents: list[Document] = []
    if params.get("manifests") or not releases.has_values(params):
        documents = read_documents(params.get("manifests"), around.read_file, passed_over.append)
    documents = [sops.decrypted(each, around) for each in documents]
    scopes = Scopes(substitution.given_variables(params.get("flux_variables"), around))
    documents = follow_kustomizations(documents, is_ours, scopes, around)

    charts = releases.render_all(documents, params, scopes, around)
    _raise_if_any([problem for each in charts.others for problem in _no_object_problems(each)])
    _warn_of(passed_over, charts.values_files, around)
    if around.applies:
        warn_of_handovers(charts.others, around)

    substituted, problems = [], []
    resources = [scopes.of(each).put_into(each)[0] for each in charts.others if is_resource(each)]
    names = substitution.names_in([*resources, *filter(is_resource, charts.rendered)])
    for document in charts.others:
        if is_resource(document) or substitution.is_read_by(document, names):
            filled, unset = substitution.in_resource(document, scopes.of(document), around)
            problems += unset
        else:
            filled = substitution.in_ordinary(document, scopes.of(document), around)
        substituted.append(filled)
    _raise_if_any(problems)
    return [*substituted, *charts.rendered]


def _is_of_any_group(document: Document, kind: Kind) -> bool:
    return kind.any_group and document.text("kind") == kind.name


def _raise_if_any(problems: list[str]) -> None:
    if problems:
        raise InvalidInput("\n".join(problems[:MAX_PROBLEMS_SHOWN]))


def _no_object_problems(document: Document) -> Iterator[str]:
    """One message with the cause, in place of one for each field that an object would have."""
    keys = document.body.keys()
    if document.is_a("Kustomization", kustomize.GROUP) or document.is_a("Component", kustomize.GROUP):
        yield f"{document.where()}: this is a kustomization; save it as kustomization.yaml, and give its folder"
    elif document.file and document.file.name == "Chart.yaml" and "kind" not in keys:
        yield f"{document.where()}: this describes a Helm chart; Rook's, or one that wraps it, goes in ceph_chart"
    elif keys.isdisjoint(("apiVersion", "kind", "metadata", "items")):
        yield (
            f"{document.where()}: not a Kubernetes object, since it has no apiVersion and kind; perhaps Helm values? "
            "Those of the chart rook-ceph-cluster go in ceph_chart_values, with ceph_chart"
        )


def _warn_of(passed_over: list[Path], values_files: set[Path], around: Surroundings) -> None:
    in_use = {part for file in values_files for part in (file, *file.parents)}
    by_folder = defaultdict(list)
    for path in passed_over:
        if path.resolve() not in in_use:
            by_folder[path.parent].append(f"{path.name}/" if path.is_dir() else path.name)
    for folder, names in by_folder.items():
        more = f" and {len(names) - _MAX_NAMES_SHOWN} more" if len(names) > _MAX_NAMES_SHOWN else ""
        if kustomize.file_in(folder):
            reason = "the kustomization does not name them"
        elif any(name.endswith(SUFFIXES) and not name.startswith(".") for name in names):
            reason = "only other files of this folder are named"
        else:
            reason = "a folder means only its own .yaml, .yml and .json files"
        around.warn(
            f"{folder}: skipped {', '.join(names[:_MAX_NAMES_SHOWN])}{more}, since {reason}; "
            "add to manifests what should be read"
        )
