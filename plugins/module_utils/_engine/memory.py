"""What the tasks of one run tell each other.

Ansible forks a worker for each task, so nothing in memory survives one. A file with no name does, if it was
opened before the fork, and it vanishes with the run however that ends.
"""

from __future__ import annotations

import fcntl
import json
import os
import tempfile
from typing import IO, Any


def open_journal() -> IO[bytes]:
    """It holds decrypted manifests, so it stays in memory where the system can do that."""
    try:
        return os.fdopen(os.memfd_create("daytwo"), "w+b", buffering=0)
    except (AttributeError, OSError):
        return tempfile.TemporaryFile(buffering=0)


class Memory:
    """With no journal, it lasts for one task."""

    def __init__(self, journal: IO[bytes] | None = None, run: str = "") -> None:
        self._journal = journal
        self._run = run
        self._texts: dict[bytes, bytes] = {}
        if journal:
            content = os.pread(journal.fileno(), os.fstat(journal.fileno()).st_size, 0)
            entries = (line.partition(b"\t") for line in content.split(b"\n")[:-1])
            self._texts = {key: text for key, _tab, text in entries}

    @property
    def spans_tasks(self) -> bool:
        return self._journal is not None

    def get(self, key: str, default: Any = None) -> Any:
        text = self._texts.get(self._entry(key))
        return default if text is None else json.loads(text)

    def put(self, key: str, value: Any) -> None:
        self._texts[self._entry(key)] = text = json.dumps(value).encode()
        if self._journal:
            fcntl.lockf(self._journal, fcntl.LOCK_EX)
            try:
                self._journal.seek(0, os.SEEK_END)
                self._journal.write(self._entry(key) + b"\t" + text + b"\n")
            finally:
                fcntl.lockf(self._journal, fcntl.LOCK_UN)

    def _entry(self, key: str) -> bytes:
        return json.dumps([self._run, key]).encode()
