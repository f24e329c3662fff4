"""The notation of `helm --set`, in which Argo CD's parameters and Flux's targetPath are written."""

from __future__ import annotations

import re
from typing import Any

from ..._core.documents import Document
from ..._core.errors import InvalidInput
from ..._core.objects import FieldPath
from .values import Setting

# One key, its indexes and the dot after them, as in `nodes[0].`. A backslash escapes a dot within a key.
_STEP = re.compile(r"(?P<key>(?:\\.|[^.\[\\])+)(?P<indexes>(?:\[\d{1,4}\])*)(?:\.(?!$)|$)")
_UNESCAPED_COMMA = re.compile(r"(?<!\\),")
_WHOLE_NUMBER = re.compile(r"0|[-+]?[1-9]\d{0,17}")
_WORDS = {"true": True, "false": False, "null": None}


def parse_setting(name: str, text: str, is_text: bool, document: Document, at: FieldPath) -> Setting:
    """Reads `name=text`. With `is_text`, it is read as by --set-string. `at` is the field that gives the name."""
    path = _parse_path(name)
    if not path:
        raise InvalidInput(document.problem(at, "must name a value, such as cephClusterSpec.storage.nodes[0].name"))
    is_list = text.startswith("{") and text.endswith("}")
    if is_list:
        value = [_parse_value(item, is_text) for item in _UNESCAPED_COMMA.split(text[1:-1])]
    else:
        value = _parse_value(text, is_text)
    return Setting(path, value, document, at)


def _parse_path(name: str) -> FieldPath | None:
    path: list[str | int] = []
    position = 0
    while position < len(name):
        step = _STEP.match(name, position)
        if not step:
            return None
        path.append(_unescaped(step["key"]))
        path.extend(int(index) for index in re.findall(r"\d+", step["indexes"]))
        position = step.end()
    return tuple(path)


def _parse_value(text: str, is_text: bool) -> Any:
    if is_text:
        return _unescaped(text)
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    return _unescaped(text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
