"""Listing each kind once for all the steps of a run, instead of once for each look.

Only the operator does this, since it runs again for any change that such a listing lacks.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from ..._core.objects import Json, digest
from ..._kube.api_types import CRD, LEASE, ApiType
from ..._kube.client import Client
from ..._kube.connection import Connection
from ..memory import Memory

# The resource that the run is for. It is in the run's memory only if the run reads once.
SOLE_RESOURCE = "sole resource"
# The operator knows that there is work, so a step takes its Lease before it first looks.
EXPECTS_WORK = "expects work"
_LISTINGS = "listings of "
_FRESH_SECONDS = 2


class ClientThatReadsOnce(Client):
    def __init__(self, connection: Connection, memory: Memory) -> None:
        super().__init__(connection)
        self._memory = memory

    def items(self, api: ApiType, namespace: str = "", *, metadata_only: bool = False, **selectors: str) -> list[Json]:
        def read() -> list[Json]:
            return Client.items(self, api, namespace, metadata_only=metadata_only, **selectors)

        if api == LEASE:
            return read()
        return self._once(api.plural, digest([api, namespace, metadata_only, selectors]), read)

    def served(self, api_version: str, *, fresh: bool = False) -> dict[str, ApiType]:
        def read() -> list[ApiType]:
            return list(Client.served(self, api_version, fresh=fresh).values())

        kinds = [ApiType(*fields) for fields in self._once(CRD.plural, api_version, read)]
        return {api.kind: api for api in kinds}

    def _once(self, plural: str, question: str, read: Callable[[], list[Any]]) -> list[Any]:
        listings = self._memory.get(_LISTINGS + plural, {})
        now = time.monotonic()
        read_at, bodies = listings.get(question, (0, None))
        if bodies is None or now - read_at > _FRESH_SECONDS:
            bodies = read()
            self._memory.put(_LISTINGS + plural, {**listings, question: (now, bodies)})
        return list(bodies)

    def request(self, method: str, path: str, *arguments: Any, **options: Any) -> bytes:
        """A write outdates the listings of its kind, which its path names."""
        if method != "GET":
            for part in path.split("/"):
                if _LISTINGS + part in self._memory.entries:
                    self._memory.put(_LISTINGS + part, {})
        return super().request(method, path, *arguments, **options)


def forget_listings(memory: Memory) -> None:
    for key in list(memory.entries):
        if key.startswith(_LISTINGS):
            memory.put(key, {})
