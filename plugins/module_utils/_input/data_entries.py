"""The entries of a ConfigMap or a Secret, as text."""

from __future__ import annotations

import base64
import binascii
from typing import NamedTuple

from .._core.documents import Document
from .._core.errors import InvalidInput
from .._core.objects import FieldPath, Json


class Entry(NamedTuple):
    path: FieldPath
    text: str


def entries_of(document: Document) -> dict[str, Entry]:
    """What a ConfigMap or a Secret holds, by key. It raises if an entry is not text."""
    entries = {}
    for section in ("data", "stringData"):
        values = document.body.get(section) or {}
        if not isinstance(values, dict):
            raise InvalidInput(document.problem((section,), "must be a mapping"))
        is_encoded = section == "data" and document.is_a("Secret")
        for key, value in values.items():
            path = (section, key)
            if not isinstance(value, str | None):
                raise InvalidInput(document.problem(path, "must be text (put it in quotes)"))
            given = value or ""
            text = from_base64(given) if is_encoded else given
            if text is None:
                raise InvalidInput(document.problem(path, "is not text in base64; plain text goes under stringData"))
            entries[key] = Entry(path, text)
    return entries


def decoded_texts(data: Json) -> dict[str, str]:
    """Decodes the `data` of a Secret that has not been checked. What is not text in base64 gives ""."""
    return {key: from_base64(value) or "" for key, value in data.items() if isinstance(value, str)}


def from_base64(text: str) -> str | None:
    """The text that this base64 stands for, or None if it stands for no text."""
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode()
    except (binascii.Error, ValueError):
        return None
