"""Writes every file that is derived from the table of kinds, the specs and the modules. `make docs` runs it."""

from __future__ import annotations

from pathlib import Path

from tests.tools import field_tables, packaging, roles, wiring


def files() -> dict[Path, str]:
    return {**wiring.files(), **roles.files(), **field_tables.pages(), **packaging.files()}


if __name__ == "__main__":
    for path, text in files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
