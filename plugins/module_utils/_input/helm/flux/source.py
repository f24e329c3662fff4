"""Following a HelmRelease to its chart, through a HelmRepository, an OCIRepository or a HelmChart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...._core.documents import Document
from ...._core.errors import InvalidInput
from ...._core.objects import FieldPath, Ref
from ...._kube.live import unless_forbidden
from ...context import FLUX_SOURCES, InputContext
from ...lookup import find_one
from ...variables import Variables
from .. import fields
from ..release import ChartSource, FileInChart, chart_name
from .references import CHART_REF, CHART_TEMPLATE, find_in_cluster, has_chart_ref, ref_at


class SourceReader:
    """Reads where the chart of one HelmRelease is. Call `source` first, and then `files_in_chart`.

    With ceph_chart, the source is not needed and only its version matters. So a source that cannot be had is no
    error yet, but an `obstacle` in the result.
    """

    def __init__(
        self,
        as_written: Document,
        release: Document,
        documents: Sequence[Document],
        variables: Variables,
        context: InputContext,
        is_needed: bool,
    ) -> None:
        self._release = release
        self._documents = documents
        self._variables = variables
        self._context = context
        self._is_needed = is_needed
        # Where the chart and its values files are named: in the release, or in a HelmChart.
        self._template_holder = as_written
        self._template_path = CHART_TEMPLATE
        # The sources among the manifests that it has followed.
        self.inputs: list[Document] = []

    def source(self) -> ChartSource:
        if has_chart_ref(self._release):
            return self._follow(self._release, CHART_REF, ChartSource())
        return self._from_template(self._release, CHART_TEMPLATE)

    def files_in_chart(self) -> list[FileInChart]:
        """The values files of the chart itself that are asked for, besides its values.yaml."""
        document = self._template_holder
        template = self._template_path
        paths: list[FieldPath] = []
        if document.text(*template, "valuesFile"):
            paths.append((*template, "valuesFile"))
        paths += fields.items(document, *template, "valuesFiles")
        is_optional = fields.flag(document, *template, "ignoreMissingValuesFiles")
        files = [FileInChart(fields.required_text(document, *path), document, path, is_optional) for path in paths]
        if files and chart_name(files[0].name) != "values.yaml":
            text = "Flux takes these in place of the chart's values.yaml, which helm cannot leave out; list that first"
            raise InvalidInput(document.problem(files[0].at, text))
        return files[1:]

    def _from_template(self, document: Document, path: FieldPath) -> ChartSource:
        """Reads the fields that name a chart, a version and a sourceRef."""
        self._template_holder = document
        self._template_path = path
        self._warn_of_verification(document, path)
        wanted = ChartSource(fields.text(document, *path, "chart"), version=fields.version(document, *path, "version"))
        return self._follow(document, (*path, "sourceRef"), wanted)

    def _follow(self, holder: Document, path: FieldPath, wanted: ChartSource) -> ChartSource:
        """Completes what is known of the chart with the source that this field names."""
        ref = ref_at(holder, path)
        if not (ref.kind and ref.name):
            return replace(wanted, obstacle=holder.problem(path, "must give the kind and name of the chart's source"))
        source = self._in_manifests(ref)
        # A HelmChart cannot name another one.
        is_helm_chart = ref.kind == "HelmChart" and holder is self._release
        if not is_helm_chart and ref.kind not in ("HelmRepository", "OCIRepository"):
            return ChartSource(obstacle=holder.problem(path, f"a chart in a {ref.kind} is not fetched"))
        source = source or self._in_cluster(ref)
        if not source:
            missing = self._context.why_missing(str(ref))
            return replace(wanted, obstacle=holder.problem(path, f"{missing}; add its file"))
        if is_helm_chart:
            return self._from_template(source, ("spec",))
        return self._from_repository(source, wanted)

    def _in_manifests(self, ref: Ref) -> Document | None:
        source = find_one(self._documents, FLUX_SOURCES, ref)
        if not source:
            return None
        self.inputs.append(source)
        return self._variables.put_into(source).document

    def _in_cluster(self, ref: Ref) -> Document | None:
        if self._is_needed:
            return find_in_cluster(FLUX_SOURCES, ref, self._release, self._context)
        if ref.kind == "HelmRepository":  # it names no version
            return None
        return unless_forbidden(lambda: find_in_cluster(FLUX_SOURCES, ref, self._release, self._context))

    def _from_repository(self, repository: Document, wanted: ChartSource) -> ChartSource:
        self._warn_of_verification(repository, ("spec",))
        url = fields.required_text(repository, "spec", "url").rstrip("/")
        spec = repository.body["spec"]
        wanted = replace(
            wanted,
            is_plain_http=fields.flag(repository, "spec", "insecure"),
            has_credentials=any(spec.get(key) for key in ("secretRef", "certSecretRef", "serviceAccountName")),
        )
        if repository.text("kind") != "HelmRepository":
            return _from_oci_repository(repository, url, wanted)
        if url.startswith("oci://"):
            return replace(wanted, chart=f"{url}/{wanted.chart}")
        return replace(wanted, repository=url)

    def _warn_of_verification(self, document: Document, path: FieldPath) -> None:
        if fields.mapping(document, *path, "verify") and self._context.applies:
            self._context.warn(document.problem((*path, "verify"), "the chart's signature is not checked here"))


def _from_oci_repository(repository: Document, url: str, wanted: ChartSource) -> ChartSource:
    if not url.startswith("oci://"):
        raise InvalidInput(repository.problem(("spec", "url"), "must start with oci://"))
    # As in Flux, a digest wins over a range of versions, and that over a tag.
    if digest := fields.text(repository, "spec", "ref", "digest"):
        return replace(wanted, chart=f"{url}@{digest}")
    version = fields.version(repository, "spec", "ref", "semver") or fields.version(repository, "spec", "ref", "tag")
    tag, _at, digest = version.partition("@")
    return replace(wanted, chart=f"{url}@{digest}" if digest else url, version=tag)
