"""What happens when a plan says to wait: the resource is left unready, waits on, or fails."""

from __future__ import annotations

import time
from collections.abc import Collection, Iterator

from ..._core.errors import DaytwoError, Refusal
from ..._core.objects import Ref
from ..._core.secrets.redaction import masked_message
from ..._kube.diagnosis import Trouble, find_troubles
from ..._kube.live import Live
from ..context import Context
from ..doctor.causes.resources import NOT_READY
from ..doctor.diagnosis import diagnose
from ..doctor.findings import Depth
from ..doctor.hiding import Hider
from ..doctor.words import as_text
from ..plan import Plan
from .progress import Progress

# A step that is done sooner than this prints nothing about its waits.
QUIET_SECONDS = 1.5
REMINDER_SECONDS = 20
_DEEPER_THAN_A_POD = (Depth.NODE, Depth.KIND, Depth.CLAIM)


def describe_wait(plan: Plan, live: Live, context: Context) -> str:
    """Says what the plan waits for, with the first trouble that holds it up. Empty if it does not wait."""
    if not plan.waiting_for:
        return ""
    trouble = next(_troubles(plan, live), None)
    if not trouble:
        return plan.waiting_for
    return f"{plan.waiting_for}; {trouble.subject} {context.safe_text(trouble.text)}"


def _troubles(plan: Plan, live: Live) -> Iterator[Trouble]:
    yield from plan.troubles
    yield from find_troubles(live, plan.watch)


class Waiter:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._started = time.monotonic()

    def wait(self, progress: Progress, plan: Plan, live: Live) -> None:
        """Judges one round's wait of a resource. It does not sleep: the loop does that, once for all resources."""
        now = time.monotonic()
        progress.outcome.waiting_for = plan.waiting_for
        if plan.paused:
            self._context.say(f"{progress.ref}: waiting for {plan.waiting_for}")
        if plan.paused or not self._context.params["wait_ready"]:
            progress.outcome.waiting_for = describe_wait(plan, live, self._context)
            progress.is_done = True
            return
        if plan.blocked:
            raise Refusal(f"this step needs {plan.waiting_for}")

        if plan.waiting_for not in progress.past_waits:
            progress.past_waits.add(plan.waiting_for)
            progress.last_advance = now
        self._fail_if_hopeless(progress, plan, live)
        self._fail_if_timed_out(progress, plan, live, now)
        self._announce(progress, plan.waiting_for, now)

    def _fail_if_hopeless(self, progress: Progress, plan: Plan, live: Live) -> None:
        """Fails once a trouble, such as an image that cannot be pulled, has lasted for longer than it may."""
        now = time.monotonic()
        troubles = list(_troubles(plan, live))
        earlier = progress.troubled_since
        progress.troubled_since = {trouble.subject: earlier.get(trouble.subject, now) for trouble in troubles}
        for trouble in troubles:
            if now - progress.troubled_since[trouble.subject] >= trouble.patience_seconds:
                # What the doctor finds in the pod itself would only repeat the trouble.
                raise DaytwoError(trouble.explain() + self._diagnosis(progress.ref, live, _DEEPER_THAN_A_POD))

    def _fail_if_timed_out(self, progress: Progress, plan: Plan, live: Live, now: float) -> None:
        timeout = self._context.params["wait_timeout"]
        if now - progress.last_advance > timeout:
            awaited = describe_wait(plan, live, self._context)
            diagnosis = self._diagnosis(progress.ref, live)
            raise DaytwoError(f"no progress for {timeout} s while waiting for {awaited}{diagnosis}")

    def _diagnosis(self, ref: Ref, live: Live, depths: Collection[Depth] = tuple(Depth)) -> str:
        """What the doctor finds, as the end of a message."""
        context = self._context
        if not any(kind.name == ref.kind for kind in context.kinds):  # such as etcd, or an ordinary object
            return ""
        try:
            diagnosis = diagnose([ref], live, context)
            # That the resource is not ready is no news here.
            findings = [each for each in diagnosis.findings if each.depth in depths and each.code != NOT_READY]
            text = as_text(Hider.of(diagnosis, context, for_a_bundle=False).findings(findings))
        except Exception as error:  # whatever goes wrong here must not hide why the wait has failed
            return f"\nThe diagnosis failed: {masked_message(str(error)) or type(error).__name__}"
        return f"\nThe diagnosis:\n{text}" if text else ""

    def _announce(self, progress: Progress, awaited: str, now: float) -> None:
        """Prints a wait when it is new, and now and then as a reminder."""
        elapsed = now - self._started
        if elapsed <= QUIET_SECONDS:
            return
        if awaited != progress.announced_wait or now - progress.announced_at > REMINDER_SECONDS:
            self._context.say(f"{progress.ref}: waiting for {awaited} [{elapsed:.0f} s]")
            progress.announced_wait = awaited
            progress.announced_at = now
