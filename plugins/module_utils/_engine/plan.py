"""What a step decides, and what it reports."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from .._core.objects import Json, Ref
from .._core.redaction import masked_pair
from .._core.yaml_writer import as_yaml

if TYPE_CHECKING:
    from .._kube.client import Client
    from .._kube.diagnosis import Trouble
    from .._kube.live import Live
    from .._kube.rights import Right
    from .context import Context


@dataclass(frozen=True)
class Action(ABC):
    verb: str
    target: str
    reason: str
    # For one that is only foreseen, and that the run may as well leave out: a clause that follows "if".
    only_if: str = field(default="", kw_only=True)

    @abstractmethod
    def perform(self, context: Context) -> None: ...

    def vet(self, context: Context, live: Live) -> None:  # noqa: B027 - most actions have nothing to check
        """Raise a Refusal if this cannot work. Runs before any action of the plan, in check mode too."""

    def foresee(self, context: Context) -> bool:
        """In check mode, lets later steps see what it would store. False if it does more than store."""
        return False

    @property
    def removes(self) -> list[str]:
        """What is gone afterwards, for later steps in check mode: names, and the uids of objects."""
        return []

    def rights(self, client: Client) -> list[Right]:
        """What the API server must allow for it."""
        return []

    def sides(self) -> tuple[Json, Json] | None:
        """Before and after, for the diff."""
        return None

    @property
    def explanation(self) -> str:
        return ", ".join(filter(None, [self.reason, self.only_if and f"if {self.only_if}"]))

    def __str__(self) -> str:
        return f"{self.verb} {self.target}" + (f" ({self.explanation})" if self.explanation else "")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """With no actions and nothing to wait for, the step is done."""

    actions: Sequence[Action] = ()
    # Foreseen, but behind a wait or an earlier action. Check mode lists them; a real run decides again first.
    later: Sequence[Action] = ()
    waiting_for: str = ""
    # Waiting will not help: what is missing is another step's work.
    blocked: bool = False
    # The step goes no further in this run, and not being ready is no failure.
    paused: bool = False
    # What the plan assumes, because only a probe pod can tell.
    unverified: str = ""
    # Why the plan cannot be known at all. A real run waits; check mode fails.
    blind: str = ""
    # The Secrets that it assumes, because another controller is yet to make them.
    coming: Sequence[str] = ()
    # What the steps after this one will need, so that a lack shows before the first write.
    rights: Sequence[Right] = ()
    # Deployments and Jobs to look into if the wait drags on.
    watch: Sequence[Json] = ()
    # What the step has found itself, as in another cluster.
    troubles: Sequence[Trouble] = ()
    warnings: Sequence[str] = ()
    # Printed when the step ends.
    notes: Sequence[str] = ()
    details: Json = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.paused and not self.actions:  # the step ends here, unless things change before its turn
            object.__setattr__(self, "later", [action for action in self.later if action.only_if])

    @property
    def all_actions(self) -> list[Action]:
        return [*self.actions, *self.later]

    @property
    def is_done(self) -> bool:
        return not (self.actions or self.waiting_for)


def in_turn(*stages: Sequence[Action] | Plan) -> Plan:
    """The first stage that has work, with the later ones' actions as foreseen."""
    plans = [stage if isinstance(stage, Plan) else Plan(actions=stage) for stage in stages]
    index = next((index for index, plan in enumerate(plans) if not plan.is_done), len(plans) - 1)
    later = [action for plan in plans[index + 1 :] for action in plan.all_actions]
    return replace(
        plans[index],
        later=[*plans[index].later, *later],
        blind=next((plan.blind for plan in plans if plan.blind), ""),
        warnings=[text for plan in plans for text in plan.warnings],
        details={key: value for plan in plans for key, value in plan.details.items()},
    )


@dataclass
class Outcome:
    ref: Ref
    actions: list[Action] = field(default_factory=list)
    waiting_for: str = ""
    unverified: str = ""
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    details: Json = field(default_factory=dict)

    def summary(self) -> Json:
        return {
            **self.ref._asdict(),
            "changed": bool(self.actions),
            "ready": not (self.waiting_for or self.error),
            "waiting_for": self.waiting_for,
            "error": self.error,
            **self.details,
        }


def module_result(outcomes: Sequence[Outcome], context: Context) -> Json:
    context.warnings += [f"{each.ref}: {text}" for each in outcomes for text in each.warnings]
    actions = [(each, action) for each in outcomes for action in each.actions]
    result = {
        "changed": bool(actions),
        "ready": not any(each.waiting_for or each.error for each in outcomes),
        "waiting_for": [f"{each.ref}: {each.waiting_for}" for each in outcomes if each.waiting_for],
        "plan": [
            {
                "resource": str(each.ref),
                "action": action.verb,
                "target": action.target,
                "reason": action.explanation,
                "conditional": bool(each.unverified or action.only_if),
            }
            for each, action in actions
        ],
        "diff": [diff for _each, action in actions if context.diff_mode and (diff := _diff(action, context))],
        "resources": [each.summary() for each in outcomes],
    }
    errors = [f"{each.ref}: {each.error}" for each in outcomes if each.error]
    return {**result, "failed": True, "msg": "\n".join(errors)} if errors else result


def _diff(action: Action, context: Context) -> Json | None:
    if not (sides := action.sides()):
        return None
    before, after = masked_pair(*sides, action.target.startswith("Secret "), context.password_spans)
    headers = {"before_header": action.target, "after_header": action.target}
    return {**headers, "before": as_yaml(before), "after": as_yaml(after)}
