"""From one release to the manifests that Helm would install."""

from __future__ import annotations

import json
import posixpath
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..._core.documents import Document, parse_documents, parse_values, texts_in, unpack
from ..._core.errors import InvalidInput
from ..._core.objects import Json, dig, merged
from ..._core.private_files import private_folder
from ..._core.tools import ToolFailed, require, run_tool
from ..._core.yaml.writer import as_yaml
from ..context import InputContext
from . import defaults
from .chart import Chart
from .fetching import chart_for
from .release import CHART, VITAL_KEYS, FileInChart, PostRenderer, Release, has_cluster_spec
from .tracing import RenderedDocument, Rendering
from .values import Layer, Origin, Values

_CLUSTER_WIDE_RIGHTS = ("ClusterRole", "ClusterRoleBinding", "PodSecurityPolicy")
_RIGHTS = ("Role", "RoleBinding", *_CLUSTER_WIDE_RIGHTS)
_CLUSTER_WIDE = (
    "StorageClass",
    "VolumeSnapshotClass",
    "SecurityContextConstraints",
    "Namespace",
    *_CLUSTER_WIDE_RIGHTS,
)
_ROUTES = ("Ingress", "HTTPRoute")
# Helm prints this before what each template makes.
_TEMPLATE_COMMENT = re.compile(rb"^# Source: (.*)$", re.MULTILINE)
# As in `at <$filesystem.storageClass.enabled>: nil pointer`, where $filesystem is an item of cephFileSystems.
_MISSING_VALUE = re.compile(r"at <\$?(?P<item>\w*)\.(?P<path>(?P<first_key>\w+)[^>]*)>: nil pointer")


class _ChartValues(NamedTuple):
    for_helm: Json
    # What of them reaches Rook's chart, which may be inside a wrapper.
    for_rook: Values


def render(release: Release, params: Json, context: InputContext) -> list[Document]:
    """Renders the chart for one release, and warns of what its values leave to the defaults."""
    with tempfile.TemporaryDirectory(prefix="daytwo-") as scratch:
        chart = chart_for(release, params, Path(scratch), context)
        values = _values(release, chart, context)
        rendering = Rendering(release, chart, values.for_rook)
        defaults.refuse_wrong_types(rendering)
        warnings = [*defaults.unknown_keys(rendering), *defaults.overridden(rendering)]
        try:
            output = chart.template(release, values.for_helm, context)
        except ToolFailed as error:
            raise InvalidInput(_why_helm_failed(str(error), rendering)) from None
    printed = _without_operators_rights(output, release, warnings)
    if not any(body.get("kind") == "CephCluster" for body in printed):
        raise InvalidInput(f"{release.document.where()}: the chart {chart} makes no CephCluster; is it {CHART}?")

    documents = []
    for document in _as_installed(printed, rendering):
        if warning := _why_route_is_left_out(document, release):
            warnings.append(warning)
        else:
            documents.append(document)
    if context.applies:
        for text in (*defaults.defaults_that_matter(rendering, documents), *warnings):
            context.warn(text)
    return documents


def _values(release: Release, chart: Chart, context: InputContext) -> _ChartValues:
    origins: list[Origin] = []
    for origin in release.values:
        if isinstance(origin, FileInChart):
            origins += _read_file_in_chart(origin, release, chart)
        else:
            origins.append(origin)
    if chart.wrapped_under:
        return _values_for_wrapper(origins, release, chart)
    values = Values(origins)
    key = _wrappers_key(values.merged, chart) if release.may_be_wrapped else ""
    if key:
        if context.applies:
            context.warn(_warning_of_wrappers_values(values.merged, key, release))
        values = values.under(key)
    return _ChartValues(for_helm=values.merged, for_rook=values)


def _values_for_wrapper(origins: list[Origin], release: Release, wrapper: Chart) -> _ChartValues:
    key = wrapper.wrapped_under
    # A wrapper's own values are the user's too.
    own = release.reader.read_yaml(wrapper.files.get("values.yaml", b""), f"{wrapper.label}/values.yaml")
    values = Values([*own, *origins])
    for vital in VITAL_KEYS:
        origin_at_top = values.origin_of((vital,))
        if origin_at_top and not values.gives((key, vital)):
            text = f"{wrapper.label} wraps Rook's chart, which sees only what is under the key {key}; move this there"
            raise InvalidInput(origin_at_top.problem((vital,), text))
    return _ChartValues(for_helm=values.merged, for_rook=values.under(key))


def _wrappers_key(values: Json, chart: Chart) -> str:
    """If these are the values of a wrapper, the key that holds those for Rook's chart: its name, or an alias."""
    if "cephClusterSpec" in values:
        return ""
    if CHART in values:
        return CHART
    aliases = [key for key, inner in values.items() if key not in chart.keys and has_cluster_spec(inner)]
    return aliases[0] if len(aliases) == 1 else ""


def _warning_of_wrappers_values(values: Json, key: str, release: Release) -> str:
    unused = ", ".join(other for other in values if other not in (key, "global"))
    but_not = f", not {unused}" if unused else ""
    return (
        f"{release.document.where()}: these are the values of a chart that wraps Rook's, so only those under "
        f"{key} are used{but_not}. For the wrapper's own templates, give it as ceph_chart"
    )


