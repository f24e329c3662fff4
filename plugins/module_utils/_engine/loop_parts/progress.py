"""How far the loop has come with one resource."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..._core.errors import DaytwoError
from ..._core.kinds import Resource
from ..._core.objects import Ref
from ..plan import Action, Outcome

MAX_REPEATS = 5


@dataclass
class Progress:
    """All of its times are by time.monotonic()."""

    resource: Resource[Any]
    outcome: Outcome
    is_done: bool = False
    # When an action was last performed, or a new wait began. The timeout counts from here.
    last_advance: float = field(default_factory=time.monotonic)
    # All that it has waited for. To wait for one of them again is no advance.
    past_waits: set[str] = field(default_factory=set)
    # The wait that was last printed, and when.
    announced_wait: str = ""
    announced_at: float = 0.0
    # Since when each pod or workload that it waits for has been in trouble.
    troubled_since: dict[Ref, float] = field(default_factory=dict)
    # How often each action has been performed since the last one that was new.
    repeats: Counter[str] = field(default_factory=Counter)

    @property
    def ref(self) -> Ref:
        return self.resource.ref

    def refuse_endless_repeat(self, action: Action) -> None:
        if self.repeats[str(action)] >= MAX_REPEATS:
            raise DaytwoError(f"gave up after {MAX_REPEATS} tries to {action}: something keeps undoing it")

    def note_performed(self, action: Action) -> None:
        self.outcome.actions.append(action)
        if str(action) not in self.repeats:  # something new, so the earlier repeats were no loop
            self.repeats = Counter(dict.fromkeys(self.repeats, 0))
        self.repeats[str(action)] += 1
        self.last_advance = time.monotonic()
