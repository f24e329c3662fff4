"""What the steps after the first have in common."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace

from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._engine.safety.consent import CONFIRM_CHANGE_OPTION
from ..._engine.step import Step
from ..._kube.live import Live
from .. import names
from ..guards import hidden_traces
from ..model import observation
from ..model.state import JaegerState
from ..spec.jaeger import JaegerSpec


class JaegerStep(Step[JaegerSpec, JaegerState]):
    kind = names.KIND
    declaration = JaegerSpec
    keeps_lease = True
    shares_leases = True
    options = {**Step.options, **CONFIRM_CHANGE_OPTION}

    def observe(self, resource: Resource[JaegerSpec], live: Live, context: Context) -> JaegerState:
        return observation.observe(resource, live, context)

    def decide(self, resource: Resource[JaegerSpec], state: JaegerState) -> Plan:
        # The first step has asked already, unless this one is called alone.
        hidden_traces.require_consent(state)
        return self.plan(state)

    @abstractmethod
    def plan(self, state: JaegerState) -> Plan: ...


def held_back(plan: Plan, waiting_for: str) -> Plan:
    """Returns the plan with all of its actions only foreseen, because another step must do its work first."""
    return replace(plan, actions=[], later=plan.all_actions, waiting_for=waiting_for, blocked=True)