def _read_file_in_chart(file: FileInChart, release: Release, chart: Chart) -> list[Layer]:
    name = posixpath.normpath(file.name).rpartition(f"{CHART}/")[2]
    if name == "values.yaml" and file is release.values[0]:  # helm starts from that one anyway
        return []
    if name in chart.files:
        return release.reader.read_yaml(chart.files[name], f"{chart.label}/{name}")
    if file.is_optional:
        return []
    text = f"the chart {chart} has no file {name}; a file of your own goes in ceph_chart_values, in place of this entry"
    raise InvalidInput(file.named_in.problem(file.at, text))


def _why_helm_failed(reason: str, rendering: Rendering) -> str:
    if problem := _incomplete_item(reason, rendering):
        return problem
    chart = rendering.chart
    message = f"{rendering.release.document.where()}: helm template failed on the chart {chart}: {reason}"
    if "missing in charts/ directory" in reason:
        message += f". Run: helm dependency build {chart.label}"
    return message


def _incomplete_item(reason: str, rendering: Rendering) -> str:
    """If helm failed on a value that an item of a list lacks, the message that points at that item."""
    missing = _MISSING_VALUE.search(reason)
    if not missing:
        return ""
    for key, items in rendering.values.merged.items():
        if not isinstance(items, list) or missing["item"].lower() not in key.lower():
            continue
        for index, item in enumerate(items):
            if dig(item, missing["first_key"]) is None:
                text = f"the chart needs {missing['path']}; an item of a list inherits none of the chart's defaults"
                return rendering.problem((key, index), text)
    return ""


def _without_operators_rights(output: bytes, release: Release, warnings: list[str]) -> list[Json]:
    """Parses what helm printed, and leaves out the rights for Rook's operator and its programs, none of which run.

    The chart prints those when the cluster has a namespace of its own.
    """
    where = release.document.where()
    bodies = []
    left_out = 0
    for template, document in _documents_by_template(output, where):
        if document.text("kind") in _RIGHTS and f"{CHART}/templates/rbac." in template:
            left_out += 1
        else:
            bodies.append(document.body)
    if left_out:
        warnings.append(
            f"{where}: the chart's {left_out} roles and bindings are left out, since only Rook's operator needs them"
        )
    return bodies


def _documents_by_template(output: bytes, where: str) -> Iterator[tuple[str, Document]]:
    _before_the_first, *names_and_texts = _TEMPLATE_COMMENT.split(output)
    for name, text in zip(names_and_texts[::2], names_and_texts[1::2], strict=True):
        template = name.decode()
        source = f"{where}: what the chart printed for {template}"
        for parsed in parse_values(text, source, last_key_wins=True):
            for document in unpack(parsed.value, source):
                yield template, document


def _as_installed(printed: list[Json], rendering: Rendering) -> list[Document]:
    """The printed objects as Helm would install them: after the post-renderers, and with their namespace."""
    release = rendering.release
    bodies = printed
    for post_renderer in release.post_renderers:
        bodies = _post_rendered(bodies, post_renderer, release)
    printed_by_name = {_kind_and_name(body): body for body in printed}
    return [
        RenderedDocument(
            _with_namespace(body, release.namespace),
            release.document.source,
            rendering=rendering,
            printed=printed_by_name.get(_kind_and_name(body), {}),
        )
        for body in bodies
    ]


def _kind_and_name(body: Json) -> str:
    """Both as one text, which can be a key even if they are of the wrong type."""
    return json.dumps([body.get("kind"), dig(body, "metadata", "name")])


def _post_rendered(bodies: list[Json], post_renderer: PostRenderer, release: Release) -> list[Json]:
    at = post_renderer.at
    require("kubectl", release.document.problem(at, "applying this"))
    kustomization = {"resources": ["chart.yaml"], **post_renderer.kustomization}
    with private_folder() as folder:
        Path(folder, "chart.yaml").write_text("---\n".join(map(as_yaml, bodies)), encoding="utf-8")
        Path(folder, "kustomization.yaml").write_text(as_yaml(kustomization), encoding="utf-8")
        try:
            output = run_tool(["kubectl", "kustomize", folder])
        except ToolFailed as error:
            raise InvalidInput(release.document.problem(at, f"kubectl kustomize failed: {error}")) from None
    return [document.body for document in parse_documents(output, release.document.where(at))]


def _with_namespace(body: Json, namespace: str) -> Json:
    if body.get("kind") in _CLUSTER_WIDE or dig(body, "metadata", "namespace"):
        return body
    return merged(body, {"metadata": {"namespace": namespace}})


def _why_route_is_left_out(document: Document, release: Release) -> str:
    """The warning for an Ingress or a route that still holds a variable. Ceph does not need it, so the rest goes on."""
    if document.text("kind") not in _ROUTES or not release.reader.context.applies:
        return ""
    keys_and_texts = [f"{path[-1]} {text}" for path, text in texts_in(document.body)]
    names = set()
    for variable in release.reader.unset_in_routes:
        if any(variable.written in text for text in keys_and_texts):
            names.add(variable.name)
    if not names:
        return ""
    what = f"the {document.text('kind')} {document.text('metadata', 'name')}"
    variables = ", ".join(f"${{{name}}}" for name in sorted(names))
    return f"{document.where()}: {what} is left out, since {variables} has no value; give it in flux_variables"
