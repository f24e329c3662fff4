"""Following the run of one batch: what it answers, what it reads, and whether it hangs."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

from plugins.module_utils._core.errors import DaytwoError, first_few
from plugins.module_utils._core.objects import Json, Ref, dig
from plugins.module_utils._engine.context import new_lease_holder
from plugins.module_utils._kube.api_types import LEASE
from plugins.module_utils._kube.client import Client
from plugins.module_utils._operator.reconcile.job import Answer

from ..warm.process import Fork, WarmProcess
from .batch import Batch

log = logging.getLogger(__name__)


class Patience(NamedTuple):
    """For how many seconds a run may stay on one resource's turn."""

    # After that the resource gets runs of its own.
    until_slow: float = 3
    # After that a shared run is ended, and the others go on without that resource.
    in_a_shared_run: float = 6


# No run waits for anything, so one that takes this long, and a second more for each resource, hangs.
_SECONDS_FOR_A_WHOLE_RUN = 300
_SECONDS_BETWEEN_CHECKS = 0.25

# Their steps run commands in pods, which take seconds, and may go on there for a moment after a run is ended.
_WITH_COMMANDS = ("ceph", "opsmanager")
_PATIENCE_WITH_COMMANDS = Patience(until_slow=20, in_a_shared_run=60)


def patience_for(batch: Batch) -> Patience:
    usual = _PATIENCE_WITH_COMMANDS if batch.component in _WITH_COMMANDS else Patience()
    # If one run after another is broken up, it is more likely the API server that is slow.
    return Patience(*(seconds * 2**batch.break_ups for seconds in usual))


class Run:
    def __init__(self, batch: Batch, patience: Patience, step_aside: Callable[[Batch], None]) -> None:
        self._batch = batch
        self._patience = patience
        self._step_aside = step_aside
        self._holder = new_lease_holder()
        # The name of the resource whose turn it is, and since when.
        self._turn = batch.refs[0].name if len(batch.refs) == 1 else ""
        self._began = self._turn_began = time.monotonic()
        self.had_a_playbook = False

    def __str__(self) -> str:
        batch = self._batch
        return f"{batch.kind} {batch.namespace}/{first_few([ref.name for ref in batch.refs])}"

    def follow(self, warm: WarmProcess, client: Client) -> None:
        """Runs the batch, and notes in it all that the run reports."""
        batch = self._batch
        job = {
            "kind": batch.kind,
            "namespace": batch.namespace,
            "names": [ref.name for ref in batch.refs],
            "finalizing": batch.is_deletion,
            "is_edited": batch.is_edited,
            "holder": self._holder,
        }
        with closing(warm.fork({"job": job})) as fork:
            has_ended = self._listen(fork)
        if not has_ended and batch.component not in _WITH_COMMANDS:
            self._release_leases(client)

    def _listen(self, fork: Fork) -> bool:
        """Returns False if the run must be ended."""
        while True:
            try:
                line = fork.next_line(_SECONDS_BETWEEN_CHECKS)
            except TimeoutError:
                line = {}
            if line is None:
                return True
            self._note(line)
            if self._must_be_ended():
                return False

    def _note(self, line: Json) -> None:
        batch = self._batch
        if "turn" in line:
            self._begin_turn(Ref(*line["turn"]).name)
        elif "reads" in line:
            batch.inputs.add(Ref(*line["reads"]))
        elif "answer" in line:
            answer = Answer(*line["answer"])
            batch.answers[answer.name] = answer
        elif "playbook" in line:
            self.had_a_playbook = True
        elif "log" in line:
            log.error("%s: %s", self, line["log"])

    def _begin_turn(self, name: str) -> None:
        # A run of its own is all one turn.
        if len(self._batch.refs) > 1:
            self._turn = name
            self._turn_began = time.monotonic()

    def _must_be_ended(self) -> bool:
        batch = self._batch
        seconds = time.monotonic() - self._turn_began
        if seconds > self._patience.until_slow and self._turn and self._turn not in batch.slow_ones:
            batch.slow_ones.add(self._turn)
            self._step_aside(batch)
        if seconds > self._patience.in_a_shared_run and self._turn and len(batch.refs) > 1:
            log.error("%s: %s holds the others up, and gets a run of its own", self, self._turn)
            batch.was_broken_up = True
            return True
        if time.monotonic() - self._began > _SECONDS_FOR_A_WHOLE_RUN + len(batch.refs):
            log.error("%s: the run hangs, and is ended", self)
            return True
        return False

    def _release_leases(self, client: Client) -> None:
        """Spares the next run the wait until the Leases of an ended one expire."""
        try:
            for lease in client.items(LEASE, self._batch.namespace):
                if dig(lease, "spec", "holderIdentity") == self._holder:
                    client.delete(lease, precondition="resourceVersion")
        except DaytwoError as error:
            log.error("%s: its Leases stay until they expire: %s", self, error)
