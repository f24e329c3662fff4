"""From the bytes of a file to documents, each of which knows where its fields stand."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from .errors import InvalidInput
from .limits import MAX_BYTES, MAX_OBJECTS, Budget
from .objects import FieldPath, Json, dotted, group_of
from .secrets.redaction import shown_key
from .yaml.reader import NO_LINES, Lines, Parsed, PastALimit, read_yaml

SUFFIXES = (".yaml", ".yml", ".json")
# What `value_at` gives for a field that is not there, since null is a value.
ABSENT: Any = object()
# The line `---`. Files that were joined keep their byte order marks, so one may follow it.
_SEPARATOR = re.compile(r"^(---[ \t\r]*\n)\ufeff?", re.MULTILINE)
# As in `{"kind"` and `[{"kind"`.
_JSON_START = re.compile(r'[\s\[]*\{\s*"')
# One character as two escapes, such as \ud83d\ude42. An escaped backslash is matched so that it starts no pair.
_SURROGATE_PAIR = re.compile(r"(\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\\\", re.IGNORECASE)
# These are ordinary characters to JSON, but line breaks or forbidden to YAML.
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
# The end of one object, where another starts on the next line.
_NEXT_JSON_OBJECT = re.compile(r'(\}\s*\n)(?=\{\s*")')
# As in `{{ .Values.name }}` and `{{- include "labels" . }}`.
_HELM_ACTION = re.compile(r"\{\{(?!\{)[^{}\n]*(\.(Values|Release|Chart|Capabilities)\b|\binclude )")
# As in `{% if ready %}` and `name: {{ name }}`.
_JINJA_ACTION = re.compile(r"\{%-? *(for|if|set|include)\b|: +\{\{ *\w[^}\n]{0,200}\}\}")
_ADVICE_FOR_TEMPLATES = {
    _HELM_ACTION: (
        "a template of a Helm chart, not yet YAML; run helm template on the chart first, and give what it prints"
    ),
    _JINJA_ACTION: "a template, not yet YAML; render it first, for Jinja with the lookup ansible.builtin.template",
}
# As in `script: |` and `- >-`.
_START_OF_A_BLOCK = re.compile(r"[:-] +[|>][-+\d]*$")

FileReader = Callable[[Path], bytes]


class TextStart(NamedTuple):
    """Where a block of text stands in its source."""

    source: str
    lines_before: int


@dataclass(frozen=True)
class Document:
    """One object from the user's input, with the place that it came from."""

    body: Json
    source: str
    lines: Lines = NO_LINES
    # For finding the files that it names. Text and objects in variables have none.
    file: Path | None = None

    def where(self, path: FieldPath = ()) -> str:
        """Names the source, with the line of the field or of its nearest parent."""
        line = self.lines.nearest(path)
        return f"{self.source}:{line}" if line else self.source

    def problem(self, path: FieldPath, text: str) -> str:
        """Makes a message about a field, such as `cluster.yaml:7: spec.mon: must be a mapping`."""
        shown = tuple(shown_key(part) if isinstance(part, str) else part for part in path)
        return f"{self.where(path)}: {dotted(shown)}: {text}"

    def start_of_text(self, path: FieldPath) -> TextStart:
        """Where the block of text that this field holds begins."""
        return TextStart(self.source, self.lines.at(path))

    def is_a(self, kind: str, group: str = "") -> bool:
        return self.body.get("kind") == kind and group_of(str(self.body.get("apiVersion"))) == group

    def text(self, *path: str | int) -> str:
        """The field if it is text, and otherwise "". It is safe on a document that has not been checked."""
        value = value_at(self.body, path)
        return value if isinstance(value, str) else ""


def value_at(value: Any, path: FieldPath) -> Any:
    """The value at a path of keys and indexes, or ABSENT."""
    for part in path:
        has_item = isinstance(value, list) and isinstance(part, int) and part < len(value)
        has_key = isinstance(value, dict) and part in value
        if not (has_item or has_key):
            return ABSENT
        value = value[part]
    return value


def texts_in(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    """Yields every text in the value, at any depth, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from texts_in(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from texts_in(item, (*path, index))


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
    """Parses YAML or JSON into one value for each document that is not empty."""
    check_size(len(content), source)
    text = _as_yaml(_decoded(content, source))
    try:
        documents = read_yaml(text.encode(), source, last_key_wins, budget)
    except PastALimit:
        raise
    except InvalidInput:
        _refuse_a_template(text, source)
        raise
    return [document for document in documents if document.value is not None]


def _decoded(content: bytes, source: str) -> str:
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{source}:{line}: not UTF-8 text: {error.reason}") from None
    # To kubectl the last line ends like any other, which shows in a block of text.
    return text if text.endswith("\n") else f"{text}\n"


def _as_yaml(text: str) -> str:
    """Respells those documents of the text that are JSON."""
    parts = _SEPARATOR.split(text, maxsplit=2 * MAX_OBJECTS)  # no more documents than will be read
    return "".join(_json_as_yaml(part) if _JSON_START.match(part) else part for part in parts)


def _json_as_yaml(text: str) -> str:
    """Respells the little in JSON that is not also YAML, and keeps every line where it is."""
    text = _SURROGATE_PAIR.sub(_as_one_character, text)
    text = _RAW_IN_JSON.sub(lambda raw: f"\\u{ord(raw[0]):04x}", text)
    return _NEXT_JSON_OBJECT.sub(r"\1--- ", text)


def _as_one_character(match: re.Match[str]) -> str:
    pair = match[1]
    return str(json.loads(f'"{pair}"')) if pair else match[0]


def _refuse_a_template(text: str, source: str) -> None:
    """Raises a better message than the parser's, if the text that did not parse is a template."""
    for pattern, advice in _ADVICE_FOR_TEMPLATES.items():
        if action := pattern.search(text):
            line = text.count("\n", 0, action.start()) + 1
            if not _are_braces_data(text, line):
                raise InvalidInput(f"{source}:{line}: this is {advice}") from None


def _are_braces_data(text: str, line: int) -> bool:
    """Whether this line's braces are in a comment, quotes or a block of text. The file then has another fault."""
    *lines_above, own_line = text.split("\n", line)[:line]
    before_the_braces = re.split(r"\{[{%]", own_line, maxsplit=1)[0]
    if re.search(r"[#\"']", before_the_braces):
        return True
    depth = _indentation_of(own_line)
    for above in reversed(lines_above):
        is_parent = above.strip() and _indentation_of(above) < depth
        if not is_parent:
            continue
        if _START_OF_A_BLOCK.search(above.rstrip()[-200:]):
            return True
        depth = _indentation_of(above)
    return False


def _indentation_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def unpack(value: Any, source: str, lines: Lines = NO_LINES, file: Path | None = None) -> Iterator[Document]:
    """Yields the objects in a value, which is one object, a plain list of them, or a Kubernetes List."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from unpack(item, source, lines.under(index), file)
    elif not isinstance(value, dict):
        raise InvalidInput(f"{Document({}, source, lines).where()}: not a Kubernetes object")
    elif str(value.get("kind")).endswith("List") and "items" in value:
        items = value["items"] or []
        if not isinstance(items, list):
            raise InvalidInput(Document({}, source, lines).problem(("items",), "must be a list"))
        yield from unpack(items, source, lines.under("items"), file)
    else:
        yield Document(value, source, lines, file)
