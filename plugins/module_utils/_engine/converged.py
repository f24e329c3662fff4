"""Asking all steps of a kind in one task, with one look, whether any of them has work."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._core.errors import DaytwoError
from .._core.kinds import Resource
from .._core.objects import Json
from .._kube.live import Live
from .context import Context, Operation
from .plan import Outcome, module_result
from .step import Step

_NOT_CONVERGED = {"changed": False, "converged": False, "resources": []}


class Converged(Operation):
    """A task costs more than a step's decision does, so playbooks skip the steps' tasks when this says so."""

    is_step = True

    def __init__(self, steps: Sequence[Step[Any, Any]]) -> None:
        self.steps = steps
        self.options = {name: option for step in steps for name, option in step.options.items()}

    def has_other_work(self, context: Context, live: Live) -> bool:
        """Whether there is work that none of the steps' plans shows."""
        return False

    def run(self, context: Context) -> Json:
        resources = self.steps[0].resources(context)
        live = context.look([resource.ref for resource in resources])
        outcomes = []
        for resource in resources:
            outcome = self._outcome_if_converged(resource, live, context)
            if outcome is None:
                return dict(_NOT_CONVERGED)
            outcomes.append(outcome)
        if self.has_other_work(context, live):
            return dict(_NOT_CONVERGED)
        for outcome in outcomes:
            context.say(f"{outcome.ref}: nothing to change")
        return {"changed": False, "converged": True, "resources": module_result(outcomes, context)["resources"]}

    def _outcome_if_converged(self, resource: Resource[Any], live: Live, context: Context) -> Outcome | None:
        """Asks each step for its plan. None as soon as one has work, or fails."""
        context.reports.send(turn=resource.ref)
        outcome = Outcome(resource.ref)
        for step in self.steps:
            if not step.concerns(resource):
                continue
            try:
                plan = step.decide(resource, step.observe(resource, live, context))
            except DaytwoError:
                return None  # the step's own task reports it
            if plan.later or not plan.is_done:
                return None
            outcome.warnings += plan.warnings
            outcome.details |= plan.details
        return outcome
