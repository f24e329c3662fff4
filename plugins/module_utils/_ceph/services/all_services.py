"""What the module of a pool, a file system, a store or a user runs."""

from __future__ import annotations

from ..._engine.step import ByState
from .. import kinds
from .step import ServiceRemoval, ServiceStep


def operation(kind: str) -> ByState:
    logic = kinds.service_named(kind).step()
    return ByState(present=ServiceStep(logic), absent=ServiceRemoval(logic))
