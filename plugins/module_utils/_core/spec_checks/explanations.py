"""Saying pydantic's errors in a user's words."""

from __future__ import annotations

from typing import Any

from ..errors import did_you_mean
from ..objects import FieldPath
from ..spec import Finding, Section
from .declarations import Location, alternatives, field_types, is_section, locate

_EXPECTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "text (put it in quotes)",
    "tuple_type": "a list",
    "dict_type": "a mapping",
    "dataclass_type": "a mapping",
}

# Finding the nearest name for each of a hundred thousand unknown fields takes minutes.
_MOST_EXPLAINED = 500

_TYPE_NAMES = {
    bool: "true or false",
    int: "a number",
    float: "a fraction",
    str: "text",
    list: "a list",
    dict: "a mapping",
}
_IS_REQUIRED = "is required"


def explain(declaration: type[Section], errors: list[Any]) -> list[Finding]:
    """Makes one finding for each field that has errors."""
    texts: dict[FieldPath, str] = {}
    for error in errors[:_MOST_EXPLAINED]:
        location = locate(declaration, error["loc"])
        path = location.path
        if error["type"] == "too_short" and any(faulty[: len(path)] == path for faulty in texts):
            continue  # only because its faulty items were not counted
        texts.setdefault(path, _in_words(error, location, declaration))

    suggested = _suggested_fields(texts)
    findings = []
    for path, text in texts.items():
        is_only_misspelt = text == _IS_REQUIRED and path in suggested
        if not is_only_misspelt:
            findings.append(Finding(path, text))
    return findings


def _suggested_fields(texts: dict[FieldPath, str]) -> set[FieldPath]:
    """The fields that a "did you mean 'name'?" points at."""
    return {(*path[:-1], text.split("'")[1]) for path, text in texts.items() if "did you mean" in text}


def _in_words(error: Any, location: Location, declaration: type[Section]) -> str:
    if error["type"] == "unexpected_keyword_argument" and location.section:
        return f"unknown field{_hint_for_unknown_field(declaration, location.path, location.section)}"
    if error["type"] == "missing":
        return _IS_REQUIRED
    if error["type"] in _EXPECTED:
        # Only the type of the value: it may be a password.
        given_type = _TYPE_NAMES.get(type(error["input"]), "empty")
        return f"must be {_EXPECTED[error['type']]}, not {given_type}"
    if error["type"] == "string_pattern_mismatch":
        return f"must match {error['ctx']['pattern']}"
    return str(error["msg"]).replace("Input should", "must").replace("String should", "must")


def _hint_for_unknown_field(declaration: type[Section], path: FieldPath, section: type[Section]) -> str:
    """Guesses what was meant. A name that is right one level up or down is wrongly indented, not misspelt."""
    name = str(path[-1])
    known = section.fields_by_name()
    if close_spelling := did_you_mean(name, known, cutoff=0.8):
        return close_spelling
    if subsections := _subsections_with(name, section):
        return f" here; it belongs under {' or '.join(subsections)}"
    outer = locate(declaration, path[:-1]).section
    if outer and name in outer.fields_by_name():
        return " here; it belongs one level up"
    return did_you_mean(name, known, cutoff=0.4)


def _subsections_with(name: str, section: type[Section]) -> list[str]:
    subsections = []
    for key, field in section.fields_by_name().items():
        inner = alternatives(field_types(section)[field.name])[0]
        if is_section(inner) and name in inner.fields_by_name():
            subsections.append(key)
    return subsections
