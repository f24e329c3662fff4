"""What is wrong with a spec that has parsed: the fields that we do not implement, and each section's own rules."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ..objects import FieldPath
from ..spec import Finding, Section, Unsupported
from .declarations import as_unsupported


def findings_in(value: Any, path: FieldPath) -> Iterator[Finding]:
    """Yields the findings of every section in the value, the inner ones first."""
    if not isinstance(value, Section):
        for key, item in entries_of(value):
            yield from findings_in(item, (*path, key))
        return
    for name, field in value.fields_by_name().items():
        given = getattr(value, field.name)
        if not given:
            continue
        if unsupported := as_unsupported(field):
            yield from findings_for_unsupported(unsupported, given, (*path, name))
        else:
            yield from findings_in(given, (*path, name))
    for finding in value.findings():
        yield finding._replace(path=path + finding.path)


def entries_of(value: Any) -> Iterable[tuple[Any, Any]]:
    """The keys and values of a mapping, or the indexes and items of a list. Anything else has none."""
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, list | tuple):
        return enumerate(value)
    return ()


def findings_for_unsupported(unsupported: Unsupported, given: Any, path: FieldPath) -> Iterator[Finding]:
    """Yields the finding for a field that we do not implement, unless upstream would do nothing with it either."""
    if _is_default(given, unsupported.upstream_default):
        return
    is_switched_off = unsupported.switch and isinstance(given, dict) and not given.get(unsupported.switch)
    if is_switched_off:
        if unsupported.switch not in given:
            yield Finding(path, f"has no effect without '{unsupported.switch}'", fatal=False)
        return
    outcome = "is not supported" if unsupported.fatal else "has no effect"
    yield Finding(path, f"{outcome}: {unsupported.why}", unsupported.fatal)


def _is_default(given: Any, default: Any) -> bool:
    if isinstance(given, dict):
        defaults = default if isinstance(default, dict) else {}
        return all(_is_default(value, defaults.get(key)) for key, value in given.items())
    if not given:
        return True
    if isinstance(given, list) and isinstance(default, list):
        return set(map(str, given)) == set(map(str, default))
    if given == default:
        return True
    # Upstream keeps some numbers and switches as text, and users leave the quotes off.
    return isinstance(default, str) and str(given).lower() == default.lower()
