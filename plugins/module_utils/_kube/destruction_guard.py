"""The lock on whatever destroys data. Only the engine's `Destroy` opens it, for the one action that it wraps."""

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
_is_open = ContextVar("is_open", default=False)


@contextlib.contextmanager
def opened() -> Iterator[None]:
    before = _is_open.set(True)
    try:
        yield
    finally:
        _is_open.reset(before)


def require_open(what: str) -> None:
    if not _is_open.get():
        raise Refusal(
            f"stopped before it could {what}: that can destroy data, and came with no evidence that it is safe. "
            "This is a fault in the collection; please report it"
        )


def require_open_to_delete(body: Json) -> None:
    is_key = body["kind"] == "Secret" and labels_of(body).get("daytwo.io/part") in _PARTS_WITH_KEYS
    if is_key or body["kind"] in _KINDS_WITH_DATA:
        require_open(f"delete {Ref.of(body)}")
