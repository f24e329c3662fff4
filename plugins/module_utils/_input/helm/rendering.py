"""From one release to the manifests that Helm would install."""

from __future__ import annotations

import json
import posixpath
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..._core.documents import Document, parse_documents, parse_values, texts_in, unpack
from ..._core.errors import InvalidInput
from ..._core.objects import FieldPath, Json, dig, merged
from ..._core.private_files import private_folder
from ..._core.tools import ToolFailed, require, run_tool
from ..._core.yaml_writer import as_yaml
from ..surroundings import Surroundings
from . import defaults
from .chart import Chart, chart_for
from .release import CHART, VITAL_KEYS, FileInChart, Release, has_cluster_spec
from .rendered import Rendered, Rendering
from .values import Origin, Values

_RIGHTS = ("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "PodSecurityPolicy")
_ROUTES = ("Ingress", "HTTPRoute")
_OF_THE_CLUSTER = ("StorageClass", "VolumeSnapshotClass", "SecurityContextConstraints", "Namespace", *_RIGHTS[2:])
_TEMPLATE_COMMENT = re.compile(rb"^# Source: (.*)$", re.MULTILINE)


def render(release: Release, params: Json, around: Surroundings) -> list[Document]:
    with tempfile.TemporaryDirectory(prefix="daytwo-") as scratch:
        chart = chart_for(release, params, Path(scratch), around)
        for_helm, for_rook = _values(release, chart, around)
        rendering = Rendering(release, chart, for_rook)
        defaults.refuse_wrong_shapes(rendering)
        notes = [*defaults.unknown_keys(rendering), *defaults.overridden(rendering)]
        try:
            output = chart.template(release, for_helm, around)
        except ToolFailed as error:
            raise InvalidInput(_why_helm_failed(str(error), rendering)) from None
    printed = list(_without_operators_rights(output, rendering, notes))
    if not any(each.get("kind") == "CephCluster" for each in printed):
        raise InvalidInput(f"{release.document.where()}: the chart {chart} makes no CephCluster; is it {CHART}?")
    bodies = printed
    for at, kustomization in release.post_renderers:
        bodies = _post_rendered(bodies, kustomization, release, at)
    by_name = {_identity(body): body for body in printed}
    documents: list[Document] = [
        Rendered(
            _placed(body, release),
            release.document.source,
            rendering=rendering,
            printed=by_name.get(_identity(body), {}),
        )
        for body in bodies
    ]
    documents = [each for each in documents if not _is_unfinished_route(each, release, notes)]
    if around.applies:
        for text in (*defaults.defaults_that_matter(rendering, documents), *notes):
            around.warn(text)
    return documents


def _why_helm_failed(reason: str, rendering: Rendering) -> str:
    chart = rendering.chart
    # In $filesystem.storageClass.enabled, the first word stands for an item of cephFileSystems.
    if missing := re.search(r"at <\$?(\w*)\.((\w+)[^>]*)>: nil pointer", reason):
        for key, items in rendering.values.merged.items():
            for index, item in enumerate(items if isinstance(items, list) else ()):
                if missing[1].lower() in key.lower() and dig(item, missing[3]) is None:
                    text = f"the chart needs {missing[2]}; an item of a list inherits none of the chart's defaults"
                    return rendering.problem((key, index), text)
    way_on = f". Run: helm dependency build {chart.label}" if "missing in charts/ directory" in reason else ""
    return f"{rendering.release.document.where()}: helm template failed on the chart {chart}: {reason}{way_on}"


def _identity(body: Json) -> str:
    return json.dumps([body.get("kind"), dig(body, "metadata", "name")])


def _values(release: Release, chart: Chart, around: Surroundings) -> tuple[Json, Values]:
    """What helm is given, and what of it reaches Rook's chart."""
    origins: list[Origin] = []
    for each in release.values:
        origins += _file_in_chart(each, release, chart) if isinstance(each, FileInChart) else [each]
    values = Values(origins)
    if key := chart.wrapped_under:
        # A wrapper's own values are the user's too.
        own = release.reader.text(chart.files.get("values.yaml", b""), f"{chart.label}/values.yaml")
        values = Values([*own, *origins])
        for stray in VITAL_KEYS:
            if (origin := values.origin_of((stray,))) and not values.gives((key, stray)):
                text = f"{chart.label} wraps Rook's chart, which sees only what is under the key {key}; move this there"
                raise InvalidInput(origin.problem((stray,), text))
        return values.merged, values.under(key)
    if release.may_be_wrapped and (key := _wrappers_key(values.merged, chart)):
        others = ", ".join(each for each in values.merged if each not in (key, "global"))
        if around.applies:
            around.warn(
                f"{release.document.where()}: these are the values of a chart that wraps Rook's, so only those under "
                f"{key} are used{f', not {others}' if others else ''}. "
                "For the wrapper's own templates, give it as ceph_chart"
            )
        values = values.under(key)
    return values.merged, values


def _wrappers_key(values: Json, chart: Chart) -> str:
    """The dependency's name, or its alias."""
    if "cephClusterSpec" in values:
        return ""
    if CHART in values:
        return CHART
    nested = [key for key, inner in values.items() if key not in chart.keys and has_cluster_spec(inner)]
    return nested[0] if len(nested) == 1 else ""


def _file_in_chart(file: FileInChart, release: Release, chart: Chart) -> list[Origin]:
    name = posixpath.normpath(file.name).rpartition(f"{CHART}/")[2]
    if name == "values.yaml" and file is release.values[0]:
        return []
    if name in chart.files:
        return list(release.reader.text(chart.files[name], f"{chart.label}/{name}"))
    if file.is_optional:
        return []
    text = f"the chart {chart} has no file {name}; a file of your own goes in ceph_chart_values, in place of this entry"
    raise InvalidInput(file.named_in.problem(file.at, text))


def _without_operators_rights(output: bytes, rendering: Rendering, notes: list[str]) -> Iterator[Json]:
    """In a namespace of its own, the chart gives rights to Rook's operator and to its programs, none of which run."""
    where, left_out = rendering.release.document.where(), 0
    _start, *parts = _TEMPLATE_COMMENT.split(output)
    for template, text in zip(map(bytes.decode, parts[::2]), parts[1::2], strict=True):
        source = f"{where}: what the chart printed for {template}"
        for value, _lines in parse_values(text, source, last_key_wins=True):
            for document in unpack(value, source):
                if document.text("kind") in _RIGHTS and f"{CHART}/templates/rbac." in template:
                    left_out += 1
                else:
                    yield document.body
    if left_out:
        notes.append(
            f"{where}: the chart's {left_out} roles and bindings are left out, since only Rook's operator needs them"
        )


def _post_rendered(bodies: list[Json], kustomization: Json, release: Release, at: FieldPath) -> list[Json]:
    require("kubectl", release.document.problem(at, "applying this"))
    with private_folder() as folder:
        Path(folder, "chart.yaml").write_text("---\n".join(map(as_yaml, bodies)), encoding="utf-8")
        Path(folder, "kustomization.yaml").write_text(
            as_yaml({"resources": ["chart.yaml"], **kustomization}), encoding="utf-8"
        )
        try:
            output = run_tool(["kubectl", "kustomize", folder])
        except ToolFailed as error:
            raise InvalidInput(release.document.problem(at, f"kubectl kustomize failed: {error}")) from None
    return [each.body for each in parse_documents(output, release.document.where(at))]


def _placed(body: Json, release: Release) -> Json:
    """Helm installs an object that names no namespace in the release's."""
    if body.get("kind") in _OF_THE_CLUSTER or dig(body, "metadata", "namespace"):
        return body
    return merged(body, {"metadata": {"namespace": release.namespace}})


def _is_unfinished_route(document: Document, release: Release, notes: list[str]) -> bool:
    """Ceph does not need it, so a host name that is still a variable stops nothing else."""
    if document.text("kind") not in _ROUTES or not release.reader.around.applies:
        return False
    texts = [f"{path[-1]} {text}" for path, text in texts_in(document.body)]
    names = sorted(
        {each.name for each in release.reader.unset_in_routes if any(each.written in text for text in texts)}
    )
    if names:
        what = f"the {document.text('kind')} {document.text('metadata', 'name')}"
        variables = ", ".join(f"${{{name}}}" for name in names)
        notes.append(
            f"{document.where()}: {what} is left out, since {variables} has no value; give it in flux_variables"
        )
    return bool(names)
