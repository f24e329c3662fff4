"""From the value of an Ansible variable, which can hold what no file could, to plain JSON values."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from .errors import InvalidInput
from .limits import MAX_DEPTH, TOO_DEEP, Budget, TooMuch, indentation, written_length
from .objects import FieldPath, dotted

_SURROGATE = re.compile(r"[\ud800-\udfff]")


def plain_value(value: Any, label: str, budget: Budget | None = None) -> Any:
    """Checks a variable's value and returns it as plain JSON values, whatever Ansible wrapped them in."""
    try:
        _check(value, (), label, budget or Budget())
    except TooMuch as limit:
        raise InvalidInput(f"{label}: {limit}") from None
    return json.loads(json.dumps(value, default=str))


def _check(value: Any, path: FieldPath, label: str, budget: Budget) -> None:
    depth = len(path)
    if depth > MAX_DEPTH:
        raise InvalidInput(f"{label}: {TOO_DEEP}")
    is_object_in_a_list = path[-2:-1] == ("items",) and isinstance(value, Mapping)
    if depth == 0 or is_object_in_a_list:
        budget.begin_object()
    characters = indentation(depth)
    if isinstance(value, str):
        characters += written_length(value, depth)
    budget.spend(1, characters)

    if isinstance(value, Mapping):
        _check_entries(value.items(), path, label, budget)
    elif isinstance(value, list | tuple):
        _check_entries(enumerate(value), path, label, budget)
    elif isinstance(value, float) and not math.isfinite(value):
        raise _error(label, path, "a manifest cannot hold .inf or .nan as a number; put it in quotes")
    elif isinstance(value, str) and _SURROGATE.search(value):
        raise _error(label, path, "not UTF-8 text")


def _check_entries(entries: Iterable[tuple[Any, Any]], path: FieldPath, label: str, budget: Budget) -> None:
    for key, item in entries:
        if not isinstance(key, str | int | float | None) or _SURROGATE.search(str(key)):
            raise _error(label, path, "a key must be text; put it in quotes")
        if isinstance(key, str):
            budget.spend(1, len(key))
        _check(item, (*path, key), label, budget)  # type: ignore[arg-type]


def _error(label: str, path: FieldPath, problem: str) -> InvalidInput:
    parts = [label, dotted(path), problem]
    return InvalidInput(": ".join(part for part in parts if part))
