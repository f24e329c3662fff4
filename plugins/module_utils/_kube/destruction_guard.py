"""Refuses each request that destroys data, except within the one action that the engine's `Destroy` wraps."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from .._core.errors import Refusal
from .._core.objects import Json, Ref, labels_of

_KINDS_WITH_DATA = (
    *("PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition"),
    *("Elasticsearch", "Kafka", "LVMCluster"),
)
_PARTS_WITH_KEYS = ("keys", "storage")
_is_allowed = ContextVar("is_allowed", default=False)


@contextlib.contextmanager
def destruction_allowed() -> Iterator[None]:
    """Allows destructive requests within the block, in this thread only."""
    before = _is_allowed.set(True)
    try:
        yield
    finally:
        _is_allowed.reset(before)


def require_allowed(what: str) -> None:
    """Refuses a destructive request that no `Destroy` action wraps. `what` reads as "delete the pool a"."""
    if not _is_allowed.get():
        raise Refusal(
            f"stopped before it could {what}: that can destroy data, and came with no evidence that it is safe. "
            "This is a fault in the collection; please report it"
        )


def require_allowed_to_delete(body: Json) -> None:
    """Refuses to delete an object that holds data or keys, unless a `Destroy` action wraps the request."""
    holds_keys = body["kind"] == "Secret" and labels_of(body).get("daytwo.io/part") in _PARTS_WITH_KEYS
    if holds_keys or body["kind"] in _KINDS_WITH_DATA:
        require_allowed(f"delete {Ref.of(body)}")
