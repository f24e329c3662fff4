"""The fields in which two versions of an object differ."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..._core.objects import Json
from ..._kube.quantities import quantity

# The labels and annotations in which we keep notes and digests.
_OUR_NOTES = "daytwo.io/"
_HOLD_NOTES = ("labels", "annotations")
_HOLD_AMOUNTS = ("limits", "requests")
# The API server puts these back, so to leave one out changes nothing.
_DEFAULTS_OF_CONTAINERS = (
    *(("terminationMessagePath", "/dev/termination-log"), ("terminationMessagePolicy", "File")),
    *(("protocol", "TCP"), ("apiVersion", "v1"), ("scheme", "HTTP")),
    *(("timeoutSeconds", 1), ("periodSeconds", 10), ("successThreshold", 1), ("failureThreshold", 3)),
)


class Field(NamedTuple):
    """One difference. Of a list of plain values or a text of many lines, it has only what goes and what comes."""

    # Keys, and for the item of a list its name or its position in square brackets.
    path: tuple[str, ...]
    # None where the field is absent.
    before: Any
    after: Any

    @classmethod
    def read(cls, stored: Json) -> Field:
        return cls(tuple(stored["path"]), stored["before"], stored["after"])

    def as_json(self) -> Json:
        return {"path": list(self.path), "before": self.before, "after": self.after}


def written_path(path: tuple[str, ...]) -> str:
    """Writes a path as users do, such as `spec.containers[osd].image`."""
    return "".join(part if part.startswith("[") else f".{part}" for part in path).removeprefix(".")


def changed_fields(before: Json, after: Json) -> list[Field]:
    return list(_differences(before, after, ()))


def _differences(before: Any, after: Any, path: tuple[str, ...]) -> Iterator[Field]:
    if before == after or _is_our_note(path) or _is_the_same_amount(before, after, path):
        return
    if after is None and "containers" in path and (path[-1], before) in _DEFAULTS_OF_CONTAINERS:
        return
    if _both_are(dict, before, after):
        yield from _of_mappings(before or {}, after or {}, path)
    elif _both_are(list, before, after):
        yield from _of_lists(before or [], after or [], path)
    elif _is_long_text(before) and isinstance(after, str):
        yield _what_goes_and_comes(before.split("\n"), after.split("\n"), path)
    else:
        yield Field(path, before, after)


def _both_are(container: type, before: Any, after: Any) -> bool:
    """An absent field counts as an empty one."""
    return all(side is None or isinstance(side, container) for side in (before, after))


def _is_long_text(value: Any) -> bool:
    return isinstance(value, str) and "\n" in value.strip()


def _is_our_note(path: tuple[str, ...]) -> bool:
    return len(path) > 2 and path[-3] == "metadata" and path[-2] in _HOLD_NOTES and path[-1].startswith(_OUR_NOTES)


def _is_the_same_amount(before: Any, after: Any, path: tuple[str, ...]) -> bool:
    """The API server respells amounts, so that 1000m comes back as 1."""
    is_amount = len(path) > 1 and path[-2] in _HOLD_AMOUNTS and None not in (before, after)
    return is_amount and quantity(before) == quantity(after)


def _of_mappings(before: Json, after: Json, path: tuple[str, ...]) -> Iterator[Field]:
    for key in {**before, **after}:
        yield from _differences(before.get(key), after.get(key), (*path, str(key)))


def _of_lists(before: list[Any], after: list[Any], path: tuple[str, ...]) -> Iterator[Field]:
    if not all(isinstance(item, dict) for item in [*before, *after]):
        yield _what_goes_and_comes(before, after, path)
        return
    goes_by_name = _has_distinct_names(before) and _has_distinct_names(after)
    old_items = _by_label(before, goes_by_name)
    new_items = _by_label(after, goes_by_name)
    for label in {**old_items, **new_items}:
        if label in old_items and label in new_items:
            yield from _differences(old_items[label], new_items[label], (*path, label))
        else:
            yield Field((*path, label), old_items.get(label), new_items.get(label))
    old_order = [label for label in old_items if label in new_items]
    new_order = [label for label in new_items if label in old_items]
    if old_order != new_order:
        yield Field((*path, "(order)"), "".join(old_order), "".join(new_order))


def _has_distinct_names(items: list[Json]) -> bool:
    names = {item["name"] for item in items if isinstance(item.get("name"), str)}
    return len(names) == len(items)


def _by_label(items: list[Json], goes_by_name: bool) -> dict[str, Json]:
    return {f"[{item['name'] if goes_by_name else index}]": item for index, item in enumerate(items)}


def _what_goes_and_comes(before: list[Any], after: list[Any], path: tuple[str, ...]) -> Field:
    going = []
    coming = []
    matcher = difflib.SequenceMatcher(a=[*map(repr, before)], b=[*map(repr, after)])
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if change != "equal":
            going += before[old_start:old_end]
            coming += after[new_start:new_end]
    return Field(path, going, coming)
