"""Getting the chart at a version that the user has named, and running helm template on it."""

from __future__ import annotations

import functools
import io
import os
import re
import tarfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO
from urllib.parse import urlsplit

from ..._core.documents import parse_values
from ..._core.errors import InvalidInput
from ..._core.limits import MAX_BYTES
from ..._core.objects import Json, dig
from ..._core.tools import ToolFailed, require, run_tool
from ..._core.yaml_writer import as_yaml
from ..surroundings import Surroundings
from .release import CHART, EXACT_VERSION, ChartSource, Release

_TEXT_FILES = (".yaml", ".yml", ".tpl", ".txt", ".json")
_EXAMPLE = f"-e ceph_chart=rook-release/{CHART} -e ceph_chart_version=vX.Y.Z"
# With no cluster to ask. Without it, old charts fall back to a version that Kubernetes has removed.
_ASSUMED_APIS = ("snapshot.storage.k8s.io/v1",)


class Chart:
    """A chart on this machine, as a folder or an archive."""

    def __init__(self, path: Path, label: str) -> None:
        self.path = path
        self.label = label
        try:
            self.files = dict(
                _files_in_folder(path) if path.is_dir() else _files_in_archive(io.BytesIO(path.read_bytes()))
            )
        except (OSError, EOFError, tarfile.TarError):
            self.files = {}
        if "Chart.yaml" not in self.files:
            raise InvalidInput(
                f"ceph_chart: {label} is not a Helm chart, since it holds no Chart.yaml that can be read"
            )
        self._description = self._mapping("Chart.yaml")
        self.version = str(self._description.get("version", ""))

    def __str__(self) -> str:
        return f"{self._description.get('name')} {self.version}"

    def _mapping(self, name: str) -> Json:
        found = parse_values(self.files.get(name, b""), f"{self.label}/{name}", last_key_wins=True)
        return found[0].value if found and isinstance(found[0].value, dict) else {}

    @functools.cached_property
    def wrapped_under(self) -> str:
        """For a chart that only wraps Rook's, the key of its values that Rook's gets."""
        return _key_of_dependency(self._description)

    @functools.cached_property
    def defaults(self) -> Json:
        """Those of Rook's chart, also inside a wrapper."""
        return self._mapping(f"charts/{CHART}/values.yaml" if self.wrapped_under else "values.yaml")

    def has_its_defaults_in(self, file: str) -> bool:
        """A copy of Rook's chart in the user's repository brings them along as a values file."""
        return not self.wrapped_under and os.path.realpath(file) == os.path.realpath(self.path / "values.yaml")

    @functools.cached_property
    def _templates(self) -> str:
        return b"\n".join(text for name, text in self.files.items() if "templates/" in name).decode(errors="replace")

    @functools.cached_property
    def keys(self) -> set[str]:
        """The top-level values that it reads. Some have no default."""
        return {"global", "enabled", *self.defaults, *re.findall(r"\.Values\.(\w+)", self._templates)}

    def template(self, release: Release, values: Json, around: Surroundings) -> bytes:
        command = ["helm", "template", f"--namespace={release.namespace}", "--values=-", "--skip-tests"]
        command += [*self._capabilities(around), "--", release.name, str(self.path.absolute())]
        return run_tool(command, as_yaml(values).encode())

    def _capabilities(self, around: Surroundings) -> list[str]:
        """helm template asks no cluster, so it is told what this chart would ask."""
        if not around.client:
            return [f"--api-versions={api}" for api in _ASSUMED_APIS]
        client = around.client()
        asked = sorted(set(re.findall(r'APIVersions\.Has\s+"([\w.-]+/v\w+)(?:/(\w+))?"', self._templates)))
        served = [
            f"{api}/{kind}".rstrip("/") for api, kind in asked if (kinds := client.served(api)) and kind in ("", *kinds)
        ]
        options = [f"--api-versions={api}" for api in served]
        if "Capabilities.KubeVersion" in self._templates:
            options.append(f"--kube-version={client.json('GET', '/version')['gitVersion']}")
        return options


def _files_in_folder(folder: Path) -> Iterator[tuple[str, bytes]]:
    if not (folder / "Chart.yaml").is_file():
        return
    # Rook's library is a link in charts/, and rglob follows none.
    subcharts = [each for each in folder.glob("charts/*") if each.is_dir()]
    for file in sorted({*folder.rglob("*"), *(file for subchart in subcharts for file in subchart.rglob("*"))}):
        name = file.relative_to(folder).as_posix()
        if file.is_file() and name.endswith(_TEXT_FILES):
            yield name, file.read_bytes()
        elif file.is_file() and re.fullmatch(r"charts/[^/]+\.tgz", name):
            yield from _files_in_archive(io.BytesIO(file.read_bytes()), is_subchart=True)


