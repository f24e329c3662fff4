"""Which files of a folder count as manifests."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..documents import SUFFIXES

# Nobody expects these to be applied.
_NO_MANIFEST = re.compile(r"\.git.*|\.sops\.yaml|\.DS_Store|LICENSE|OWNERS|README.*|.*\.md")


def is_manifest(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def everything_in(folder: Path) -> list[Path]:
    """Lists a folder, without hidden subfolders and the files that are plainly no manifests."""
    paths = sorted(path for path in folder.iterdir() if is_manifest(path) or not _NO_MANIFEST.fullmatch(path.name))
    return [path for path in paths if not (path.is_dir() and path.name.startswith("."))]


def contents(folder: Path) -> list[Path]:
    """The same, without the subfolders that hold no manifest."""
    return [path for path in everything_in(folder) if not path.is_dir() or _holds_manifests(path)]


def manifests_and_subfolders(folder: Path) -> list[Path]:
    return [path for path in contents(folder) if path.is_dir() or is_manifest(path)]


def _holds_manifests(folder: Path) -> bool:
    for _parent, _subfolders, file_names in os.walk(folder):
        if any(is_manifest(Path(name)) for name in file_names):
            return True
    return False
