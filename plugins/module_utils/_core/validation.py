"""Checking a spec against its declaration, and saying what is wrong in a user's words."""

from __future__ import annotations

import functools
import json
import operator
import typing
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from .errors import did_you_mean
from .libraries import pydantic
from .objects import FieldPath, without_nulls
from .spec import Finding, Section, Unsupported

S = TypeVar("S", bound=Section)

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

_ADAPTERS: dict[type, Any] = {}
_FIELD_TYPES: dict[type, dict[str, Any]] = {}


def _field_types(section: type) -> dict[str, Any]:
    if section not in _FIELD_TYPES:
        _FIELD_TYPES[section] = typing.get_type_hints(section)
    return _FIELD_TYPES[section]


def adapter(declaration: type[Section]) -> Any:
    if declaration not in _ADAPTERS:
        _ADAPTERS[declaration] = pydantic.TypeAdapter(declaration)
    return _ADAPTERS[declaration]


def validate(declaration: type[S], given: Any) -> tuple[S | None, list[Finding]]:
    """The typed spec, or None if a finding is fatal."""
    given = without_nulls(given)  # a copy, which is ours to change
    spec, errors = _parse(declaration, given)
    strays = _take_out_stray_keys(declaration, given, errors)
    if _mend_notation(declaration, given, errors) or strays:
        spec, errors = _parse(declaration, given)
    findings = [*_walk(spec, ()), *strays] if spec else _explain(declaration, errors)
    if not any(finding.fatal for finding in findings):
        return spec, findings
    if not spec:
        faulty = {finding.path[:depth] for finding in findings for depth in range(len(finding.path) + 1)}
        findings = [*_refusals_beside(faulty, declaration, given), *findings]
    needless = _stood_in_for(declaration, findings)
    return None, [finding for finding in findings if not needless.intersection(finding.path[:1])]


def reopen(declaration: type[S], stored: Any) -> S | None:
    """A spec that an earlier release accepted. What runs by it must open, even if it would be refused today."""
    stored = without_nulls(stored)
    _spec, errors = _parse(declaration, stored)
    _take_out_stray_keys(declaration, stored, errors)
    _mend_notation(declaration, stored, errors)
    for error in errors:
        _take_out_if_once_ignored(declaration, stored, error["loc"])
    return _parse(declaration, stored)[0]


def _take_out_if_once_ignored(declaration: type[Section], stored: Any, location: FieldPath) -> None:
    for depth in range(1, len(location) + 1):
        path, owner = _follow(declaration, location[:depth])
        if owner and path[-1] in owner.once_ignored and isinstance(parent := _at(stored, path[:-1]), dict):
            parent.pop(path[-1], None)


def _parse(declaration: type[S], given: Any) -> tuple[S | None, list[Any]]:
    try:
        return adapter(declaration).validate_json(json.dumps(given)), []
    except pydantic.ValidationError as error:
        return None, error.errors()


def _take_out_stray_keys(declaration: type[Section], given: Any, errors: list[Any]) -> list[Finding]:
    strays = []
    for error in errors:
        path, owner = _follow(declaration, error["loc"])
        if error["type"] != "unexpected_keyword_argument" or not (owner and owner.takes_any_key):
            continue
        if path[-1] in (parent := _at(given, path[:-1]) or {}) and not _may_be_a_slip(str(path[-1]), owner):
            del parent[path[-1]]
            strays.append(Finding(path, "has no effect: upstream reads no such key either", fatal=False))
    return strays


def _may_be_a_slip(key: str, section: type[Section]) -> bool:
    """For a field whose loss would matter."""
    known = {name: field.metadata.get("unsupported") for name, field in section.fields_by_name().items()}
    return bool(did_you_mean(key, (name for name, lack in known.items() if not lack or lack.fatal)))


def _mend_notation(declaration: type[Section], given: Any, errors: list[Any]) -> bool:
    """Go and Helm write "" or {} for what is not set, and 1e+06 for a whole number. Says whether it changed any."""
    is_changed = False
    for error in errors:
        path, _owner = _follow(declaration, error["loc"])
        if not path or "[key]" in error["loc"] or error["type"] in ("missing", "unexpected_keyword_argument"):
            continue
        parent = _at(given, path[:-1])
        if not isinstance(parent, dict) or path[-1] not in parent:
            continue
        value = parent[path[-1]]
        if value in ("", [], {}):
            del parent[path[-1]]
            is_changed = True
        elif error["type"] == "int_type" and isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
            parent[path[-1]] = int(value)
            is_changed = True
    return is_changed


def _at(value: Any, path: FieldPath) -> Any:
    """None if mending has taken the path away."""
    try:
        return functools.reduce(operator.getitem, path, value)
    except (LookupError, TypeError):
        return None


def _entries(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list | tuple) else ()


def _refusals_beside(faulty: set[FieldPath], annotation: Any, given: Any, path: FieldPath = ()) -> Iterator[Finding]:
    """What is refused in a spec that does not parse, so that a slip elsewhere does not hide it."""
    annotation = alternatives(annotation)[0]
    if typing.get_origin(annotation) in (tuple, dict):
        for key, item in _entries(given):
            yield from _refusals_beside(faulty, _item_type(annotation), item, (*path, key))
    elif is_section(annotation) and isinstance(given, dict):
        if path not in faulty:
            yield from (each for each in _walk(_parse(annotation, given)[0], path) if each.fatal)
            return
        types = _field_types(annotation)
        for name, field in annotation.fields_by_name().items():
            if unsupported := field.metadata.get("unsupported"):
                yield from (each for each in _lacking(unsupported, given.get(name), (*path, name)) if each.fatal)
            elif name in given:
                yield from _refusals_beside(faulty, types[field.name], given[name], (*path, name))


