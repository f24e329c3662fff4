"""Handing a run's memory to a step that runs as an ordinary module, and taking back what the step adds."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from .._core.objects import Json
from .._engine.memory import Memory

# Its key in the module's option `manifests`, and in the module's result.
HANDOVER = "daytwo.io/handover"
# A task in the background is a run of its own, as far as Leases go.
_OF_THE_FOREGROUND = ("holder", "leases")


@dataclass(frozen=True)
class Handover:
    entries: Mapping[str, str]
    # False for an async task, whose result goes to Ansible and never to us.
    comes_back: bool
    # The process id of ansible-playbook, if the module runs on the same machine.
    playbook_pid: int = 0
    seal: str = field(default_factory=lambda: secrets.token_hex(32))

    @classmethod
    def of(cls, memory: Memory, comes_back: bool, playbook_pid: int) -> Handover:
        if comes_back:
            return cls(dict(memory.entries), comes_back=True, playbook_pid=playbook_pid)
        entries = {key: text for key, text in memory.entries.items() if key not in _OF_THE_FOREGROUND}
        return cls(entries, comes_back=False)

    @classmethod
    def within(cls, manifests: Any) -> Handover | None:
        """The handover that a module was given as its option `manifests`, if it was given one."""
        if isinstance(manifests, Mapping) and HANDOVER in manifests:
            return cls(**manifests[HANDOVER])
        return None

    def as_manifests(self) -> Json:
        return {HANDOVER: asdict(self)}

    def memory(self) -> Memory:
        return Memory.holding(self.entries, spans_tasks=self.comes_back)

    def is_playbook_alive(self) -> bool:
        if not self.playbook_pid:
            return True
        try:
            os.getpgid(self.playbook_pid)
        except ProcessLookupError:
            return False
        return True

    def report(self, memory: Memory) -> str:
        """What the module has added to the run's memory, sealed for its result."""
        learnt = {key: text for key, text in memory.entries.items() if self.entries.get(key) != text}
        return self._sealed(json.dumps(learnt).encode()).hex()

    def take_back(self, report: str, memory: Memory) -> None:
        """Adds to the run's memory what the module has learnt."""
        for key, text in json.loads(self._sealed(bytes.fromhex(report))).items():
            memory.put(key, json.loads(text))

    def _sealed(self, content: bytes) -> bytes:
        """Seals, or opens again. The memory can hold passwords, and with -vvv Ansible prints a module's raw output."""
        pad = hashlib.shake_256(self.seal.encode()).digest(len(content))
        return (int.from_bytes(content) ^ int.from_bytes(pad)).to_bytes(len(content))
