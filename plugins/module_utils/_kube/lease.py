"""Leases: one run at a time acts on a resource."""

from __future__ import annotations

import contextlib
import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime

from .._core.errors import DaytwoError
from .._core.objects import Json, Ref, dig, merged
from .api_types import LEASE
from .client import ApiError, Client

DURATION_SECONDS = 15
RENEW_SECONDS = 3
# A write needs a renewal at most this old, which leaves it time to arrive before the Lease expires.
TRUSTED_SECONDS = 7


class LeaseLost(DaytwoError):
    """Another run has taken over."""


class Leases:
    """The Leases that this run holds. A thread renews them for as long as the run lives.

    Many resources of one namespace may have one shared Lease. It stands for all Leases whose names begin with its own,
    so it and they keep each other out.
    """

    def __init__(self, client: Client, holder: str, run_is_alive: Callable[[], bool]) -> None:
        self._client = client
        self._holder = holder
        self._run_is_alive = run_is_alive
        # From a Lease to the shared Lease that stands for it, if there is one. A shared Lease maps to itself.
        self.shared_leases: dict[Ref, Ref] = {}
        # For each Lease that we hold, when its last renewal was sent.
        self._renewed: dict[Ref, float] = {}
        self._lock = threading.RLock()
        self._stopped = threading.Event()
        self._renewer: threading.Thread | None = None

    def __contains__(self, lease: Ref) -> bool:
        return lease in self._renewed

    def held(self) -> list[Ref]:
        return list(self._renewed)

    def take(self, lease: Ref) -> str | None:
        """Tries to take a Lease. It returns None once the Lease is ours, and otherwise who is in the way."""
        live = self._read(lease)
        holder = self._other_holder(live) or self._holder_of_overlapping(lease)
        if holder:
            return holder
        if not self._write(lease, live):
            return "another run"
        # Each run writes its Lease and then looks for an overlapping one, so at least one of two sees the other.
        holder = self._holder_of_overlapping(lease)
        if holder:
            self.release(lease)
        return holder

    def confirm(self, lease: Ref) -> None:
        """Raises unless the Lease is certainly still ours."""
        seconds_since_renewal = time.monotonic() - self._renewed.get(lease, float("-inf"))
        if seconds_since_renewal > TRUSTED_SECONDS and not self.resume(lease):
            raise LeaseLost(f"stopped, because another run has taken over {lease}")

    def resume(self, lease: Ref) -> bool:
        """Renews a Lease that this run holds, perhaps since an earlier task, and says if it did. It never takes one."""
        with self._lock:
            live = self._read(lease)
            if not live or not self._is_ours(live):
                return False
            if not self._write(lease, live):
                return False
            # While it had lapsed, a run may have begun under a Lease that overlaps it.
            if self._has_expired(live) and self._holder_of_overlapping(lease):
                self.release(lease)
            return lease in self

    def release(self, lease: Ref) -> None:
        with self._lock:
            self._renewed.pop(lease, None)
            live = self._read(lease)
            if live and self._is_ours(live):
                with contextlib.suppress(ApiError):  # it expires by itself
                    self._client.delete(live, precondition="resourceVersion")

    def stop_renewing(self) -> None:
        self._stopped.set()

    def _read(self, lease: Ref) -> Json | None:
        return self._client.get(LEASE, lease.namespace, lease.name)

    def _is_ours(self, live: Json) -> bool:
        return bool(dig(live, "spec", "holderIdentity") == self._holder)

    def _other_holder(self, live: Json | None) -> str | None:
        """The other run that holds this Lease now, if one does."""
        holder = str(dig(live, "spec", "holderIdentity", default=""))
        if not live or holder in ("", self._holder) or self._has_expired(live):
            return None
        return holder

    def _holder_of_overlapping(self, lease: Ref) -> str | None:
        """The other run that holds the shared Lease for this one, or a Lease for which this one stands."""
        shared = self.shared_leases.get(lease)
        if not shared:
            return None
        if lease != shared:
            return self._other_holder(self._read(shared))
        for live in self._client.items(LEASE, lease.namespace):
            is_covered = Ref.of(live).name.startswith(f"{shared.name}-")
            holder = self._other_holder(live) if is_covered else None
            if holder:
                return holder
        return None

    def _has_expired(self, live: Json) -> bool:
        renewed = datetime.fromisoformat(dig(live, "spec", "renewTime", default="1970-01-01T00:00:00Z"))
        duration = dig(live, "spec", "leaseDurationSeconds", default=0)
        return bool(self._client.now() > renewed.timestamp() + duration)

    def _write(self, lease: Ref, live: Json | None) -> bool:
        """Writes the Lease as ours, over the version that was read, and says whether that succeeded."""
        started = time.monotonic()
        spec = {
            "holderIdentity": self._holder,
            "leaseDurationSeconds": DURATION_SECONDS,
            "renewTime": datetime.fromtimestamp(self._client.now(), UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        }
        is_written = self._send(lease, live, spec)
        if not is_written:  # our own write may have arrived with its reply lost
            is_written = dig(self._read(lease), "spec") == spec
        if is_written:
            self._renewed[lease] = started
            self._start_renewer()
        return is_written

    def _send(self, lease: Ref, live: Json | None, spec: Json) -> bool:
        try:
            if not live:
                return bool(self._client.create(LEASE.build(lease.namespace, lease.name, spec=spec)))
            # Its resourceVersion makes this fail if anyone came between.
            self._client.request("PUT", self._client.path_of(live), merged(live, {"spec": spec}))
        except ApiError as error:
            if error.status not in (404, 409):
                raise
            return False
        return True

    def _start_renewer(self) -> None:
        if not self._renewer:
            self._renewer = threading.Thread(target=self._keep_renewing, daemon=True)
            self._renewer.start()

    def _keep_renewing(self) -> None:
        while not self._stopped.wait(RENEW_SECONDS) and self._run_is_alive():
            for lease in self.held():
                with self._lock, contextlib.suppress(DaytwoError):  # `confirm` decides what a failure means
                    if lease in self._renewed and not self._stopped.is_set():
                        self.resume(lease)
