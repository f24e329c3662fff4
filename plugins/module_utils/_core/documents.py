"""From the bytes of a file to documents, each of which knows where its fields stand."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import InvalidInput
from .limits import MAX_BYTES, MAX_OBJECTS, Budget
from .objects import FieldPath, Json, dotted
from .redaction import shown_key
from .yaml_reader import NO_LINES, Lines, Parsed, PastALimit, read_yaml

SUFFIXES = (".yaml", ".yml", ".json")
# What `value_at` gives for a field that is not there, since null is a value.
ABSENT: Any = object()
# Files that were joined keep their byte order marks.
_SEPARATOR = re.compile(r"^(---[ \t\r]*\n)\ufeff?", re.MULTILINE)
_JSON_START = re.compile(r'[\s\[]*\{\s*"')
_ESCAPE = re.compile(r"(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\\\", re.IGNORECASE)
# Ordinary characters to JSON; line breaks or forbidden to YAML.
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_NEXT_JSON_OBJECT = re.compile(r'(\}\s*\n)(?=\{\s*")')
# What gives a template away, and what to do with it.
_TEMPLATES = {
    re.compile(r"\{\{(?!\{)[^{}\n]*(\.(Values|Release|Chart|Capabilities)\b|\binclude )"): (
        "a template of a Helm chart, not yet YAML; run helm template on the chart first, and give what it prints"
    ),
    re.compile(r"\{%-? *(for|if|set|include)\b|: +\{\{ *\w[^}\n]{0,200}\}\}"): (
        "a template, not yet YAML; render it first, for Jinja with the lookup ansible.builtin.template"
    ),
}

FileReader = Callable[[Path], bytes]


@dataclass(frozen=True)
class Document:
    body: Json
    source: str
    lines: Lines = NO_LINES
    # For finding the files that it names. Text and objects in variables have none.
    file: Path | None = None

    def where(self, path: FieldPath = ()) -> str:
        """The source, with the line of the field or of its nearest parent."""
        line = self.lines.nearest(path)
        return f"{self.source}:{line}" if line else self.source

    def problem(self, path: FieldPath, text: str) -> str:
        shown = tuple(shown_key(part) if isinstance(part, str) else part for part in path)
        return f"{self.where(path)}: {dotted(shown)}: {text}"

    def start_of_text(self, path: FieldPath) -> tuple[str, int]:
        """For a field that holds a block of text: the source, and how many of its lines come before that text."""
        return self.source, self.lines.at(path)

    def is_a(self, kind: str, group: str = "") -> bool:
        return self.body.get("kind") == kind and str(self.body.get("apiVersion")).rpartition("/")[0] == group

    def text(self, *path: str | int) -> str:
        """The field if it is text, whatever shape the document has."""
        value = value_at(self.body, path)
        return value if isinstance(value, str) else ""


def value_at(value: Any, path: FieldPath) -> Any:
    for part in path:
        is_item = isinstance(value, list) and isinstance(part, int) and part < len(value)
        if not is_item and not (isinstance(value, dict) and part in value):
            return ABSENT
        value = value[part]
    return value


def texts_in(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(item, (*path, key))


def check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise InvalidInput(f"{source}: larger than {MAX_BYTES >> 20} MiB")


def parse_documents(
    content: bytes, source: str, file: Path | None = None, budget: Budget | None = None
) -> Iterator[Document]:
    for value, lines in parse_values(content, source, budget=budget):
        yield from unpack(value, source, lines, file)


def parse_values(
    content: bytes, source: str, last_key_wins: bool = False, budget: Budget | None = None
) -> list[Parsed]:
    check_size(len(content), source)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{source}:{line}: not UTF-8 text: {error.reason}") from None
    # To kubectl the last line ends like any other, which shows in a block of text.
    text = text if text.endswith("\n") else f"{text}\n"
    text = "".join(_json_as_yaml(part) if _JSON_START.match(part) else part for part in _parts(text))
    try:
        return [each for each in read_yaml(text.encode(), source, last_key_wins, budget) if each.value is not None]
    except PastALimit:
        raise
    except InvalidInput:
        for pattern, what in _TEMPLATES.items():
            if action := pattern.search(text):
                line = text.count("\n", 0, action.start()) + 1
                if not _is_inside_a_block_of_text(text, line):
                    raise InvalidInput(f"{source}:{line}: this is {what}") from None
        raise


def _parts(text: str) -> list[str]:
    """No more documents than will be read."""
    return _SEPARATOR.split(text, maxsplit=2 * MAX_OBJECTS)


def _is_inside_a_block_of_text(text: str, line: int) -> bool:
    """There, and in a comment or in quotes, braces are data, and the file fails for another reason."""
    *earlier, own = text.split("\n", line)[:line]
    if re.search(r"[#\"']", re.split(r"\{[{%]", own, maxsplit=1)[0]):
        return True
    depth = len(own) - len(own.lstrip())
    for parent in reversed(earlier):
        if parent.strip() and (indent := len(parent) - len(parent.lstrip())) < depth:
            if re.search(r"[:-] +[|>][-+\d]*$", parent.rstrip()[-200:]):
                return True
            depth = indent
    return False


def _json_as_yaml(text: str) -> str:
    """Respells the little in JSON that is not also YAML, and keeps every line where it is."""
    text = _ESCAPE.sub(lambda found: json.loads(f'"{found[1]}"') if found[1] else found[0], text)
    text = _RAW_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    return _NEXT_JSON_OBJECT.sub(r"\1--- ", text)


def unpack(value: Any, source: str, lines: Lines = NO_LINES, file: Path | None = None) -> Iterator[Document]:
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        items, prefix = value["items"] or [], ("items",)
    elif isinstance(value, list):
        items, prefix = value, ()  # type: ignore[assignment]
    elif isinstance(value, dict):
        yield Document(value, source, lines, file)
        return
    else:
        raise InvalidInput(f"{Document({}, source, lines).where()}: not a Kubernetes object")
    if not isinstance(items, list):
        raise InvalidInput(Document({}, source, lines).problem(prefix, "must be a list"))
    lines_of_items = lines.under("items") if prefix else lines
    for index, item in enumerate(items):
        yield from unpack(item, source, lines_of_items.under(index), file)
