"""Which resources are reconciled next, and which of them together. It has no clock and no thread of its own."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

from plugins.module_utils._core.objects import Ref
from plugins.module_utils._kube.ownership import name_label
from plugins.module_utils._operator.catalog import SERVED
from plugins.module_utils._operator.reconcile.job import Answer, Outcome

from ..events import Event
from .batch import Batch
from .entry import Entry

_LARGEST_BATCH = 250
# A run of Ceph's services holds the cluster's Lease, so the cluster cannot be healed until it ends.
_LARGEST_BATCH_IN_CEPH = 5
# For each lane. Slow runs have places of their own, so that they keep no quick one waiting.
SLOW_RUNS_AT_ONCE = 2
_LONGEST_REST_SECONDS = 1


def _lane_of(kind: str) -> str:
    """Each component has a lane. Ceph's clusters have their own, since a heal must not wait for a hundred claims."""
    served = SERVED[kind]
    return kind if served.is_ceph_cluster else served.component


class WorkQueue:
    def __init__(self, runs_at_once: int) -> None:
        self._runs_at_once = runs_at_once
        self._entries: dict[Ref, Entry] = {}
        # By the name that the labels of their objects have.
        self._by_label: dict[Ref, Entry] = {}
        self.running: list[Batch] = []

    # What comes in

    def submit(self, event: Event, now: float) -> None:
        entry = self._entries.setdefault(event.ref, Entry(event.ref))
        self._by_label[_as_in_labels(event.ref)] = entry
        entry.wanted_at = min(entry.wanted_at, now)
        entry.is_edited |= event.is_edited
        entry.is_deletion = event.is_deletion

    def notice_change(self, changed: Ref, owner: Ref | None, now: float) -> bool:
        """Queues the owner of an object, and those that read it. It returns whether the change concerns any."""
        concerned = [self._by_label[owner]] if owner in self._by_label else []
        if changed.kind in ("Secret", "ConfigMap"):
            concerned += self._readers_of(changed)
        for entry in concerned:
            entry.look_again(now)
        return bool(concerned)

    def _readers_of(self, source: Ref) -> list[Entry]:
        readers = [entry for entry in self._entries.values() if source in entry.inputs]
        for batch in self.running:
            if source in batch.inputs:
                readers += [self._entries[ref] for ref in batch.refs]
        return readers

    def notice_gap(self, namespace: str, now: float) -> None:
        """Any change in this namespace, or with none given in all, may have been missed."""
        for entry in self._entries.values():
            if namespace in ("", entry.ref.namespace):
                entry.look_again(now)

    # What goes out

    def due(self, now: float) -> list[Ref]:
        return [entry.ref for entry in self._waiting() if entry.due_at <= now]

    def next_due_after(self, now: float) -> float:
        return min((entry.due_at for entry in self._waiting() if entry.due_at > now), default=math.inf)

    def _waiting(self) -> Iterator[Entry]:
        return (entry for entry in self._entries.values() if not entry.is_running)

    def take(self, now: float) -> Batch | None:
        """Returns the next batch that may start. Edits go first, and otherwise what has waited longest."""
        due = [entry for entry in self._waiting() if entry.due_at <= now]
        due.sort(key=lambda entry: (not entry.is_edited, entry.due_at))
        first = next((entry for entry in due if self._has_room_for(entry)), None)
        if not first:
            return None
        largest = _LARGEST_BATCH_IN_CEPH if SERVED[first.ref.kind].is_in_ceph else _LARGEST_BATCH
        companions = sorted(self._companions_of(first, now), key=lambda entry: entry.due_at)
        members = [first, *companions][:largest]
        batch = Batch(
            refs=sorted(entry.ref for entry in members),
            started=now,
            is_edited=first.is_edited,
            is_deletion=first.is_deletion,
            is_open_to_all=first.may_share,
            is_slow=first.is_slow,
            break_ups=first.break_ups,
        )
        for entry in members:
            entry.is_running = True
            entry.is_edited = False
            entry.wanted_at = entry.timer_at = entry.may_join_at = math.inf
        self.running.append(batch)
        return batch

    def _has_room_for(self, entry: Entry) -> bool:
        lane = _lane_of(entry.ref.kind)
        if entry.is_slow:
            return self._has_room_for_a_slow_run(lane)
        quick_runs = [batch for batch in self.running if not batch.is_slow]
        if entry.may_share and any(_would_take(batch, entry.ref) for batch in quick_runs):
            return False
        # Each lane may always have one run, so that Ceph's cannot keep a Jaeger waiting.
        return len(quick_runs) < self._runs_at_once or all(_lane_of(batch.kind) != lane for batch in quick_runs)

    def _has_room_for_a_slow_run(self, lane: str) -> bool:
        slow_runs = Counter(_lane_of(batch.kind) for batch in self.running if batch.is_slow)
        return slow_runs[lane] < SLOW_RUNS_AT_ONCE

    def _companions_of(self, first: Entry, now: float) -> Iterator[Entry]:
        if not first.may_share:
            return
        for entry in self._waiting():
            is_neighbour = entry is not first and entry.ref[:2] == first.ref[:2] and entry.may_share
            # An edit gets a playbook at once, and the others only if they turn out to have work.
            if is_neighbour and entry.is_edited == first.is_edited and min(entry.due_at, entry.may_join_at) <= now:
                yield entry

    def step_aside(self, batch: Batch) -> None:
        """Gives the place of a run that has turned out slow to the next."""
        if len(batch.refs) == 1 and self._has_room_for_a_slow_run(_lane_of(batch.kind)):
            batch.is_slow = True

    # What comes back

    def finish(self, batch: Batch, now: float) -> None:
        self.running.remove(batch)
        for ref in batch.refs:
            entry = self._entries[ref]
            answer = batch.answer_for(ref)
            entry.is_running = False
            entry.is_slow = ref.name in batch.slow_ones
            entry.rests_until = now + min(now - batch.started, _LONGEST_REST_SECONDS)
            if not entry.is_edited and not entry.is_deletion:
                entry.wanted_at = max(entry.wanted_at, entry.rests_until)

            if batch.is_deletion:
                self._finish_deletion(entry, answer, batch)
            elif answer.outcome == Outcome.GONE:
                self._forget_unless_wanted(entry)
            elif answer.outcome in (Outcome.FAILED, Outcome.ALONE):
                entry.try_again(answer, batch, now)
            else:
                if answer.outcome == Outcome.READY and entry.last_outcome != Outcome.READY:
                    self._wake_those_that_may_need(ref, now)
                entry.set_timer(answer, batch, now)

    def _finish_deletion(self, entry: Entry, answer: Answer, batch: Batch) -> None:
        """ansible-operator keeps the timer of a deletion, since it must hear of its end."""
        if answer.outcome == Outcome.FAILED:
            batch.answers[answer.name] = answer._replace(seconds=entry.seconds_after_a_failure())
        elif not entry.is_slow or answer.outcome in (Outcome.READY, Outcome.GONE):
            self._forget_unless_wanted(entry)

    def _wake_those_that_may_need(self, ready: Ref, now: float) -> None:
        """A pool waits for its cluster, and a bucket for its store, even in another namespace."""
        if SERVED[ready.kind].component != "ceph":
            return
        for entry in self._entries.values():
            is_held_up = entry.last_outcome in (Outcome.WAITING, Outcome.REFUSED)
            if is_held_up and SERVED[entry.ref.kind].is_in_ceph and entry.ref.kind != ready.kind:
                entry.look_again(now)

    def _forget_unless_wanted(self, entry: Entry) -> None:
        if entry.wanted_at == math.inf:
            del self._entries[entry.ref]
            self._by_label.pop(_as_in_labels(entry.ref), None)


def _as_in_labels(ref: Ref) -> Ref:
    return ref._replace(name=name_label(ref.name))


def _would_take(batch: Batch, ref: Ref) -> bool:
    return batch.is_open_to_all and (batch.kind, batch.namespace) == (ref.kind, ref.namespace)
