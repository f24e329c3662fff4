"""Getting the chart, from this machine or with helm pull, at a version that the user has named."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from ..._core.errors import InvalidInput
from ..._core.objects import Json
from ..._core.tools import ToolFailed, require, run_tool
from ..context import InputContext
from .chart import Chart
from .release import CHART, EXACT_VERSION, ChartSource, Release

_EXAMPLE = f"-e ceph_chart=rook-release/{CHART} -e ceph_chart_version=vX.Y.Z"
_HOW_TO_SIGN_IN = f"sign in with helm registry login, or run helm repo add and give -e ceph_chart=REPO/{CHART}"
# As in https://user:password@host.
_ADDRESS_WITH_A_LOGIN = re.compile(r"\w+://[^/]*@")


def chart_for(release: Release, params: Json, scratch: Path, context: InputContext) -> Chart:
    """Gets the chart to render. ceph_chart and ceph_chart_version win over what the release says."""
    where = release.document.where()
    given_chart = str(params.get("ceph_chart") or "").strip()
    given_version = str(params.get("ceph_chart_version") or "").strip()
    if given_version and not EXACT_VERSION.fullmatch(given_version):
        raise InvalidInput(f"ceph_chart_version: '{given_version}' must be one exact version, such as v1.18.2")
    if not given_chart and release.source.obstacle:
        raise InvalidInput(
            f"{release.source.obstacle}; name the chart with ceph_chart, as a folder, a .tgz or as in {_EXAMPLE}"
        )
    require("helm", f"{where}: rendering the chart {CHART}")

    source = ChartSource(given_chart, version=release.source.version) if given_chart else release.source
    local_path = Path(os.path.expanduser(source.chart))
    if not source.repository and "://" not in source.chart and os.path.exists(local_path):
        chart = Chart(local_path, source.chart)
    elif _looks_like_a_path(given_chart):
        raise InvalidInput(f"ceph_chart: {local_path.absolute()} does not exist")
    else:
        chart = _pull(_pinned(source, given_version, where), scratch, where)
    _check_version(chart, given_version, release, context)
    return chart


def _looks_like_a_path(chart: str) -> bool:
    return chart.startswith((".", "/", "~")) or (chart.endswith(".tgz") and "://" not in chart)


def _check_version(chart: Chart, given_version: str, release: Release, context: InputContext) -> None:
    """Refuses a chart of another version than ceph_chart_version, and warns of another than the release's."""
    if given_version and not _is_same_version(given_version, chart.version):
        raise InvalidInput(f"ceph_chart_version: it is {given_version}, but {chart.label} is {chart}")
    named = release.source.version
    if EXACT_VERSION.fullmatch(named) and not _is_same_version(named, chart.version) and context.applies:
        where = release.document.where()
        context.warn(f"{where}: it names the version {named}, but the chart that is rendered is {chart}")


def _is_same_version(version: str, other: str) -> bool:
    return _without_build(version) == _without_build(other)


def _without_build(version: str) -> str:
    """A version without its 'v' and what follows its '+', which Flux and registries add to or respell."""
    return re.split("[+_]", version.removeprefix("v"))[0]


def _pinned(source: ChartSource, given_version: str, where: str) -> ChartSource:
    """The source with one exact version. It raises if neither the user nor the release names one."""
    if _address_is_pinned(source.chart):
        return replace(source, version="")
    version = given_version or source.version.removeprefix("=").strip()
    if EXACT_VERSION.fullmatch(version):
        return replace(source, version=version)
    what = (
        f"the chart's version '{version}' is not one exact version" if version else "the chart's version is not given"
    )
    raise InvalidInput(
        f"{where}: {what}, and it is never guessed, since its defaults choose Ceph's release and the disks. "
        "Give -e ceph_chart_version=vX.Y.Z; helm list shows the one that is installed"
    )


def _address_is_pinned(address: str) -> bool:
    """Whether the address itself names one version: by a digest, by a tag, or as an archive."""
    last_part = address.rpartition("/")[2]
    tag = last_part.partition(":")[2]
    return "@sha256:" in last_part or bool(EXACT_VERSION.fullmatch(tag)) or urlsplit(address).path.endswith(".tgz")


def _pull(source: ChartSource, scratch: Path, where: str) -> Chart:
    _refuse_unusable_address(source, where)
    command = ["helm", "pull", f"--destination={scratch}"]
    if source.repository:
        command.append(f"--repo={source.repository}")
    if source.version:
        command.append(f"--version={source.version}")
    if source.is_plain_http:
        command.append("--plain-http")
    try:
        run_tool([*command, "--", source.chart])
    except ToolFailed as error:
        if source.has_credentials:
            advice = f"The source's own credentials are not used; {_HOW_TO_SIGN_IN}"
        else:
            advice = "A copy on this machine can be named with ceph_chart"
        raise InvalidInput(f"{where}: helm could not fetch {_described(source)}: {error}. {advice}") from None
    return Chart(next(scratch.iterdir()), source.chart)


def _refuse_unusable_address(source: ChartSource, where: str) -> None:
    address = source.repository or source.chart
    if _ADDRESS_WITH_A_LOGIN.match(address):
        raise InvalidInput(
            f"{where}: a password in the chart's address would show in the list of processes; {_HOW_TO_SIGN_IN}"
        )
    has_unknown_scheme = source.repository and not source.repository.startswith(("http://", "https://"))
    if "${" in address or has_unknown_scheme:
        raise InvalidInput(f"{where}: the chart cannot be fetched from '{address}'; name it with ceph_chart")


def _described(source: ChartSource) -> str:
    words = [source.chart, source.version]
    if source.repository:
        words.append(f"from {source.repository}")
    return " ".join(word for word in words if word)
