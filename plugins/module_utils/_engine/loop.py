"""Driving a step until each of its resources is done, refused or out of time.

The loop works in rounds. A round takes one look at the cluster, and gives each unfinished resource one turn:

1. The step observes and decides, which gives a plan.
2. In check mode the plan is reported, and the resource is done.
3. A plan with actions is checked. If the run holds the resource's Lease, the actions are performed. If not, it takes
   the Lease and does nothing else, so that the next round decides again under the Lease.
4. A plan with something to wait for leaves the resource for the next round.
5. With an empty plan the resource is done.
"""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Protocol

from .._core.errors import DaytwoError, NotNow, Unreachable
from .._core.kinds import Resource
from .._core.objects import Ref
from .._kube.client import ApiError
from .._kube.live import Live
from .context import Context
from .loop_parts import check_mode
from .loop_parts.coming_secrets import ComingSecrets
from .loop_parts.progress import Progress
from .loop_parts.run_leases import RunLeases
from .loop_parts.waiting import Waiter
from .namespaces import creation_of
from .operated.listings import EXPECTS_WORK
from .plan import Action, Outcome, Plan
from .review.binding import require_shown

MAX_WRITERS = 8
SLOWEST_POLL_SECONDS = 3


class DrivenStep(Protocol):
    """What the loop asks of a step. `Step` in step.py explains each of these."""

    keeps_lease: bool
    poll_seconds: float
    shares_leases: bool
    awaits_secrets: bool
    is_removal: bool
    restarts: str

    def observe(self, resource: Resource[Any], live: Live, context: Context) -> Any: ...
    def decide(self, resource: Resource[Any], observation: Any) -> Plan: ...
    def concerns(self, resource: Resource[Any]) -> bool: ...
    def look(self, refs: list[Ref], context: Context) -> Live: ...
    def lease(self, ref: Ref) -> Ref: ...
    def lease_by_looking(self, resource: Resource[Any], live: Live) -> Ref | None: ...


@dataclass
class _Round:
    live: Live
    leases: RunLeases
    # Set if the resources are written side by side.
    writers: ThreadPoolExecutor | None
    writes: list[tuple[Progress, Future[None]]] = field(default_factory=list)
    # The own Leases of the resources that have acted in this round.
    acted_under: set[Ref] = field(default_factory=set)
    has_changed_cluster: bool = False

    def is_look_outdated_for(self, ref: Ref) -> bool:
        """What one resource writes makes the look too old for those that it shares its state with."""
        return self.leases.own(ref) in self.acted_under or self.leases.was_just_taken(ref)


