"""Running the parts of a playbook in check mode, all within one task."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator

from ..._core.errors import DaytwoError
from ..._core.objects import Json, Ref
from ..._engine.context import Context, Operation
from ..._engine.memory import Memory
from ..._engine.review.resource_plan import ResourcePlan
from .. import runs
from ..contents import MODULES_OF_PARTS


class Forecast:
    """It works on a copy of the run's memory, so the run's real steps learn nothing of it."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.started = time.monotonic()
        self.memory = Memory.holding(context.memory.entries, spans_tasks=True)
        self.resources: dict[Ref, ResourcePlan] = {}
        self.warnings: list[str] = []

    def plan(self, parts: Iterable[str], state: str = "present") -> None:
        for part in parts:
            for result in self.results_of(part, state):
                if "parts_to_delete" in result:
                    self._note_as_pruned(result["pruned"])
                    self.plan(result["parts_to_delete"], "absent")

    def results_of(self, part: str, state: str = "present") -> Iterator[Json]:
        """Runs the part's modules one by one, as its tasks would."""
        for module in MODULES_OF_PARTS[part]:
            if runs.has_stopped(self.memory):
                return
            result = self._run(*self._context.prepare_module(module, state))
            yield result
            if result.get("converged"):
                return

    @property
    def errors(self) -> list[str]:
        return runs.error_lines(self.memory)

    def _run(self, operation: Operation, params: Json) -> Json:
        step = self._context.in_check_mode(operation, params, self.memory)
        try:
            result = operation.run(step)
        except DaytwoError as error:
            result = {"failed": True, "msg": step.safe_text(error)}
        finally:
            step.cleanups.close()
        for outcome in step.outcomes:
            self.resources.setdefault(outcome.ref, ResourcePlan(outcome.ref)).add(outcome, step)
        self.warnings += step.without_hidden(step.warnings, is_message=True)
        runs.note_result(step.without_hidden(result), self.memory)
        return result

    def _note_as_pruned(self, pruned: list[Json]) -> None:
        for each in pruned:
            ref = Ref(**each)
            self.resources.setdefault(ref, ResourcePlan(ref)).is_pruned = True
