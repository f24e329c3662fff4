"""Looking into the declaration of a spec: the types of its fields, and the section that a path leads to."""

from __future__ import annotations

import dataclasses
import typing
from typing import Any, NamedTuple

from ..objects import FieldPath
from ..spec import Section, Unsupported

_FIELD_TYPES: dict[type, dict[str, Any]] = {}


class Location(NamedTuple):
    """A field of a manifest, and the innermost section that holds it."""

    path: FieldPath
    section: type[Section] | None


def field_types(section: type) -> dict[str, Any]:
    if section not in _FIELD_TYPES:
        _FIELD_TYPES[section] = typing.get_type_hints(section)
    return _FIELD_TYPES[section]


def as_unsupported(field: dataclasses.Field[Any]) -> Unsupported | None:
    """What was declared about a field that we do not implement. It is None for a field that we do."""
    return field.metadata.get("unsupported")


def alternatives(annotation: Any) -> list[Any]:
    """The members of a union, without None. Any other type is its own only member."""
    is_union = "Union" in str(typing.get_origin(annotation))
    members = typing.get_args(annotation) if is_union else [annotation]
    return [member for member in members if member is not type(None)]


def is_section(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Section)


def is_collection(annotation: Any) -> bool:
    return typing.get_origin(annotation) in (tuple, dict)


def item_type(collection: Any) -> Any:
    """The X of `tuple[X, ...]` or `dict[str, X]`."""
    arguments = typing.get_args(collection)
    return arguments[1] if typing.get_origin(collection) is dict else arguments[0]


def locate(annotation: Any, steps: FieldPath) -> Location:
    """Follows the location of an error through the declaration, and cuts off what pydantic has added to it."""
    section = None
    for depth, step in enumerate(steps):
        annotation = alternatives(annotation)[0]
        if step == "[key]":
            return Location(steps[:depth], section)
        if is_section(annotation):
            section = annotation
            field = annotation.fields_by_name().get(str(step))
            annotation = field_types(annotation)[field.name] if field else Any
        elif is_collection(annotation):
            annotation = item_type(annotation)
        else:
            return Location(steps[:depth], section)
    return Location(steps, section)
