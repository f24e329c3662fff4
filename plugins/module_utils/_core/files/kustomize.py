"""Building a kustomization, and tracing what was built back to the user's files."""

from __future__ import annotations

import base64
import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..documents import ABSENT, SUFFIXES, Document, TextStart, parse_documents, texts_in, value_at
from ..errors import InvalidInput
from ..limits import MAX_BYTES, Budget
from ..objects import FieldPath, Json
from ..tools import ToolFailed, require, run_tool
from .checkout import root_of

FILE_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
GROUP = "kustomize.config.k8s.io"
# What a generator appends to a name.
NAME_HASH = re.compile(r"-[2456789bcdfghkmt]{10}$")
_FIELDS_THAT_NAME_FILES = (
    *("resources", "bases", "components", "crds", "configurations", "generators", "transformers", "replacements"),
    *("patches", "patchesStrategicMerge", "patchesJson6902", "configMapGenerator", "secretGenerator", "openapi"),
)
_KEYS_THAT_NAME_FILES = ("path", "files", "envs", "env")


def file_in(folder: Path) -> Path | None:
    """The folder's kustomization, if it has one."""
    for name in FILE_NAMES:
        if (folder / name).is_file():
            return folder / name
    return None


def named_files(kustomization: Path) -> dict[Path, Path]:
    """Maps every local file that the build reads to the kustomization that names it."""
    named_by = {kustomization.resolve(): kustomization.resolve()}
    unread = list(named_by)
    while unread:
        parent = unread.pop()
        for path in _paths_in(parent):
            inner = file_in(path) if path.is_dir() else None
            if inner and inner not in named_by:
                named_by[inner] = inner
                unread.append(inner)
            elif path.is_file():
                named_by.setdefault(path, parent)
    return named_by


def empty_resources(named_by: dict[Path, Path]) -> Iterator[Path]:
    """Yields the files under `resources` that hold no object, not even one that is commented out."""
    for kustomization in (file for file in named_by if file.name in FILE_NAMES):
        for document in _documents_in(kustomization):
            for name in document.body.get("resources") or ():
                file = kustomization.parent / name
                if os.path.isfile(file) and b"kind:" not in _content(file) and not _documents_in(file):
                    yield file


def _paths_in(kustomization: Path) -> Iterator[Path]:
    for document in _documents_in(kustomization):
        for name in _file_names_in(document):
            path = kustomization.parent / name
            if os.path.exists(path):
                yield path.resolve()


def _file_names_in(kustomization: Document) -> Iterator[str]:
    for path, text in texts_in(kustomization.body):
        keys = [part for part in path if isinstance(part, str)]
        if keys[0] not in _FIELDS_THAT_NAME_FILES:
            continue
        if keys[-1] == "files" and "=" in text:  # a generator's key=file
            yield text.partition("=")[2]
        elif len(keys) == 1 or keys[-1] in _KEYS_THAT_NAME_FILES:
            yield text


def _documents_in(file: Path) -> list[Document]:
    """The file's documents, or none if it cannot be read. Whether a file is sound is for kustomize to say."""
    try:
        return list(parse_documents(_content(file), _shown(file), file))
    except (InvalidInput, OSError):
        return []


