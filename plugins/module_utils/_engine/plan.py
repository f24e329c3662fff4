"""What a step decides, and what it reports."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from .._core.objects import Json, Ref
from .._core.secrets.redaction import masked_pair
from .._core.yaml.writer import as_yaml
from .._kube.client import Client
from .._kube.diagnosis import Trouble
from .._kube.live import Live
from .._kube.rights import Right
from .context import Context


@dataclass(frozen=True)
class Action(ABC):
    """One change. It is printed as "verb target (reason)"."""

    verb: str
    target: str
    reason: str
    # For one that is only foreseen, and that the run may as well leave out: a clause that follows "if".
    only_if: str = field(default="", kw_only=True)

    @abstractmethod
    def perform(self, context: Context) -> None: ...

    def vet(self, context: Context, live: Live) -> None:  # noqa: B027 - most actions have nothing to check
        """Raises a Refusal if this cannot work. It runs before any action of the plan, in check mode too."""

    def foresee(self, context: Context) -> bool:
        """In check mode, lets later steps see what it would store. False if it does more than store."""
        return False

    @property
    def removes(self) -> list[str]:
        """What is gone afterwards, for later steps in check mode: names, and the uids of objects."""
        return []

    def rights(self, client: Client) -> list[Right]:
        """Returns what the API server must allow for it."""
        return []

    def before_and_after(self) -> tuple[Json, Json] | None:
        """Returns the state before and after it, for the diff."""
        return None

    def uid_of_target(self, context: Context) -> str:
        """Returns the uid of the object that it overwrites or deletes. Empty if there is none."""
        return ""

    def last_edit_by_others(self) -> str:
        """When somebody else last wrote to what it overwrites, as in 2026-01-31T08:00:00Z. Empty if nobody has."""
        return ""

    @property
    def explanation(self) -> str:
        clauses = []
        if self.reason:
            clauses.append(self.reason)
        if self.only_if:
            clauses.append(f"if {self.only_if}")
        return ", ".join(clauses)

    def __str__(self) -> str:
        if self.explanation:
            return f"{self.verb} {self.target} ({self.explanation})"
        return f"{self.verb} {self.target}"


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a step has decided for one resource. With no actions and nothing to wait for, the step is done."""

    actions: Sequence[Action] = ()
    # Foreseen, but behind a wait or an earlier action. Check mode lists them; a real run decides again first.
    later: Sequence[Action] = ()
    # What these actions can bring about, though only a later look decides on it. A saved plan covers it.
    may_also: Sequence[Action] = ()
    # What else they change, where that cannot be named yet. A saved plan calls it unverified.
    also_changes: str = ""
    waiting_for: str = ""
    # Waiting will not help: what is missing is another step's work.
    blocked: bool = False
    # The step goes no further in this run, and not being ready is no failure.
    paused: bool = False
    # What the plan assumes, because only a probe pod can tell.
    unverified: str = ""
    # Why the plan cannot be known at all. A real run waits; check mode fails.
    cannot_plan_without: str = ""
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
    """Returns the plan of the first stage that has work, with the actions of the stages after it as foreseen."""
    plans = [stage if isinstance(stage, Plan) else Plan(actions=stage) for stage in stages]
    current, *following = plans
    while current.is_done and following:
        current = following.pop(0)

    later = list(current.later)
    for plan in following:
        later += plan.all_actions

    # These count whichever stage they come from.
    cannot_plan_without = ""
    warnings: list[str] = []
    details: Json = {}
    for plan in plans:
        cannot_plan_without = cannot_plan_without or plan.cannot_plan_without
        warnings += plan.warnings
        details.update(plan.details)
    return replace(current, later=later, cannot_plan_without=cannot_plan_without, warnings=warnings, details=details)


@dataclass
class Outcome:
    """What a step has done for one resource, or in check mode would do."""

    ref: Ref
    actions: list[Action] = field(default_factory=list)
    waiting_for: str = ""
    unverified: str = ""
    # These three are set in check mode, from the plan.
    may_also: list[Action] = field(default_factory=list)
    also_changes: str = ""
    notes: list[str] = field(default_factory=list)
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    details: Json = field(default_factory=dict)

    @property
    def is_ready(self) -> bool:
        return not (self.waiting_for or self.error)

    def summary(self) -> Json:
        return {
            **self.ref._asdict(),
            "changed": bool(self.actions),
            "ready": self.is_ready,
            "waiting_for": self.waiting_for,
            "error": self.error,
            **self.details,
        }


def module_result(outcomes: Sequence[Outcome], context: Context) -> Json:
    """Builds the result that Ansible shows, and hands the outcomes and their warnings to the context."""
    context.outcomes += outcomes
    for outcome in outcomes:
        context.warnings += [f"{outcome.ref}: {warning}" for warning in outcome.warnings]
    result = {
        "changed": any(outcome.actions for outcome in outcomes),
        "ready": all(outcome.is_ready for outcome in outcomes),
        "waiting_for": [f"{outcome.ref}: {outcome.waiting_for}" for outcome in outcomes if outcome.waiting_for],
        "plan": _plan_entries(outcomes),
        "diff": _diffs(outcomes, context) if context.diff_mode else [],
        "resources": [outcome.summary() for outcome in outcomes],
    }
    errors = [f"{outcome.ref}: {outcome.error}" for outcome in outcomes if outcome.error]
    if errors:
        return {**result, "failed": True, "msg": "\n".join(errors)}
    return result


def _plan_entries(outcomes: Sequence[Outcome]) -> list[Json]:
    return [
        {
            "resource": str(outcome.ref),
            "action": action.verb,
            "target": action.target,
            "reason": action.explanation,
            "conditional": bool(outcome.unverified or action.only_if),
        }
        for outcome in outcomes
        for action in outcome.actions
    ]


def _diffs(outcomes: Sequence[Outcome], context: Context) -> list[Json]:
    diffs = []
    for outcome in outcomes:
        for action in outcome.actions:
            if diff := diff_of(action, context):
                diffs.append(diff)
    return diffs


def masked_sides(action: Action, context: Context) -> tuple[Json, Json] | None:
    """Returns the state before and after the action, with its secrets hidden."""
    sides = action.before_and_after()
    if not sides:
        return None
    is_secret = action.target.startswith("Secret ")
    return masked_pair(*sides, is_secret, context.password_spans)


def diff_of(action: Action, context: Context) -> Json | None:
    sides = masked_sides(action, context)
    if not sides:
        return None
    before, after = sides
    return {
        "before_header": action.target,
        "after_header": action.target,
        "before": as_yaml(before),
        "after": as_yaml(after),
    }
