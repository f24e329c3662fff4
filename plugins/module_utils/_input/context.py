"""What the reading of a run's input may use, and whom it tells."""

from __future__ import annotations

import base64
import binascii
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .._core.documents import Document, FileReader
from .._core.errors import InvalidInput
from .._core.kustomize import NAME_HASH
from .._core.objects import FieldPath, Ref
from .._kube.client import ApiError, Client

FLUX_SOURCES = "source.toolkit.fluxcd.io"
FLUX_RELEASES = "helm.toolkit.fluxcd.io"
FLUX_KUSTOMIZATIONS = "kustomize.toolkit.fluxcd.io"
ARGO = "argoproj.io"
_VERSIONS = {
    "": ("v1",),
    FLUX_SOURCES: ("v1", "v1beta2"),
    FLUX_RELEASES: ("v2", "v2beta2", "v2beta1"),
    ARGO: ("v1alpha1",),
}


@dataclass
class Surroundings:
    default_namespace: Callable[[], str]
    warn: Callable[[str], None]
    # Takes values that no output may show.
    hide: Callable[[Iterable[str]], None] = lambda _values: None
    read_file: FileReader = Path.read_bytes
    # None where there is no cluster to ask, as in `render`.
    client: Callable[[], Client] | None = None
    # False where a run goes by names alone, as in `status` and `delete`.
    applies: bool = True
    # There is a cluster, but only the module can reach it.
    is_elsewhere: bool = False
    has_target_namespace: bool = False

    def in_cluster(self, group: str, ref: Ref) -> Document | None:
        if not self.client:
            return None
        client = self.client()
        for version in _VERSIONS[group]:
            if api := client.served(f"{group}/{version}".lstrip("/")).get(ref.kind):
                body = client.get(api, ref.namespace, ref.name)
                return Document(body, f"{ref} in the cluster") if body else None
        return None

    def live_twin(self, group: str, ref: Ref) -> Document | None:
        """The release itself in the cluster, which a user with rights in one namespace may not see."""
        unverified = f"it is unverified that no controller still installs {ref}"
        if self.is_elsewhere:
            self.warn(f"{unverified}, since this task's cluster is not asked while the manifests are read")
        try:
            return self.in_cluster(group, ref)
        except ApiError as error:
            if error.status != 403:
                raise
            self.warn(f"{unverified}, since you may not read it")
            return None

    def is_nowhere(self, what: str) -> str:
        if self.client:
            return f"{what} is neither among the manifests nor in the cluster"
        return f"{what} is not among the manifests, and the cluster is not asked here"


def among(documents: Sequence[Document], group: str, ref: Ref) -> Document | None:
    found = all_among(documents, group, ref)
    if len(found) > 1:
        raise InvalidInput(f"{found[1].where()}: {ref} is given twice, first at {found[0].where()}")
    return found[0] if found else None


def all_among(documents: Sequence[Document], group: str, ref: Ref) -> list[Document]:
    """A manifest often leaves its namespace to the Kustomization, so a missing one, on either side, matches any."""
    candidates = [
        each
        for each in documents
        if each.is_a(ref.kind, group)
        if not ref.namespace or each.text("metadata", "namespace") in ("", ref.namespace)
    ]
    named = [each for each in candidates if each.text("metadata", "name") == ref.name]
    generated = [each for each in candidates if NAME_HASH.sub("", each.text("metadata", "name")) == ref.name]
    return named or generated


def entries_of(document: Document) -> dict[str, tuple[FieldPath, str]]:
    """What a ConfigMap or Secret holds: for each key, its field and its text."""
    entries: dict[str, tuple[FieldPath, str]] = {}
    for section in ("data", "stringData"):
        values = document.body.get(section) or {}
        if not isinstance(values, dict):
            raise InvalidInput(document.problem((section,), "must be a mapping"))
        for key, value in values.items():
            path = (section, key)
            if not isinstance(value, str | None):
                raise InvalidInput(document.problem(path, "must be text (put it in quotes)"))
            is_encoded = section == "data" and document.is_a("Secret")
            text = from_base64(value or "") if is_encoded else value or ""
            if text is None:
                raise InvalidInput(document.problem(path, "is not text in base64; plain text goes under stringData"))
            entries[key] = path, text
    return entries


def from_base64(text: str) -> str | None:
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode()
    except (binascii.Error, ValueError):
        return None
