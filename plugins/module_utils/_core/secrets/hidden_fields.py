"""The fields whose secret no name gives away, such as a value from one of Flux's Secrets.

They are noted in an annotation, since a later plan must hide the old value when the manifests no longer have it.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from typing import Any

from ..objects import FieldPath, Json, annotation, dotted

ANNOTATION = "daytwo.io/hidden-fields"


def _texts_by_path(value: Any, path: FieldPath = ()) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts_by_path(item, (*path, key))
    elif value is not None:
        yield dotted(path), str(value)


def note_on(content: Json | None, hidden_values: Collection[str]) -> str | None:
    """Returns the annotation's value. None if no field has one of these values."""
    secrets = [value for value in hidden_values if value]
    if not secrets:
        return None
    paths = [path for path, text in _texts_by_path(content) if any(secret in text for secret in secrets)]
    return json.dumps(paths) if paths else None


def noted_in(body: Json) -> list[str]:
    try:
        return list(json.loads(annotation(body, ANNOTATION) or "[]"))
    except (ValueError, TypeError):  # somebody has edited it, so any field may hold one
        return [path for path, _text in _texts_by_path(body)]


def texts_at(paths: Collection[str], content: Json) -> list[str]:
    return [text for path, text in _texts_by_path(content) if path in paths] if paths else []


def without_the_note(body: Json) -> Json:
    if not annotation(body, ANNOTATION):
        return body
    metadata = dict(body["metadata"])
    if others := {key: value for key, value in metadata.pop("annotations").items() if key != ANNOTATION}:
        metadata["annotations"] = others
    return {**body, "metadata": metadata}
