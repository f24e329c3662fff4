"""Declaring a kind's spec once, as frozen dataclasses."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, dataclass_transform

from .objects import FieldPath, Json


class Finding(NamedTuple):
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
    """A supported field. `limits` are pydantic's (`ge`, `le`, `pattern`); a class as `default` is called."""
    metadata = {"description": doc, **({"alias": alias} if alias else {}), **limits}
    initial: Json = {"default_factory" if isinstance(default, type) else "default": default}
    return dataclasses.field(metadata=metadata, **initial)  # pylint: disable=invalid-field-call


def refused(
    why: str, *, upstream_default: Any = None, alias: str = "", switch: str = "", instead_of: tuple[str, ...] = ()
) -> Any:
    """Leaving this field out would change safety, placement or data layout."""
    return option(default=None, alias=alias, unsupported=Unsupported(why, True, upstream_default, switch, instead_of))


def ignored(why: str, *, upstream_default: Any = None, alias: str = "", switch: str = "") -> Any:
    """This field has no effect, and says so in a warning."""
    return option(default=None, alias=alias, unsupported=Unsupported(why, False, upstream_default, switch))


def retired(last_release: str, instead: str = "", *, upstream_default: Any = None, alias: str = "") -> Any:
    """Upstream has dropped this field, and its API server now discards it. `last_release` reads as "Rook 1.8"."""
    why = f"it was retired after {last_release}" + (f"; {instead}" if instead else "")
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
        return {field.metadata.get("alias") or camel(field.name): field for field in dataclasses.fields(cls)}

    def findings(self) -> Iterator[Finding]:
        """What is wrong between fields, with paths relative to this section."""
        return iter(())

    def as_json(self) -> Json:
        """The supported fields that are set, under their manifest names."""
        supported = {name: each for name, each in self.fields_by_name().items() if "unsupported" not in each.metadata}
        values = {name: getattr(self, field.name) for name, field in supported.items()}
        return {name: _as_json(value) for name, value in values.items() if value not in (None, (), {})}


def _as_json(value: Any) -> Any:
    if isinstance(value, Section):
        return value.as_json()
    return [_as_json(item) for item in value] if isinstance(value, tuple) else value
