"""The one action that may drop a pool, a bucket, a user, a key, a claim or a disk."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .._core.errors import NotNow, Refusal
from .._core.objects import Json, Ref
from .._kube import door
from .actions import Delete
from .consent import Consent
from .plan import Action

if TYPE_CHECKING:
    from .._kube.client import Client
    from .._kube.live import Live
    from .._kube.rights import Right
    from .context import Context

# What was empty longer ago than this is looked at again.
FRESH_SECONDS = 60


@dataclass(frozen=True)
class Target:
    """Something that would be destroyed, with the evidence about it. With no evidence, it holds data."""

    name: str
    # What would be lost, as a clause: "the pool p holds data".
    loss: str = ""
    # When a read showed that nothing would be lost, by time.monotonic().
    seen_empty_at: float | None = field(default=None, compare=False)

    @classmethod
    def empty(cls, name: str, read_at: float) -> Target:
        return cls(name, seen_empty_at=read_at)

    @classmethod
    def unread(cls, name: str) -> Target:
        return cls(name, f"{name} cannot be read, so it may hold data")

    @classmethod
    def as_good_as(cls, name: str, others: Sequence[Target]) -> Target:
        """For what only describes other things, such as metadata: it is empty when they all are."""
        if full := [each for each in others if not each.is_empty]:
            return cls(name, full[0].loss or f"{full[0].name} may hold data")
        return cls(name, seen_empty_at=min((each.seen_empty_at or 0.0 for each in others), default=None))

    @property
    def is_empty(self) -> bool:
        return self.seen_empty_at is not None and not self.loss


def require_consent(targets: Iterable[Target], consent: Consent | None) -> None:
    """Refuses, unless each target was seen empty or the user has confirmed its loss by name."""
    losses = dict.fromkeys(each.loss or f"{each.name} may hold data" for each in targets if not each.is_empty)
    if not losses or (consent and consent.is_given):
        return
    way_on = f". To destroy that, {consent.how_to_give}" if consent else ""
    raise Refusal(f"not deleted: {'; '.join(losses)}{way_on}")


@dataclass(frozen=True)
class Destroy(Action):
    """Wraps the action that does the deed. The clients refuse a destructive request that comes any other way."""

    means: Action
    targets: tuple[Target, ...]
    consent: Consent | None

    @classmethod
    def of(cls, means: Action, targets: Iterable[Target], consent: Consent | None = None) -> Destroy:
        destroy = cls(means.verb, means.target, means.reason, means, tuple(targets), consent)
        destroy.require_evidence()
        return destroy

    @classmethod
    def of_object(cls, live: Json, consent: Consent) -> Destroy:
        """For a claim or a key, which nobody can look into."""
        return cls.of(Delete.of(live), [Target(str(Ref.of(live)))], consent)

    @property
    def removes(self) -> list[str]:
        return [*(target.name for target in self.targets), *self.means.removes]

    def require_evidence(self) -> None:
        if not self.targets:
            raise Refusal(f"stopped before it could {self}: it does not say what it destroys")
        require_consent(self.targets, self.consent)

    def vet(self, context: Context, live: Live) -> None:
        self.require_evidence()
        with door.opened():
            self.means.vet(context, live)

    def rights(self, client: Client) -> list[Right]:
        return self.means.rights(client)

    def perform(self, context: Context) -> None:
        self.require_evidence()
        self._require_fresh_evidence()
        with door.opened():
            self.means.perform(context)

    def sides(self) -> tuple[Json, Json] | None:
        return self.means.sides()

    def _require_fresh_evidence(self) -> None:
        if self.consent and self.consent.is_given:
            return
        for target in self.targets:
            if time.monotonic() - (target.seen_empty_at or 0.0) > FRESH_SECONDS:
                raise NotNow(f"a fresh look at {target.name}, before it is destroyed")
