"""What the steps of a MongoDBOpsManager have in common."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from typing import TypeVar

from .._core.resources import Resource
from .._engine.actions import Create
from .._engine.consent import CONFIRM_CHANGE_OPTION
from .._engine.context import Context
from .._engine.image_settings import GivenImages
from .._engine.plan import Action, Plan, in_turn
from .._engine.step import Step
from .._kube.api_types import NAMESPACE
from .._kube.live import Live
from .._kube.ownership import as_ordinary
from . import doubts, key_changes, keys, names
from .image_choice import with_images
from .spec import OpsManagerSpec
from .state import State, observe_state

Seen = TypeVar("Seen", bound=State)


def namespaces(state: State) -> list[Action]:
    creation = Create.of(as_ordinary(NAMESPACE.build("", state.ref.namespace)))
    return [each for cluster in state.reachable[1:] if not cluster.has_namespace for each in cluster.there([creation])]


def after(obstacle: Plan | None, plan: Plan) -> Plan:
    """The plan, or what it waits for with its actions as foreseen."""
    return replace(obstacle, later=plan.all_actions, details=plan.details) if obstacle else plan


class OpsManagerStep(Step[OpsManagerSpec, Seen]):
    kind = names.KIND
    declaration = OpsManagerSpec
    options = {**Step.options, **CONFIRM_CHANGE_OPTION, "agent_image": {"type": "str"}}
    keeps_lease = True
    poll_seconds = 0.7

    @abstractmethod
    def plan(self, state: Seen) -> Plan: ...

    def observe_state(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> State:
        state = observe_state(resource, live, context)
        return with_images(state, resource, GivenImages.of(context), context.params.get("agent_image"))

    def decide(self, resource: Resource[OpsManagerSpec], seen: Seen) -> Plan:
        confirmed = doubts.settled(seen)
        plan = self._once_accepted(seen)
        return replace(plan, warnings=list(dict.fromkeys([*confirmed, *plan.warnings])))

    def _once_accepted(self, seen: Seen) -> Plan:
        if seen.record.get("spec") != seen.given_spec or not keys.exist(seen) or key_changes.replaced(seen):
            return after(Plan(waiting_for="opsmanager_instance to accept the spec", blocked=True), self.plan(seen))
        # A member cluster may have come back since.
        return in_turn(namespaces(seen), keys.copies(seen), self.plan(seen))
