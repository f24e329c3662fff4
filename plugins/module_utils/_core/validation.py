"""Checking a spec against its declaration, and saying what is wrong in a user's words."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from .libraries import pydantic
from .objects import FieldPath, Json, without_nulls
from .spec import Finding, Section
from .spec_checks import mending
from .spec_checks.declarations import (
    alternatives,
    as_unsupported,
    field_types,
    is_collection,
    is_section,
    item_type,
    locate,
)
from .spec_checks.explanations import explain
from .spec_checks.findings import entries_of, findings_for_unsupported, findings_in

S = TypeVar("S", bound=Section)

_ADAPTERS: dict[type, Any] = {}


def adapter(declaration: type[Section]) -> Any:
    """Pydantic's validator for a declaration. It is slow to build, so each is built once."""
    if declaration not in _ADAPTERS:
        _ADAPTERS[declaration] = pydantic.TypeAdapter(declaration)
    return _ADAPTERS[declaration]


def validate(declaration: type[S], given: Any) -> tuple[S | None, list[Finding]]:
    """Returns the typed spec and the findings about it. The spec is None if a finding is fatal."""
    given = without_nulls(given)  # a copy, which is ours to change
    spec, errors = _parse(declaration, given)
    stray_keys = mending.take_out_stray_keys(declaration, given, errors)
    is_mended = mending.mend_notation(declaration, given, errors)
    if is_mended or stray_keys:
        spec, errors = _parse(declaration, given)

    findings = [*findings_in(spec, ()), *stray_keys] if spec else explain(declaration, errors)
    if not any(finding.fatal for finding in findings):
        return spec, findings
    if not spec:
        # A slip in one field must not hide what is refused in another.
        refusals = _refusals_in(given, declaration, (), _faulty_paths(findings))
        findings = [*refusals, *findings]
    return None, _without_replaced_fields(declaration, findings)


def reopen(declaration: type[S], stored: Any) -> S | None:
    """Reads a spec that an earlier release accepted. What runs by it must open, even if it would be refused today."""
    stored = without_nulls(stored)
    spec, errors = _parse(declaration, stored)
    for mend in (mending.take_out_stray_keys, mending.mend_notation, mending.take_out_once_ignored):
        if not spec:
            mend(declaration, stored, errors)
            spec, errors = _parse(declaration, stored)
    return spec


def _parse(declaration: type[S], given: Any) -> tuple[S | None, list[Any]]:
    """Returns the typed spec, or None and pydantic's errors."""
    try:
        return adapter(declaration).validate_json(json.dumps(given)), []
    except pydantic.ValidationError as error:
        return None, error.errors()


def _faulty_paths(findings: list[Finding]) -> set[FieldPath]:
    """The paths of the findings, and of every field above them."""
    return {finding.path[:depth] for finding in findings for depth in range(len(finding.path) + 1)}


def _refusals_in(given: Any, annotation: Any, path: FieldPath, faulty: set[FieldPath]) -> Iterator[Finding]:
    """Yields the fatal findings in those parts of a faulty spec that parse by themselves."""
    annotation = alternatives(annotation)[0]
    if is_collection(annotation):
        for key, item in entries_of(given):
            yield from _refusals_in(item, item_type(annotation), (*path, key), faulty)
    elif is_section(annotation) and isinstance(given, dict):
        if path in faulty:
            yield from _refusals_field_by_field(given, annotation, path, faulty)
        else:
            section, _errors = _parse(annotation, given)
            yield from _fatal(findings_in(section, path))


def _refusals_field_by_field(
    given: Json, section: type[Section], path: FieldPath, faulty: set[FieldPath]
) -> Iterator[Finding]:
    for name, field in section.fields_by_name().items():
        if unsupported := as_unsupported(field):
            yield from _fatal(findings_for_unsupported(unsupported, given.get(name), (*path, name)))
        elif name in given:
            yield from _refusals_in(given[name], field_types(section)[field.name], (*path, name), faulty)


def _fatal(findings: Iterator[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.fatal]


def _without_replaced_fields(declaration: type[Section], findings: list[Finding]) -> list[Finding]:
    """Drops the findings about fields that a refused one takes the place of. It would be untrue to ask for them."""
    replaced: set[str] = set()
    for finding in findings:
        section = locate(declaration, finding.path).section
        field = section.fields_by_name().get(str(finding.path[-1])) if section else None
        unsupported = as_unsupported(field) if field else None
        if finding.fatal and unsupported:
            replaced.update(unsupported.instead_of)
    return [finding for finding in findings if replaced.isdisjoint(finding.path[:1])]
