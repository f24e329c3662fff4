"""The one action that may drop a pool, a bucket, a user, a key, a claim or a disk."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..._core.errors import NotNow, Refusal
from ..._core.objects import Json, Ref
from ..._kube import destruction_guard
from ..._kube.client import Client
from ..._kube.live import Live
from ..._kube.rights import Right
from ..actions import Delete
from ..context import Context
from ..plan import Action
from .consent import Consent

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
        """Makes the target for what only describes other things, such as metadata: it is empty when they all are."""
        for other in others:
            if not other.is_empty:
                return cls(name, other.possible_loss)
        oldest_read = min((other.seen_empty_at or 0.0 for other in others), default=None)
        return cls(name, seen_empty_at=oldest_read)

    @property
    def possible_loss(self) -> str:
        """What would be lost if it is not empty, as a clause."""
        return self.loss or f"{self.name} may hold data"

    @property
    def is_empty(self) -> bool:
        return self.seen_empty_at is not None and not self.loss


def require_consent(targets: Iterable[Target], consent: Consent | None) -> None:
    """Refuses, unless each target was seen empty or the user has confirmed its loss by name."""
    losses = dict.fromkeys(target.possible_loss for target in targets if not target.is_empty)
    if not losses:
        return
    if consent and consent.is_given:
        return
    message = f"not deleted: {'; '.join(losses)}"
    if consent:
        message += f". To destroy that, {consent.how_to_give}"
    raise Refusal(message)


@dataclass(frozen=True)
class Destroy(Action):
    """Wraps the action that destroys. The clients refuse a destructive request that comes any other way."""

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
        """Deletes a claim or a key. Nobody can look into those, so it always takes consent."""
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
        with destruction_guard.destruction_allowed():
            self.means.vet(context, live)

    def rights(self, client: Client) -> list[Right]:
        return self.means.rights(client)

    def perform(self, context: Context) -> None:
        self.require_evidence()
        self._require_fresh_evidence()
        with destruction_guard.destruction_allowed():
            self.means.perform(context)

    def uid_of_target(self, context: Context) -> str:
        return self.means.uid_of_target(context)

    def before_and_after(self) -> tuple[Json, Json] | None:
        return self.means.before_and_after()

    def _require_fresh_evidence(self) -> None:
        """Has the step look again, if a target was seen empty too long ago and its loss is not confirmed."""
        if self.consent and self.consent.is_given:
            return
        for target in self.targets:
            if time.monotonic() - (target.seen_empty_at or 0.0) > FRESH_SECONDS:
                raise NotNow(f"a fresh look at {target.name}, before it is destroyed")
