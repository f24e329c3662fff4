"""The resources of one run."""

from __future__ import annotations

from dataclasses import dataclass, field

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._operator.catalog import SERVED
from plugins.module_utils._operator.reconcile.job import Answer, Outcome


@dataclass(eq=False)
class Batch:
    """Resources of one kind in one namespace, and what their run has reported so far."""

    refs: list[Ref]
    started: float
    is_edited: bool = False
    is_deletion: bool = False
    # Its namespace has one such run at a time. What comes meanwhile is the next batch.
    is_open_to_all: bool = False
    is_slow: bool = False
    break_ups: int = 0

    answers: dict[str, Answer] = field(default_factory=dict)
    inputs: set[Ref] = field(default_factory=set)
    # The names of those that took long for a turn.
    slow_ones: set[str] = field(default_factory=set)
    # The run was ended, so that the others need not wait for the resource that it hung on.
    was_broken_up: bool = False

    @property
    def kind(self) -> str:
        return self.refs[0].kind

    @property
    def namespace(self) -> str:
        return self.refs[0].namespace

    @property
    def component(self) -> str:
        return SERVED[self.kind].component

    def answer_for(self, ref: Ref) -> Answer:
        answer = self.answers.get(ref.name)
        if answer and answer.outcome != Outcome.HAS_WORK:
            return answer
        return Answer(ref.name, Outcome.FAILED)
