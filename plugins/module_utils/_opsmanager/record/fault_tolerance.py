"""Which losses of whole clusters leave the application database a majority."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from ..._core.objects import Json


@dataclass(frozen=True)
class FaultTolerance:
    # How many voting members each cluster has.
    votes: Mapping[str, int]

    @property
    def majority(self) -> int:
        return sum(self.votes.values()) // 2 + 1

    def votes_without(self, *lost: str) -> int:
        return sum(count for name, count in self.votes.items() if name not in lost)

    def survives(self, *lost: str) -> bool:
        return self.votes_without(*lost) >= self.majority

    @property
    def indispensable(self) -> list[str]:
        """The clusters whose loss alone costs the majority."""
        return [name for name in self.votes if not self.survives(name)]

    @property
    def survivable_losses(self) -> list[tuple[str, ...]]:
        # At most seven clusters have a vote, so the combinations are few.
        voting = [name for name, count in self.votes.items() if count]
        losses: list[tuple[str, ...]] = []
        for size in range(1, len(voting)):
            losses += combinations(voting, size)
        return [lost for lost in losses if self.survives(*lost)]

    @property
    def summary(self) -> str:
        layout = "+".join(str(count) for count in self.votes.values() if count)
        losses = "; ".join(" and ".join(lost) for lost in self.survivable_losses) or "no cluster"
        return f"with {layout} votes, the application database survives the loss of: {losses}"

    @property
    def warnings(self) -> list[str]:
        return [
            f"losing {name} costs the application database its majority: "
            f"{self.votes_without(name)} votes would remain, and it needs {self.majority}"
            for name in self.indispensable
        ]

    def as_json(self) -> Json:
        return {
            "votes": dict(self.votes),
            "majority": self.majority,
            "survives": [list(lost) for lost in self.survivable_losses],
            "indispensable": self.indispensable,
        }
