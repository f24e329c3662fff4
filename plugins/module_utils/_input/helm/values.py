"""A release's values, merged as Helm merges them, with the place that each came from."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

from ..._core.documents import ABSENT, Document, value_at
from ..._core.objects import FieldPath, Json, dotted, merged


@dataclass(frozen=True)
class Layer:
    """Values from one place: a file, a key of a ConfigMap, or a field of the release."""

    document: Document
    # The field of the document that holds them.
    at: FieldPath = ()

    @property
    def values(self) -> Json:
        values = value_at(self.document.body, self.at)
        return values if isinstance(values, dict) else {}

    def problem(self, path: FieldPath, text: str) -> str:
        return self.document.problem((*self.at, *path), text)

    def where(self, path: FieldPath) -> str:
        return self.document.where((*self.at, *path))

    def gives(self, path: FieldPath) -> bool:
        return value_at(self.values, path) is not ABSENT

    def under(self, key: str) -> Layer:
        return replace(self, at=(*self.at, key))


@dataclass(frozen=True)
class Setting:
    """One value, as from `helm --set`. Unlike a layer, it can change a single item of a list."""

    path: FieldPath
    value: Any
    document: Document
    at: FieldPath

    def problem(self, path: FieldPath, text: str) -> str:
        return f"{self.where(path)}: {dotted(path)}: {text}"

    def where(self, _path: FieldPath) -> str:
        return self.document.where(self.at)

    def gives(self, path: FieldPath) -> bool:
        """Whether the path leads to this setting, or into its value."""
        return path[: len(self.path)] == self.path[: len(path)]

    def under(self, _key: str) -> Setting:
        return replace(self, path=self.path[1:])


# Where values come from.
Origin = Layer | Setting  # pylint: disable=unsupported-binary-operation


@dataclass
class Values:
    """The values of several origins, of which a later one wins."""

    origins: list[Origin]
    merged: Json = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        for origin in self.origins:
            if isinstance(origin, Layer):
                # A null stays, so that Helm removes the chart's default.
                self.merged = merged(self.merged, origin.values)
            else:
                self.merged = _with_value(self.merged, origin.path, origin.value)

    def gives(self, path: FieldPath) -> bool:
        return value_at(self.merged, path) is not ABSENT

    def origin_of(self, path: FieldPath) -> Origin | None:
        """The origin that has the last word on a value, or on its nearest parent."""
        while path and not self.gives(path):
            path = path[:-1]
        if not path:
            return None
        return next((origin for origin in reversed(self.origins) if origin.gives(path)), None)

    def under(self, key: str) -> Values:
        """The values under one top-level key, as a subchart gets them."""
        origins: list[Origin] = []
        for origin in self.origins:
            if isinstance(origin, Layer) or (origin.path[0] == key and len(origin.path) > 1):
                origins.append(origin.under(key))
        return Values(origins)


def _with_value(container: Any, path: FieldPath, value: Any) -> Any:
    """A copy of the container with a value set at this path. Mappings and lists on the way are made as needed."""
    if not path:
        return value
    step = path[0]
    if isinstance(step, int):
        items = list(container) if isinstance(container, list) else []
        while len(items) <= step:
            items.append(None)
        items[step] = _with_value(items[step], path[1:], value)
        return items
    fields = container if isinstance(container, dict) else {}
    return {**fields, step: _with_value(fields.get(step), path[1:], value)}
