"""From the `manifests` value (files, folders, text, objects) to documents."""

from __future__ import annotations

import json
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from . import kustomize
from .documents import SUFFIXES, Document, FileReader, check_size, parse_documents, unpack
from .errors import InvalidInput, did_you_mean
from .limits import (
    MAX_DEPTH,
    MAX_VALUES_IN_AN_OBJECT,
    OBJECT_TOO_LARGE,
    TOO_DEEP,
    Budget,
    TooMuch,
    indentation,
    written_length,
)
from .objects import FieldPath, dotted
from .redaction import masked_text, shown_key

__all__ = ["Document", "FileReader", "is_text", "plain_value", "read_bytes", "read_documents"]

_SURROGATE = re.compile(r"[\ud800-\udfff]")
# Nobody expects these to be applied.
_NO_MANIFEST = re.compile(r"\.git.*|\.sops\.yaml|\.DS_Store|LICENSE|OWNERS|README.*|.*\.md")


def read_documents(
    manifests: Any,
    read_file: FileReader = Path.read_bytes,
    passed_over: Callable[[Path], None] = lambda _path: None,
    option: str = "manifests",
) -> list[Document]:
    """`passed_over` is told of each file and subfolder that a given folder holds and that is not read."""
    reader = _Reader(read_file, option)
    documents = [reader.counted(document) for document in reader.entry(manifests, option)]
    if not documents:
        subfolders = ", ".join(str(path) for path in reader.passed_over if path.is_dir())
        hint = f"; subfolders are not read, so give those that you mean: {subfolders}" if subfolders else ""
        raise InvalidInput(f"{option}: there is no object in what was given{hint}")
    for path in dict.fromkeys(reader.unread(reader.passed_over)):
        passed_over(path)
    return documents


def plain_value(value: Any, label: str, budget: Budget | None = None) -> Any:
    """A round trip leaves plain JSON values, whatever Ansible wrapped them in."""
    try:
        _check_variable(value, label, budget or Budget())
    except TooMuch as limit:
        raise InvalidInput(f"{label}: {limit}") from None
    return json.loads(json.dumps(value, default=str))


