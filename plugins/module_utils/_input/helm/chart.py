"""A chart on this machine: what it holds, and running helm template on it."""

from __future__ import annotations

import functools
import io
import os
import re
import tarfile
from collections.abc import Iterator
from pathlib import Path

from ..._core.documents import parse_values
from ..._core.errors import InvalidInput
from ..._core.limits import MAX_BYTES
from ..._core.objects import Json, dig
from ..._core.tools import run_tool
from ..._core.yaml.writer import as_yaml
from ..context import InputContext
from .release import CHART, Release

_TEXT_FILES = (".yaml", ".yml", ".tpl", ".txt", ".json")
# With no cluster to ask. Without it, old charts fall back to a version that Kubernetes has removed.
_ASSUMED_APIS = ("snapshot.storage.k8s.io/v1",)
# As in .Values.cephClusterSpec.
_USE_OF_A_VALUE = re.compile(r"\.Values\.(\w+)")
# As in APIVersions.Has "policy/v1" and APIVersions.Has "policy/v1/PodDisruptionBudget".
_QUESTION_FOR_AN_API = re.compile(r'APIVersions\.Has\s+"([\w.-]+/v\w+)(?:/(\w+))?"')
_PACKED_SUBCHART = re.compile(r"charts/[^/]+\.tgz")


class Chart:
    """A chart on this machine, as a folder or an archive. `label` is what messages call it."""

    def __init__(self, path: Path, label: str) -> None:
        self.path = path
        self.label = label
        self.files = _text_files(path)
        if "Chart.yaml" not in self.files:
            raise InvalidInput(
                f"ceph_chart: {label} is not a Helm chart, since it holds no Chart.yaml that can be read"
            )
        self._description = self._parsed_file("Chart.yaml")
        self.version = str(self._description.get("version", ""))

    def __str__(self) -> str:
        return f"{self._description.get('name')} {self.version}"

    def _parsed_file(self, name: str) -> Json:
        return _first_mapping(self.files.get(name, b""), f"{self.label}/{name}")

    @functools.cached_property
    def wrapped_under(self) -> str:
        """If this chart only wraps Rook's, the key under which its values hold those for Rook's. Otherwise ""."""
        return _key_of_dependency(self._description)

    @functools.cached_property
    def defaults(self) -> Json:
        """The default values of Rook's chart, also where that is inside a wrapper."""
        return self._parsed_file(f"charts/{CHART}/values.yaml" if self.wrapped_under else "values.yaml")

    def has_its_defaults_in(self, file: str) -> bool:
        """Whether a values file is the chart's own, as with a copy of Rook's chart in the user's repository."""
        return not self.wrapped_under and os.path.realpath(file) == os.path.realpath(self.path / "values.yaml")

    @functools.cached_property
    def _templates(self) -> str:
        return b"\n".join(text for name, text in self.files.items() if "templates/" in name).decode(errors="replace")

    @functools.cached_property
    def keys(self) -> set[str]:
        """The top-level values that it reads. Some have no default."""
        return {"global", "enabled", *self.defaults, *_USE_OF_A_VALUE.findall(self._templates)}

    def template(self, release: Release, values: Json, context: InputContext) -> bytes:
        """Runs helm template, and returns what it prints."""
        command = ["helm", "template", f"--namespace={release.namespace}", "--values=-", "--skip-tests"]
        command += self._capabilities(context)
        command += ["--", release.name, str(self.path.absolute())]
        return run_tool(command, as_yaml(values).encode())

    def _capabilities(self, context: InputContext) -> list[str]:
        """The options that give helm template, which asks no cluster, the answers that this chart would ask for."""
        if not context.client:
            return [f"--api-versions={api}" for api in _ASSUMED_APIS]
        client = context.client()
        options = []
        for api_version, kind in sorted(set(_QUESTION_FOR_AN_API.findall(self._templates))):
            served_kinds = client.served(api_version)
            if kind in served_kinds:
                options.append(f"--api-versions={api_version}/{kind}")
            elif served_kinds and not kind:
                options.append(f"--api-versions={api_version}")
        if "Capabilities.KubeVersion" in self._templates:
            options.append(f"--kube-version={client.json('GET', '/version')['gitVersion']}")
        return options


def is_or_wraps_the_chart(folder: Path) -> bool:
    file = folder / "Chart.yaml"
    description = _first_mapping(file.read_bytes(), str(file))
    return description.get("name") == CHART or bool(_key_of_dependency(description))


def _first_mapping(content: bytes, source: str) -> Json:
    documents = parse_values(content, source, last_key_wins=True)
    first = documents[0].value if documents else None
    return first if isinstance(first, dict) else {}


def _key_of_dependency(description: Json) -> str:
    """The name or the alias under which a Chart.yaml depends on Rook's chart, or ""."""
    dependencies = description.get("dependencies")
    if not isinstance(dependencies, list):
        return ""
    for dependency in dependencies:
        if dig(dependency, "name") == CHART:
            return str(dependency.get("alias") or CHART)
    return ""


def _text_files(chart: Path) -> dict[str, bytes]:
    """The text files of a chart and its subcharts, by their paths within it. One that cannot be read has none."""
    try:
        if chart.is_dir():
            return dict(_files_in_folder(chart))
        # All files of an archive are in one folder, which has the chart's name.
        return {name.partition("/")[2]: content for name, content in _files_in_archive(chart)}
    except (OSError, EOFError, tarfile.TarError):
        return {}


def _files_in_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    if not (folder / "Chart.yaml").is_file():
        return
    paths = set(folder.rglob("*"))
    # Rook's library is a link in charts/, and rglob follows none.
    for subchart in folder.glob("charts/*"):
        if subchart.is_dir():
            paths.update(subchart.rglob("*"))
    for path in sorted(paths):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name.endswith(_TEXT_FILES):
            yield name, path.read_bytes()
        elif path.is_file() and _PACKED_SUBCHART.fullmatch(name):
            for inner_name, content in _files_in_archive(path):
                yield f"charts/{inner_name}", content


def _files_in_archive(path: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(path.read_bytes())) as archive:
        for member in archive:
            is_wanted = member.isfile() and member.name.endswith(_TEXT_FILES) and member.size <= MAX_BYTES
            file = archive.extractfile(member) if is_wanted else None
            if file:
                yield member.name, file.read()