def _stood_in_for(declaration: type[Section], findings: list[Finding]) -> set[str]:
    """The fields that a refused one takes the place of: it would be untrue to ask for them."""
    needless: set[str] = set()
    for finding in findings:
        _path, owner = _follow(declaration, finding.path)
        field = owner.fields_by_name().get(str(finding.path[-1])) if owner else None
        if finding.fatal and field and (unsupported := field.metadata.get("unsupported")):
            needless.update(unsupported.instead_of)
    return needless


def _explain(declaration: type[Section], errors: list[Any]) -> list[Finding]:
    findings: dict[FieldPath, str] = {}
    for error in errors[:_MOST_EXPLAINED]:
        path, owner = _follow(declaration, error["loc"])
        if error["type"] == "too_short" and any(known[: len(path)] == path for known in findings):
            continue  # only because its faulty items were not counted
        if error["type"] == "unexpected_keyword_argument" and owner:
            text = f"unknown field{_way_on(declaration, path, owner)}"
        elif error["type"] == "missing":
            text = "is required"
        elif error["type"] in _EXPECTED:
            # Only the type of the value: it may be a password.
            text = f"must be {_EXPECTED[error['type']]}, not {_type_name(error['input'])}"
        elif error["type"] == "string_pattern_mismatch":
            text = f"must match {error['ctx']['pattern']}"
        else:
            text = error["msg"].replace("Input should", "must").replace("String should", "must")
        findings.setdefault(path, text)
    suggested = {(*path[:-1], text.split("'")[1]) for path, text in findings.items() if "did you mean" in text}
    return [Finding(path, text) for path, text in findings.items() if (path not in suggested or text != "is required")]


def _way_on(declaration: type[Section], path: FieldPath, owner: type[Section]) -> str:
    """A name that is right one level up or down is wrongly indented, not misspelt."""
    name, known = str(path[-1]), owner.fields_by_name()
    if close := did_you_mean(name, known, cutoff=0.8):
        return close
    types = _field_types(owner)
    inner = {key: alternatives(types[field.name])[0] for key, field in known.items()}
    if homes := [key for key, section in inner.items() if is_section(section) and name in section.fields_by_name()]:
        return f" here; it belongs under {' or '.join(homes)}"
    _path, outer = _follow(declaration, path[:-1])
    if outer and name in outer.fields_by_name():
        return " here; it belongs one level up"
    return did_you_mean(name, known, cutoff=0.4)


def _type_name(value: Any) -> str:
    names = {
        bool: "true or false",
        int: "a number",
        float: "a fraction",
        str: "text",
        list: "a list",
        dict: "a mapping",
    }
    return names.get(type(value), "empty")


def alternatives(annotation: Any) -> list[Any]:
    """The members of a union, without None."""
    is_union = "Union" in str(typing.get_origin(annotation))
    return [each for each in (typing.get_args(annotation) if is_union else [annotation]) if each is not type(None)]


def is_section(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Section)


def _item_type(annotation: Any) -> Any:
    return typing.get_args(annotation)[typing.get_origin(annotation) is dict]


def _follow(annotation: Any, location: FieldPath) -> tuple[FieldPath, type[Section] | None]:
    """The manifest's own part of pydantic's location, and the section in which it ends."""
    owner = None
    for depth, part in enumerate(location):
        annotation = alternatives(annotation)[0]
        if part == "[key]":
            return location[:depth], owner
        if is_section(annotation):
            owner = annotation
            field = annotation.fields_by_name().get(str(part))
            annotation = _field_types(annotation)[field.name] if field else Any
        elif typing.get_origin(annotation) in (tuple, dict):
            annotation = _item_type(annotation)
        else:
            return location[:depth], owner
    return location, owner


def _walk(value: Any, path: FieldPath) -> Iterator[Finding]:
    if isinstance(value, Section):
        for name, field in value.fields_by_name().items():
            if not (given := getattr(value, field.name)):
                continue
            if unsupported := field.metadata.get("unsupported"):
                yield from _lacking(unsupported, given, (*path, name))
            else:
                yield from _walk(given, (*path, name))
        for finding in value.findings():
            yield finding._replace(path=path + finding.path)
    else:
        for key, item in _entries(value):
            yield from _walk(item, (*path, key))


def _lacking(unsupported: Unsupported, given: Any, path: FieldPath) -> Iterator[Finding]:
    if _is_default(given, unsupported.upstream_default):
        return
    if unsupported.switch and isinstance(given, dict) and not given.get(unsupported.switch):
        if unsupported.switch not in given:
            yield Finding(path, f"has no effect without '{unsupported.switch}'", fatal=False)
        return
    outcome = "is not supported" if unsupported.fatal else "has no effect"
    yield Finding(path, f"{outcome}: {unsupported.why}", unsupported.fatal)


def _is_default(given: Any, default: Any) -> bool:
    if isinstance(given, dict):
        defaults = default if isinstance(default, dict) else {}
        return all(_is_default(value, defaults.get(key)) for key, value in given.items())
    if isinstance(given, list) and isinstance(default, list):
        return set(map(str, given)) in (set(), set(map(str, default)))
    # Upstream keeps some numbers and switches as text, and users leave the quotes off.
    return not given or given == default or (isinstance(default, str) and str(given).lower() == default.lower())
