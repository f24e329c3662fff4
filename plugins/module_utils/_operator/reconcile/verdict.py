"""From what a reconcile found to the resource's status, its events and the time of the next one. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from ..._core.objects import Json, condition, dig, merged, present, without_nulls
from ..catalog import Served
from .acceptance import UID_FIELD
from .annotations import CONFIRMED_CHANGES, Requests

_SOON_SECONDS = 1
_SLOWEST_WAIT_SECONDS = 30
_FIRST_RETRY_SECONDS = 30
_MESSAGE_LENGTH = 4000
# Ceph's use of its disks never stops changing, and a converged resource must cause no writes.
_NOTABLE_SHARE = 0.01
_ROOK_STATES = {"Ready": "Created", "Progressing": "Creating", "Failure": "Error"}


class Event(NamedTuple):
    reason: str
    message: str
    is_warning: bool = False


@dataclass(frozen=True, kw_only=True)
class Verdict:
    served: Served
    # As it was when the reconcile began.
    body: Json
    now: float
    finalizing: bool = False
    is_released: bool = False
    # Why the deletion of the resource leaves its objects and data in place.
    why_nothing_is_taken: str = ""
    # For the status: its uid once it is accepted.
    accepted_uid: str = ""
    error: str = ""
    # The spec is wrong, so nothing but an edit of it will make the next reconcile succeed.
    is_invalid: bool = False
    waiting_for: str = ""
    summary: str = ""
    # The component's own view of the cluster.
    phase: str = ""
    details: Json = field(default_factory=dict)
    warnings: Sequence[str] = ()
    changes: Sequence[Event] = ()

    @property
    def is_ready(self) -> bool:
        return not (self.error or self.waiting_for)

    @property
    def timestamp(self) -> str:
        return datetime.fromtimestamp(self.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    @property
    def reason(self) -> str:
        """The one word for it, in the conditions and in events."""
        if self.is_released:
            return "Released"
        if self.finalizing:
            return self._reason_while_finalizing()
        if self.error:
            return "InvalidSpec" if self.is_invalid else "Refused"
        return "Waiting" if self.waiting_for else "Reconciled"

    def _reason_while_finalizing(self) -> str:
        if self.error:
            return "DeletionBlocked"
        if self.waiting_for:
            return "Deleting"
        return "Kept" if self.why_nothing_is_taken else "Deleted"

    @property
    def message(self) -> str:
        if self.is_released:
            return "the operator leaves it alone"
        if self.error:
            text = self.error
        elif self.waiting_for:
            text = f"waiting for {self.waiting_for}"
        else:
            text = self.why_nothing_is_taken or self.summary
        return Requests(self.body).reworded(text)[:_MESSAGE_LENGTH]

    def status(self) -> Json:
        details = _with_steady_capacity(without_nulls(self.details), self.body.get("status", {}))
        only_if_set = {
            "state": self._rook_state(),
            "warnings": self._warnings(),
            UID_FIELD: self.accepted_uid,
            CONFIRMED_CHANGES: self._confirmed_changes(),
        }
        return {
            **details,
            **present(only_if_set),
            "phase": self._phase(),
            "message": self.message,
            "observedGeneration": self.body["metadata"]["generation"],
            "conditions": [
                self._ready_condition(),
                self._condition("Reconciling", bool(self.waiting_for and not self.error)),
                self._condition("Stalled", bool(self.error)),
            ],
        }

    def _phase(self) -> str:
        phases = self.served.phases
        if self.is_released:
            return "Released"
        if self.finalizing:
            return "Deleting"
        if self.error or self.phase == phases.failed:
            return phases.failed
        return phases.ready if self.is_ready else phases.progressing

    def _rook_state(self) -> str:
        """Returns the field `state`, which Rook gives a CephCluster beside its phase."""
        if not self.served.is_ceph_cluster:
            return ""
        phase = self._phase()
        return _ROOK_STATES.get(phase, phase)

    def _ready_condition(self) -> Json:
        return self._condition("Ready", self.is_ready and not self.finalizing)

    def _condition(self, name: str, holds: bool) -> Json:
        generation = self.body["metadata"]["generation"]
        state = str(holds)
        if self.is_released:
            state = "Unknown" if name == "Ready" else "False"
        before = condition(self.body, name)
        is_unchanged = before.get("status") == state and before.get("observedGeneration") == generation
        return {
            "type": name,
            "status": state,
            "reason": self.reason,
            "message": self.message if holds or name == "Ready" else "",
            "observedGeneration": generation,
            "lastTransitionTime": before["lastTransitionTime"] if is_unchanged else self.timestamp,
        }

    def _confirmed_changes(self) -> int:
        """Counts the changes that were carried out with consent. An annotation gives consent to one change only."""
        requests = Requests(self.body)
        if requests.confirms_change and self.reason == "Reconciled":
            return requests.confirmed_changes + 1
        return requests.confirmed_changes

    def _warnings(self) -> list[str]:
        requests = Requests(self.body)
        of_the_steps = [requests.reworded(warning) for warning in self.warnings]
        return list(dict.fromkeys([*of_the_steps, *requests.warnings]))

    def events(self) -> list[Event]:
        """Returns the changes, the new warnings, and the verdict itself if it is news."""
        events = list(self.changes)
        known_warnings = dig(self.body, "status", "warnings", default=())
        for warning in self._warnings():
            if warning not in known_warnings:
                events.append(Event("Warned", warning, is_warning=True))
        before = condition(self.body, "Ready")
        is_new_error = self.error and before.get("message") != self.message
        if before.get("reason") != self.reason or is_new_error:
            events.append(Event(self.reason, self.message, is_warning=bool(self.error or self.why_nothing_is_taken)))
        return events

    @property
    def age(self) -> float:
        """The seconds for which this generation has been ready, or has not."""
        since = self._ready_condition()["lastTransitionTime"]
        return self.now - datetime.fromisoformat(since).timestamp()

    def seconds_to_next(self, resync: int) -> int:
        """Returns when to reconcile again. The longer nothing changes, the less often it looks."""
        if self.is_released or self.is_ready or self.is_invalid:
            return resync
        if self.error:
            return int(min(max(self.age, _FIRST_RETRY_SECONDS), resync))
        if self.changes or self.message != dig(self.body, "status", "message"):
            return _SOON_SECONDS
        return int(min(_SOON_SECONDS + self.age / 30, _SLOWEST_WAIT_SECONDS, resync))


def _with_steady_capacity(details: Json, before: Json) -> Json:
    """Keeps Ceph's capacity as the status has it, until one of its figures has moved by a notable share."""
    old = dig(before, "ceph", "capacity")
    new = dig(details, "ceph", "capacity")
    if not old or not new:
        return details
    tolerance = new["bytesTotal"] * _NOTABLE_SHARE
    if any(abs(amount - old.get(name, 0)) > tolerance for name, amount in new.items()):
        return details
    return merged(details, {"ceph": {"capacity": old}})
