"""The Git repository around a manifest, from whose root Flux and Argo CD count their paths."""

from __future__ import annotations

import os
from pathlib import Path


def root_of(file: Path) -> Path | None:
    """The root of the Git repository that holds the file, if any does."""
    for folder in file.resolve().parents:
        if (folder / ".git").exists():
            return folder
    return None


def find_near(file: Path | None, path: str, only_from_root: bool = False) -> Path | None:
    """Finds what a path in this file points at.

    The path counts from the repository's root. Failing that it counts from the nearest folder above the file, as it
    must in a copy of one part of a repository.
    """
    if file is None or "\0" in path:
        return None
    for start in _starting_points(file, only_from_root):
        target = Path(os.path.normpath(start / path.lstrip("/")))
        if target.is_relative_to(start) and os.path.exists(target):
            return target
    return None


def _starting_points(file: Path, only_from_root: bool) -> list[Path]:
    root = root_of(file)
    folders_above = list(file.resolve().parents)
    if root is None:
        return folders_above[:-1]  # all but the root of the file system
    if only_from_root:
        return [root]
    return [root, *folders_above[: folders_above.index(root)]]
