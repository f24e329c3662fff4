"""Changed fields as lines of text. What changes alike in many places is written once."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..._engine.review.fields import Field, written_path

_OF_A_POD = ("spec", "template", "spec")
_LONGEST_VALUE = 100
_MOST_ITEMS = 12
_MOST_NAMES = 3
# With more values than this for one field, as with a disk for each OSD, one of them stands as an example.
_MOST_VALUES = 3


@dataclass
class _Change:
    """One change of a value, with all the places that have it."""

    before: Any
    after: Any
    paths: list[tuple[str, ...]] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        """What the paths have in common, with a star where they differ."""
        parts = [_common(set(at_this_depth)) for at_this_depth in zip(*self.paths, strict=True)]
        if tuple(parts[: len(_OF_A_POD)]) == _OF_A_POD:
            parts = ["pod", *parts[len(_OF_A_POD) :]]
        return one_line(written_path(tuple(parts)))


def field_lines(fields_by_target: Mapping[str, Sequence[Field]]) -> list[str]:
    by_path = defaultdict(list)
    for change in _distinct_changes(fields_by_target):
        by_path[change.path].append(change)
    lines = []
    for path, changes in by_path.items():
        is_different_for_each = len(changes) > _MOST_VALUES and len(fields_by_target) > _MOST_VALUES
        if is_different_for_each:
            example = changes[0]
            lines += _lines(f"{path} (differs for each; on {example.targets[0]})", example)
            continue
        for change in changes:
            lines += _lines(path + _where(change, len(fields_by_target)), change)
    return lines


def one_line(text: str) -> str:
    """Users' text must not be able to pass for a line of the plan."""
    return text if text.isprintable() else json.dumps(text)


def _distinct_changes(fields_by_target: Mapping[str, Sequence[Field]]) -> list[_Change]:
    changes: dict[str, _Change] = {}
    for target, fields in fields_by_target.items():
        for path, before, after in fields:
            key = json.dumps([_in_any_container(path), before, after], sort_keys=True)
            change = changes.setdefault(key, _Change(before, after))
            change.paths.append(path)
            if target not in change.targets[-1:]:
                change.targets.append(target)
    return list(changes.values())


def _in_any_container(path: tuple[str, ...]) -> tuple[str, ...]:
    """A new image, for one, goes into every container of a pod."""
    for depth, part in enumerate(path[:-2]):
        if part in ("containers", "initContainers"):
            return (*path[:depth], "containers", "[*]", *path[depth + 2 :])
    return path


def _common(parts: set[str]) -> str:
    if len(parts) == 1:
        return next(iter(parts))
    return "containers" if "containers" in parts else "[*]"


def _where(change: _Change, all_targets: int) -> str:
    if len(change.targets) == all_targets:
        return ""
    if len(change.targets) <= _MOST_NAMES:
        return f" (on {', '.join(change.targets)})"
    return f" (on {len(change.targets)} of them)"


def _lines(heading: str, change: _Change) -> list[str]:
    if isinstance(change.before, list) and isinstance(change.after, list):
        return [f"{heading}:", *_items("loses", change.before), *_items("gains", change.after)]
    before, after = _from_where_they_differ(_written(change.before), _written(change.after))
    return [f"{heading}: {_shortened(before)} -> {_shortened(after)}"]


def _items(verb: str, items: list[Any]) -> list[str]:
    lines = [f"  {verb} {_shortened(_written(item))}" for item in items[:_MOST_ITEMS]]
    if len(items) > _MOST_ITEMS:
        lines.append(f"  {verb} {len(items) - _MOST_ITEMS} more")
    return lines


def _written(value: Any) -> str:
    if value is None:
        return "(none)"
    if isinstance(value, str) and value == value.strip() and value:
        return one_line(value)
    return one_line(json.dumps(value, ensure_ascii=False))


def _from_where_they_differ(before: str, after: str) -> tuple[str, str]:
    """Drops a long common start, so that the difference is not what is cut off."""
    differences = (index for index, (old, new) in enumerate(zip(before, after, strict=False)) if old != new)
    common = next(differences, min(len(before), len(after)))
    if common <= _LONGEST_VALUE // 2 or max(len(before), len(after)) <= _LONGEST_VALUE:
        return before, after
    start = common - _LONGEST_VALUE // 5
    return f"...{before[start:]}", f"...{after[start:]}"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
