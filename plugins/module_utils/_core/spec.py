"""Declaring a kind's spec once, as frozen dataclasses."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, dataclass_transform

from .objects import FieldPath, Json


class Finding(NamedTuple):
    """Something that is wrong with a field. One that is not fatal is a warning."""

    path: FieldPath
    text: str
    fatal: bool = True


class Unsupported(NamedTuple):
    """An upstream field that we know by name and do not implement."""

    why: str
    fatal: bool
    upstream_default: Any
    # The key within it, such as `enabled`, without which upstream reads none of the others.
    switch: str = ""
    # Fields at the top of the spec that upstream does not need beside this one.
    instead_of: tuple[str, ...] = ()


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def option(doc: str = "", *, default: Any = dataclasses.MISSING, alias: str = "", **limits: Any) -> Any:
    """Declares a supported field. `limits` are pydantic's (`ge`, `le`, `pattern`); a class as `default` is called."""
    metadata = {"description": doc}
    if alias:
        metadata["alias"] = alias
    metadata.update(limits)
    if isinstance(default, type):
        return dataclasses.field(metadata=metadata, default_factory=default)  # pylint: disable=invalid-field-call
    return dataclasses.field(metadata=metadata, default=default)  # pylint: disable=invalid-field-call


def refused(
    why: str, *, upstream_default: Any = None, alias: str = "", switch: str = "", instead_of: tuple[str, ...] = ()
) -> Any:
    """Declares an upstream field that is an error, since to pass over it would change safety, placement or data."""
    unsupported = Unsupported(why, fatal=True, upstream_default=upstream_default, switch=switch, instead_of=instead_of)
    return option(default=None, alias=alias, unsupported=unsupported)


def ignored(why: str, *, upstream_default: Any = None, alias: str = "", switch: str = "") -> Any:
    """Declares an upstream field that has no effect here, and gives a warning."""
    unsupported = Unsupported(why, fatal=False, upstream_default=upstream_default, switch=switch)
    return option(default=None, alias=alias, unsupported=unsupported)


def retired(last_release: str, instead: str = "", *, upstream_default: Any = None, alias: str = "") -> Any:
    """Declares a field that upstream has dropped and now discards. `last_release` reads as "Rook 1.8"."""
    why = f"it was retired after {last_release}"
    if instead:
        why += f"; {instead}"
    return ignored(why, upstream_default=upstream_default, alias=alias)


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Section:
    """A mapping in a spec. Subclasses become dataclasses; `snake_case` fields are `camelCase` in manifests."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    __pydantic_config__: ClassVar[Json] = {"extra": "forbid", "strict": True, "alias_generator": camel}
    # Those of `findings` that the CRD checks too: from the message to a CEL rule.
    admission: ClassVar[dict[str, str]] = {}
    # Upstream takes any key here, and reads only some. Another gives a warning, unless it may be a slip for one.
    takes_any_key: ClassVar[bool] = False
    # An earlier release stored any value of these, and did nothing with it.
    once_ignored: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True, repr=False, eq=False, match_args=False)(cls)

    @classmethod
    @functools.cache
    def fields_by_name(cls) -> dict[str, dataclasses.Field[Any]]:
        """The fields, by the names that they have in a manifest."""
        return {field.metadata.get("alias") or camel(field.name): field for field in dataclasses.fields(cls)}

    def findings(self) -> Iterator[Finding]:
        """Yields what is wrong between fields, with paths relative to this section."""
        return iter(())

    def as_json(self) -> Json:
        """The supported fields that are set, under their manifest names."""
        fields = {}
        for name, field in self.fields_by_name().items():
            value = getattr(self, field.name)
            if "unsupported" not in field.metadata and value not in (None, (), {}):
                fields[name] = _as_json(value)
        return fields


def _as_json(value: Any) -> Any:
    if isinstance(value, Section):
        return value.as_json()
    if isinstance(value, tuple):
        return [_as_json(item) for item in value]
    return value
