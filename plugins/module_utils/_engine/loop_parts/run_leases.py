"""The Leases of one step: which covers a resource, and how they pass from task to task."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..._core.errors import NotNow
from ..._core.objects import Ref
from ..._kube.api_types import LEASE
from ..._kube.client import ApiError
from ..._kube.rights import Right, rights
from ..context import Context
from ..operated.listings import forget_listings

# With this many resources in one namespace, a Lease for each would cost more writes than the resources do.
FEWEST_TO_SHARE = 10


class _Awaited(NamedTuple):
    """A Lease that another run holds."""

    lease: Ref
    holder: str


def _shared_lease(ref: Ref) -> Ref:
    """Returns the Lease that stands for all resources of this kind in the namespace."""
    return Ref("Lease", ref.namespace, f"daytwo-{ref.kind.lower()}")


class RunLeases:
    def __init__(self, context: Context, own_leases: Mapping[Ref, Ref], *, may_share: bool, keeps: bool) -> None:
        """`own_leases` has each resource's own Lease.

        With `may_share`, many resources in one namespace share one Lease. With `keeps`, Leases outlast the step.
        """
        self._context = context
        self._own_leases = own_leases
        self._may_share = may_share
        self._keeps = keeps
        self._from_earlier_tasks = {Ref(*lease) for lease in context.memory.get("leases", ())}
        self._by_resource = dict(own_leases)
        if may_share:
            self._share_where_it_pays()

        # Of the current round:
        self._just_taken: set[Ref] = set()
        self._yielded: set[Ref] = set()
        self._awaited: _Awaited | None = None

    def _share_where_it_pays(self) -> None:
        count_by_namespace = Counter(ref.namespace for ref in self._own_leases)
        not_shared_so_far = {ref.namespace for ref, own in self._own_leases.items() if own in self._from_earlier_tasks}
        for ref in self._own_leases:
            shared = _shared_lease(ref)
            pays = count_by_namespace[ref.namespace] >= FEWEST_TO_SHARE and ref.namespace not in not_shared_so_far
            if pays or shared in self._from_earlier_tasks:
                self._by_resource[ref] = shared
            # Another run may choose otherwise, so a shared Lease and the single ones must keep each other out.
            self._context.leases.shared_leases[self.of(ref)] = shared

    def _stop_sharing(self, shared: Ref) -> None:
        for ref, lease in self._by_resource.items():
            if lease == shared:
                self._by_resource[ref] = self.own(ref)
                self._context.leases.shared_leases[self.own(ref)] = shared

    def own(self, ref: Ref) -> Ref:
        """Returns the Lease that the step names for the resource. Resources with the same one share their state."""
        return self._own_leases[ref]

    def of(self, ref: Ref) -> Ref:
        """Returns the Lease under which this run writes for the resource: its own, or the shared one."""
        return self._by_resource[ref]

    def holds(self, ref: Ref) -> bool:
        return self.of(ref) in self._context.leases

    def rights(self, ref: Ref) -> list[Right]:
        """Returns what the API server must allow for the resource's Lease to be taken."""
        if self.holds(ref):
            return []
        verbs = "get create update delete"
        if self._may_share and self.of(ref) == _shared_lease(ref):
            verbs += " list"
        return rights(verbs, LEASE, self.of(ref).namespace)

    def resume(self) -> None:
        """Renews the Leases that an earlier task of this run has kept."""
        for lease in self._from_earlier_tasks & set(self._by_resource.values()):
            self._context.leases.resume(lease)

    def begin_round(self) -> None:
        self._just_taken = set()
        self._yielded = set()
        self._awaited = None

    def was_just_taken(self, ref: Ref) -> bool:
        """Whether the resource's Lease was taken after the last observation, so another run may have written since."""
        return self.of(ref) in self._just_taken

    def has_yielded(self, ref: Ref) -> bool:
        """Whether this round gave up a Lease that the step was meant to keep."""
        return self._keeps and self.of(ref) in self._yielded

    def take(self, ref: Ref) -> None:
        """Takes the resource's Lease, or raises NotNow if another run is in the way."""
        lease = self.of(ref)
        awaited = self._awaited
        if awaited is None or self._may_try(lease, awaited):
            holder = self._context.leases.take(lease)
            if not holder:
                self._just_taken.add(lease)
                forget_listings(self._context.memory)  # whoever held it before may have written since
                return
            if lease != self.own(ref) and not self._context.params["wait_ready"]:
                # The other run may have just one of the resources, and this run will not wait until it is done.
                self._stop_sharing(lease)
                self.take(ref)
                return
            awaited = self._awaited = _Awaited(lease, holder)
        raise NotNow(f"another run ({awaited.holder}) to finish, or for its {awaited.lease} to expire")

    def take_those_that_are_free(self, refs: Sequence[Ref]) -> None:
        """Saves the first look, which would only show that a Lease is needed. A round reports what is in the way."""
        for ref in refs:
            if not self.holds(ref):
                with contextlib.suppress(NotNow, ApiError):
                    self.take(ref)

    def _may_try(self, lease: Ref, awaited: _Awaited) -> bool:
        """A run that waits for a Lease holds none that sorts after it, so two runs never wait for each other."""
        if self._context.params["wait_ready"]:
            return lease < awaited.lease
        return lease != awaited.lease

    def end_round(self) -> None:
        """Gives up the Leases that sort after the awaited one. This waits until the writes under them have ended."""
        if self._awaited and self._context.params["wait_ready"]:
            self._yielded = {lease for lease in self._context.leases.held() if lease > self._awaited.lease}
            for lease in self._yielded:
                self._context.leases.release(lease)

    def end_step(self) -> None:
        """Leaves the Leases to the run's later tasks, or else releases them."""
        context = self._context
        if self._keeps and context.memory.spans_tasks:
            held = {lease for lease in self._by_resource.values() if lease in context.leases}
            if held - self._from_earlier_tasks:
                context.memory.put("leases", sorted(self._from_earlier_tasks | held))
        elif self._by_resource:
            for lease in context.leases.held():
                context.leases.release(lease)
