"""What the steps of a MongoDBOpsManager have in common."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from typing import TypeVar

from ..._core.kinds import Resource
from ..._engine.actions import Create
from ..._engine.context import Context
from ..._engine.image_settings import GivenImages
from ..._engine.plan import Action, Plan, in_turn
from ..._engine.safety.consent import CONFIRM_CHANGE_OPTION
from ..._engine.step import Step
from ..._kube.api_types import NAMESPACE
from ..._kube.live import Live
from ..._kube.ownership import as_ordinary
from .. import names
from ..guards import confirmations, key_changes
from ..image_choice import with_images
from ..model.state import OpsManagerState, observe_state
from ..security import key_copies, keys
from ..spec.ops_manager import OpsManagerSpec

StepState = TypeVar("StepState", bound=OpsManagerState)


def create_namespaces(state: OpsManagerState) -> list[Action]:
    """Returns the actions that create the namespace in the member clusters that lack it."""
    creation = Create.of(as_ordinary(NAMESPACE.build("", state.ref.namespace)))
    actions = []
    for cluster in state.reachable_member_clusters:
        if not cluster.has_namespace:
            actions += cluster.route([creation])
    return actions


def after(wait: Plan | None, plan: Plan) -> Plan:
    """Puts a plan behind a wait, if there is one. Its actions are then only foreseen."""
    if not wait:
        return plan
    return replace(wait, later=plan.all_actions, details=plan.details)


class OpsManagerStep(Step[OpsManagerSpec, StepState]):
    kind = names.KIND
    declaration = OpsManagerSpec
    options = {**Step.options, **CONFIRM_CHANGE_OPTION, "agent_image": {"type": "str"}}
    keeps_lease = True
    poll_seconds = 0.7

    @abstractmethod
    def plan(self, state: StepState) -> Plan:
        """Returns the step's own work. `decide` puts the guards and the wait for the first step in front of it."""

    def observe_state(self, resource: Resource[OpsManagerSpec], live: Live, context: Context) -> OpsManagerState:
        state = observe_state(resource, live, context)
        return with_images(state, resource, GivenImages.of(context), context.params.get("agent_image"))

    def decide(self, resource: Resource[OpsManagerSpec], state: StepState) -> Plan:
        confirmed = confirmations.protect_the_data(state)
        if _has_first_step_ended(state):
            # A member cluster may have come back since.
            plan = in_turn(create_namespaces(state), key_copies.update_copies(state), self.plan(state))
        else:
            wait = Plan(waiting_for="opsmanager_instance to accept the spec", blocked=True)
            plan = after(wait, self.plan(state))
        each_warning_once = list(dict.fromkeys([*confirmed, *plan.warnings]))
        return replace(plan, warnings=each_warning_once)


def _has_first_step_ended(state: OpsManagerState) -> bool:
    return state.is_spec_accepted and keys.all_exist(state) and not key_changes.replaced_keys(state)
