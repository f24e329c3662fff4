"""What a run tells the operator's launcher while it works: whose turn it is, what it reads, and its answers."""

from __future__ import annotations

import json
import os
from typing import Any

from ..._core.objects import Ref
from ..._kube.api_types import CONFIG_MAP, SECRET
from ..memory import Memory

_IN_MEMORY = "descriptor for reports"


class Reports:
    """Outside the operator, they go nowhere."""

    def __init__(self, memory: Memory) -> None:
        self._descriptor = memory.get(_IN_MEMORY)

    @staticmethod
    def send_to(descriptor: int | None, memory: Memory) -> None:
        """Has all tasks of a run write to this open file, which Ansible's workers inherit."""
        memory.put(_IN_MEMORY, descriptor)

    @property
    def are_heard(self) -> bool:
        return self._descriptor is not None

    def send(self, **news: Any) -> None:
        if self._descriptor is not None:
            os.write(self._descriptor, f"{json.dumps(news)}\n".encode())

    def note_read(self, ref: Ref) -> None:
        if ref.kind in (SECRET.kind, CONFIG_MAP.kind):
            self.send(reads=ref)
