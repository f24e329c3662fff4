"""Naming code without importing it."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Lazy:
    """A class or function that is imported when it is first used, so that a run loads only the kinds that it has."""

    package: str
    # From the package on, such as "spec.services.pools.BlockPoolSpec".
    path: str

    @property
    def module(self) -> str:
        return f"{self.package}.{self.path.rpartition('.')[0]}"

    def load(self) -> Any:
        return getattr(importlib.import_module(self.module), self.path.rpartition(".")[2])

    def __call__(self, *arguments: Any) -> Any:
        return self.load()(*arguments)
