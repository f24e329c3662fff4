"""Objects that hand a folder of the repository to Flux or Argo CD, which would then apply it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .._core.checkout import find_near
from .._core.documents import Document, texts_in
from .._core.errors import InvalidInput
from .._core.objects import FieldPath, Ref, dig, merged
from .substitution import as_text, variables_in
from .surroundings import ARGO, FLUX_KUSTOMIZATIONS, Surroundings, among
from .variables import Unset, Variables, is_literal

_RESHAPING = ("patches", "patchesStrategicMerge", "patchesJson6902", "components", "images", "namePrefix", "nameSuffix")


@dataclass
class Scopes:
    """The variables for each manifest: the user's own, over those of the Kustomization for its folder."""

    own: dict[str, str] | None
    by_folder: dict[Path, Variables] = field(default_factory=dict)

    def of(self, document: Document) -> Variables:
        if is_literal(document):
            return Variables(is_off=True)
        folder = _nearest(document, self.by_folder)
        return self.by_folder[folder] if folder else Variables(self.own)


def _is_in(document: Document, folder: Path) -> bool:
    return document.file is not None and document.file.resolve().is_relative_to(folder)


def _nearest(document: Document, folders: Iterable[Path]) -> Path | None:
    return max((each for each in folders if _is_in(document, each)), default=None)


def follow_kustomizations(
    documents: list[Document], is_ours: Callable[[Document], bool], scopes: Scopes, around: Surroundings
) -> list[Document]:
    """One whose folder is given too says how to read that folder. Passed on, it would have Flux apply it as well."""
    followed = _by_folder(documents, is_ours)
    documents = [each for each in documents if not any(each is other for other in followed.values())]
    # A parent comes first, since its variables are put into its children.
    for folder, written in sorted(followed.items()):
        _refuse_reshaping(written, folder)
        outer = scopes.of(written)
        kustomization, unset = outer.put_into(written)
        outer.refuse(written, [each for each in unset if each.path == ("spec", "targetNamespace")])
        has_variables = dig(written.body, "spec", "postBuild") is not None
        scopes.by_folder[folder] = (
            _variables(kustomization, unset, documents, scopes, around) if has_variables else Variables(scopes.own)
        )
        if namespace := kustomization.text("spec", "targetNamespace"):
            documents = [_placed(each, namespace) if _nearest(each, followed) == folder else each for each in documents]
        around.warn(
            f"{kustomization.where()}: this Kustomization is not passed on to Flux, since its folder is applied here; "
            "only its targetNamespace and postBuild are used"
        )
    return documents


def _by_folder(documents: Sequence[Document], is_ours: Callable[[Document], bool]) -> dict[Path, Document]:
    followed: dict[Path, Document] = {}
    for kustomization in (each for each in documents if each.is_a("Kustomization", FLUX_KUSTOMIZATIONS)):
        folder = _folder_of(kustomization)
        if folder and any(_is_in(each, folder) and is_ours(each) for each in documents):
            first = followed.setdefault(folder, kustomization)
            if first is not kustomization:
                text = f"the Kustomization at {first.where()} has this folder too; give one of them at a time"
                raise InvalidInput(kustomization.problem(("spec", "path"), text))
    return followed


def _folder_of(kustomization: Document) -> Path | None:
    path = kustomization.text("spec", "path")
    # Every repository has a root, and only the source that Flux was bootstrapped from is surely this one.
    if not path.strip("./") and kustomization.text("spec", "sourceRef", "name") != "flux-system":
        return None
    return find_near(kustomization.file, path)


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
    kustomization: Document, unset: list[Unset], documents: Sequence[Document], scopes: Scopes, around: Surroundings
) -> Variables:
    values: dict[str, str] = {}
    unfinished: dict[str, list[Unset]] = {}

    def take(found: Mapping[str, str], at: FieldPath = (), left: Sequence[Unset] = ()) -> None:
        values.update(found)
        unfinished.update({name: [each for each in left if each.path == (*at, name)] for name in found})

    for source in _sources(kustomization, documents, scopes.own is not None, around):
        # What is in the cluster has been through Flux already.
        is_unfilled = source.is_a("ConfigMap") and any(source is each for each in documents)
        filled, left = scopes.of(source).put_into(source) if is_unfilled else (source, [])
        take(variables_in(filled, around), ("data",), left)
    at = ("spec", "postBuild", "substitute")
    if isinstance(inline := dig(kustomization.body, *at), dict):
        take({name: as_text(value) for name, value in inline.items()}, at, unset)
    take(scopes.own or {})
    return Variables(values, unfinished=unfinished)


def _sources(
    kustomization: Document, documents: Sequence[Document], has_own: bool, around: Surroundings
) -> Iterator[Document]:
    references = dig(kustomization.body, "spec", "postBuild", "substituteFrom", default=[])
    for index, reference in enumerate(references if isinstance(references, list) else ()):
        path = ("spec", "postBuild", "substituteFrom", index)
        namespace = kustomization.text("metadata", "namespace")
        likely = namespace or kustomization.text("spec", "targetNamespace") or "flux-system"
        ref = Ref(kustomization.text(*path, "kind"), namespace, kustomization.text(*path, "name"))
        found = among(documents, "", ref) or (
            around.in_cluster("", ref._replace(namespace=likely)) if ref.name else None
        )
        missing = around.is_nowhere(str(ref))
        if found:
            yield found
        elif not dig(reference, "optional") and not has_own:
            text = f"{missing}; give its file, or its values, as flux_variables"
            raise InvalidInput(kustomization.problem(path, text))
        elif around.applies:
            text = f"{missing}, so a variable of it that flux_variables lacks takes its default"
            around.warn(kustomization.problem(path, text))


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