class Loop:
    def __init__(self, step: DrivenStep, context: Context) -> None:
        self._step = step
        self._context = context
        self._waiter = Waiter(context)
        self._coming_secrets = ComingSecrets(context)

    def run(self, resources: list[Resource[Any]]) -> list[Outcome]:
        everyone = [
            Progress(resource, Outcome(resource.ref), is_done=not self._step.concerns(resource))
            for resource in resources
        ]
        try:
            self._run_rounds(everyone)
        except Unreachable as error:
            self._context.memory.put("unreachable", True)
            for progress in _unfinished(everyone):
                progress.outcome.error = self._context.safe_text(error)
        return [progress.outcome for progress in everyone]

    def _run_rounds(self, everyone: list[Progress]) -> None:
        step = self._step
        if not _unfinished(everyone):
            return
        own_leases = self._find_own_leases(everyone)
        leases = RunLeases(self._context, own_leases, may_share=step.shares_leases, keeps=step.keeps_lease)
        leases.resume()
        if step.shares_leases and self._context.memory.get(EXPECTS_WORK):
            leases.take_those_that_are_free([progress.ref for progress in _unfinished(everyone)])
        while unfinished := _unfinished(everyone):
            self._context.require_alive()
            has_changed_cluster = self._run_round(unfinished, leases)
            if not has_changed_cluster:
                self._sleep(_unfinished(unfinished))
            for progress in everyone:
                # Another run may undo what was done under a Lease that we have given up.
                if leases.has_yielded(progress.ref) and not progress.outcome.error:
                    progress.is_done = False
        leases.end_step()

    def _find_own_leases(self, everyone: list[Progress]) -> dict[Ref, Ref]:
        """Asks the step which Lease guards each resource."""
        live = self._step.look([progress.ref for progress in everyone], self._context)
        own_leases = {}
        for progress in everyone:
            own_leases[progress.ref] = self._step.lease(progress.ref)
            with self._handling_errors(progress, live):
                if lease := self._step.lease_by_looking(progress.resource, live):
                    own_leases[progress.ref] = lease
        return own_leases

    def _run_round(self, unfinished: list[Progress], leases: RunLeases) -> bool:
        """Gives each resource a turn on one look. True if the cluster changed, so that the next follows at once."""
        leases.begin_round()
        live = self._step.look([progress.ref for progress in unfinished], self._context)
        writes_side_by_side = self._step.shares_leases and len(unfinished) > 1
        with ThreadPoolExecutor(MAX_WRITERS) as writers:
            this_round = _Round(live, leases, writers if writes_side_by_side else None)
            for progress in unfinished:
                if this_round.is_look_outdated_for(progress.ref):
                    continue
                with self._handling_errors(progress, live):
                    self._take_turn(progress, this_round)
            for progress, write in this_round.writes:
                with self._handling_errors(progress, live):
                    write.result()
                    this_round.has_changed_cluster = True
        leases.end_round()
        return this_round.has_changed_cluster

    def _sleep(self, waiting: list[Progress]) -> None:
        """Sleeps between two rounds. The longer nothing has advanced, the longer it sleeps."""
        if waiting:
            idle_seconds = time.monotonic() - max(progress.last_advance for progress in waiting)
            time.sleep(min(self._step.poll_seconds + idle_seconds / 30, SLOWEST_POLL_SECONDS))

    @contextlib.contextmanager
    def _handling_errors(self, progress: Progress, live: Live) -> Iterator[None]:
        """Turns a passing obstacle into a wait, and an error into this resource's failure. The others go on."""
        self._context.reports.send(turn=progress.ref)
        try:
            try:
                yield
            except NotNow as obstacle:
                if self._context.check_mode:
                    raise check_mode.no_plan_without(str(obstacle)) from None
                self._waiter.wait(progress, Plan(waiting_for=self._context.safe_text(obstacle)), live)
        except Unreachable:
            raise
        except DaytwoError as error:
            progress.outcome.error = self._context.safe_text(error)
            progress.is_done = True

    # One resource's turn

    def _take_turn(self, progress: Progress, this_round: _Round) -> None:
        plan = self._make_plan(progress.resource, this_round.live)
        progress.outcome.warnings = list(plan.warnings)
        progress.outcome.details = plan.details

        if self._context.check_mode:
            self._predict(progress, plan, this_round)
        elif plan.actions:
            self._require_rights(plan, this_round.leases, progress.ref)
            self._vet(plan, this_round.live)
            require_shown(progress.ref, plan.actions, self._context)
            self._act(progress, plan, this_round)
        elif plan.waiting_for:
            self._waiter.wait(progress, plan, this_round.live)
        else:
            self._finish(progress, plan)

    def _make_plan(self, resource: Resource[Any], live: Live) -> Plan:
        def observe_and_decide() -> Plan:
            observation = self._step.observe(resource, live, self._context)
            return self._step.decide(resource, observation)

        if self._step.awaits_secrets:
            return self._coming_secrets.plan(observe_and_decide, live)
        return observe_and_decide()

    def _predict(self, progress: Progress, plan: Plan, this_round: _Round) -> None:
        self._vet(plan, this_round.live)
        check_mode.report_plan(plan, progress.outcome, this_round.live, self._context)
        progress.is_done = True
        if plan.cannot_plan_without:
            raise check_mode.no_plan_without(plan.cannot_plan_without)
        check_mode.tell_later_steps(plan, this_round.leases.own(progress.ref).namespace, self._context)

    def _require_rights(self, plan: Plan, leases: RunLeases, ref: Ref) -> None:
        """Refuses before the first write if the API server would forbid a later one."""
        for_actions = [right for action in plan.all_actions for right in action.rights(self._context.client)]
        self._context.rights.require([*for_actions, *plan.rights, *leases.rights(ref)])

    def _vet(self, plan: Plan, live: Live) -> None:
        for action in plan.all_actions:
            action.vet(self._context, live)

    def _finish(self, progress: Progress, plan: Plan) -> None:
        progress.outcome.waiting_for = ""
        progress.is_done = True
        for note in plan.notes:
            self._context.say(f"{progress.ref}: {note}")

    # Writing

    def _act(self, progress: Progress, plan: Plan, this_round: _Round) -> None:
        """Performs the plan's actions if the run holds the Lease, and otherwise takes the Lease."""
        ref = progress.ref
        leases = this_round.leases
        if not leases.holds(ref):
            self._ensure_namespace(leases.of(ref).namespace, progress, this_round.live)
            leases.take(ref)
            this_round.has_changed_cluster = True
        elif this_round.writers:
            write = this_round.writers.submit(self._perform, progress, plan.actions, leases.of(ref))
            this_round.writes.append((progress, write))
        else:
            # So far only the Lease's namespace is known to exist.
            if leases.own(ref).namespace != ref.namespace and not self._step.is_removal:
                self._ensure_namespace(ref.namespace, progress, this_round.live)
            self._perform(progress, plan.actions, leases.of(ref))
            self._say_how_far_the_roll_is(progress, plan)
            this_round.has_changed_cluster = True
        this_round.acted_under.add(leases.own(ref))

    def _ensure_namespace(self, namespace: str, progress: Progress, live: Live) -> None:
        for action in creation_of(namespace, self._context, live):
            require_shown(progress.ref, [action], self._context)
            self._perform_one(progress, action)

    def _perform(self, progress: Progress, actions: Sequence[Action], lease: Ref) -> None:
        """Performs the actions in order. Before each write, the run must be alive and the Lease still its own."""
        context = self._context

        def guard() -> None:
            context.require_alive()
            context.leases.confirm(lease)

        context.client.before_write = guard
        try:
            for action in actions:
                progress.refuse_endless_repeat(action)
                self._perform_one(progress, action)
        except ApiError as error:
            if error.status == 409:
                raise NotNow(f"a conflicting change to settle: {error}") from None
            raise
        finally:
            context.client.before_write = context.require_alive

    def _perform_one(self, progress: Progress, action: Action) -> None:
        action.perform(self._context)
        progress.note_performed(action)
        self._context.say(f"{progress.ref}: {action}")

    def _say_how_far_the_roll_is(self, progress: Progress, plan: Plan) -> None:
        if not _restarts_among(plan.actions):
            return
        begun = _restarts_among(progress.outcome.actions)
        in_all = begun | _restarts_among(plan.later)
        if len(in_all) > 1:
            self._context.say(f"{progress.ref}: {self._step.restarts} {len(begun)} of {len(in_all)}")


def _restarts_among(actions: Sequence[Action]) -> set[str]:
    return {action.target for action in actions if action.verb == "restart"}


def _unfinished(everyone: list[Progress]) -> list[Progress]:
    return [progress for progress in everyone if not progress.is_done]
