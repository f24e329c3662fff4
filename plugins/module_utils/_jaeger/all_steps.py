"""The steps of a Jaeger, in the order of playbooks/tasks/jaeger_steps.yml."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._engine.context import Context
from .._engine.converged import Converged
from .._engine.step import Step
from .._kube.live import Live
from . import names
from .roles import ALL_IN_ONE, COLLECTOR, INGESTER, QUERY
from .sidecars.cluster_view import SHARING_OPTION
from .sidecars.sweep import plan_sweep
from .steps.acceptance import InstanceStep
from .steps.pruning import PruningStep
from .steps.storage import StorageStep
from .steps.workloads import PartStep

STEPS: tuple[Step[Any, Any], ...] = (
    InstanceStep(),
    StorageStep(),
    PartStep(ALL_IN_ONE.part),
    PartStep(INGESTER.part),
    PartStep(COLLECTOR.part),
    PartStep(QUERY.part),
    PartStep(names.AGENT_PART),
    PartStep(names.INGRESS_PART),
    PartStep(names.JOBS_PART),
    PruningStep(),
)


class JaegerConverged(Converged):
    """Asks the steps whether they have work, and also the sweep for sidecars, which has no resource of its own."""

    def __init__(self, steps: Sequence[Step[Any, Any]]) -> None:
        super().__init__(steps)
        self.options |= SHARING_OPTION

    def has_other_work(self, context: Context, live: Live) -> bool:
        outcomes = plan_sweep(context, live)
        if any(outcome.actions for outcome in outcomes):
            return True
        # The sweep's own task will be skipped, so its warnings are given here.
        for outcome in outcomes:
            context.warnings += [f"{outcome.ref}: {text}" for text in outcome.warnings]
        return False
