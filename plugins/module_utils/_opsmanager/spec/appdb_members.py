"""The members that `spec.applicationDatabase` asks for, with their votes and priorities."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..._core.spec import Finding, Section, option
from .shared import NUMBER

MAX_VOTERS = 7
FEWEST_MEMBERS = 3
MOST_MEMBERS = 50


class MemberConfig(Section):
    votes: int | None = option("Unless given, seven members vote, spread over the clusters.", default=None, ge=0, le=1)
    priority: str | int | float | None = option("1 for a member that votes.", default=None)
    tags: dict[str, str] = option(default=dict)

    @property
    def explicit_votes(self) -> int | None:
        """The votes that the user has asked for, if any. A priority above 0 asks for a vote."""
        if self.votes is None and float(self.priority or 0):
            return 1
        return self.votes

    def findings(self) -> Iterator[Finding]:
        if self.priority is None:
            return
        if not NUMBER.fullmatch(str(self.priority)) or float(self.priority) > 1000:
            yield Finding(("priority",), "must be a number from 0 to 1000")
        elif self.votes == 0 and float(self.priority):
            yield Finding(("priority",), "must be 0 for a member without a vote")


class ListedMember(NamedTuple):
    """A member as the spec lists it, before it is known whether it gets a vote."""

    cluster: str
    ordinal: int
    config: MemberConfig


class WantedMember(NamedTuple):
    """A member that the spec asks for."""

    cluster: str
    ordinal: int
    votes: int
    priority: float
    tags: dict[str, str]


def assign_votes(listed: Sequence[ListedMember]) -> list[WantedMember]:
    """Gives the votes that the user has not assigned to the first members that come."""
    spare_votes = MAX_VOTERS - sum(member.config.explicit_votes or 0 for member in listed)
    wanted = []
    for cluster, ordinal, config in listed:
        votes = config.explicit_votes
        if votes is None:
            votes = 1 if spare_votes > 0 else 0
            spare_votes -= votes
        priority = votes if config.priority is None else config.priority
        wanted.append(WantedMember(cluster, ordinal, votes, float(priority), config.tags))
    return wanted
