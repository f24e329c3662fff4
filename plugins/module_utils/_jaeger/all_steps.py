"""The steps of a Jaeger, in the order of playbooks/tasks/jaeger_steps.yml."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._engine.context import Context
from .._engine.converged import Converged
from .._engine.step import Step
from .._kube.live import Live
from . import names
from .acceptance import InstanceStep
from .roles import ROLES
from .sidecars import sweep
from .storage import StorageStep
from .survey import SHARING_OPTION
from .workloads import PartStep, PruningStep

STEPS: tuple[Step[Any, Any], ...] = (
    InstanceStep(),
    StorageStep(),
    *(PartStep(role.part) for role in ROLES),
    *map(PartStep, (names.AGENT, names.INGRESS, names.JOBS)),
    PruningStep(),
)


class JaegerConverged(Converged):
    """Also asks the sweep, which has no resource of its own."""

    def __init__(self, steps: Sequence[Step[Any, Any]]) -> None:
        super().__init__(steps)
        self.options |= SHARING_OPTION

    def has_other_work(self, context: Context, live: Live) -> bool:
        outcomes = sweep(context, live)
        if any(each.actions for each in outcomes):
            return True
        context.warnings += [f"{each.ref}: {text}" for each in outcomes for text in each.warnings]
        return False
