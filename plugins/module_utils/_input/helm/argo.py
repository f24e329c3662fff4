"""Argo CD's Application, with one source or several."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Sequence
from pathlib import Path

from ..._core.checkout import find_near
from ..._core.documents import Document, value_at
from ..._core.errors import InvalidInput, Refusal
from ..._core.objects import FieldPath, Ref, dig
from ..surroundings import ARGO, Surroundings
from ..variables import Variables
from . import fields
from .chart import is_or_wraps_the_chart
from .release import (
    CHART,
    OPERATOR_CHART,
    ChartSource,
    FileInChart,
    Release,
    chart_name,
    has_cluster_spec,
    text_has_cluster_spec,
)
from .values import Layer, Origin, ValuesReader, setting

_FIELDS = (
    *("source", "sources", "destination", "project", "syncPolicy", "ignoreDifferences", "info"),
    *("revisionHistoryLimit", "sourceHydrator"),
)
_SOURCE_FIELDS = (
    "repoURL",
    "chart",
    "path",
    "targetRevision",
    "helm",
    "ref",
    "name",
    "kustomize",
    "directory",
    "plugin",
)
_HELM_FIELDS = (
    *("values", "valuesObject", "valueFiles", "parameters", "fileParameters", "ignoreMissingValueFiles", "releaseName"),
    *("namespace", "passCredentials", "skipCrds", "skipTests", "skipSchemaValidation", "version"),
    *("kubeVersion", "apiVersions"),
)
_THIS_CLUSTER = ("", "https://kubernetes.default.svc", "in-cluster")


def _sources(document: Document) -> list[FieldPath]:
    """Where both are given, Argo CD ignores `source`."""
    several = dig(document.body, "spec", "sources")
    if several and isinstance(several, list):
        return [("spec", "sources", index) for index in range(len(several))]
    return [("spec", "source")]


def our_sources(document: Document) -> list[FieldPath]:
    if not document.is_a("Application", ARGO):
        return []
    return [path for path in _sources(document) if _is_ours(document, path)]


def _is_ours(document: Document, path: FieldPath) -> bool:
    folder, helm = document.text(*path, "path"), value_at(document.body, (*path, "helm"))
    url = document.text(*path, "repoURL")
    chart = chart_name(document.text(*path, "chart") or (url if url.startswith("oci://") else ""))
    if chart in (CHART, OPERATOR_CHART):
        return chart == CHART
    if folder and (here := find_near(document.file, folder)) and (here / "Chart.yaml").is_file():
        return is_or_wraps_the_chart(here)
    if folder.rstrip("/").endswith(f"charts/{CHART}") or (chart_name(folder) == CHART and isinstance(helm, dict)):
        return True
    return has_cluster_spec(dig(helm, "valuesObject")) or text_has_cluster_spec(document.text(*path, "helm", "values"))


class ArgoReader:
    def __init__(self, given: Document, variables: Variables, around: Surroundings) -> None:
        self._given = given
        self._around = around
        self._values = ValuesReader(variables, around)
        self._document, unset = variables.put_into(given)
        # Values in a block of text are substituted once they are parsed, where each has its own line.
        in_use = [
            each for each in unset if {"helm", "destination"}.intersection(each.path) and each.path[-1] != "values"
        ]
        self._values.check(given, in_use)

    def releases(self, stand_ins: list[Origin]) -> list[Release]:
        """Takes from `stand_ins` if a values file is not here."""
        document, around = self._document, self._around
        fields.check_envelope(document, around)
        fields.check_keys(document, ("spec",), _FIELDS, around)
        self._keep_out_of_argos_way()
        for key in ("server", "name"):
            if document.text("spec", "destination", key).removesuffix(":443").rstrip("/") not in _THIS_CLUSTER:
                text = "is not used: Ceph goes to the cluster of this run's kubeconfig and context"
                around.warn(document.problem(("spec", "destination", key), text))
        ours = our_sources(self._given)
        for path in _sources(document):
            if path not in ours and (what := document.text(*path, "chart") or document.text(*path, "path")):
                text = f"{what} is not applied, since the Application is not passed on; add what you need to manifests"
                around.warn(document.problem(path, text))
        return [self._release(path, stand_ins) for path in ours]

    def _keep_out_of_argos_way(self) -> None:
        ref = Ref(
            "Application",
            self._document.text("metadata", "namespace") or "argocd",
            self._given.text("metadata", "name"),
        )
        if not (live := self._around.live_twin(ARGO, ref)):
            return
        automated = dig(live.body, "spec", "syncPolicy", "automated")
        is_automated = automated is not None and dig(automated, "enabled") is not False
        advice = "Delete it only without its finalizer (argocd app delete --cascade=false), or Ceph is deleted with it"
        if is_automated and self._around.applies:
            text = f"{ref} is also in the cluster, where Argo CD goes on syncing it; remove its syncPolicy.automated"
            raise Refusal(f"{self._document.where()}: {text}. {advice}")
        self._around.warn(f"{ref} is also in the cluster; Argo CD must not sync it any more. {advice}")

    def _release(self, path: FieldPath, stand_ins: list[Origin]) -> Release:
        document, around, helm = self._document, self._around, (*path, "helm")
        fields.check_keys(document, path, _SOURCE_FIELDS, around)
        fields.check_keys(document, helm, _HELM_FIELDS, around)
        for at in ((*helm, "fileParameters"), (*path, "plugin"), (*path, "kustomize")):
            if dig(value_at(document.body, at[:-1]), str(at[-1])):
                raise InvalidInput(document.problem(at, "is not supported; put what it gives in helm.valuesObject"))
        namespace = fields.namespace(document, *helm, "namespace") or fields.namespace(
            document, "spec", "destination", "namespace"
        )
        return Release(
            document,
            name=fields.text(document, *helm, "releaseName") or document.text("metadata", "name"),
            namespace=namespace or fields.fallback_namespace(document, around),
            source=self._source(path),
            reader=self._values,
            values=[*self._files(path, stand_ins), *self._inline(helm), *self._parameters(helm)],
            may_be_wrapped=chart_name(document.text(*path, "chart")) != CHART,
        )

    def _source(self, path: FieldPath) -> ChartSource:
        document = self._document
        url, chart = fields.text(document, *path, "repoURL").rstrip("/"), fields.text(document, *path, "chart")
        version = fields.version(document, *path, "targetRevision")
        if url.startswith(("http://", "https://")) and chart:
            return ChartSource(chart, url, version)
        if chart or url.startswith("oci://"):
            # A registry is written without its scheme. With the scheme, the address is the chart's own.
            address = url if url.startswith("oci://") and chart_name(url) == (chart or CHART) else f"{url}/{chart}"
            address = f"oci://{address.removeprefix('oci://').rstrip('/')}"
            is_digest = version.startswith("sha256:")
            return ChartSource(f"{address}@{version}") if is_digest else ChartSource(address, version=version)
        if folder := self._folder(path):
            return ChartSource(str(folder))
        return ChartSource(obstacle=document.problem((*path, "path"), "a chart in a Git repository is not fetched"))

    def _folder(self, path: FieldPath) -> Path | None:
        """A chart that is kept in the same repository."""
        name = self._document.text(*path, "path")
        folder = find_near(self._document.file, name) if name and not self._document.text(*path, "chart") else None
        return folder if folder and (folder / "Chart.yaml").is_file() else None

    def _files(self, path: FieldPath, stand_ins: list[Origin]) -> list[Origin | FileInChart]:
        document, at = self._document, (*path, "helm")
        is_optional = fields.flag(document, *at, "ignoreMissingValueFiles")
        folder = "" if document.text(*path, "chart") else document.text(*path, "path")
        if document.text(*path, "repoURL").startswith("oci://") or folder.rstrip("/").endswith(
            f"deploy/charts/{CHART}"
        ):
            folder = ""
        entries = fields.items(document, *at, "valueFiles")
        # The plugin helm-secrets marks a file that SOPS has encrypted so.
        names = [(each, fields.required_text(document, *each).removeprefix("secrets://")) for each in entries]
        # The values.yaml of a chart in the user's repository is the user's own, also beside another ceph_chart.
        here = self._folder(path)
        if folder and (not here or (here / "values.yaml").is_file()):
            names.insert(0, ((*path, "path"), "values.yaml"))
        found: list[Origin | FileInChart] = []
        has_stood_in = False
        for field, name in names:
            if not (folder or name.startswith("$") or "://" in name):
                found.append(FileInChart(name, document, field, is_optional))
            elif file := self._in_checkout(name, folder):
                found += self._values.file(file, document.where(field))
            elif stand_ins or has_stood_in:
                self._around.warn(document.problem(field, f"{name} is not here; ceph_chart_values takes its place"))
                found += stand_ins
                stand_ins.clear()
                has_stood_in = True
            elif is_optional and field[-1] != "path" and self._has_checkout(name, folder):
                self._around.warn(document.problem(field, f"{name} is not here, and the chart is rendered without it"))
            else:
                text = f"{name} is not in the repository around this file; give that file as ceph_chart_values"
                raise InvalidInput(document.problem(field, text))
        return found

    def _in_checkout(self, name: str, folder: str) -> Path | None:
        if "://" in name:
            return None
        # That source may be another repository, so a file that merely lies near is not taken for its own.
        file = find_near(self._document.file, _from_root(name, folder), only_from_root=name.startswith("$"))
        return file if file and file.is_file() else None

    def _has_checkout(self, name: str, folder: str) -> bool:
        """A file is only known to be missing if its repository is here."""
        top = _from_root(name, folder).lstrip("/").partition("/")[0]
        return "://" not in name and find_near(self._document.file, top) is not None

    def _inline(self, helm: FieldPath) -> Sequence[Origin]:
        document, text = self._document, fields.text(self._given, *helm, "values")
        if not fields.mapping(document, *helm, "valuesObject"):
            return self._values.embedded(text, self._given, (*helm, "values"))
        if text:
            self._around.warn(document.problem((*helm, "values"), "as in Argo CD, it is not used beside valuesObject"))
        return [Layer(document, (*helm, "valuesObject"))]

    def _parameters(self, helm: FieldPath) -> list[Origin]:
        document = self._document
        found: list[Origin] = []
        for path in fields.items(document, *helm, "parameters"):
            name, value = fields.required_text(document, *path, "name"), value_at(document.body, (*path, "value"))
            text = json.dumps(value) if isinstance(value, int | float) else fields.text(document, *path, "value")
            if "$ARGOCD_" in text:
                raise InvalidInput(document.problem((*path, "value"), "only Argo CD knows this variable; write it out"))
            found.append(setting(name, text, fields.flag(document, *path, "forceString"), document, (*path, "name")))
        return found


def _from_root(name: str, folder: str) -> str:
    """`$values/a.yaml` counts from the root of another source, and any other name from the chart's folder."""
    return name.partition("/")[2] if name.startswith("$") else posixpath.normpath(posixpath.join(folder, name))
