"""Reading Argo CD's Application, with one source or several, into releases."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...._core.documents import Document, value_at
from ...._core.errors import InvalidInput, Refusal
from ...._core.objects import FieldPath, Ref, dig
from ...context import ARGO, InputContext
from ...variables import UnsetVariable, Variables
from .. import fields
from ..release import CHART, ChartSource, Release, chart_name
from ..set_notation import parse_setting
from ..values import Layer, Origin, Setting
from ..values_reader import ValuesReader
from .detection import all_sources, chart_in_checkout, our_sources
from .value_files import read_value_files

_FIELDS = (
    *("source", "sources", "destination", "project", "syncPolicy", "ignoreDifferences", "info"),
    *("revisionHistoryLimit", "sourceHydrator"),
)
_SOURCE_FIELDS = (
    *("repoURL", "chart", "path", "targetRevision", "helm", "ref", "name"),
    *("kustomize", "directory", "plugin"),
)
_HELM_FIELDS = (
    *("values", "valuesObject", "valueFiles", "parameters", "fileParameters", "ignoreMissingValueFiles", "releaseName"),
    *("namespace", "passCredentials", "skipCrds", "skipTests", "skipSchemaValidation", "version"),
    *("kubeVersion", "apiVersions"),
)
_UNSUPPORTED_IN_A_SOURCE = (("helm", "fileParameters"), ("plugin",), ("kustomize",))
_THIS_CLUSTER = ("", "https://kubernetes.default.svc", "in-cluster")


class ArgoReader:
    """Reads one Application. A `source` is the field of one of its sources."""

    def __init__(self, as_written: Document, variables: Variables, context: InputContext) -> None:
        self._as_written = as_written
        self._context = context
        self._values_reader = ValuesReader(variables, context)
        self._document, unset = variables.put_into(as_written)
        self._values_reader.refuse_unset(as_written, [variable for variable in unset if _matters_now(variable)])

    def releases(self, option_values: list[Origin]) -> list[Release]:
        """One release for each source with Rook's chart. It empties `option_values` if they replace a values file."""
        fields.check_envelope(self._document, self._context)
        fields.check_keys(self._document, ("spec",), _FIELDS, self._context)
        self._refuse_if_argo_syncs_it()
        self._warn_of_another_cluster()
        ours = our_sources(self._as_written)
        self._warn_of_other_sources(ours)
        return [self._release(source, option_values) for source in ours]

    def _refuse_if_argo_syncs_it(self) -> None:
        """Refuses an Application that Argo CD syncs by itself, and warns of one that is merely in the cluster."""
        namespace = self._document.text("metadata", "namespace") or "argocd"
        ref = Ref("Application", namespace, self._as_written.text("metadata", "name"))
        live = self._context.release_in_cluster(ARGO, ref)
        if not live:
            return
        automated = dig(live.body, "spec", "syncPolicy", "automated")
        is_automated = automated is not None and dig(automated, "enabled") is not False
        advice = "Delete it only without its finalizer (argocd app delete --cascade=false), or Ceph is deleted with it"
        if is_automated and self._context.applies:
            text = f"{ref} is also in the cluster, where Argo CD goes on syncing it; remove its syncPolicy.automated"
            raise Refusal(f"{self._document.where()}: {text}. {advice}")
        self._context.warn(f"{ref} is also in the cluster; Argo CD must not sync it any more. {advice}")

    def _warn_of_another_cluster(self) -> None:
        for key in ("server", "name"):
            at = ("spec", "destination", key)
            cluster = self._document.text(*at).removesuffix(":443").rstrip("/")
            if cluster not in _THIS_CLUSTER:
                text = "is not used: Ceph goes to the cluster of this run's kubeconfig and context"
                self._context.warn(self._document.problem(at, text))

    def _warn_of_other_sources(self, ours: list[FieldPath]) -> None:
        document = self._document
        for source in all_sources(document):
            what = document.text(*source, "chart") or document.text(*source, "path")
            if what and source not in ours:
                text = f"{what} is not applied, since the Application is not passed on; add what you need to manifests"
                self._context.warn(document.problem(source, text))

    def _release(self, source: FieldPath, option_values: list[Origin]) -> Release:
        document = self._document
        helm = (*source, "helm")
        self._check_source(source)
        namespace = fields.namespace(document, *helm, "namespace")
        namespace = namespace or fields.namespace(document, "spec", "destination", "namespace")
        return Release(
            document,
            name=fields.text(document, *helm, "releaseName") or document.text("metadata", "name"),
            namespace=namespace or fields.fallback_namespace(document, self._context),
            source=self._chart_source(source),
            reader=self._values_reader,
            values=[
                *read_value_files(document, source, self._values_reader, option_values),
                *self._inline_values(helm),
                *(self._parameter(at) for at in fields.items(document, *helm, "parameters")),
            ],
            may_be_wrapped=chart_name(document.text(*source, "chart")) != CHART,
        )

    def _check_source(self, source: FieldPath) -> None:
        document = self._document
        fields.check_keys(document, source, _SOURCE_FIELDS, self._context)
        fields.check_keys(document, (*source, "helm"), _HELM_FIELDS, self._context)
        for keys in _UNSUPPORTED_IN_A_SOURCE:
            if dig(value_at(document.body, source), *keys):
                text = "is not supported; put what it gives in helm.valuesObject"
                raise InvalidInput(document.problem((*source, *keys), text))

    def _chart_source(self, source: FieldPath) -> ChartSource:
        document = self._document
        url = fields.text(document, *source, "repoURL").rstrip("/")
        chart = fields.text(document, *source, "chart")
        version = fields.version(document, *source, "targetRevision")
        if chart and url.startswith(("http://", "https://")):
            return ChartSource(chart, url, version)
        if chart or url.startswith("oci://"):
            return _in_registry(url, chart, version)
        if folder := chart_in_checkout(document, source):
            return ChartSource(str(folder))
        return ChartSource(obstacle=document.problem((*source, "path"), "a chart in a Git repository is not fetched"))

    def _inline_values(self, helm: FieldPath) -> Sequence[Origin]:
        """The values of `valuesObject`, or else those in the text of `values`."""
        at_text = (*helm, "values")
        text = fields.text(self._as_written, *at_text)
        if not fields.mapping(self._document, *helm, "valuesObject"):
            return self._values_reader.read_embedded(text, self._as_written, at_text)
        if text:
            self._context.warn(self._document.problem(at_text, "as in Argo CD, it is not used beside valuesObject"))
        return [Layer(self._document, (*helm, "valuesObject"))]

    def _parameter(self, at: FieldPath) -> Setting:
        document = self._document
        name = fields.required_text(document, *at, "name")
        value = value_at(document.body, (*at, "value"))
        text = json.dumps(value) if isinstance(value, int | float) else fields.text(document, *at, "value")
        if "$ARGOCD_" in text:
            raise InvalidInput(document.problem((*at, "value"), "only Argo CD knows this variable; write it out"))
        is_text = fields.flag(document, *at, "forceString")
        return parse_setting(name, text, is_text, document, (*at, "name"))


def _matters_now(variable: UnsetVariable) -> bool:
    # Values in a block of text are substituted once they are parsed, where each has its own line.
    if variable.path[-1] == "values":
        return False
    return "helm" in variable.path or "destination" in variable.path


def _in_registry(url: str, chart: str, version: str) -> ChartSource:
    # A registry is written without its scheme. With the scheme, the address may be the chart's own.
    is_the_charts_address = url.startswith("oci://") and chart_name(url) == (chart or CHART)
    address = url if is_the_charts_address else f"{url}/{chart}"
    address = "oci://" + address.removeprefix("oci://").rstrip("/")
    if version.startswith("sha256:"):
        return ChartSource(f"{address}@{version}")
    return ChartSource(address, version=version)
