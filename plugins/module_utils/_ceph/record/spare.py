"""A spare copy of a cluster's record, which shows that the record is lost or comes from a backup, and mends it.

Both have a revision. The record's is raised first, so a record whose revision is lower than the copy's is an old one.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..._core.objects import Json, Ref, decoded, encoded
from ..._engine.actions import Apply
from ..._engine.plan import Action
from ..._kube.api_types import SECRET
from ..._kube.ownership import owner_labels
from .cluster import ClusterRecord

if TYPE_CHECKING:
    from ..._engine.context import Context
    from ..._kube.client import Client
    from ..._kube.live import Live
    from ..._kube.rights import Right

NAME = "rook-ceph-spare-record"
PART = "spare-record"
REVISION = "revision"
# `delete` keeps no copy, so what it notes holds whatever the revision. A process id is of no use later.
_NOT_COPIED = ("format", REVISION, "deleting", "confirmed", "wiped", "is_wiped", "stopped_manager")


def _values_to_copy(record: ClusterRecord) -> Json:
    return {key: value for key, value in record.values.items() if key not in _NOT_COPIED}


@dataclass(frozen=True)
class SpareRecord:
    fsid: str
    revision: int = 0
    values: Json = field(default_factory=dict, repr=False)

    @classmethod
    def among(cls, existing: Mapping[Ref, Json], owner: Ref, fsid: str) -> SpareRecord:
        """Reads the copy. One that is damaged, or that an earlier cluster left, is read as empty and written anew."""
        data = decoded(existing.get(Ref("Secret", owner.namespace, NAME)))
        try:
            spare = cls(data["fsid"], int(data[REVISION]), dict(json.loads(data["record"])))
        except (KeyError, TypeError, ValueError):
            return cls(fsid)
        return spare if spare.fsid == fsid else cls(fsid)

    def is_newer_than(self, record: ClusterRecord) -> bool:
        return self.revision > record.revision

    def mended(self, record: ClusterRecord) -> ClusterRecord:
        """Returns the record with the copy's values if the copy is newer, and else the record as it is."""
        if not self.is_newer_than(record):
            return record
        not_copied = {key: value for key, value in record.values.items() if key in _NOT_COPIED}
        return ClusterRecord(record.owner, {**not_copied, **self.values, REVISION: self.revision})

    def updates(self, record: ClusterRecord) -> list[Action]:
        """Returns the action that brings the copy up to date, or nothing if it is."""
        values = _values_to_copy(record)
        if record.revision == self.revision and values == self.values:
            return []
        # A run that died between the two writes has raised the record's revision already.
        revision = max(record.revision, self.revision + 1)
        data = {"fsid": self.fsid, REVISION: str(revision), "record": json.dumps(values, sort_keys=True)}
        labels = owner_labels(record.owner, PART)
        secret = SECRET.build(record.owner.namespace, NAME, labels, type="daytwo.io/spare-record", data=encoded(data))
        writes = (*record.remember("", revision=revision), Apply("store", NAME, "", secret))
        return [KeepCopy("store", "a spare copy of the record", "", writes)]


@dataclass(frozen=True)
class KeepCopy(Action):
    """Raises the record's revision and then writes the copy, as one line of the plan."""

    writes: tuple[Action, ...] = field(repr=False)

    def vet(self, context: Context, live: Live) -> None:
        for write in self.writes:
            write.vet(context, live)

    def foresee(self, context: Context) -> bool:
        """Leaves nothing for later steps to see in check mode, because no step plans on the copy."""
        return True

    def rights(self, client: Client) -> list[Right]:
        return [right for write in self.writes for right in write.rights(client)]

    def perform(self, context: Context) -> None:
        for write in self.writes:
            write.perform(context)
