"""Flux's Kustomizations and Argo CD's Applications, which have a controller apply a folder of the repository."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from .._core.documents import Document, texts_in
from .._core.errors import InvalidInput
from .._core.files.checkout import find_near
from .._core.objects import FieldPath, Ref, dig, merged
from .context import ARGO, FLUX_KUSTOMIZATIONS, InputContext
from .lookup import find_one, is_among
from .scopes import VariableScopes, is_in_folder, nearest_folder
from .substitution import as_text, variables_in
from .variables import UnsetVariable, Variables

_FIELDS_THAT_CHANGE_OBJECTS = (
    *("patches", "patchesStrategicMerge", "patchesJson6902"),
    *("components", "images", "namePrefix", "nameSuffix"),
)
_TARGET_NAMESPACE = ("spec", "targetNamespace")
_SUBSTITUTE = ("spec", "postBuild", "substitute")
_SUBSTITUTE_FROM = ("spec", "postBuild", "substituteFrom")


def follow_kustomizations(
    documents: list[Document], is_ours: Callable[[Document], bool], scopes: VariableScopes, context: InputContext
) -> list[Document]:
    """Takes out each Kustomization whose folder is given too, and reads that folder as the Kustomization says.

    If it were applied, it would have Flux apply the folder as well. Its variables are added to `scopes`.
    """
    followed = _kustomizations_by_folder(documents, is_ours)
    documents = [document for document in documents if not is_among(document, followed.values())]
    # A parent comes first, since its variables are put into its children.
    for folder, as_written in sorted(followed.items()):
        _refuse_changes_to_objects(as_written, folder)
        outer_variables = scopes.of(as_written)
        kustomization, unset = outer_variables.put_into(as_written)
        outer_variables.refuse(as_written, [variable for variable in unset if variable.path == _TARGET_NAMESPACE])
        if dig(as_written.body, "spec", "postBuild") is None:
            scopes.by_folder[folder] = Variables(scopes.own)
        else:
            scopes.by_folder[folder] = _post_build_variables(kustomization, unset, documents, scopes, context)
        if namespace := kustomization.text(*_TARGET_NAMESPACE):
            documents = [
                _in_namespace(document, namespace) if nearest_folder(document, followed) == folder else document
                for document in documents
            ]
        context.warn(
            f"{kustomization.where()}: this Kustomization is not passed on to Flux, since its folder is applied here; "
            "only its targetNamespace and postBuild are used"
        )
    return documents


def _kustomizations_by_folder(
    documents: Sequence[Document], is_ours: Callable[[Document], bool]
) -> dict[Path, Document]:
    """The Kustomizations whose folders hold some of our resources among the documents."""
    by_folder: dict[Path, Document] = {}
    for kustomization in documents:
        if not kustomization.is_a("Kustomization", FLUX_KUSTOMIZATIONS):
            continue
        folder = _folder_of(kustomization)
        if folder and any(is_in_folder(document, folder) and is_ours(document) for document in documents):
            first = by_folder.setdefault(folder, kustomization)
            if first is not kustomization:
                text = f"the Kustomization at {first.where()} has this folder too; give one of them at a time"
                raise InvalidInput(kustomization.problem(("spec", "path"), text))
    return by_folder


def _folder_of(kustomization: Document) -> Path | None:
    path = kustomization.text("spec", "path")
    is_the_root = not path.strip("./")
    # Every repository has a root, and only the source that Flux was bootstrapped from is surely this one.
    if is_the_root and kustomization.text("spec", "sourceRef", "name") != "flux-system":
        return None
    return find_near(kustomization.file, path)


def _refuse_changes_to_objects(kustomization: Document, folder: Path) -> None:
    for key in _FIELDS_THAT_CHANGE_OBJECTS:
        if dig(kustomization.body, "spec", key):
            text = (
                f"is not applied to {folder}; move it to the kustomization.yaml there, or give what flux build prints"
            )
            raise InvalidInput(kustomization.problem(("spec", key), text))


def _in_namespace(document: Document, namespace: str) -> Document:
    if document.text("kind") in ("Namespace", "StorageClass") or not document.text("metadata", "name"):
        return document
    return replace(document, body=merged(document.body, {"metadata": {"namespace": namespace}}))


def _post_build_variables(
    kustomization: Document,
    unset: list[UnsetVariable],
    documents: Sequence[Document],
    scopes: VariableScopes,
    context: InputContext,
) -> Variables:
    """Gathers the variables of substituteFrom, of substitute and of the user. A later one wins."""
    values: dict[str, str] = {}
    unfinished: dict[str, list[UnsetVariable]] = {}

    def add(new_values: Mapping[str, str], field: FieldPath, unset_there: Sequence[UnsetVariable]) -> None:
        values.update(new_values)
        for name in new_values:
            unfinished[name] = [variable for variable in unset_there if variable.path == (*field, name)]

    for source in _substitute_from(kustomization, documents, scopes.own is not None, context):
        # What is in the cluster has been through Flux already.
        if source.is_a("ConfigMap") and is_among(source, documents):
            filled, unset_in_source = scopes.of(source).put_into(source)
            add(variables_in(filled, context), ("data",), unset_in_source)
        else:
            add(variables_in(source, context), ("data",), [])
    inline = dig(kustomization.body, *_SUBSTITUTE)
    if isinstance(inline, dict):
        add({name: as_text(value) for name, value in inline.items()}, _SUBSTITUTE, unset)
    add(scopes.own or {}, (), [])
    return Variables(values, unfinished=unfinished)


def _substitute_from(
    kustomization: Document, documents: Sequence[Document], has_own_variables: bool, context: InputContext
) -> Iterator[Document]:
    """Yields the ConfigMaps and Secrets that substituteFrom names, from the manifests or else from the cluster."""
    references = dig(kustomization.body, *_SUBSTITUTE_FROM)
    if not isinstance(references, list):
        return
    namespace = kustomization.text("metadata", "namespace")
    namespace_in_cluster = namespace or kustomization.text(*_TARGET_NAMESPACE) or "flux-system"
    for index, reference in enumerate(references):
        path = (*_SUBSTITUTE_FROM, index)
        ref = Ref(kustomization.text(*path, "kind"), namespace, kustomization.text(*path, "name"))
        source = find_one(documents, "", ref)
        if not source and ref.name:
            source = context.in_cluster("", ref._replace(namespace=namespace_in_cluster))
        if source:
            yield source
            continue
        missing = context.why_missing(str(ref))
        if not dig(reference, "optional") and not has_own_variables:
            text = f"{missing}; give its file, or its values, as flux_variables"
            raise InvalidInput(kustomization.problem(path, text))
        if context.applies:
            text = f"{missing}, so a variable of it that flux_variables lacks takes its default"
            context.warn(kustomization.problem(path, text))


def warn_of_folders_left_to_controllers(documents: Sequence[Document], context: InputContext) -> None:
    for document in documents:
        if document.is_a("Kustomization", FLUX_KUSTOMIZATIONS):
            folder = document.text("spec", "path") or "its source"
            context.warn(
                f"{document.where()}: this Kustomization hands {folder} to Flux, "
                "and is applied as an ordinary object; to have that folder applied here instead, add it to manifests"
            )
        elif document.is_a("Application", ARGO):
            for folder in _folders_of_application(document):
                context.warn(
                    f"{document.where()}: this Application hands {folder} to Argo CD, and is applied as an "
                    "ordinary object; to have that folder applied here instead, give it in place of this file"
                )


def _folders_of_application(application: Document) -> Iterator[str]:
    """Yields `source.path` and each `sources[].path`."""
    for field, text in texts_in(application.body.get("spec")):
        if field[-1:] == ("path",) and field[0] in ("source", "sources") and len(field) <= 3:
            yield text
