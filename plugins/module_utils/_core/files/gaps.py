"""What the reading of manifests has found empty or has skipped. That matters where absence deletes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..objects import Ref
from . import folders


@dataclass
class Gaps:
    # A file with nothing in it, as a failed `command > file` leaves, or an entry of `manifests` with no object.
    empty: list[str] = field(default_factory=list)
    # The manifests below plain folders that are not read, since subfolders never are.
    skipped: list[Path] = field(default_factory=list)

    def skipped_file_naming(self, refs: Sequence[Ref]) -> tuple[Path, Ref] | None:
        """Finds a skipped manifest that has the kind and the name of one of these objects among its words."""
        for file in self._skipped_files():
            words = set(re.findall(r"[\w.-]+", file.read_text(errors="replace")))
            for ref in refs:
                if {ref.kind, ref.name} <= words:
                    return file, ref
        return None

    def _skipped_files(self) -> list[Path]:
        paths = [below for path in self.skipped for below in (path, *sorted(path.rglob("*")))]
        return [path for path in paths if path.is_file() and folders.is_manifest(path)]
