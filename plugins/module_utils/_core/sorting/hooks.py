"""Helm's and Argo CD's hooks. Applying is an install or a sync, so only the hooks for those belong to it."""

from __future__ import annotations

from ..documents import Document
from ..objects import dig

_RUN_ON_APPLY = {
    "helm.sh/hook": ("crd-install", "pre-install", "post-install", "pre-upgrade", "post-upgrade"),
    "argocd.argoproj.io/hook": ("presync", "sync", "postsync"),
}


def why_left_out(document: Document) -> str:
    """The warning for a hook that belongs to another moment, such as a test or a deletion. Otherwise it is empty."""
    hook = _hook_for_another_moment(document)
    if not hook:
        return ""
    name = dig(document.body, "metadata", "name") or dig(document.body, "metadata", "generateName")
    return (
        f"{document.where()}: {document.body.get('kind')} {name} is left out: "
        f"with '{hook}' it is no part of an install or a sync"
    )


def _hook_for_another_moment(document: Document) -> str:
    for key, moments_of_an_apply in _RUN_ON_APPLY.items():
        value = dig(document.body, "metadata", "annotations", key)
        if isinstance(value, str) and value.strip():
            moments = {moment.strip().lower() for moment in value.split(",")}
            if moments.isdisjoint(moments_of_an_apply):
                return f"{key}: {value.strip()}"
    return ""
