"""The valueFiles of one source of an Application."""

from __future__ import annotations

import posixpath
from pathlib import Path
from typing import NamedTuple

from ...._core.documents import Document
from ...._core.errors import InvalidInput
from ...._core.files.checkout import find_near
from ...._core.objects import FieldPath
from .. import fields
from ..release import CHART, FileInChart
from ..values import Origin
from ..values_reader import ValuesReader
from .detection import chart_in_checkout


class _NamedFile(NamedTuple):
    name: str
    # The field that asks for it.
    at: FieldPath


def read_value_files(
    application: Document, source: FieldPath, reader: ValuesReader, option_values: list[Origin]
) -> list[Origin | FileInChart]:
    """Reads the values files of a source, in their order.

    `option_values` are those of ceph_chart_values. They take the place of the files that are not here, and the list
    is then emptied, so that they count only once.
    """
    may_be_missing = fields.flag(application, *source, "helm", "ignoreMissingValueFiles")
    folder = _users_chart_folder(application, source)
    origins: list[Origin | FileInChart] = []
    has_used_the_option = False
    for name, at in _named_files(application, source, folder):
        if _comes_with_the_chart(name, folder):
            origins.append(FileInChart(name, application, at, may_be_missing))
        elif file := _in_checkout(application, name, folder):
            origins += reader.read_file(file, application.where(at))
        elif option_values or has_used_the_option:
            reader.context.warn(application.problem(at, f"{name} is not here; ceph_chart_values takes its place"))
            origins += option_values
            option_values.clear()
            has_used_the_option = True
        elif may_be_missing and at != (*source, "path") and _is_repository_here(application, name, folder):
            text = f"{name} is not here, and the chart is rendered without it"
            reader.context.warn(application.problem(at, text))
        else:
            text = f"{name} is not in the repository around this file; give that file as ceph_chart_values"
            raise InvalidInput(application.problem(at, text))
    return origins


def _users_chart_folder(application: Document, source: FieldPath) -> str:
    """The source's path, if its chart is in a repository of the user's. It is empty for one that Rook publishes."""
    if application.text(*source, "chart") or application.text(*source, "repoURL").startswith("oci://"):
        return ""
    folder = application.text(*source, "path")
    is_in_rooks_repository = folder.rstrip("/").endswith(f"deploy/charts/{CHART}")
    return "" if is_in_rooks_repository else folder


def _named_files(application: Document, source: FieldPath, folder: str) -> list[_NamedFile]:
    files = []
    for at in fields.items(application, *source, "helm", "valueFiles"):
        # The plugin helm-secrets marks a file that SOPS has encrypted so.
        name = fields.required_text(application, *at).removeprefix("secrets://")
        files.append(_NamedFile(name, at))
    # The values.yaml of a chart in the user's repository is the user's own, also beside another ceph_chart.
    local_chart = chart_in_checkout(application, source)
    may_have_values = not local_chart or (local_chart / "values.yaml").is_file()
    if folder and may_have_values:
        files.insert(0, _NamedFile("values.yaml", (*source, "path")))
    return files


def _comes_with_the_chart(name: str, folder: str) -> bool:
    return not folder and not _is_of_another_source(name) and "://" not in name


def _is_of_another_source(name: str) -> bool:
    """Whether the name counts from the root of another source, as `$values/a.yaml` does."""
    return name.startswith("$")


def _in_checkout(application: Document, name: str, folder: str) -> Path | None:
    if "://" in name:
        return None
    # That source may be another repository, so a file that merely lies near is not taken for its own.
    file = find_near(application.file, _from_root(name, folder), only_from_root=_is_of_another_source(name))
    return file if file and file.is_file() else None


def _is_repository_here(application: Document, name: str, folder: str) -> bool:
    """Whether the repository that would hold a file is here. Only then is the file known to be missing."""
    if "://" in name:
        return False
    top_folder = _from_root(name, folder).lstrip("/").partition("/")[0]
    return find_near(application.file, top_folder) is not None


def _from_root(name: str, folder: str) -> str:
    """The path of a values file from the root of its repository."""
    if _is_of_another_source(name):
        return name.partition("/")[2]
    return posixpath.normpath(posixpath.join(folder, name))