def _files_in_archive(content: IO[bytes], is_subchart: bool = False) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=content) as archive:
        for member in archive:
            is_wanted = member.isfile() and member.name.endswith(_TEXT_FILES) and member.size <= MAX_BYTES
            if is_wanted and (file := archive.extractfile(member)):
                yield f"charts/{member.name}" if is_subchart else member.name.partition("/")[2], file.read()


def _key_of_dependency(description: Json) -> str:
    dependencies = description.get("dependencies")
    for each in dependencies if isinstance(dependencies, list) else ():
        if dig(each, "name") == CHART:
            return str(each.get("alias") or CHART)
    return ""


def is_or_wraps_the_chart(folder: Path) -> bool:
    found = parse_values((folder / "Chart.yaml").read_bytes(), str(folder / "Chart.yaml"), last_key_wins=True)
    description = found[0].value if found and isinstance(found[0].value, dict) else {}
    return description.get("name") == CHART or bool(_key_of_dependency(description))


def chart_for(release: Release, params: Json, scratch: Path, around: Surroundings) -> Chart:
    where, own = release.document.where(), release.source
    named, version = str(params.get("ceph_chart") or "").strip(), str(params.get("ceph_chart_version") or "").strip()
    if version and not EXACT_VERSION.fullmatch(version):
        raise InvalidInput(f"ceph_chart_version: '{version}' must be one exact version, such as v1.18.2")
    if not named and own.obstacle:
        raise InvalidInput(f"{own.obstacle}; name the chart with ceph_chart, as a folder, a .tgz or as in {_EXAMPLE}")
    require("helm", f"{where}: rendering the chart {CHART}")
    source = ChartSource(named, version=own.version) if named else own
    local = Path(os.path.expanduser(source.chart))
    if not source.repository and "://" not in source.chart and os.path.exists(local):
        chart = Chart(local, source.chart)
    elif named.startswith((".", "/", "~")) or (named.endswith(".tgz") and "://" not in named):
        raise InvalidInput(f"ceph_chart: {local.absolute()} does not exist")
    else:
        chart = _pull(_pinned(source, version, where), scratch, where)
    if version and not _is_same(version, chart.version):
        raise InvalidInput(f"ceph_chart_version: it is {version}, but {chart.label} is {chart}")
    if EXACT_VERSION.fullmatch(own.version) and not _is_same(own.version, chart.version) and around.applies:
        around.warn(f"{where}: it names the version {own.version}, but the chart that is rendered is {chart}")
    return chart


def _is_same(version: str, other: str) -> bool:
    """Flux and registries add to a version, or respell, what follows its '+'."""
    return re.split("[+_]", version.removeprefix("v"))[0] == re.split("[+_]", other.removeprefix("v"))[0]


def _pinned(source: ChartSource, version: str, where: str) -> ChartSource:
    last_part = source.chart.rpartition("/")[2]
    _name, _colon, tag = last_part.partition(":")
    if "@sha256:" in last_part or EXACT_VERSION.fullmatch(tag) or urlsplit(source.chart).path.endswith(".tgz"):
        return replace(source, version="")
    version = version or source.version.removeprefix("=").strip()
    if not EXACT_VERSION.fullmatch(version):
        what = (
            f"the chart's version '{version}' is not one exact version"
            if version
            else "the chart's version is not given"
        )
        raise InvalidInput(
            f"{where}: {what}, and it is never guessed, since its defaults choose Ceph's release and the disks. "
            "Give -e ceph_chart_version=vX.Y.Z; helm list shows the one that is installed"
        )
    return replace(source, version=version)


def _pull(source: ChartSource, scratch: Path, where: str) -> Chart:
    address = source.repository or source.chart
    login = f"sign in with helm registry login, or run helm repo add and give -e ceph_chart=REPO/{CHART}"
    if re.match(r"\w+://[^/]*@", address):
        raise InvalidInput(f"{where}: a password in the chart's address would show in the list of processes; {login}")
    if "${" in address or (source.repository and not source.repository.startswith(("http://", "https://"))):
        raise InvalidInput(f"{where}: the chart cannot be fetched from '{address}'; name it with ceph_chart")
    options = [f"--destination={scratch}"]
    options += [f"--repo={source.repository}"] if source.repository else []
    options += [f"--version={source.version}"] if source.version else []
    options += ["--plain-http"] if source.is_plain_http else []
    label = " ".join(filter(None, (source.chart, source.version, source.repository and f"from {source.repository}")))
    try:
        run_tool(["helm", "pull", *options, "--", source.chart])
    except ToolFailed as error:
        way_on = f"The source's own credentials are not used; {login}" if source.has_credentials else ""
        way_on = way_on or "A copy on this machine can be named with ceph_chart"
        raise InvalidInput(f"{where}: helm could not fetch {label}: {error}. {way_on}") from None
    return Chart(next(scratch.iterdir()), source.chart)
