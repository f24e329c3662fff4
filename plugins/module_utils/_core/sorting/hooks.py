"""Helm's and Argo CD's hooks. Applying is an install or a sync, so only the hooks for those belong to it."""

from __future__ import annotations

from collections.abc import Sequence

from .objects import dig
from .sources import Document

_RUN_ON_APPLY = {
    "helm.sh/hook": ("crd-install", "pre-install", "post-install", "pre-upgrade", "post-upgrade"),
    "argocd.argoproj.io/hook": ("presync", "sync", "postsync"),
}


def without_other_hooks(documents: Sequence[Document]) -> tuple[list[Document], list[str]]:
    """The documents to go on with, and a warning for each of the others."""
    kept, warnings = [], []
    for document in documents:
        if hook := _other_hook(document):
            name = dig(document.body, "metadata", "name") or dig(document.body, "metadata", "generateName")
            warnings.append(
                f"{document.where()}: {document.body.get('kind')} {name} is left out: "
                f"with '{hook}' it is no part of an install or a sync"
            )
        else:
            kept.append(document)
    return kept, warnings


def _other_hook(document: Document) -> str:
    for key, on_apply in _RUN_ON_APPLY.items():
        value = dig(document.body, "metadata", "annotations", key)
        if isinstance(value, str) and value.strip():
            moments = {moment.strip().lower() for moment in value.split(",")}
            if moments.isdisjoint(on_apply):
                return f"{key}: {value.strip()}"
    return ""
