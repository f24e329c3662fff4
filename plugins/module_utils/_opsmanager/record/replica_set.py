"""The replica set as it was last published to the agents. It is stored in the record."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict, dataclass, field

from .._core.objects import Json
from .survival import Survival

# mongod accepts a change of one place at a time without losing touch with its peers.
TLS_MODES = ("disabled", "allowTLS", "preferTLS", "requireTLS")
# The clusters that a recovery gives up may have written a few versions that never reached the others.
RECOVERY_LEAP = 1000


@dataclass(frozen=True, kw_only=True)
class Member:
    id: int
    cluster: str
    ordinal: int
    pod: str
    host: str
    votes: int
    priority: float
    tags: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Shape:
    members: tuple[Member, ...]
    next_id: int
    port: int
    version: str
    # The last version that all members were seen to run.
    reached: str = ""
    compatibility: str
    # For mongod.
    settings: Json
    tls_mode: str
    previous_tls_mode: str = ""
    # Files in the Secret of certificates.
    certificate: str = ""
    authority: str = ""
    # While the certificate waits for everyone to trust a new authority: the file that all are known to have.
    previous_authority: str = ""
    forced: bool = False
    # The automation configuration's version, and the digest of what it stands for.
    number: int = 0
    digest: str = ""

    @classmethod
    def from_json(cls, stored: Json) -> Shape:
        return cls(**{**stored, "members": tuple(Member(**member) for member in stored["members"])})

    def as_json(self) -> Json:
        return {**asdict(self), "members": [asdict(member) for member in self.members]}

    def members_in(self, cluster: str) -> list[Member]:
        return [member for member in self.members if member.cluster == cluster]

    @property
    def survival(self) -> Survival:
        votes: Counter[str] = Counter()
        for member in self.members:
            votes[member.cluster] += member.votes
        return Survival(votes)
