"""Importing the collection's code quickly in the controller's process, for the workers that it forks."""

from __future__ import annotations

import contextlib
import gc
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path

_MODULE_UTILS = __package__.removesuffix("plugin_utils") + "module_utils."


class _WithBytecodeCache:
    """Has Python's own loader import our files. It keeps their bytecode, while Ansible's compiles them in every run."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        if not name.startswith(_MODULE_UTILS) or not path:
            return None
        file = Path(next(iter(path)), name.rpartition(".")[2] + ".py")
        return importlib.util.spec_from_file_location(name, file) if file.is_file() else None


@contextlib.contextmanager
def keeping_bytecode() -> Iterator[None]:
    """Applies only within the block, because a plugin must leave Python's importers as it has found them."""
    sys.meta_path.insert(0, _WithBytecodeCache)
    try:
        yield
    finally:
        sys.meta_path.remove(_WithBytecodeCache)


@contextlib.contextmanager
def preloading() -> Iterator[None]:
    """Imported code is never garbage, so the collector need not scan it here, in each fork and at exit."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        with keeping_bytecode():
            yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
