"""Mending in place what pydantic refuses and upstream would take. `errors` are pydantic's."""

from __future__ import annotations

from typing import Any

from ..errors import did_you_mean
from ..objects import FieldPath
from ..spec import Finding, Section
from .declarations import as_unsupported, locate


def take_out_stray_keys(declaration: type[Section], given: Any, errors: list[Any]) -> list[Finding]:
    """Removes the unknown keys of sections that take any key, and returns a warning for each."""
    warnings = []
    for error in errors:
        path, section = locate(declaration, error["loc"])
        if error["type"] != "unexpected_keyword_argument" or not (section and section.takes_any_key):
            continue
        key = path[-1]
        parent = _parent_of(path, given) or {}
        if key in parent and not _may_be_a_slip(str(key), section):
            del parent[key]
            warnings.append(Finding(path, "has no effect: upstream reads no such key either", fatal=False))
    return warnings


def _may_be_a_slip(key: str, section: type[Section]) -> bool:
    """Whether the key may be a misspelling of a field whose loss would matter."""
    fields_that_matter = []
    for name, field in section.fields_by_name().items():
        unsupported = as_unsupported(field)
        if not unsupported or unsupported.fatal:
            fields_that_matter.append(name)
    return bool(did_you_mean(key, fields_that_matter))


def mend_notation(declaration: type[Section], given: Any, errors: list[Any]) -> bool:
    """Mends the ways of Go and Helm, which write "" or {} for what is not set and 1e+06 for a whole number.

    Returns whether it changed anything.
    """
    is_changed = False
    for error in errors:
        path = locate(declaration, error["loc"]).path
        if not path or not _is_about_a_value(error):
            continue
        key = path[-1]
        parent = _parent_of(path, given)
        if not isinstance(parent, dict) or key not in parent:
            continue
        if parent[key] in ("", [], {}):
            del parent[key]
            is_changed = True
        elif error["type"] == "int_type" and _is_whole_float(parent[key]):
            parent[key] = int(parent[key])
            is_changed = True
    return is_changed


def _is_about_a_value(error: Any) -> bool:
    return "[key]" not in error["loc"] and error["type"] not in ("missing", "unexpected_keyword_argument")


def _is_whole_float(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer() and abs(value) < 2**63


def take_out_once_ignored(declaration: type[Section], stored: Any, errors: list[Any]) -> None:
    """Removes the faulty values that an earlier release stored without looking at them."""
    for error in errors:
        for depth in range(1, len(error["loc"]) + 1):
            path, section = locate(declaration, error["loc"][:depth])
            if section and path[-1] in section.once_ignored:
                parent = _parent_of(path, stored)
                if isinstance(parent, dict):
                    parent.pop(path[-1], None)


def _parent_of(path: FieldPath, spec: Any) -> Any:
    """The value that holds this field, or None if earlier mending has taken it away."""
    parent = spec
    try:
        for step in path[:-1]:
            parent = parent[step]
    except (LookupError, TypeError):
        return None
    return parent
