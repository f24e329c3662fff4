"""Writes docs/fields/ from the spec declarations."""

from __future__ import annotations

import dataclasses
import json
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plugins.module_utils._core.kinds import Kind
from plugins.module_utils._core.spec import Section
from plugins.module_utils._core.spec_checks.declarations import alternatives, is_section
from plugins.module_utils._kinds import KINDS
from plugins.module_utils._kube.pod_specs import KubernetesSection
from tests.lab.layout import CHECKOUT

_TYPES = {str: "text", int: "integer", float: "number", bool: "boolean"}
_INTRODUCTION = """# {kind.name} fields

`{kind.api_version}`. `make docs` writes this page from the declaration that also validates manifests.
A field that is on neither list is refused as misspelt. Null, or an empty value that a field cannot take, means unset.

## Supported

| field | type | default | notes |
|---|---|---|---|
"""
_UNSUPPORTED = """
## Known, and not implemented

These pass quietly when they are null, off or at their upstream default.

| field | otherwise | why |
|---|---|---|
"""


def _unwrapped(annotation: Any) -> tuple[str, Any]:
    """The path's suffix for lists and maps, and what they hold."""
    annotation = alternatives(annotation)[0]
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin not in (tuple, dict):
        return "", annotation
    suffix, inner = _unwrapped(arguments[origin is dict])
    return ("[]" if origin is tuple else ".*") + suffix, inner


def _type_name(annotation: Any) -> str:
    if is_section(annotation):
        return f"Kubernetes {annotation.__name__}" if issubclass(annotation, KubernetesSection) else "mapping"
    return _TYPES.get(annotation) or ", ".join(f"`{value}`" for value in typing.get_args(annotation) if value)


def _fields(section: type[Section], prefix: str) -> Iterator[tuple[str, dataclasses.Field[Any], Any]]:
    for name, field in section.fields_by_name().items():
        suffix, inner = _unwrapped(typing.get_type_hints(section)[field.name])
        has_own_rows = is_section(inner) and not issubclass(inner, KubernetesSection)
        if not has_own_rows or field.metadata.get("description"):
            yield prefix + name + suffix, field, inner
        if has_own_rows:
            yield from _fields(inner, f"{prefix}{name}{suffix}.")


def _default(field: dataclasses.Field[Any]) -> str:
    if field.default is dataclasses.MISSING:
        return "required" if field.default_factory is dataclasses.MISSING else ""
    return f"`{json.dumps(field.default).strip(chr(34))}`" if field.default or field.default is False else ""


def page(kind: Kind) -> str:
    supported, unsupported = [], []
    for path, field, inner in _fields(kind.declaration, ""):
        if known := field.metadata.get("unsupported"):
            unsupported.append(f"| `{path}` | {'refused' if known.fatal else 'warning'} | {known.why} |\n")
        else:
            notes = field.metadata.get("description", "")
            supported.append(f"| `{path}` | {_type_name(inner)} | {_default(field)} | {notes} |\n")
    return _INTRODUCTION.format(kind=kind) + "".join(supported + ([_UNSUPPORTED, *unsupported] if unsupported else []))


def pages() -> dict[Path, str]:
    return {CHECKOUT / "docs/fields" / f"{kind.name}.md": page(kind) for kind in KINDS}
