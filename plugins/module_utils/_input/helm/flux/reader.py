"""Reading Flux's HelmRelease into a release."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from ...._core.documents import Document
from ...._core.errors import Refusal
from ...._core.objects import Ref, dig
from ...context import FLUX_RELEASES, InputContext
from ...variables import Variables
from .. import fields
from ..release import Release
from ..values_reader import ValuesReader
from .post_renderers import post_renderers_of
from .references import CHART_TEMPLATE
from .source import SourceReader
from .values_from import ValuesFromReader

_FIELDS_IN_USE = ("values", "valuesFrom", "targetNamespace", "releaseName", "postRenderers", "commonMetadata")
_FIELDS = (
    *(*_FIELDS_IN_USE, "chart", "chartRef", "kubeConfig", "suspend"),
    # These say how Flux goes about it.
    *("interval", "timeout", "dependsOn", "install", "upgrade", "rollback", "uninstall", "test", "maxHistory"),
    *("storageNamespace", "serviceAccountName", "persistentClient", "driftDetection", "healthCheckExprs"),
    *("waitStrategy", "postRenderStrategy"),
)
_CHART_FIELDS = (
    *("chart", "version", "sourceRef", "interval", "reconcileStrategy", "verify"),
    *("valuesFile", "valuesFiles", "ignoreMissingValuesFiles"),
)

# A variable with no value matters only in these.
_PATHS_IN_USE = (("metadata", "name"), ("metadata", "namespace"), *(("spec", key) for key in _FIELDS_IN_USE))
_MAX_RELEASE_NAME = 53


class FluxReader:
    def __init__(
        self, as_written: Document, documents: Sequence[Document], variables: Variables, context: InputContext
    ) -> None:
        self._as_written = as_written
        self._documents = documents
        self._variables = variables
        self._context = context
        self._values_reader = ValuesReader(variables, context)
        self._document, unset = variables.put_into(as_written)
        in_use = [variable for variable in unset if variable.path[:2] in _PATHS_IN_USE]
        self._values_reader.refuse_unset(as_written, in_use)

    def release(self, needs_source: bool) -> Release:
        document = self._document
        context = self._context
        self._check_keys()
        own_namespace = fields.namespace(document, "metadata", "namespace")
        target_namespace = fields.namespace(document, "spec", "targetNamespace")
        namespace = target_namespace or own_namespace or fields.fallback_namespace(document, context)
        likely_namespaces = {own_namespace} if own_namespace else {namespace, "flux-system"}
        for likely in sorted(likely_namespaces):
            self._refuse_if_flux_installs_it(likely)
        if dig(document.body, "spec", "kubeConfig"):
            text = "is not used: Ceph goes to the cluster of this run's kubeconfig and context"
            context.warn(document.problem(("spec", "kubeConfig"), text))
        name = fields.text(document, "spec", "releaseName")

        chart = SourceReader(self._as_written, document, self._documents, self._variables, context, needs_source)
        values = ValuesFromReader(document, self._documents, self._values_reader)
        source = chart.source()
        files_in_chart = chart.files_in_chart()
        origins = values.origins()
        return Release(
            document,
            name=name or _default_release_name(target_namespace, document.text("metadata", "name")),
            namespace=namespace,
            source=source,
            reader=self._values_reader,
            values=[*files_in_chart, *origins],
            post_renderers=post_renderers_of(document),
            inputs=[*chart.inputs, *values.inputs],
        )

    def _check_keys(self) -> None:
        fields.check_envelope(self._document, self._context)
        fields.check_keys(self._document, ("spec",), _FIELDS, self._context)
        fields.check_keys(self._document, ("spec", "chart"), ("metadata", "spec"), self._context)
        fields.check_keys(self._document, CHART_TEMPLATE, _CHART_FIELDS, self._context)

    def _refuse_if_flux_installs_it(self, namespace: str) -> None:
        """Refuses a release that is in the cluster too and not suspended. A run that applies nothing only warns."""
        ref = Ref("HelmRelease", namespace, self._document.text("metadata", "name"))
        live = self._context.release_in_cluster(FLUX_RELEASES, ref)
        if not live or dig(live.body, "spec", "suspend"):
            return
        text = (
            f"{ref} is also in the cluster, where Flux goes on installing it. Set spec.suspend: true in Git, "
            f"or run: flux suspend helmrelease {ref.name} --namespace {namespace}. "
            "Do not delete it before that: Flux would uninstall the chart, and the Ceph cluster with it"
        )
        if self._context.applies:
            raise Refusal(f"{self._document.where()}: {text}")
        self._context.warn(text)


def _default_release_name(target_namespace: str, name: str) -> str:
    """The name that Flux gives a release. One that is too long for Helm is cut, and ends in a digest."""
    whole = f"{target_namespace}-{name}" if target_namespace else name
    if len(whole) <= _MAX_RELEASE_NAME:
        return whole
    return f"{whole[:40]}-{hashlib.sha256(whole.encode()).hexdigest()[:12]}"
