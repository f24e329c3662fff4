"""What the operator asks of one run, and what the run answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from ..._core.objects import Json, Ref


@dataclass(frozen=True, kw_only=True)
class Job:
    """Resources of one kind in one namespace. A run knows the secrets of all of them, so it never spans namespaces."""

    kind: str
    namespace: str
    names: list[str]
    # The resource is being deleted. Such a job has only one.
    finalizing: bool = False
    # A spec has changed, so there is no need to ask whether there is work.
    is_edited: bool = False
    # The name under which the run holds its Leases.
    holder: str = ""
    # The operator's settings, and its `own-namespace`.
    settings: Json = field(default_factory=dict)
    # The open file to which the run reports, one line of JSON at a time.
    descriptor: int | None = None

    @property
    def refs(self) -> list[Ref]:
        return [Ref(self.kind, self.namespace, name) for name in self.names]

    @property
    def is_shared(self) -> bool:
        return len(self.names) > 1


class Outcome(StrEnum):
    READY = "ready"
    WAITING = "waiting"
    REFUSED = "refused"
    # It is gone, or its deletion has begun since the job was made.
    GONE = "gone"
    # It needs a run that it shares with no other resource.
    ALONE = "alone"
    # The run only looked, and found something to do.
    HAS_WORK = "has work"
    # The run could not come to a verdict.
    FAILED = "failed"


class Answer(NamedTuple):
    name: str
    outcome: str
    # When to look at the resource again.
    seconds: int = 0
