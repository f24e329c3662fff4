"""From what a reconcile found to the resource's status, its events and the time of the next one. Pure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from .._core.objects import Json, condition, dig, merged, present, without_nulls
from .acceptance import UID_FIELD
from .annotations import CONFIRMED_CHANGES, Requests
from .catalog import Served

_SOON_SECONDS = 1
_SLOWEST_WAIT_SECONDS = 30
_FIRST_RETRY_SECONDS = 30
_MESSAGE_LENGTH = 4000
# Ceph's use of its disks never rests, and a converged resource must cause no writes.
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
    # Why the resource goes without a teardown.
    kept: str = ""
    # For the status: its uid once it is accepted.
    accepted_uid: str = ""
    error: str = ""
    # Only an edit can help.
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
    def reason(self) -> str:
        if self.is_released:
            return "Released"
        if self.error:
            return "DeletionBlocked" if self.finalizing else "InvalidSpec" if self.is_invalid else "Refused"
        if self.finalizing:
            return "Deleting" if self.waiting_for else "Kept" if self.kept else "Deleted"
        return "Waiting" if self.waiting_for else "Reconciled"

    @property
    def message(self) -> str:
        if self.is_released:
            return "the operator leaves it alone"
        text = self.error or (f"waiting for {self.waiting_for}" if self.waiting_for else self.kept or self.summary)
        return Requests(self.body).reworded(text)[:_MESSAGE_LENGTH]

    def _phase(self) -> str:
        phases = self.served.phases
        if self.is_released or self.finalizing:
            return "Released" if self.is_released else "Deleting"
        if self.error or self.phase == phases.failed:
            return phases.failed
        return phases.ready if self.is_ready else phases.progressing

    def _condition(self, name: str, holds: bool) -> Json:
        state = "Unknown" if self.is_released and name == "Ready" else str(holds and not self.is_released)
        before = condition(self.body, name)
        moment = datetime.fromtimestamp(self.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        is_same = (before.get("status"), before.get("observedGeneration")) == (
            state,
            self.body["metadata"]["generation"],
        )
        return {
            "type": name,
            "status": state,
            "reason": self.reason,
            "message": self.message if holds or name == "Ready" else "",
            "observedGeneration": self.body["metadata"]["generation"],
            "lastTransitionTime": before["lastTransitionTime"] if is_same else moment,
        }

    def status(self) -> Json:
        conditions = {
            "Ready": self.is_ready and not self.finalizing,
            "Reconciling": bool(self.waiting_for and not self.error),
            "Stalled": bool(self.error),
        }
        state = _ROOK_STATES.get(self._phase(), self._phase()) if self.served.is_ceph_cluster else ""
        status = {
            **_with_steady_capacity(without_nulls(self.details), self.body.get("status", {})),
            **present({"state": state, "warnings": self._warnings()}),
            **present({UID_FIELD: self.accepted_uid, CONFIRMED_CHANGES: self._confirmed_changes()}),
            "phase": self._phase(),
            "message": self.message,
            "observedGeneration": self.body["metadata"]["generation"],
        }
        return {**status, "conditions": [self._condition(name, holds) for name, holds in conditions.items()]}

    def _confirmed_changes(self) -> int:
        """Consent is used up once the change is carried out."""
        requests = Requests(self.body)
        return requests.confirmed_changes + (requests.confirms_change and self.reason == "Reconciled")

    def _warnings(self) -> list[str]:
        requests = Requests(self.body)
        return list(dict.fromkeys([*map(requests.reworded, self.warnings), *requests.warnings]))

    def events(self) -> list[Event]:
        known = dig(self.body, "status", "warnings", default=())
        events = [*self.changes, *(Event("Warned", text, True) for text in self._warnings() if text not in known)]
        before = condition(self.body, "Ready")
        if before.get("reason") != self.reason or (self.error and before.get("message") != self.message):
            events.append(Event(self.reason, self.message, bool(self.error or self.kept)))
        return events

    @property
    def age(self) -> float:
        """The seconds for which this generation has been ready, or has not."""
        since = condition({"status": self.status()}, "Ready")["lastTransitionTime"]
        return self.now - datetime.fromisoformat(since).timestamp()

    def seconds_to_next(self, resync: int) -> int:
        """The longer nothing changes, the less often it looks."""
        if self.is_released or self.is_ready or self.is_invalid:
            return resync
        if self.error:
            return int(min(max(self.age, _FIRST_RETRY_SECONDS), resync))
        if self.changes or self.message != dig(self.body, "status", "message"):
            return _SOON_SECONDS
        return int(min(_SOON_SECONDS + self.age / 30, _SLOWEST_WAIT_SECONDS, resync))


def _with_steady_capacity(details: Json, before: Json) -> Json:
    old, new = (dig(each, "ceph", "capacity") for each in (before, details))
    if old and new and all(abs(new[key] - old.get(key, 0)) <= new["bytesTotal"] * _NOTABLE_SHARE for key in new):
        return merged(details, {"ceph": {"capacity": old}})
    return details
