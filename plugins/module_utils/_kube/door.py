"""The lock on whatever destroys data. Only the engine's `Destroy` opens it, for the one action that it wraps."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

from .._core.errors import Refusal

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
