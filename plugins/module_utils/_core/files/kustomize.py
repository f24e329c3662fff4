"""Building a kustomization, and tracing what was built back to the user's files."""

from __future__ import annotations

import base64
import contextlib
import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .checkout import root_of
from .documents import ABSENT, SUFFIXES, Document, parse_documents, texts_in, value_at
from .errors import InvalidInput
from .limits import MAX_BYTES, Budget
from .objects import FieldPath, Json
from .tools import ToolFailed, require, run_tool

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
    return next((folder / name for name in FILE_NAMES if (folder / name).is_file()), None)


def named_files(kustomization: Path) -> dict[Path, Path]:
    """Every local file that the build reads, with the kustomization that names it."""
    named = {kustomization.resolve(): kustomization.resolve()}
    unread = list(named)
    while unread:
        parent = unread.pop()
        for path in _paths_in(parent):
            inner = file_in(path) if path.is_dir() else None
            if inner and inner not in named:
                named[inner] = inner
                unread.append(inner)
            elif path.is_file():
                named.setdefault(path, parent)
    return named


def _paths_in(kustomization: Path) -> Iterator[Path]:
    for document in _documents_in(kustomization):
        for path, text in texts_in(document.body):
            keys = [part for part in path if isinstance(part, str)]
            if keys[0] in _FIELDS_THAT_NAME_FILES and (len(keys) == 1 or keys[-1] in _KEYS_THAT_NAME_FILES):
                name = text.partition("=")[2] if keys[-1] == "files" and "=" in text else text
                if os.path.exists(kustomization.parent / name):
                    yield (kustomization.parent / name).resolve()


def _documents_in(file: Path) -> list[Document]:
    """Whether a file is sound is for kustomize to say."""
    with contextlib.suppress(InvalidInput, OSError):
        return list(parse_documents(_content(file), _shown(file), file))
    return []


def _content(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(MAX_BYTES + 1)


def _shown(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def build(kustomization: Path, named: dict[Path, Path], budget: Budget) -> Iterator[Document]:
    folder = kustomization.parent
    _refuse_charts([file for file in named if file.name in FILE_NAMES])
    require("kubectl", f"{folder} holds a kustomization, which")
    outside = {file: parent for file, parent in named.items() if not file.is_relative_to(parent.parent)}
    _refuse_strays(outside, root_of(kustomization))
    # Flux builds so too: an overlay may name a single file of its base.
    options = ["--load-restrictor=LoadRestrictionsNone"] if outside else []
    try:
        output = run_tool(["kubectl", "kustomize", *options, str(folder.absolute())])
    except ToolFailed as error:
        raise InvalidInput(f"{folder}: kubectl kustomize failed: {error}") from None
    originals = _Originals(list(named))
    for each in parse_documents(output, f"{folder} (kustomized)", budget=budget):
        yield _Built(each.body, each.source, each.lines, kustomization, each.body, originals)


def _refuse_charts(kustomizations: list[Path]) -> None:
    for document in (document for file in kustomizations for document in _documents_in(file)):
        if document.body.get("helmCharts"):
            text = (
                "charts in a kustomization are not built. For rook-ceph-cluster, give its valuesFile as "
                "ceph_chart_values, with ceph_chart, ceph_chart_version and target_namespace; "
                "or give what kubectl kustomize --enable-helm prints"
            )
            raise InvalidInput(document.problem(("helmCharts",), text))


def _refuse_strays(outside: dict[Path, Path], root: Path | None) -> None:
    """A generator could otherwise put any file of this machine into the cluster."""
    for file, parent in outside.items():
        if not (file.is_relative_to(root) if root else file.suffix.lower() in SUFFIXES):
            raise InvalidInput(
                f"{_shown(parent)}: it names {file}, which is outside its {'Git repository' if root else 'folder'}; "
                "move the file, or give what kubectl kustomize --load-restrictor=LoadRestrictionsNone prints"
            )


class _Originals:
    """Read only when a message needs them."""

    def __init__(self, files: list[Path]) -> None:
        self.files = files

    @functools.cached_property
    def documents(self) -> list[Document]:
        return [each for file in self.files if file.suffix.lower() in SUFFIXES for each in _documents_in(file)]

    def of(self, built: Json) -> list[Document]:
        """Those with its kind and name: the object, and patches to it."""
        identity = [("kind",), ("metadata", "name")]
        alike = [each for each in self.documents if all(value_at(each.body, p) == value_at(built, p) for p in identity)]
        namespace = value_at(built, ("metadata", "namespace"))
        return [each for each in alike if each.text("metadata", "namespace") == namespace] or alike


@dataclass(frozen=True)
class _Built(Document):
    # As kustomize printed it, before anything was decrypted or substituted.
    built: Json = field(default_factory=dict)
    originals: _Originals = field(default_factory=lambda: _Originals([]))

    def where(self, path: FieldPath = ()) -> str:
        original = self._original(path)
        return original.where(path) if original else self.source

    def start_of_text(self, path: FieldPath) -> tuple[str, int]:
        if original := self._original(path):
            return original.start_of_text(path)
        text = value_at(self.built, path)
        for file in self.originals.files:
            content = _content(file)
            if text in (content.decode(errors="replace"), base64.b64encode(content).decode()):
                return _shown(file), 0
        return f"{self.source}, {path[-1]}", 0

    def _original(self, path: FieldPath) -> Document | None:
        while (value := value_at(self.built, path)) is ABSENT:
            path = path[:-1]
        holders = [each for each in self.originals.of(self.built) if value_at(each.body, path) is not ABSENT]
        same = [each for each in holders if value_at(each.body, path) == value]
        # A single value that no file has was set by a patch in the kustomization.
        return next(iter(same or (holders if isinstance(value, dict | list) else ())), None)
