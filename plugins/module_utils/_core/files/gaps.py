"""What the reading of manifests has found empty or has skipped. That matters where absence deletes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..objects import Ref

_LARGEST_FILE = 8 * 2**20


@dataclass
class Gaps:
    # Each file or entry of `manifests` that has no object, as after a failed `command > file`.
    empty: list[str] = field(default_factory=list)
    # What plain folders hold and is not read: subfolders, and files with other endings.
    skipped: list[Path] = field(default_factory=list)

    def skipped_file_naming(self, refs: Sequence[Ref]) -> tuple[Path, Ref] | None:
        """Finds a skipped file that has the kind and the name of one of these objects among its words."""
        for file in self._skipped_files():
            words = set(re.findall(r"[\w.-]+", file.read_text(errors="replace")))
            for ref in refs:
                if {ref.kind, ref.name} <= words:
                    return file, ref
        return None

    def _skipped_files(self) -> list[Path]:
        paths = [below for path in self.skipped for below in (path, *sorted(path.rglob("*")))]
        return [
            path for path in paths if path.is_file() and path.stat().st_size <= _LARGEST_FILE and path.suffix != ".md"
        ]
