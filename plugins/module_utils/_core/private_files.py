"""Files that may hold secrets."""

from __future__ import annotations

import os
import stat
import tempfile
from pathlib import Path

_IN_MEMORY = "/dev/shm"


def is_private(path: Path) -> bool:
    return not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def write_private(path: Path, content: bytes) -> None:
    """Writes a file with mode 0600. It is a new file, so that whoever has the old one open sees nothing new."""
    target = path.resolve()
    try:
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".daytwo-")
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)


def private_folder() -> tempfile.TemporaryDirectory[str]:
    """Makes a folder for a few small files that a program must read. It is in memory if the system allows that."""
    is_usable = os.access(_IN_MEMORY, os.W_OK | os.X_OK)
    return tempfile.TemporaryDirectory(prefix="daytwo-", dir=_IN_MEMORY if is_usable else None)