def _check_variable(value: Any, label: str, budget: Budget, path: FieldPath = ()) -> None:
    """Ansible's values can hold what no file could."""
    if len(path) > MAX_DEPTH:
        raise InvalidInput(f"{label}: {TOO_DEEP}")
    if not path or (path[-2:-1] == ("items",) and isinstance(value, Mapping)):
        budget.begin_object()
    budget.spend(1, indentation(len(path)) + (written_length(value, len(path)) if isinstance(value, str) else 0))
    problem = ""
    if isinstance(value, Mapping | list | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            if not isinstance(key, str | int | float | None) or _SURROGATE.search(str(key)):
                problem = "a key must be text; put it in quotes"
                break
            if isinstance(key, str):
                budget.spend(1, len(key))
            _check_variable(item, label, budget, (*path, key))  # type: ignore[arg-type]
    elif isinstance(value, float) and not math.isfinite(value):
        problem = "a manifest cannot hold .inf or .nan as a number; put it in quotes"
    elif isinstance(value, str) and _SURROGATE.search(value):
        problem = "not UTF-8 text"
    if problem:
        raise InvalidInput(": ".join(filter(None, (label, dotted(path), problem))))


def is_text(entry: str) -> bool:
    looks_like_yaml = "\n" in entry.strip() or entry.lstrip().startswith(("{", "[")) or ": " in entry
    return looks_like_yaml and not os.path.exists(entry)


def read_bytes(path: Path, read_file: FileReader, option: str) -> bytes:
    try:
        if not path.exists():
            neighbours = os.listdir(path.parent) if path.parent.is_dir() else []
            # It may be text that was meant as a manifest or a value.
            shown = masked_text(str(path.absolute()))
            raise InvalidInput(f"{option}: {shown} does not exist{did_you_mean(path.name, neighbours)}")
        check_size(path.stat().st_size, str(path))
        return read_file(path)
    except OSError as error:
        raise InvalidInput(f"{shown_key(str(error.filename))}: {error.strerror}") from None


class _Reader:
    def __init__(self, read_file: FileReader, option: str) -> None:
        self._read_file = read_file
        self._option = option
        self._in_use: set[Path] = set()
        self._budget = Budget()
        self.passed_over: list[Path] = []

    def counted(self, document: Document) -> Document:
        try:
            self._budget.spend_object()
        except TooMuch as limit:
            raise InvalidInput(f"{document.where()}: {limit}") from None
        # A list named `items` may have been taken for one of objects while it was read.
        if self._budget.values > MAX_VALUES_IN_AN_OBJECT and _values_in(document.body) > MAX_VALUES_IN_AN_OBJECT:
            raise InvalidInput(f"{document.where()}: {OBJECT_TOO_LARGE}")
        return document

    def unread(self, paths: list[Path]) -> Iterator[Path]:
        """Of a subfolder from which something was read after all, the rest."""
        for path in paths:
            if path.resolve() not in self._in_use:
                yield path
            elif path.is_dir() and not path.is_symlink():
                yield from self.unread(_manifests_in(path))

    def _use(self, file: Path) -> None:
        self._in_use |= {file.resolve(), *file.resolve().parents}

    def entry(self, entry: Any, label: str) -> Iterator[Document]:
        if isinstance(entry, Mapping):
            yield from unpack(plain_value(entry, label, self._budget), label)
        elif isinstance(entry, list):
            if label.count("[") > MAX_DEPTH:
                raise InvalidInput(f"{self._option}: {TOO_DEEP}")
            for index, item in enumerate(entry):
                yield from self.entry(item, f"{label}[{index}]")
        elif not isinstance(entry, str) or not entry.strip():
            example = f"-e {self._option}=cluster.yaml"
            raise InvalidInput(f"{label}: give a file, a folder, YAML text or an object, as in {example}")
        elif is_text(entry):
            yield from parse_documents(entry.encode(errors="surrogatepass"), label, budget=self._budget)
        else:
            try:
                yield from self._path(Path(os.path.expanduser(entry.strip())))
            except OSError as error:
                raise InvalidInput(f"{shown_key(str(error.filename))}: {error.strerror}") from None

    def _path(self, path: Path) -> Iterator[Document]:
        if path.name in kustomize.FILE_NAMES and path.is_file():
            yield from self._kustomization(path)
        elif not path.is_dir():
            yield from self._file(path)
        elif kustomization := kustomize.file_in(path):
            yield from self._kustomization(kustomization)
        elif (path / "Chart.yaml").is_file():
            raise InvalidInput(
                f"{path} is a Helm chart. If it is rook-ceph-cluster or wraps it, give -e ceph_chart={path} and "
                "ceph_chart_values; for any other, run helm template first, and give what it prints"
            )
        else:
            yield from self._folder(path)

    def _file(self, file: Path) -> Iterator[Document]:
        content = read_bytes(file, self._read_file, self._option)
        self._use(file)
        return parse_documents(content, str(file), file, self._budget)

    def _folder(self, folder: Path) -> Iterator[Document]:
        for path in _contents(folder):
            if _is_manifest(path) and not path.is_dir():
                yield from self._file(path)
            else:
                self.passed_over.append(path)

    def _kustomization(self, file: Path) -> Iterator[Document]:
        named = kustomize.named_files(file)
        yield from kustomize.build(file, named, self._budget)
        for path in named:
            self._use(path)
        self.passed_over += _manifests_in(file.parent)


def _values_in(value: Any) -> int:
    if isinstance(value, dict):
        return 1 + len(value) + sum(map(_values_in, value.values()))
    return 1 + sum(map(_values_in, value)) if isinstance(value, list) else 1


def _manifests_in(folder: Path) -> list[Path]:
    return [path for path in _contents(folder) if path.is_dir() or _is_manifest(path)]


def _is_manifest(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def _contents(folder: Path) -> list[Path]:
    """Without what is plainly no manifest and holds none."""
    paths = sorted(path for path in folder.iterdir() if not _NO_MANIFEST.fullmatch(path.name) or _is_manifest(path))
    return [path for path in paths if not path.is_dir() or _holds_manifests(path)]


def _holds_manifests(folder: Path) -> bool:
    names = (name for _parent, _folders, files in os.walk(folder) for name in files)
    return not folder.name.startswith(".") and any(_is_manifest(Path(name)) for name in names)
