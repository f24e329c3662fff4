"""The support bundle's file."""

from __future__ import annotations

import io
import tarfile
import time
from collections.abc import Iterable
from pathlib import Path

from ..._core.errors import InvalidInput
from ..._core.private_files import write_private

FOLDER = "daytwo-doctor"


def checked_dest(given: str) -> Path:
    """Refuses a wrong `dest` before the cluster is examined. Only an earlier bundle is ever overwritten."""
    dest = Path(given).absolute()
    if not dest.name.endswith((".tar.gz", ".tgz")):
        raise InvalidInput("dest: give a file that ends in .tar.gz, as in -e dest=bundle.tar.gz")
    if not dest.parent.is_dir():
        raise InvalidInput(f"dest: there is no folder {dest.parent}")
    if dest.exists() and not _is_a_bundle(dest):
        raise InvalidInput(f"dest: {dest} exists and is not a support bundle; it is left alone")
    return dest


def _is_a_bundle(path: Path) -> bool:
    try:
        with tarfile.open(path, "r:gz") as archive:
            first = archive.next()
    except (OSError, EOFError, tarfile.TarError):
        return False
    return first is not None and first.name.startswith(f"{FOLDER}/")


def write(dest: Path, files: Iterable[tuple[str, str]]) -> None:
    """Writes the archive whole or not at all, with mode 0600."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files:
            content = text.encode(errors="replace")
            entry = tarfile.TarInfo(f"{FOLDER}/{name}")
            entry.size = len(content)
            entry.mode = 0o600
            entry.mtime = int(time.time())
            archive.addfile(entry, io.BytesIO(content))
    try:
        write_private(dest, packed.getvalue())
    except OSError as error:
        raise InvalidInput(f"dest: {dest}: {error.strerror}") from None
