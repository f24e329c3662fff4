"""Finding the manifest that a reference names."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._core.documents import Document
from .._core.errors import InvalidInput
from .._core.files.kustomize import NAME_HASH
from .._core.objects import Ref


def find_one(documents: Sequence[Document], group: str, ref: Ref) -> Document | None:
    matches = find_all(documents, group, ref)
    if len(matches) > 1:
        raise InvalidInput(f"{matches[1].where()}: {ref} is given twice, first at {matches[0].where()}")
    return matches[0] if matches else None


def find_all(documents: Sequence[Document], group: str, ref: Ref) -> list[Document]:
    """The documents that have this name, or else those to whose name a generator has added a hash."""
    candidates = [
        document for document in documents if document.is_a(ref.kind, group) and _may_be_in(document, ref.namespace)
    ]
    named = [document for document in candidates if document.text("metadata", "name") == ref.name]
    if named:
        return named
    return [document for document in candidates if NAME_HASH.sub("", document.text("metadata", "name")) == ref.name]


def _may_be_in(document: Document, namespace: str) -> bool:
    """A manifest often leaves its namespace to the Kustomization, so a missing one, on either side, matches any."""
    return not namespace or document.text("metadata", "namespace") in ("", namespace)


def is_among(document: Document, documents: Iterable[Document]) -> bool:
    """Whether it is one of these very documents. An equal one does not count."""
    return any(document is other for other in documents)
