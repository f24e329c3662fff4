"""The Leases of one step: which covers a resource, and how they pass from task to task."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._core.errors import NotNow
from .._core.objects import Ref
from .._kube.api_types import LEASE
from .._kube.rights import Right, rights
from .context import Context

if TYPE_CHECKING:
    from .step import Step

# With this many in one namespace, a Lease for each would cost more writes than the resources do.
FLEET_SIZE = 10


class RunLeases:
    def __init__(self, step: Step[Any, Any], context: Context, own_leases: Mapping[Ref, Ref]) -> None:
        refs = list(own_leases)
        self._step, self._context = step, context
        self._kept = {Ref(*lease) for lease in context.memory.get("leases", ())}
        sizes = Counter(ref.namespace for ref in refs)
        self._by_resource = {
            ref: fleet if fleet and (sizes[ref.namespace] >= FLEET_SIZE or fleet in self._kept) else own_leases[ref]
            for ref in refs
            for fleet in [self._fleet(ref)]
        }
        if refs and step.runs_fleets:
            context.leases.fleets |= {self.of(ref): fleet for ref in refs if (fleet := self._fleet(ref))}
        self._taken_now: set[Ref] = set()
        self._yielded: set[Ref] = set()
        self._awaited: tuple[Ref, str] | None = None

    def _fleet(self, ref: Ref) -> Ref | None:
        return Ref("Lease", ref.namespace, f"daytwo-{ref.kind.lower()}") if self._step.runs_fleets else None

    def of(self, ref: Ref) -> Ref:
        return self._by_resource[ref]

    def holds(self, ref: Ref) -> bool:
        return self.of(ref) in self._context.leases

    def rights(self, ref: Ref) -> list[Right]:
        verbs = "get create update delete" + (" list" if self.of(ref) == self._fleet(ref) else "")
        return [] if self.holds(ref) else rights(verbs, LEASE, self.of(ref).namespace)

    def resume(self) -> None:
        for lease in self._kept & set(self._by_resource.values()):
            self._context.leases.resume(lease)

    def begin_round(self) -> None:
        self._taken_now, self._yielded, self._awaited = set(), set(), None

    def is_newer_than_the_look(self, ref: Ref) -> bool:
        return self.of(ref) in self._taken_now

    def has_yielded(self, ref: Ref) -> bool:
        return self.of(ref) in self._yielded and self._step.keeps_lease

    def take(self, ref: Ref) -> None:
        """A run that waits for a Lease holds none that sorts after it, so two runs never wait for each other."""
        leases, lease = self._context.leases, self.of(ref)
        waits = self._context.params["wait_ready"]
        if not (self._awaited and (lease == self._awaited[0] or (waits and lease > self._awaited[0]))):
            if not (holder := leases.take(lease)):
                self._taken_now.add(lease)
                return
            self._awaited = (lease, holder)
        raise NotNow(f"another run ({self._awaited[1]}) to finish, or for its {self._awaited[0]} to expire")

    def end_round(self) -> None:
        """Only now, when nothing is being written under them, does it give way with its later Leases."""
        if self._awaited and self._context.params["wait_ready"]:
            self._yielded = {each for each in self._context.leases.held() if each > self._awaited[0]}
            for lease in self._yielded:
                self._context.leases.release(lease)

    def settle(self) -> None:
        context = self._context
        if self._step.keeps_lease and context.memory.spans_tasks:
            if taken := {lease for lease in self._by_resource.values() if lease in context.leases} - self._kept:
                context.memory.put("leases", sorted(self._kept | taken))
        elif self._by_resource:
            for lease in context.leases.held():
                context.leases.release(lease)
