"""Driving a step until each of its resources is done, refused or out of time."""

from __future__ import annotations

import contextlib
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .._core.errors import DaytwoError, NotNow, Refusal, Unreachable
from .._core.objects import Ref
from .._core.resources import Resource
from .._kube.client import ApiError
from .._kube.diagnosis import Trouble, find_troubles
from .._kube.live import Live
from .coming_secrets import ComingSecrets
from .context import Context
from .namespaces import creation_of
from .plan import Action, Outcome, Plan
from .run_leases import RunLeases

if TYPE_CHECKING:
    from .step import Step

MAX_REPEATS = 5
MAX_WRITERS = 8
QUIET_SECONDS = 1.5
REMINDER_SECONDS = 20
SLOWEST_POLL_SECONDS = 3


@dataclass
class _Progress:
    resource: Resource[Any]
    outcome: Outcome
    done: bool = False
    last_advance: float = field(default_factory=time.monotonic)
    waits_seen: set[str] = field(default_factory=set)
    last_said: tuple[str, float] = ("", 0.0)
    troubled_since: dict[Ref, float] = field(default_factory=dict)
    performed: Counter[str] = field(default_factory=Counter)


def _troubles(plan: Plan, live: Live) -> Iterator[Trouble]:
    yield from plan.troubles
    yield from find_troubles(live, plan.watch)


def _ends_in_a_wait(plan: Plan) -> bool:
    """Other than the wait for its own actions to take effect."""
    return bool(plan.waiting_for) and (plan.paused or not (plan.actions or plan.blocked or plan.blind or plan.coming))


def _no_plan(waiting_for: str) -> Refusal:
    return Refusal(f"no plan can be made: it needs {waiting_for}")


