"""What the tasks of one run tell each other.

Ansible forks a worker for each task, so nothing in memory survives one. A file with no name does, if it was
opened before the fork, and it vanishes with the run however that ends.
"""

from __future__ import annotations

import fcntl
import json
import os
import tempfile
from collections.abc import Mapping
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
        self.spans_tasks = journal is not None
        # Each value as JSON, which is decoded only when it is asked for.
        self.entries: dict[str, str] = {}
        if journal:
            content = os.pread(journal.fileno(), os.fstat(journal.fileno()).st_size, 0).decode()
            for line in content.split("\n")[:-1]:
                address, _tab, text = line.partition("\t")
                its_run, key = json.loads(address)
                if its_run == run:
                    self.entries[key] = text

    @classmethod
    def holding(cls, entries: Mapping[str, str], spans_tasks: bool) -> Memory:
        memory = cls()
        memory.entries, memory.spans_tasks = dict(entries), spans_tasks
        return memory

    def get(self, key: str, default: Any = None) -> Any:
        return json.loads(self.entries[key]) if key in self.entries else default

    def all_under(self, prefix: str) -> list[Any]:
        return [json.loads(text) for key, text in self.entries.items() if key.startswith(prefix)]

    def put(self, key: str, value: Any) -> None:
        self.entries[key] = text = json.dumps(value)
        if self._journal:
            fcntl.lockf(self._journal, fcntl.LOCK_EX)
            try:
                self._journal.seek(0, os.SEEK_END)
                self._journal.write(f"{json.dumps([self._run, key])}\t{text}\n".encode())
            finally:
                fcntl.lockf(self._journal, fcntl.LOCK_UN)
