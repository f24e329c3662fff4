"""Giving the queue its clock and its threads: one for each run under way."""

from __future__ import annotations

import logging
import random
import threading
import time
from collections import Counter
from concurrent.futures import Future

from plugins.module_utils._core.objects import Json, Ref
from plugins.module_utils._kube.client import Client
from plugins.module_utils._operator.reconcile.job import Answer, Outcome

from ..events import Event
from ..runtime import EVENTS_AT_ONCE
from ..warm.process import WarmProcess
from .batch import Batch
from .metrics import Metrics
from .runs import Run, patience_for
from .watching import Watches
from .work_queue import WorkQueue

log = logging.getLogger(__name__)
_LONGEST_SLEEP_SECONDS = 3600
# Each keeps a worker of ansible-operator waiting, and the kind's other events need some too.
_DELETIONS_AT_ONCE = EVENTS_AT_ONCE // 2
_SECONDS_UNTIL_THERE_MAY_BE_ROOM = (2, 10)


class Dispatcher:
    def __init__(self, settings: Json, kinds: list[str], warm: WarmProcess, client: Client) -> None:
        self._warm = warm
        self._client = client
        self._queue = WorkQueue(settings["max-concurrent-reconciles"])
        self._changed = threading.Condition()
        self._deletions: dict[Ref, Future[Answer]] = {}
        self._watches = Watches(client, settings["watch-namespace"], self._notice_change, self._notice_gap)
        self._metrics = Metrics(kinds)

    def handle(self, event: Event) -> Answer | None:
        """Only the leader gets events, so only the leader watches and runs anything."""
        self._watches.start_those_of(event.ref.kind)
        answer: Future[Answer] = Future()
        with self._changed:
            if event.is_deletion and sum(ref.kind == event.ref.kind for ref in self._deletions) >= _DELETIONS_AT_ONCE:
                return Answer(event.ref.name, Outcome.WAITING, random.randint(*_SECONDS_UNTIL_THERE_MAY_BE_ROOM))
            if event.is_deletion:
                answer = self._deletions.setdefault(event.ref, answer)
            self._queue.submit(event, time.monotonic())
            self._changed.notify()
        return answer.result() if event.is_deletion else None

    def _notice_change(self, changed: Ref, owner: Ref | None) -> None:
        with self._changed:
            if self._queue.notice_change(changed, owner, time.monotonic()):
                self._changed.notify()

    def _notice_gap(self, namespace: str) -> None:
        with self._changed:
            self._queue.notice_gap(namespace, time.monotonic())
            self._changed.notify()

    def dispatch_forever(self) -> None:
        with self._changed:
            while True:
                now = time.monotonic()
                while batch := self._queue.take(now):
                    threading.Thread(target=self._run, args=[batch], daemon=True).start()
                self._changed.wait(min(self._queue.next_due_after(now) - now, _LONGEST_SLEEP_SECONDS))

    def _run(self, batch: Batch) -> None:
        run = Run(batch, patience_for(batch), self._step_aside)
        run.follow(self._warm, self._client)
        # Those that a break-up has cut short have not failed.
        answers = [batch.answer_for(ref) for ref in batch.refs if ref.name in batch.answers or not batch.was_broken_up]
        seconds = time.monotonic() - batch.started
        self._metrics.count(batch.kind, answers, seconds, run.had_a_playbook)
        _log_the_end(run, answers, seconds)
        with self._changed:
            self._queue.finish(batch, time.monotonic())
            if batch.is_deletion and batch.refs[0] in self._deletions:
                self._deletions.pop(batch.refs[0]).set_result(batch.answer_for(batch.refs[0]))
            self._changed.notify()

    def _step_aside(self, batch: Batch) -> None:
        with self._changed:
            self._queue.step_aside(batch)
            self._changed.notify()

    def render_metrics(self) -> bytes:
        with self._changed:
            now = time.monotonic()
            due, running = self._queue.due(now), list(self._queue.running)
        return self._metrics.render(due, running, now)


def _log_the_end(run: Run, answers: list[Answer], seconds: float) -> None:
    counts = Counter(answer.outcome for answer in answers)
    outcomes = ", ".join(f"{count} {outcome}" for outcome, count in counts.items()) or "broken up"
    if run.had_a_playbook:
        log.info("%s: %s, after a playbook of %.2f s", run, outcomes, seconds)
    else:
        log.debug("%s: %s, after a look of %.2f s", run, outcomes, seconds)
