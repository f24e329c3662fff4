"""The replica set as it was last published to the agents. It is stored in the record."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from ..._core.objects import Json
from .fault_tolerance import FaultTolerance

# mongod can change to a neighbouring mode without losing touch with its peers.
TLS_MODES = ("disabled", "allowTLS", "preferTLS", "requireTLS")
# The clusters that a recovery gives up may have written a few versions that never reached the others.
RECOVERY_LEAP = 1000


@dataclass(frozen=True, kw_only=True)
class Member:
    id: int
    # The name of its Kubernetes cluster. The central cluster has none.
    cluster: str
    # The number of its pod in that cluster's StatefulSet.
    ordinal: int
    pod: str
    host: str
    votes: int
    priority: float
    tags: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ReplicaSet:
    """What the automation configuration is made from. The fields have the names under which they are stored."""

    members: tuple[Member, ...]
    # The id of the next member to join. None is used twice.
    next_id: int
    port: int
    # The version of MongoDB that the agents are told to run.
    version: str
    # The last version that all members were seen to run.
    reached: str = ""
    # The feature compatibility version.
    compatibility: str
    # As in mongod's configuration file.
    settings: Json
    tls_mode: str
    previous_tls_mode: str = ""
    # The names of files in the Secret of certificates.
    certificate: str = ""
    authority: str = ""
    # While the certificate waits for everyone to trust a new authority: the file that all are known to have.
    previous_authority: str = ""
    # Whether this is a forced reconfiguration, which needs no majority.
    forced: bool = False
    # The automation configuration's version, and the digest of what it stands for.
    number: int = 0
    digest: str = ""

    @classmethod
    def read(cls, stored: Json) -> ReplicaSet:
        """Reads the stored form. A field that is missing or unknown is a KeyError or a TypeError."""
        members = tuple(Member(**member) for member in stored["members"])
        return cls(**{**stored, "members": members})

    def members_in(self, cluster: str) -> list[Member]:
        return [member for member in self.members if member.cluster == cluster]

    @property
    def is_multi_cluster(self) -> bool:
        return bool(self.members[0].cluster)

    @property
    def prefers_tls(self) -> bool:
        """Whether the members use TLS among themselves."""
        return self.tls_mode in ("preferTLS", "requireTLS")

    @property
    def fault_tolerance(self) -> FaultTolerance:
        votes: Counter[str] = Counter()
        for member in self.members:
            votes[member.cluster] += member.votes
        return FaultTolerance(votes)

    @property
    def majority(self) -> int:
        return self.fault_tolerance.majority
