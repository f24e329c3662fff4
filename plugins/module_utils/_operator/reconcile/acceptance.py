"""Whether what bears a resource's name belongs to this very resource. Only then may its deletion take anything.

The uid is noted on the record and in the status, so that either can be lost.
"""

from __future__ import annotations

from enum import StrEnum

from ..._core.objects import Json, annotation, condition, dig, without_nulls
from ..._engine.record import Record
from ..._kube.client import Client
from ..._kube.ownership import UID_ANNOTATION
from ..catalog import NAME

UID_FIELD = "acceptedUID"


class Acceptance(StrEnum):
    ACCEPTED = "accepted"
    # It made the first objects under a free name, and has no record yet.
    BEGUN = "begun"
    NEVER = "never"
    # Release 0.1.0 noted no uid, and the status that it left does not tell.
    UNKNOWN = "unknown"

    def in_status(self, body: Json) -> str:
        """Returns what stands for it in the status field `acceptedUID`."""
        uid = str(body["metadata"]["uid"])
        if self is Acceptance.ACCEPTED:
            return uid
        if self is Acceptance.BEGUN:
            return f"{self.value}:{uid}"
        return self.value


def spec_of(body: Json) -> Json:
    """Returns the resource's spec as the steps are given it."""
    return dict(without_nulls(body.get("spec") or {}))


def has_spec_of(record: Record, body: Json) -> bool:
    return record.is_accepted and record.spec == spec_of(body)


def acceptance_of(body: Json, record_secret: Json | None, record: Record) -> Acceptance:
    on_record = annotation(record_secret, UID_ANNOTATION)
    in_status = dig(body, "status", UID_FIELD)
    if body["metadata"]["uid"] in (on_record, in_status):
        return Acceptance.ACCEPTED
    if on_record:
        return Acceptance.NEVER
    if in_status == Acceptance.BEGUN.in_status(body):
        return Acceptance.ACCEPTED if record.exists else Acceptance.BEGUN
    if in_status is None:
        return _by_an_older_status(body, record)
    return Acceptance.UNKNOWN if in_status == Acceptance.UNKNOWN else Acceptance.NEVER


def _by_an_older_status(body: Json, record: Record) -> Acceptance:
    """Judges by a status that has no `acceptedUID`."""
    ready = condition(body, "Ready")
    if "observedGeneration" not in ready:  # no operator of ours has looked at it
        return Acceptance.NEVER
    reason = ready.get("reason")
    is_recorded = has_spec_of(record, body)
    if reason in ("Reconciled", "Deleting"):
        return Acceptance.ACCEPTED
    if reason in ("Waiting", "DeletionBlocked") and is_recorded:
        return Acceptance.ACCEPTED
    was_never_edited = ready["observedGeneration"] == 1
    return Acceptance.NEVER if was_never_edited and not is_recorded else Acceptance.UNKNOWN


def note_on_record(record_secret: Json, body: Json, client: Client) -> None:
    uid = body["metadata"]["uid"]
    if annotation(record_secret, UID_ANNOTATION) != uid:
        client.patch(record_secret, {"metadata": {"annotations": {UID_ANNOTATION: uid}}}, NAME)
