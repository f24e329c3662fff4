"""Declaring the keys of a record, each with its type and the value that holds while it is not stored."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, Generic, Protocol, TypeVar

T = TypeVar("T")

# The metadata of a dataclass's field that is left out of the stored JSON while it is false or empty.
ONLY_IF_SET = {"only_if_set": True}


class _HasValues(Protocol):
    @property
    def values(self) -> Mapping[str, Any]: ...


class Key(Generic[T]):
    """One key of a record. The attribute's name is the stored name, so renaming it changes the format."""

    def __init__(self, default: T, read: Callable[[Any], T] = lambda stored: stored) -> None:
        self._default = default
        self._read = read

    def __set_name__(self, _record_type: type, name: str) -> None:
        self._name = name

    def __get__(self, record: _HasValues, _record_type: type) -> T:
        stored = record.values.get(self._name)
        return self._default if stored is None else self._read(stored)


def one(note_type: type[T]) -> Callable[[Any], T]:
    """Reads a stored object into a dataclass, whose fields have the stored names."""
    names = {field.name for field in dataclasses.fields(note_type)}  # type: ignore[arg-type]

    def read(stored: Mapping[str, Any]) -> T:
        known = {name: value for name, value in stored.items() if name in names}
        return note_type(**known)

    return read


def list_of(read: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    return lambda stored: [read(item) for item in stored]


def by_name(read: Callable[[Any], T]) -> Callable[[Any], dict[str, T]]:
    return lambda stored: {name: read(item) for name, item in stored.items()}


def as_json(value: Any) -> Any:
    """Returns a key's value in the form in which it is stored."""
    if dataclasses.is_dataclass(value):
        return _fields_as_json(value)
    if isinstance(value, Mapping):
        return {name: as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    return value


def _fields_as_json(note: Any) -> dict[str, Any]:
    stored = {}
    for field in dataclasses.fields(note):
        value = getattr(note, field.name)
        if value or field.metadata != ONLY_IF_SET:
            stored[field.name] = as_json(value)
    return stored
