"""A release's values, merged as Helm merges them, with the place that each came from."""

from __future__ import annotations

import copy
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..._core.documents import ABSENT, Document, parse_values, value_at
from ..._core.errors import InvalidInput
from ..._core.objects import FieldPath, Json, dotted, merged
from ..._core.sources import read_bytes
from .. import sops
from ..surroundings import Surroundings
from ..variables import Unset, Variables

_STEP = re.compile(r"((?:\\.|[^.\[\\])+)((?:\[\d{1,4}\])*)(?:\.(?!$)|$)")
_WORDS = {"true": True, "false": False, "null": None}


@dataclass(frozen=True)
class Layer:
    """Values from one place: a file, a key of a ConfigMap, or a field of the release."""

    document: Document
    # The field of the document that holds them.
    at: FieldPath = ()

    @property
    def values(self) -> Json:
        found = value_at(self.document.body, self.at)
        return found if isinstance(found, dict) else {}

    def problem(self, path: FieldPath, text: str) -> str:
        return self.document.problem((*self.at, *path), text)

    def where(self, path: FieldPath) -> str:
        return self.document.where((*self.at, *path))

    def gives(self, path: FieldPath) -> bool:
        return value_at(self.values, path) is not ABSENT

    def under(self, key: str) -> Layer:
        return replace(self, at=(*self.at, key))


@dataclass(frozen=True)
class Setting:
    """One value, as from `helm --set`. Unlike a layer, it can change a single item of a list."""

    path: FieldPath
    value: Any
    document: Document
    at: FieldPath

    def problem(self, path: FieldPath, text: str) -> str:
        return f"{self.where(path)}: {dotted(path)}: {text}"

    def where(self, _path: FieldPath) -> str:
        return self.document.where(self.at)

    def gives(self, path: FieldPath) -> bool:
        return path[: len(self.path)] == self.path[: len(path)]

    def under(self, _key: str) -> Setting:
        return replace(self, path=self.path[1:])


Origin = Layer | Setting  # pylint: disable=unsupported-binary-operation


@dataclass
class Values:
    origins: list[Origin]
    merged: Json = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        for origin in self.origins:
            if isinstance(origin, Layer):
                # A null stays, so that Helm removes the chart's default.
                self.merged = merged(self.merged, origin.values)
            else:
                self.merged = _with(self.merged, origin.path, origin.value)

    def gives(self, path: FieldPath) -> bool:
        return value_at(self.merged, path) is not ABSENT

    def origin_of(self, path: FieldPath) -> Origin | None:
        """Of the value, or of its nearest parent."""
        while path and not self.gives(path):
            path = path[:-1]
        return next((each for each in reversed(self.origins) if path and each.gives(path)), None)

    def under(self, key: str) -> Values:
        inside = [each for each in self.origins if isinstance(each, Layer) or (each.path[0] == key and each.path[1:])]
        return Values([each.under(key) for each in inside])


def _with(container: Any, path: FieldPath, value: Any) -> Any:
    if not path:
        return value
    step = path[0]
    if isinstance(step, int):
        items = copy.copy(container) if isinstance(container, list) else []
        items += [None] * (step + 1 - len(items))
        items[step] = _with(items[step], path[1:], value)
        return items
    fields = container if isinstance(container, dict) else {}
    return {**fields, step: _with(fields.get(step), path[1:], value)}


def setting(name: str, text: str, is_text: bool, document: Document, at: FieldPath) -> Setting:
    """In the notation of `helm --set`."""
    path: list[str | int] = []
    position = 0
    while position < len(name) and (step := _STEP.match(name, position)):
        path += [_unescaped(step[1]), *map(int, re.findall(r"\d+", step[2]))]
        position = step.end()
    if not path or position < len(name):
        raise InvalidInput(document.problem(at, "must name a value, such as cephClusterSpec.storage.nodes[0].name"))
    if text.startswith("{") and text.endswith("}"):
        value = [_typed(item, is_text) for item in re.split(r"(?<!\\),", text[1:-1])]
    else:
        value = _typed(text, is_text)
    return Setting(tuple(path), value, document, at)


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _typed(text: str, is_text: bool) -> Any:
    if not is_text and text.lower() in _WORDS:
        return _WORDS[text.lower()]
    return int(text) if not is_text and re.fullmatch(r"0|[-+]?[1-9]\d{0,17}", text) else _unescaped(text)


@dataclass
class ValuesReader:
    """Reads the values of one release, wherever they are kept."""

    variables: Variables
    around: Surroundings
    files: set[Path] = field(default_factory=set)
    # Variables with no value that reach only an Ingress or a route, which is then left out.
    unset_in_routes: list[Unset] = field(default_factory=list)

    def file(self, path: Path, option: str) -> list[Layer]:
        self.files.add(path.resolve())
        return self.text(read_bytes(path, self.around.read_file, option), str(path))

    def embedded(self, text: str, holder: Document, at: FieldPath) -> list[Layer]:
        source, lines_before = holder.start_of_text(at)
        if at[0] == "data" and holder.is_a("Secret") and lines_before:
            source, lines_before = f"{holder.where(at)}, decoded", 0
        return self.text(b"\n" * lines_before + self.variables.in_yaml(text).encode(), source)

    def single(self, text: str, holder: Document, at: FieldPath) -> str:
        """One value, not YAML."""
        unset: list[Unset] = []
        filled = self.variables.text(text, at, unset)
        self.check(holder, unset)
        return filled

    def text(self, content: bytes, source: str) -> list[Layer]:
        layers = []
        for value, lines in self._parsed(content, source):
            document = Document(value, source, lines)
            if not isinstance(value, dict):
                raise InvalidInput(f"{document.where()}: Helm values must be a mapping")
            layers.append(self.mapping(document))
        return layers

    def _parsed(self, content: bytes, source: str) -> list[Any]:
        """Helm takes the last of two equal keys, so files that have worked for years hold some."""
        try:
            return parse_values(content, source)
        except InvalidInput as error:
            if not str(error).endswith("is given twice"):
                raise
            self.around.warn(f"{error}; as in Helm, the last one counts")
            return parse_values(content, source, last_key_wins=True)

    def mapping(self, document: Document) -> Layer:
        if {"apiVersion", "kind"} <= document.body.keys():
            raise InvalidInput(
                f"{document.where()}: this is a Kubernetes object, not Helm values; give it as manifests"
            )
        filled, unset = self.variables.put_into(sops.decrypted(document, self.around))
        self.check(document, unset)
        return Layer(filled)

    def check(self, document: Document, unset: list[Unset]) -> None:
        in_routes = [
            each for each in unset if {"ingress", "route"}.intersection(each.path) and each.path[-1] != "enabled"
        ]
        self.unset_in_routes += in_routes
        if self.around.applies:
            self.variables.refuse(document, [each for each in unset if each not in in_routes])
