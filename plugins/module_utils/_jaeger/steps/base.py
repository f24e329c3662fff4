"""What the steps after the first have in common."""

from __future__ import annotations

from abc import abstractmethod

from .._core.resources import Resource
from .._engine.consent import CONFIRM_CHANGE_OPTION
from .._engine.context import Context
from .._engine.plan import Plan
from .._engine.step import Step
from .._kube.live import Live
from . import hiding, names, observation
from .observation import State
from .spec import JaegerSpec


class JaegerStep(Step[JaegerSpec, State]):
    kind = names.KIND
    declaration = JaegerSpec
    keeps_lease = True
    runs_fleets = True
    options = {**Step.options, **CONFIRM_CHANGE_OPTION}

    def observe(self, resource: Resource[JaegerSpec], live: Live, context: Context) -> State:
        return observation.observe(resource, live, context)

    def decide(self, resource: Resource[JaegerSpec], seen: State) -> Plan:
        # The first step has asked already, unless this one is called alone.
        hiding.require_consent(seen)
        return self.plan(seen)

    @abstractmethod
    def plan(self, state: State) -> Plan: ...
