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
    """Opens the file with no name. It holds decrypted manifests, so it stays in memory where the system can do that."""
    try:
        return os.fdopen(os.memfd_create("daytwo"), "w+b", buffering=0)
    except (AttributeError, OSError):
        return tempfile.TemporaryFile(buffering=0)


class Memory:
    """The values of one run, by key. With no journal, they last for one task."""

    def __init__(self, journal: IO[bytes] | None = None, run: str = "") -> None:
        self._journal = journal
        self._run = run
        self.spans_tasks = journal is not None
        # Each value as JSON, which is decoded only when it is asked for.
        self.entries: dict[str, str] = {}
        if journal:
            self._read_entries(journal)

    def _read_entries(self, journal: IO[bytes]) -> None:
        """Each line has a run and a key, a tab, and a value. The last line for a key counts."""
        size = os.fstat(journal.fileno()).st_size
        content = os.pread(journal.fileno(), size, 0).decode()
        complete_lines = content.split("\n")[:-1]
        for line in complete_lines:
            address, _tab, text = line.partition("\t")
            run, key = json.loads(address)
            if run == self._run:
                self.entries[key] = text

    @classmethod
    def holding(cls, entries: Mapping[str, str], spans_tasks: bool) -> Memory:
        """Makes a memory with a copy of these entries, for a module that cannot reach the journal."""
        memory = cls()
        memory.entries = dict(entries)
        memory.spans_tasks = spans_tasks
        return memory

    def get(self, key: str, default: Any = None) -> Any:
        return json.loads(self.entries[key]) if key in self.entries else default

    def all_under(self, prefix: str) -> list[Any]:
        return [json.loads(text) for key, text in self.entries.items() if key.startswith(prefix)]

    def put(self, key: str, value: Any) -> None:
        text = json.dumps(value)
        self.entries[key] = text
        if self._journal:
            fcntl.lockf(self._journal, fcntl.LOCK_EX)
            try:
                self._journal.seek(0, os.SEEK_END)
                self._journal.write(f"{json.dumps([self._run, key])}\t{text}\n".encode())
            finally:
                fcntl.lockf(self._journal, fcntl.LOCK_UN)
