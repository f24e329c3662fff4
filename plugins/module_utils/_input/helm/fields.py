"""Reading a HelmRelease or an Application, which no API server has checked."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ..._core.documents import ABSENT, Document, value_at
from ..._core.errors import InvalidInput, did_you_mean
from ..._core.objects import FieldPath, Json
from ..._core.resources import DNS_LABEL
from ..surroundings import Surroundings
from .release import VITAL_KEYS

_ENVELOPE = ("apiVersion", "kind", "metadata", "spec", "status", "operation")


def _typed(document: Document, path: FieldPath, kind: type, description: str) -> Any:
    value = value_at(document.body, path)
    if value is ABSENT or value is None:
        return kind()
    if not isinstance(value, kind):
        raise InvalidInput(document.problem(path, f"must be {description}"))
    return value


def text(document: Document, *path: str | int) -> str:
    return str(_typed(document, path, str, "text (put it in quotes)"))


def required_text(document: Document, *path: str | int) -> str:
    if not (value := text(document, *path)):
        raise InvalidInput(document.problem(path, "is required"))
    return value


def flag(document: Document, *path: str | int) -> bool:
    return bool(_typed(document, path, bool, "true or false"))


def mapping(document: Document, *path: str | int) -> Json:
    return dict(_typed(document, path, dict, "a mapping"))


def items(document: Document, *path: str | int) -> list[FieldPath]:
    return [(*path, index) for index in range(len(_typed(document, path, list, "a list")))]


def version(document: Document, *path: str | int) -> str:
    """Without quotes, the range 1.17 is a number."""
    value = value_at(document.body, path)
    return "" if value is ABSENT or value is None else str(value)


def namespace(document: Document, *path: str | int) -> str:
    name = text(document, *path)
    if name and not DNS_LABEL.fullmatch(name):
        raise InvalidInput(document.problem(path, "must be up to 63 lower-case letters, digits and '-'"))
    return name


def fallback_namespace(document: Document, around: Surroundings) -> str:
    name = around.default_namespace()
    if not around.has_target_namespace:
        around.warn(
            f"{document.where()}: it names no namespace, so Ceph goes to '{name}'. "
            "If a Kustomization or a command line used to give one, give the same as target_namespace"
        )
    return name


def check_keys(document: Document, path: FieldPath, known: Collection[str], around: Surroundings) -> None:
    """Values that are misspelt or wrongly indented would leave the chart's defaults, which take every disk."""
    for key in mapping(document, *path):
        if key in known:
            continue
        if key in (*VITAL_KEYS, "values", "valuesFrom", "valuesObject", "valueFiles"):
            problem = "is not read in this place, so the chart's defaults would count; check its indentation"
            raise InvalidInput(document.problem((*path, key), problem))
        if hint := did_you_mean(key, known, cutoff=0.75):
            raise InvalidInput(document.problem((*path, key), f"unknown field{hint}"))
        around.warn(document.problem((*path, key), "unknown field, which has no effect"))


def check_envelope(document: Document, around: Surroundings) -> None:
    check_keys(document, (), _ENVELOPE, around)
    required_text(document, "metadata", "name")