def _content(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(MAX_BYTES + 1)


def _shown(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def build(kustomization: Path, named_by: dict[Path, Path], budget: Budget) -> Iterator[Document]:
    """Runs kubectl kustomize, and yields what it prints. `named_by` is what `named_files` gives."""
    folder = kustomization.parent
    for file in named_by:
        if file.name in FILE_NAMES:
            _refuse_charts(file)
    require("kubectl", f"{folder} holds a kustomization, which")
    outside_their_folder = {file: parent for file, parent in named_by.items() if not file.is_relative_to(parent.parent)}
    _refuse_foreign_files(outside_their_folder, root_of(kustomization))
    # Flux builds so too: an overlay may name a single file of its base.
    options = ["--load-restrictor=LoadRestrictionsNone"] if outside_their_folder else []
    try:
        output = run_tool(["kubectl", "kustomize", *options, str(folder.absolute())])
    except ToolFailed as error:
        raise InvalidInput(f"{folder}: kubectl kustomize failed: {error}") from None
    originals = _Originals(list(named_by))
    for printed in parse_documents(output, f"{folder} (kustomized)", budget=budget):
        yield _Built(printed.body, printed.source, printed.lines, kustomization, printed.body, originals)


def _refuse_charts(kustomization: Path) -> None:
    for document in _documents_in(kustomization):
        if document.body.get("helmCharts"):
            text = (
                "charts in a kustomization are not built. For rook-ceph-cluster, give its valuesFile as "
                "ceph_chart_values, with ceph_chart, ceph_chart_version and target_namespace; "
                "or give what kubectl kustomize --enable-helm prints"
            )
            raise InvalidInput(document.problem(("helmCharts",), text))


def _refuse_foreign_files(named_by: dict[Path, Path], git_root: Path | None) -> None:
    """Refuses a file outside the repository, since a generator could put any file of this machine into the cluster.

    Where there is no repository, only manifests may lie outside their kustomization's folder.
    """
    boundary = "Git repository" if git_root else "folder"
    for file, parent in named_by.items():
        is_allowed = file.is_relative_to(git_root) if git_root else file.suffix.lower() in SUFFIXES
        if not is_allowed:
            raise InvalidInput(
                f"{_shown(parent)}: it names {file}, which is outside its {boundary}; "
                "move the file, or give what kubectl kustomize --load-restrictor=LoadRestrictionsNone prints"
            )


class _Originals:
    """The user's files from which a kustomization was built. They are read only when a message needs them."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files

    @functools.cached_property
    def documents(self) -> list[Document]:
        manifests = [file for file in self.files if file.suffix.lower() in SUFFIXES]
        return [document for file in manifests for document in _documents_in(file)]

    def of(self, built: Json) -> list[Document]:
        """The documents with the built object's kind and name, which are the object and the patches to it."""
        identity = _kind_and_name(built)
        namesakes = [document for document in self.documents if _kind_and_name(document.body) == identity]
        namespace = value_at(built, ("metadata", "namespace"))
        in_its_namespace = [document for document in namesakes if document.text("metadata", "namespace") == namespace]
        return in_its_namespace or namesakes


def _kind_and_name(body: Json) -> list[Any]:
    return [value_at(body, ("kind",)), value_at(body, ("metadata", "name"))]


@dataclass(frozen=True)
class _Built(Document):
    """An object that kustomize printed, whose messages point at the user's own files."""

    # As kustomize printed it, before anything was decrypted or substituted.
    built: Json = field(default_factory=dict)
    originals: _Originals = field(default_factory=lambda: _Originals([]))

    def where(self, path: FieldPath = ()) -> str:
        original = self._original(path)
        return original.where(path) if original else self.source

    def start_of_text(self, path: FieldPath) -> TextStart:
        if original := self._original(path):
            return original.start_of_text(path)
        # A generator may have taken the text from a whole file.
        text = value_at(self.built, path)
        for file in self.originals.files:
            content = _content(file)
            if text in (content.decode(errors="replace"), base64.b64encode(content).decode()):
                return TextStart(_shown(file), 0)
        return TextStart(f"{self.source}, {path[-1]}", 0)

    def _original(self, path: FieldPath) -> Document | None:
        """The user's document that gave this field, or its nearest parent."""
        while value_at(self.built, path) is ABSENT:
            path = path[:-1]
        value = value_at(self.built, path)
        originals = self.originals.of(self.built)
        with_the_field = [original for original in originals if value_at(original.body, path) is not ABSENT]
        for original in with_the_field:
            if value_at(original.body, path) == value:
                return original
        if with_the_field and isinstance(value, dict | list):
            return with_the_field[0]
        # A single value that no file has was set by a patch in the kustomization.
        return None
