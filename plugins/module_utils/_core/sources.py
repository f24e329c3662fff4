"""From the `manifests` value (files, folders, text, objects) to documents."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from .documents import Document, FileReader, check_size, parse_documents, unpack
from .errors import InvalidInput, did_you_mean
from .files import folders, kustomize
from .files.gaps import Gaps
from .limits import MAX_DEPTH, MAX_VALUES_IN_AN_OBJECT, OBJECT_TOO_LARGE, TOO_DEEP, Budget, TooMuch
from .plain_values import plain_value
from .secrets.redaction import masked_text, shown_key


def read_documents(
    manifests: Any,
    read_file: FileReader = Path.read_bytes,
    passed_over: Callable[[Path], None] = lambda _path: None,
    option: str = "manifests",
    gaps: Gaps | None = None,
) -> list[Document]:
    """Reads every object that the value of an option gives or names.

    `passed_over` is called with each file and subfolder that a given folder holds and that is not read.
    """
    reader = _Reader(read_file, option)
    documents = []
    for document in reader.read(manifests, option):
        reader.count(document)
        documents.append(document)
    if not documents:
        subfolders = ", ".join(str(path) for path in reader.passed_over if path.is_dir())
        hint = f"; subfolders are not read, so give those that you mean: {subfolders}" if subfolders else ""
        raise InvalidInput(f"{option}: there is no object in what was given{hint}")
    for path in dict.fromkeys(reader.never_read(reader.passed_over, folders.manifests_and_subfolders)):
        passed_over(path)
    if gaps:
        gaps.empty += reader.empty
        gaps.skipped += reader.never_read(reader.in_plain_folders, folders.everything_in)
    return documents


def is_text(entry: str) -> bool:
    """Whether the entry is YAML or JSON itself, and not the name of a file."""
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
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> InvalidInput:
    return InvalidInput(f"{shown_key(str(error.filename))}: {error.strerror}")


class _Reader:
    def __init__(self, read_file: FileReader, option: str) -> None:
        self._read_file = read_file
        self._option = option
        # The files that were read, and every folder above them.
        self._in_use: set[Path] = set()
        self._budget = Budget()
        self.passed_over: list[Path] = []
        # Beside a kustomization, what it does not name is left out on purpose.
        self.in_plain_folders: list[Path] = []
        self.empty: list[str] = []

    def read(self, entry: Any, label: str) -> Iterator[Document]:
        if isinstance(entry, Mapping):
            yield from unpack(plain_value(entry, label, self._budget), label)
        elif isinstance(entry, list):
            depth = label.count("[")
            if depth > MAX_DEPTH:
                raise InvalidInput(f"{self._option}: {TOO_DEEP}")
            for index, item in enumerate(entry):
                yield from self._noting_if_empty(self.read(item, f"{label}[{index}]"), f"{label}[{index}]")
        elif not isinstance(entry, str) or not entry.strip():
            example = f"-e {self._option}=cluster.yaml"
            raise InvalidInput(f"{label}: give a file, a folder, YAML text or an object, as in {example}")
        elif is_text(entry):
            yield from parse_documents(entry.encode(errors="surrogatepass"), label, budget=self._budget)
        else:
            try:
                yield from self._read_path(Path(os.path.expanduser(entry.strip())))
            except OSError as error:
                raise _unreadable(error) from None

    def _noting_if_empty(self, documents: Iterator[Document], label: str) -> Iterator[Document]:
        is_empty = True
        for document in documents:
            is_empty = False
            yield document
        if is_empty:
            self.empty.append(label)

    def count(self, document: Document) -> None:
        """Counts one more object, and refuses it if it is one too many or too large."""
        try:
            self._budget.spend_object()
        except TooMuch as limit:
            raise InvalidInput(f"{document.where()}: {limit}") from None
        # A list named `items` may have been taken for one of objects while it was read.
        may_be_too_large = self._budget.values > MAX_VALUES_IN_AN_OBJECT
        if may_be_too_large and _count_values(document.body) > MAX_VALUES_IN_AN_OBJECT:
            raise InvalidInput(f"{document.where()}: {OBJECT_TOO_LARGE}")

    def never_read(self, paths: list[Path], listed_in: Callable[[Path], list[Path]]) -> Iterator[Path]:
        """Yields the paths that no other entry has read. Of a subfolder that was read in part, it yields the rest."""
        for path in paths:
            if path.resolve() not in self._in_use:
                yield path
            elif path.is_dir() and not path.is_symlink():
                yield from self.never_read(listed_in(path), listed_in)

    def _read_path(self, path: Path) -> Iterator[Document]:
        if path.name in kustomize.FILE_NAMES and path.is_file():
            yield from self._build(path)
        elif not path.is_dir():
            yield from self._parse_file(path)
        elif kustomization := kustomize.file_in(path):
            yield from self._build(kustomization)
        elif (path / "Chart.yaml").is_file():
            raise InvalidInput(
                f"{path} is a Helm chart. If it is rook-ceph-cluster or wraps it, give -e ceph_chart={path} and "
                "ceph_chart_values; for any other, run helm template first, and give what it prints"
            )
        else:
            yield from self._read_folder(path)

    def _parse_file(self, file: Path) -> Iterator[Document]:
        content = read_bytes(file, self._read_file, self._option)
        self._note_as_read(file)
        documents = parse_documents(content, str(file), file, self._budget)
        is_commented_out = b"kind:" in content
        return documents if is_commented_out else self._noting_if_empty(documents, str(file))

    def _read_folder(self, folder: Path) -> Iterator[Document]:
        for path in folders.contents(folder):
            if folders.is_manifest(path) and not path.is_dir():
                yield from self._parse_file(path)
            else:
                self.passed_over.append(path)
        self.in_plain_folders += folders.everything_in(folder)

    def _build(self, kustomization: Path) -> Iterator[Document]:
        named_by = kustomize.named_files(kustomization)
        yield from kustomize.build(kustomization, named_by, self._budget)
        for file in named_by:
            self._note_as_read(file)
        self.empty += map(str, kustomize.empty_resources(named_by))
        self.passed_over += folders.manifests_and_subfolders(kustomization.parent)

    def _note_as_read(self, file: Path) -> None:
        resolved = file.resolve()
        self._in_use.add(resolved)
        self._in_use.update(resolved.parents)


def _count_values(value: Any) -> int:
    """Counts as the limits do: a key, a value, a list and a mapping are one each."""
    if isinstance(value, dict):
        return 1 + len(value) + sum(map(_count_values, value.values()))
    if isinstance(value, list):
        return 1 + sum(map(_count_values, value))
    return 1
