"""The Git repository around a manifest, from whose root Flux and Argo CD count their paths."""

from __future__ import annotations

import os
from pathlib import Path


def root_of(file: Path) -> Path | None:
    return next((folder for folder in file.resolve().parents if (folder / ".git").exists()), None)


def find_near(file: Path | None, path: str, only_from_root: bool = False) -> Path | None:
    """From the repository's root; else, as in a copy of one part of it, from the nearest folder above the file."""
    if file is None or "\0" in path:
        return None
    root, above = root_of(file), list(file.resolve().parents)
    starts = [root, *above[: above.index(root)]] if root else above[:-1]
    for start in [root] if root and only_from_root else starts:
        found = Path(os.path.normpath(start / path.lstrip("/")))
        if found.is_relative_to(start) and os.path.exists(found):
            return found
    return None
