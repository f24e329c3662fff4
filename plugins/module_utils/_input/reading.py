"""From a run's variables to plain manifests: decrypted, substituted, and with Rook's chart rendered."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from .._core.documents import SUFFIXES, Document
from .._core.errors import InvalidInput
from .._core.files import kustomize
from .._core.kinds import Kind
from .._core.objects import Json
from .._core.resources import MAX_PROBLEMS_SHOWN
from .._core.sources import read_documents
from . import sops, substitution
from .context import InputContext
from .helm import expansion
from .kustomizations import follow_kustomizations, warn_of_folders_left_to_controllers
from .scopes import VariableScopes

# They say how manifests are read, and add none.
READING_OPTIONS: Json = {
    "ceph_chart": {"type": "str"},
    "ceph_chart_version": {"type": "str"},
    "flux_variables": {"type": "raw"},
}
VALUES_OPTION: Json = {"ceph_chart_values": {"type": "raw"}}
_MAX_NAMES_SHOWN = 10


def read_input(params: Json, kinds: Sequence[Kind], context: InputContext) -> list[Document]:
    """Reads all that a run's variables give, and returns it as plain manifests."""
    passed_over: list[Path] = []
    documents: list[Document] = []
    if params.get("manifests") or not expansion.has_values(params):
        documents = read_documents(params.get("manifests"), context.read_file, passed_over.append, gaps=context.gaps)
    decrypted = [sops.decrypted(document, context) for document in documents]

    def is_ours(document: Document) -> bool:
        return _is_resource(document, kinds) or expansion.is_plainly_a_release(document, decrypted)

    scopes = VariableScopes(substitution.given_variables(params.get("flux_variables"), context))
    documents = follow_kustomizations(decrypted, is_ours, scopes, context)

    charts = expansion.render_all(documents, params, scopes, context)
    _raise_if_any([problem for document in charts.others for problem in _not_an_object(document)])
    _warn_of_skipped_files(passed_over, charts.values_files, context)
    if context.applies:
        warn_of_folders_left_to_controllers(charts.others, context)
    return [*_substituted(charts, kinds, scopes, context), *charts.rendered]


def _is_resource(document: Document, kinds: Sequence[Kind]) -> bool:
    for kind in kinds:
        if document.is_a(kind.name, kind.group) or (kind.any_group and document.text("kind") == kind.name):
            return True
    return False


def _substituted(
    charts: expansion.Expansion, kinds: Sequence[Kind], scopes: VariableScopes, context: InputContext
) -> list[Document]:
    """Puts the variables into the documents that no chart made.

    One with no value stops the run in our resources and in what they read. Elsewhere it gives a warning.
    """
    resources = [document for document in charts.rendered if _is_resource(document, kinds)]
    for document in charts.others:
        if _is_resource(document, kinds):
            resources.append(scopes.of(document).put_into(document).document)
    names_in_specs = substitution.names_in(resources)

    substituted = []
    problems = []
    for document in charts.others:
        variables = scopes.of(document)
        if _is_resource(document, kinds) or substitution.is_read_by_resources(document, names_in_specs):
            filled, unset = substitution.in_resource(document, variables, context)
            problems += variables.problems(document, unset)
        else:
            filled = substitution.in_ordinary_object(document, variables, context)
        substituted.append(filled)
    _raise_if_any(problems)
    return substituted


def _raise_if_any(problems: list[str]) -> None:
    if problems:
        raise InvalidInput("\n".join(problems[:MAX_PROBLEMS_SHOWN]))


def _not_an_object(document: Document) -> Iterator[str]:
    """Yields one message with the cause if this is no object at all, in place of one for each field that it lacks."""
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


def _warn_of_skipped_files(passed_over: list[Path], values_files: set[Path], context: InputContext) -> None:
    in_use = set(values_files)
    for file in values_files:
        in_use.update(file.parents)
    names_by_folder = defaultdict(list)
    for path in passed_over:
        if path.resolve() not in in_use:
            names_by_folder[path.parent].append(f"{path.name}/" if path.is_dir() else path.name)
    for folder, names in names_by_folder.items():
        listing = ", ".join(names[:_MAX_NAMES_SHOWN])
        if len(names) > _MAX_NAMES_SHOWN:
            listing += f" and {len(names) - _MAX_NAMES_SHOWN} more"
        context.warn(
            f"{folder}: skipped {listing}, since {_why_skipped(folder, names)}; add to manifests what should be read"
        )


def _why_skipped(folder: Path, names: list[str]) -> str:
    if kustomize.file_in(folder):
        return "the kustomization does not name them"
    if any(name.endswith(SUFFIXES) and not name.startswith(".") for name in names):
        return "only other files of this folder are named"
    return "a folder means only its own .yaml, .yml and .json files"
