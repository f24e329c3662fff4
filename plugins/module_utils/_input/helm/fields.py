"""Reading a HelmRelease or an Application, which no API server has checked."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ..._core.documents import ABSENT, Document, value_at
from ..._core.errors import InvalidInput, did_you_mean
from ..._core.objects import DNS_LABEL, FieldPath, Json
from ..context import InputContext
from .release import VITAL_KEYS

_ENVELOPE = ("apiVersion", "kind", "metadata", "spec", "status", "operation")
_KEYS_WITH_VALUES = (*VITAL_KEYS, "values", "valuesFrom", "valuesObject", "valueFiles")


def _typed(document: Document, path: FieldPath, kind: type, description: str) -> Any:
    """The field's value, which must be of this type. A field that is missing or null gives the type's empty value."""
    value = value_at(document.body, path)
    if value is ABSENT or value is None:
        return kind()
    if not isinstance(value, kind):
        raise InvalidInput(document.problem(path, f"must be {description}"))
    return value


def text(document: Document, *path: str | int) -> str:
    return str(_typed(document, path, str, "text (put it in quotes)"))


def required_text(document: Document, *path: str | int) -> str:
    value = text(document, *path)
    if not value:
        raise InvalidInput(document.problem(path, "is required"))
    return value


def flag(document: Document, *path: str | int) -> bool:
    return bool(_typed(document, path, bool, "true or false"))


def mapping(document: Document, *path: str | int) -> Json:
    return dict(_typed(document, path, dict, "a mapping"))


def items(document: Document, *path: str | int) -> list[FieldPath]:
    """The path of each item of a list."""
    return [(*path, index) for index in range(len(_typed(document, path, list, "a list")))]


def version(document: Document, *path: str | int) -> str:
    """A version or a range of them, as text. Without quotes, the range 1.17 is a number."""
    value = value_at(document.body, path)
    return "" if value is ABSENT or value is None else str(value)


def namespace(document: Document, *path: str | int) -> str:
    name = text(document, *path)
    if name and not DNS_LABEL.fullmatch(name):
        raise InvalidInput(document.problem(path, "must be up to 63 lower-case letters, digits and '-'"))
    return name


def fallback_namespace(document: Document, context: InputContext) -> str:
    """The namespace for a release that names none. It warns unless the user has chosen that namespace."""
    name = context.default_namespace()
    if not context.has_target_namespace:
        context.warn(
            f"{document.where()}: it names no namespace, so Ceph goes to '{name}'. "
            "If a Kustomization or a command line used to give one, give the same as target_namespace"
        )
    return name


def check_keys(document: Document, path: FieldPath, known: Collection[str], context: InputContext) -> None:
    """Refuses an unknown key that may be a slip, and warns of any other.

    Values that are misspelt or wrongly indented would leave the chart's defaults, which take every disk.
    """
    for key in mapping(document, *path):
        if key in known:
            continue
        if key in _KEYS_WITH_VALUES:
            problem = "is not read in this place, so the chart's defaults would count; check its indentation"
            raise InvalidInput(document.problem((*path, key), problem))
        if hint := did_you_mean(key, known, cutoff=0.75):
            raise InvalidInput(document.problem((*path, key), f"unknown field{hint}"))
        context.warn(document.problem((*path, key), "unknown field, which has no effect"))


def check_envelope(document: Document, context: InputContext) -> None:
    check_keys(document, (), _ENVELOPE, context)
    required_text(document, "metadata", "name")
