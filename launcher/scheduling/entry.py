"""One resource in the queue, and when its next run is due."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._operator.reconcile.job import Answer, Outcome

from .batch import Batch

_LONGEST_RETRY_SECONDS = 60


@dataclass
class Entry:
    ref: Ref
    # When an event wants it reconciled, and when its timer does.
    wanted_at: float = math.inf
    timer_at: float = math.inf
    # From then on its timer may run early, to share the run of a neighbour.
    may_join_at: float = math.inf
    # A change to its objects starts no run before this, so that a restless pod cannot keep the operator busy.
    rests_until: float = 0
    is_edited: bool = False
    is_deletion: bool = False
    is_running: bool = False
    needs_its_own_run: bool = False
    is_slow: bool = False
    failures: int = 0
    # How many of its runs in a row were ended for a neighbour's sake.
    break_ups: int = 0
    last_outcome: str = ""
    # The Secrets and ConfigMaps that its runs have asked for.
    inputs: set[Ref] = field(default_factory=set)

    @property
    def due_at(self) -> float:
        return min(self.wanted_at, self.timer_at)

    @property
    def may_share(self) -> bool:
        return not (self.is_deletion or self.needs_its_own_run or self.is_slow)

    def look_again(self, now: float) -> None:
        if not self.is_deletion:
            self.wanted_at = min(self.wanted_at, max(now, self.rests_until))

    def try_again(self, answer: Answer, batch: Batch, now: float) -> None:
        self.inputs |= batch.inputs
        if answer.outcome == Outcome.ALONE:
            self.needs_its_own_run = True
        self.break_ups = self.break_ups + 1 if batch.was_broken_up else 0
        if answer.outcome == Outcome.ALONE or batch.was_broken_up:
            self.is_edited |= batch.is_edited
            self.timer_at = now
            return
        self.timer_at = now + self.seconds_after_a_failure()
        # If a shared run fails twice, one of its resources may be the cause.
        self.needs_its_own_run |= self.failures > 1

    def seconds_after_a_failure(self) -> int:
        """Counts the failure. Each in a row doubles the time until the next try."""
        self.failures += 1
        return int(min(2 ** (self.failures - 1), _LONGEST_RETRY_SECONDS))

    def set_timer(self, answer: Answer, batch: Batch, now: float) -> None:
        self.failures = self.break_ups = 0
        self.last_outcome = answer.outcome
        self.inputs = batch.inputs
        # One that is refused in its own run may be what made the shared one crash.
        self.needs_its_own_run &= answer.outcome == Outcome.REFUSED
        self.timer_at = now + answer.seconds
        self.may_join_at = now + answer.seconds / 2
