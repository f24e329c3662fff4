"""Several writes that a plan shows as one change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._core.objects import Json
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.live import Live


@dataclass(frozen=True)
class CombinedAction(Action):
    actions: Sequence[Action]
    # Before and after, for the diff.
    shown: tuple[Json, Json] | None = None

    def vet(self, context: Context, live: Live) -> None:
        for action in self.actions:
            action.vet(context, live)

    def perform(self, context: Context) -> None:
        for action in self.actions:
            action.perform(context)

    def uid_of_target(self, context: Context) -> str:
        return "".join(action.uid_of_target(context) for action in self.actions)

    def last_edit_by_others(self) -> str:
        return max((action.last_edit_by_others() for action in self.actions), default="")

    def before_and_after(self) -> tuple[Json, Json] | None:
        return self.shown
