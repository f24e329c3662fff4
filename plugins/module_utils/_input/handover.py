"""Objects that hand a folder of the repository to Flux or Argo CD, which would then apply it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .._core.checkout import find_near
from .._core.documents import Document, texts_in
from .._core.errors import InvalidInput
from .._core.objects import Ref, dig, merged
from .substitution import as_text, variables_in
from .surroundings import ARGO, FLUX_KUSTOMIZATIONS, Surroundings, among
from .variables import Variables, is_literal

_RESHAPING = ("patches", "patchesStrategicMerge", "patchesJson6902", "components", "images", "namePrefix", "nameSuffix")


@dataclass
class Scopes:
    """The variables for each manifest: the user's own, over those of the Kustomization for its folder."""

    own: dict[str, str] | None
    by_folder: dict[Path, dict[str, str]] = field(default_factory=dict)

    def of(self, document: Document) -> Variables:
        if is_literal(document):
            return Variables(is_off=True)
        for folder, values in self.by_folder.items():
            if _is_in(document, folder):
                return Variables(values | (self.own or {}))
        return Variables(self.own)


def _is_in(document: Document, folder: Path) -> bool:
    return document.file is not None and document.file.resolve().is_relative_to(folder)


def follow_kustomizations(
    documents: list[Document], is_ours: Callable[[Document], bool], scopes: Scopes, around: Surroundings
) -> list[Document]:
    """One whose folder is given too says how to read that folder. Passed on, it would have Flux apply it as well."""
    for kustomization in [each for each in documents if each.is_a("Kustomization", FLUX_KUSTOMIZATIONS)]:
        folder = find_near(kustomization.file, kustomization.text("spec", "path"))
        if not folder or _is_in(kustomization, folder):
            continue
        if not any(_is_in(each, folder) and is_ours(each) for each in documents):
            continue
        documents = [each for each in documents if each is not kustomization]
        _refuse_reshaping(kustomization, folder)
        if dig(kustomization.body, "spec", "postBuild") is not None:
            scopes.by_folder[folder] = _variables(kustomization, documents, scopes.own is not None, around)
        if namespace := kustomization.text("spec", "targetNamespace"):
            documents = [_placed(each, namespace) if _is_in(each, folder) else each for each in documents]
        around.warn(
            f"{kustomization.where()}: this Kustomization is not passed on to Flux, since its folder is applied here; "
            "only its targetNamespace and postBuild are used"
        )
    return documents


def _refuse_reshaping(kustomization: Document, folder: Path) -> None:
    for key in _RESHAPING:
        if dig(kustomization.body, "spec", key):
            text = (
                f"is not applied to {folder}; move it to the kustomization.yaml there, or give what flux build prints"
            )
            raise InvalidInput(kustomization.problem(("spec", key), text))


def _placed(document: Document, namespace: str) -> Document:
    if document.text("kind") in ("Namespace", "StorageClass") or not document.text("metadata", "name"):
        return document
    return replace(document, body=merged(document.body, {"metadata": {"namespace": namespace}}))


def _variables(
    kustomization: Document, documents: Sequence[Document], has_own: bool, around: Surroundings
) -> dict[str, str]:
    values: dict[str, str] = {}
    references = dig(kustomization.body, "spec", "postBuild", "substituteFrom", default=[])
    for index, reference in enumerate(references if isinstance(references, list) else ()):
        path = ("spec", "postBuild", "substituteFrom", index)
        namespace = kustomization.text("metadata", "namespace")
        likely = namespace or kustomization.text("spec", "targetNamespace") or "flux-system"
        ref = Ref(kustomization.text(*path, "kind"), namespace, kustomization.text(*path, "name"))
        found = among(documents, "", ref) or (
            around.in_cluster("", ref._replace(namespace=likely)) if ref.name else None
        )
        if found:
            values |= variables_in(found, around)
        elif not dig(reference, "optional") and not has_own:
            text = f"{around.is_nowhere(str(ref))}; give its file, or its values, as flux_variables"
            raise InvalidInput(kustomization.problem(path, text))
    inline = dig(kustomization.body, "spec", "postBuild", "substitute", default={})
    return values | {name: as_text(value) for name, value in (inline if isinstance(inline, dict) else {}).items()}


def warn_of_handovers(documents: Sequence[Document], around: Surroundings) -> None:
    for document in documents:
        if document.is_a("Kustomization", FLUX_KUSTOMIZATIONS):
            folder = document.text("spec", "path") or "its source"
            around.warn(
                f"{document.where()}: this Kustomization hands {folder} to Flux, "
                "and is applied as an ordinary object; to have that folder applied here instead, add it to manifests"
            )
        elif document.is_a("Application", ARGO):
            for path, folder in texts_in(document.body.get("spec")):
                if path[-1:] == ("path",) and path[0] in ("source", "sources") and len(path) <= 3:
                    around.warn(
                        f"{document.where()}: this Application hands {folder} to Argo CD, and is applied as an "
                        "ordinary object; to have that folder applied here instead, give it in place of this file"
                    )
