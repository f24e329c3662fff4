"""In check mode a plan is reported in place of being carried out."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..._kube.live import Live
from ..context import Context
from ..namespaces import creation_of
from ..plan import Action, Outcome, Plan
from .waiting import describe_wait

_OF_LATER_STEPS = "what the later steps find, once the earlier ones have run"


def no_plan_without(missing: str) -> Refusal:
    return Refusal(f"no plan can be made: it needs {missing}")


def report_plan(plan: Plan, outcome: Outcome, live: Live, context: Context) -> None:
    """Fills in the outcome, and prints what a real run would do."""
    # Nothing is carried out, so a later step would repeat what an earlier one has said.
    memory_key = f"said {outcome.ref}"
    already_said = set(context.memory.get(memory_key, ()))

    if plan.all_actions:
        outcome.actions = [*creation_of(outcome.ref.namespace, context, live)]
        outcome.actions += [action for action in plan.all_actions if f"would {action}" not in already_said]
    outcome.unverified = plan.unverified or "; ".join(plan.coming)
    outcome.may_also = list(plan.may_also)
    can_foresee_nothing = plan.blocked and not plan.all_actions
    outcome.also_changes = _OF_LATER_STEPS if can_foresee_nothing else plan.also_changes
    outcome.notes = [*plan.notes, *_waits(plan)]
    outcome.waiting_for = describe_wait(plan, live, context)
    if plan.all_actions and not outcome.waiting_for:
        outcome.waiting_for = "the planned changes"

    lines = _lines(plan, outcome.actions)
    for line in lines:
        if line not in already_said:
            context.say(f"{outcome.ref}: {line}")
    if lines:
        context.memory.put(memory_key, [*already_said, *lines])


def _lines(plan: Plan, actions: list[Action]) -> list[str]:
    lines = list(plan.notes)
    lines += [f"would {action}" for action in actions]
    lines += [f"may also {action}" for action in plan.may_also]
    if plan.blocked:
        lines.append(f"this and what follows depend on {plan.waiting_for}")
    lines += _waits(plan)
    if plan.unverified:
        lines.append(f"unverified until a real run: {plan.unverified}")
    lines += [f"unverified until it exists: whatever depends on {secret}" for secret in plan.coming]
    return lines


def _waits(plan: Plan) -> list[str]:
    return [f"would wait for {plan.waiting_for}"] if _ends_in_a_wait(plan) else []


def _ends_in_a_wait(plan: Plan) -> bool:
    """Whether the plan has a wait that is neither for its own actions to take effect nor told in another way."""
    if not plan.waiting_for:
        return False
    if plan.paused:
        return True
    return not (plan.actions or plan.blocked or plan.cannot_plan_without or plan.coming)


def tell_later_steps(plan: Plan, namespace: str, context: Context) -> None:
    """Lets the later steps of the run see what this plan would have stored, and what it would have removed."""
    if not plan.blocked:
        _foresee_first_stores(plan.all_actions, context)
    removed = []
    for action in plan.all_actions:
        if not action.only_if:
            removed += action.removes
    context.foresee_gone(namespace, removed)


def _foresee_first_stores(actions: list[Action], context: Context) -> None:
    """Passes on what a run stores before it acts. A note of what it has done would be untrue, since nothing was."""
    for action in actions:
        only_stores = action.foresee(context)
        if not only_stores:
            return
