"""Writes every file that is derived from the table of kinds, the specs and the modules. `make docs` runs it."""

from __future__ import annotations

from pathlib import Path

from tests.tools import contents, field_tables, packaging, roles, watches, wiring

# Each may read what those before it have written.
_WRITERS = (wiring.files, roles.files, contents.files, field_tables.pages, watches.files, packaging.files)


def files() -> dict[Path, str]:
    return {path: text for writer in _WRITERS for path, text in writer().items()}


if __name__ == "__main__":
    for writer in _WRITERS:
        for path, text in writer().items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
