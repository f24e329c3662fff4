"""Which variables hold for which manifest."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .._core.documents import Document
from .variables import Variables, is_literal


@dataclass
class VariableScopes:
    """The variables for each manifest. The user's own win over those of the Kustomization for its folder."""

    # What was given as flux_variables, or None.
    own: dict[str, str] | None
    by_folder: dict[Path, Variables] = field(default_factory=dict)

    def of(self, document: Document) -> Variables:
        if is_literal(document):
            return Variables(is_off=True)
        folder = nearest_folder(document, self.by_folder)
        return self.by_folder[folder] if folder else Variables(self.own)


def is_in_folder(document: Document, folder: Path) -> bool:
    return document.file is not None and document.file.resolve().is_relative_to(folder)


def nearest_folder(document: Document, folders: Iterable[Path]) -> Path | None:
    """The deepest of the folders that holds the document's file."""
    return max((folder for folder in folders if is_in_folder(document, folder)), default=None)