class Loop:
    def __init__(self, step: Step[Any, Any], context: Context) -> None:
        self._step = step
        self._context = context
        self._started = time.monotonic()
        self._coming_secrets = ComingSecrets(context)
        self._own_leases: dict[Ref, Ref] = {}

    def run(self, resources: list[Resource[Any]]) -> list[Outcome]:
        context, step = self._context, self._step
        everyone = [_Progress(each, Outcome(each.ref), done=not step.concerns(each)) for each in resources]
        try:
            self._find_leases(everyone)
            leases = RunLeases(step, context, self._own_leases)
            leases.resume()
            while active := [each for each in everyone if not each.done]:
                context.require_alive()
                if not self._round(active, leases):
                    self._pause(active)
                for each in everyone:
                    # Another run may undo what was done under a Lease that we have given way with.
                    each.done &= bool(each.outcome.error) or not leases.has_yielded(each.outcome.ref)
            leases.settle()
        except Unreachable as error:
            context.memory.put("unreachable", True)
            for each in everyone:
                if not each.done:
                    each.outcome.error = context.safe_text(error)
        return [each.outcome for each in everyone]

    def _find_leases(self, everyone: list[_Progress]) -> None:
        if not everyone:
            return
        live = self._context.look([each.resource.ref for each in everyone])
        for each in everyone:
            ref = each.resource.ref
            self._own_leases[ref] = self._step.lease(ref)
            with self._handling(each, live):
                self._own_leases[ref] = self._step.lease_by_looking(each.resource, live) or self._own_leases[ref]

    def _round(self, active: list[_Progress], leases: RunLeases) -> bool:
        """One look. True if the cluster changed, so that the next should follow at once."""
        leases.begin_round()
        live = self._context.look([each.resource.ref for each in active])
        # What one resource writes makes this look too old for those that it shares its state with.
        moved: set[Ref] = set()
        has_moved = False
        with ThreadPoolExecutor(MAX_WRITERS) as pool:
            writing = []
            for each in active:
                ref = each.resource.ref
                if (turn := self._own_leases[ref]) in moved or leases.is_newer_than_the_look(ref):
                    continue
                with self._handling(each, live):
                    if not (actions := self._take_turn(each, live, leases)):
                        continue
                    if not leases.holds(ref):
                        self._take_lease(each, live, leases)
                        has_moved = True
                    elif self._step.runs_fleets and len(active) > 1:
                        writing.append((each, pool.submit(self._perform, each, actions, leases.of(ref))))
                    else:
                        self._make_namespace_away_from_the_lease(each, live)
                        self._perform(each, actions, leases.of(ref))
                        has_moved = True
                    moved.add(turn)
            for each, future in writing:
                with self._handling(each, live):
                    future.result()
                    has_moved = True
        leases.end_round()
        return has_moved

    def _pause(self, active: list[_Progress]) -> None:
        if waiting := [each for each in active if not each.done]:
            idle_seconds = time.monotonic() - max(each.last_advance for each in waiting)
            time.sleep(min(self._step.poll_seconds + idle_seconds / 30, SLOWEST_POLL_SECONDS))

    @contextlib.contextmanager
    def _handling(self, progress: _Progress, live: Live) -> Iterator[None]:
        """One resource's trouble does not stop the others."""
        try:
            try:
                yield
            except NotNow as obstacle:
                if self._context.check_mode:
                    raise _no_plan(str(obstacle)) from None
                self._wait(progress, Plan(waiting_for=self._context.safe_text(obstacle)), live)
        except Unreachable:
            raise
        except DaytwoError as error:
            progress.outcome.error = self._context.safe_text(error)
            progress.done = True

    def _take_turn(self, progress: _Progress, live: Live, leases: RunLeases) -> list[Action]:
        """The actions that are due."""
        context, resource, outcome = self._context, progress.resource, progress.outcome
        plan = self._plan(resource, live)
        outcome.warnings, outcome.details = list(plan.warnings), plan.details
        if context.check_mode:
            self._predict(progress, plan, live)
        elif plan.actions:
            actions = plan.all_actions
            needed = [right for action in actions for right in action.rights(context.client)]
            context.rights.require([*needed, *plan.rights, *leases.rights(resource.ref)])
            self._vet(actions, live)
            return list(plan.actions)
        elif plan.waiting_for:
            self._wait(progress, plan, live)
        else:
            outcome.waiting_for, progress.done = "", True
            for note in plan.notes:
                context.say(f"{outcome.ref}: {note}")
        return []

    def _plan(self, resource: Resource[Any], live: Live) -> Plan:
        def observe_and_decide() -> Plan:
            return self._step.decide(resource, self._step.observe(resource, live, self._context))

        if not self._step.awaits_secrets:
            return observe_and_decide()
        return self._coming_secrets.plan(observe_and_decide, live)

    def _vet(self, actions: list[Action], live: Live) -> None:
        for action in actions:
            action.vet(self._context, live)

    def _predict(self, progress: _Progress, plan: Plan, live: Live) -> None:
        context, outcome = self._context, progress.outcome
        actions = plan.all_actions
        self._vet(actions, live)
        # Nothing is carried out, so a later step would repeat what an earlier one has said.
        said = set(context.memory.get(key := f"said {outcome.ref}", ()))
        if actions:
            outcome.actions = [*creation_of(outcome.ref.namespace, context, live)]
            outcome.actions += [action for action in actions if f"would {action}" not in said]
        outcome.unverified = plan.unverified or "; ".join(plan.coming)
        outcome.waiting_for = self._described(plan, live) or ("the planned changes" if actions else "")
        progress.done = True
        lines = [*plan.notes, *(f"would {action}" for action in outcome.actions)]
        lines += [f"this and what follows depend on {plan.waiting_for}"] if plan.blocked else []
        lines += [f"would wait for {plan.waiting_for}"] if _ends_in_a_wait(plan) else []
        lines += [f"unverified until a real run: {plan.unverified}"] if plan.unverified else []
        lines += [f"unverified until it exists: whatever depends on {secret}" for secret in plan.coming]
        for line in lines:
            if line not in said:
                context.say(f"{outcome.ref}: {line}")
        if lines:
            context.memory.put(key, [*said, *lines])
        if plan.blind:
            raise _no_plan(plan.blind)
        if not plan.blocked:
            self._carry_forward(actions)
        removed = [name for action in actions if not action.only_if for name in action.removes]
        context.foresee_gone(self._own_leases[outcome.ref].namespace, removed)

    def _carry_forward(self, actions: list[Action]) -> None:
        """What a run stores before it acts. A note of what it has done would be untrue, since nothing was done."""
        for action in actions:
            if not action.foresee(self._context):
                return

    def _take_lease(self, progress: _Progress, live: Live, leases: RunLeases) -> None:
        self._make_namespace(leases.of(progress.resource.ref).namespace, progress, live)
        leases.take(progress.resource.ref)

    def _make_namespace_away_from_the_lease(self, progress: _Progress, live: Live) -> None:
        ref = progress.resource.ref
        if self._own_leases[ref].namespace != ref.namespace and not self._step.is_removal:
            self._make_namespace(ref.namespace, progress, live)

    def _make_namespace(self, namespace: str, progress: _Progress, live: Live) -> None:
        for action in creation_of(namespace, self._context, live):
            action.perform(self._context)
            self._report(progress, action)

    def _perform(self, progress: _Progress, actions: list[Action], lease: Ref) -> None:
        context = self._context

        def guard() -> None:
            context.require_alive()
            context.leases.confirm(lease)

        context.client.before_write = guard
        try:
            for action in actions:
                if progress.performed[str(action)] >= MAX_REPEATS:
                    raise DaytwoError(f"gave up after {MAX_REPEATS} tries to {action}: something keeps undoing it")
                action.perform(context)
                self._report(progress, action)
        except ApiError as error:
            if error.status == 409:
                raise NotNow(f"a conflicting change to settle: {error}") from None
            raise
        finally:
            context.client.before_write = context.require_alive

    def _report(self, progress: _Progress, action: Action) -> None:
        progress.outcome.actions.append(action)
        if str(action) not in progress.performed:  # something new, so the earlier repeats were no loop
            progress.performed = Counter(dict.fromkeys(progress.performed, 0))
        progress.performed[str(action)] += 1
        progress.last_advance = time.monotonic()
        self._context.say(f"{progress.outcome.ref}: {action}")

    def _described(self, plan: Plan, live: Live) -> str:
        trouble = next(_troubles(plan, live), None) if plan.waiting_for else None
        return plan.waiting_for + (f"; {trouble.subject} {self._context.safe_text(trouble.text)}" if trouble else "")

    def _wait(self, progress: _Progress, plan: Plan, live: Live) -> None:
        context, now = self._context, time.monotonic()
        progress.outcome.waiting_for = plan.waiting_for
        if plan.paused:
            context.say(f"{progress.outcome.ref}: waiting for {plan.waiting_for}")
        if context.check_mode or plan.paused or not context.params["wait_ready"]:
            progress.outcome.waiting_for, progress.done = self._described(plan, live), True
            return
        if plan.blocked:
            raise Refusal(f"this step needs {plan.waiting_for}")
        if plan.waiting_for not in progress.waits_seen:
            progress.waits_seen.add(plan.waiting_for)
            progress.last_advance = now
        self._stop_if_hopeless(progress, plan, live)
        if now - progress.last_advance > (timeout := context.params["wait_timeout"]):
            raise DaytwoError(f"no progress for {timeout} s while waiting for {self._described(plan, live)}")
        said, said_at = progress.last_said
        if now - self._started > QUIET_SECONDS and (said != plan.waiting_for or now - said_at > REMINDER_SECONDS):
            context.say(f"{progress.outcome.ref}: waiting for {plan.waiting_for} [{now - self._started:.0f} s]")
            progress.last_said = (plan.waiting_for, now)

    def _stop_if_hopeless(self, progress: _Progress, plan: Plan, live: Live) -> None:
        now = time.monotonic()
        troubles = list(_troubles(plan, live))
        progress.troubled_since = {each.subject: progress.troubled_since.get(each.subject, now) for each in troubles}
        for trouble in troubles:
            if now - progress.troubled_since[trouble.subject] >= trouble.patience_seconds:
                raise DaytwoError(trouble.explain())
