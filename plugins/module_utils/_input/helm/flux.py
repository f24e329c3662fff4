"""Flux's HelmRelease, with its source and its valuesFrom."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._core.documents import Document, texts_in, value_at
from ..._core.errors import InvalidInput, Refusal
from ..._core.objects import FieldPath, Json, Ref, dig, present
from ..._kube.live import unless_forbidden
from ..surroundings import FLUX_RELEASES, FLUX_SOURCES, Surroundings, all_among, among, entries_of, from_base64
from ..variables import Variables
from . import fields
from .release import (
    CHART,
    OPERATOR_CHART,
    VITAL_KEYS,
    ChartSource,
    FileInChart,
    Release,
    chart_name,
    has_cluster_spec,
    text_has_cluster_spec,
)
from .values import Layer, Origin, Setting, ValuesReader, setting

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
_REFERENCE_FIELDS = ("kind", "name", "valuesKey", "targetPath", "optional", "literal")
_MAX_RELEASE_NAME = 53


def is_helm_release(document: Document) -> bool:
    return document.is_a("HelmRelease", FLUX_RELEASES)


def references(document: Document) -> list[tuple[str, Ref]]:
    """The objects that a HelmRelease reads, each with its API group."""
    values_from = dig(document.body, "spec", "valuesFrom")
    count = len(values_from) if isinstance(values_from, list) else 0
    found = [("", _reference(document, ("spec", "valuesFrom", index))) for index in range(count)]
    return [(FLUX_SOURCES, _reference(document, _source_field(document))), *found]


def _source_field(document: Document) -> FieldPath:
    return ("spec", "chartRef") if dig(document.body, "spec", "chartRef") else ("spec", "chart", "spec", "sourceRef")


def _reference(document: Document, path: FieldPath) -> Ref:
    namespace = document.text(*path, "namespace") or document.text("metadata", "namespace")
    return Ref(document.text(*path, "kind"), namespace, document.text(*path, "name"))


def _chart_named_by(source: Document | None) -> str:
    return chart_name(source.text("spec", "chart") or source.text("spec", "url")) if source else ""


def is_plainly_ours(document: Document, documents: Sequence[Document]) -> bool:
    """By the manifests alone. A mirror may rename the chart, so values that only this chart has count too."""
    sources, *holders = (all_among(documents, group, ref) for group, ref in references(document))
    chart = chart_name(document.text("spec", "chart", "spec", "chart")) or _chart_named_by(next(iter(sources), None))
    if chart in (CHART, OPERATOR_CHART):
        return chart == CHART
    has_our_keys = any(dig(document.body, "spec", "values", key) is not None for key in VITAL_KEYS)
    names = (document.text("metadata", "name"), document.text("spec", "chartRef", "name"))
    if not chart and (CHART in names or has_our_keys):
        return True
    texts = [from_base64(text) or text for found in holders for each in found for _path, text in texts_in(each.body)]
    return has_cluster_spec(dig(document.body, "spec", "values")) or any(map(text_has_cluster_spec, texts))


def is_ours(document: Document, documents: Sequence[Document], around: Surroundings) -> bool:
    if is_plainly_ours(document, documents):
        return True
    ref = _reference(document, ("spec", "chartRef"))
    if not ref.name or all_among(documents, FLUX_SOURCES, ref):
        return False
    answer = unless_forbidden(lambda: [_in_cluster(FLUX_SOURCES, ref, document, around)])
    source = answer[0] if answer else None
    if not source and around.applies:
        why = around.is_nowhere(str(ref)) if answer else f"you may not read {ref}"
        text = f"{why}, so its chart is not known; the release is applied as an ordinary object"
        around.warn(document.problem(("spec", "chartRef"), text))
    return _chart_named_by(source) == CHART


def _in_cluster(group: str, ref: Ref, release: Document, around: Surroundings) -> Document | None:
    if not around.client:
        return None
    namespace = ref.namespace or release.text("metadata", "namespace") or around.default_namespace()
    return around.in_cluster(group, ref._replace(namespace=namespace))


class FluxReader:
    def __init__(
        self, given: Document, documents: Sequence[Document], variables: Variables, around: Surroundings
    ) -> None:
        self._documents = documents
        self._variables = variables
        self._around = around
        self._inputs: list[Document] = []
        self._values = ValuesReader(variables, around)
        # Where the chart and its values files are named: here, or in a HelmChart.
        self._template: tuple[Document, FieldPath] = (given, ("spec", "chart", "spec"))
        self._document, unset = variables.put_into(given)
        in_use = [("metadata", "name"), ("metadata", "namespace"), *(("spec", key) for key in _FIELDS_IN_USE)]
        self._values.check(given, [each for each in unset if each.path[:2] in in_use])

    def release(self, needs_source: bool) -> Release:
        document, around = self._document, self._around
        fields.check_envelope(document, around)
        fields.check_keys(document, ("spec",), _FIELDS, around)
        fields.check_keys(document, ("spec", "chart"), ("metadata", "spec"), around)
        fields.check_keys(document, ("spec", "chart", "spec"), _CHART_FIELDS, around)
        own_namespace = fields.namespace(document, "metadata", "namespace")
        target = fields.namespace(document, "spec", "targetNamespace")
        namespace = target or own_namespace or fields.fallback_namespace(document, around)
        self._keep_out_of_fluxs_way(sorted({own_namespace} if own_namespace else {namespace, "flux-system"}))
        if dig(document.body, "spec", "kubeConfig"):
            text = "is not used: Ceph goes to the cluster of this run's kubeconfig and context"
            around.warn(document.problem(("spec", "kubeConfig"), text))
        return Release(
            document,
            name=fields.text(document, "spec", "releaseName")
            or _release_name(target, document.text("metadata", "name")),
            namespace=namespace,
            source=self._source(needs_source),
            reader=self._values,
            values=[*self._files_in_chart(), *self._given_values()],
            post_renderers=list(self._post_renderers()),
            inputs=self._inputs,
        )

    def _keep_out_of_fluxs_way(self, namespaces: list[str]) -> None:
        for namespace in namespaces:
            ref = Ref("HelmRelease", namespace, self._document.text("metadata", "name"))
            live = self._around.live_twin(FLUX_RELEASES, ref)
            if live and not dig(live.body, "spec", "suspend"):
                text = (
                    f"{ref} is also in the cluster, where Flux goes on installing it. Set spec.suspend: true in Git, "
                    f"or run: flux suspend helmrelease {ref.name} --namespace {namespace}. "
                    "Do not delete it before that: Flux would uninstall the chart, and the Ceph cluster with it"
                )
                if self._around.applies:
                    raise Refusal(f"{self._document.where()}: {text}")
                self._around.warn(text)

    def _source(self, is_needed: bool) -> ChartSource:
        """With ceph_chart, only its version matters, so a source that cannot be had is no error yet."""
        document = self._document
        if dig(document.body, "spec", "chartRef"):
            return self._follow(document, ("spec", "chartRef"), ChartSource(), is_needed)
        return self._from_template(document, ("spec", "chart", "spec"), is_needed)

    def _from_template(self, document: Document, path: FieldPath, is_needed: bool) -> ChartSource:
        self._template = (document, path)
        self._warn_of_verification(document, path)
        wanted = ChartSource(fields.text(document, *path, "chart"), version=fields.version(document, *path, "version"))
        return self._follow(document, (*path, "sourceRef"), wanted, is_needed)

    def _follow(self, holder: Document, path: FieldPath, wanted: ChartSource, is_needed: bool) -> ChartSource:
        ref = _reference(holder, path)
        if not (ref.kind and ref.name):
            return replace(wanted, obstacle=holder.problem(path, "must give the kind and name of the chart's source"))
        if source := among(self._documents, FLUX_SOURCES, ref):
            self._inputs.append(source)
            source = self._variables.put_into(source)[0]
        if ref.kind not in ("HelmRepository", "OCIRepository", "HelmChart" if holder is self._document else ""):
            return ChartSource(obstacle=holder.problem(path, f"a chart in a {ref.kind} is not fetched"))
        if not source and is_needed:
            source = _in_cluster(FLUX_SOURCES, ref, self._document, self._around)
        elif not source and ref.kind != "HelmRepository":
            source = unless_forbidden(lambda: _in_cluster(FLUX_SOURCES, ref, self._document, self._around))
        if not source:
            return replace(wanted, obstacle=holder.problem(path, f"{self._around.is_nowhere(str(ref))}; add its file"))
        if ref.kind == "HelmChart":
            return self._from_template(source, ("spec",), is_needed)
        return self._repository(source, wanted)

    def _repository(self, source: Document, wanted: ChartSource) -> ChartSource:
        self._warn_of_verification(source, ("spec",))
        url, spec = fields.required_text(source, "spec", "url").rstrip("/"), source.body["spec"]
        wanted = replace(
            wanted,
            is_plain_http=fields.flag(source, "spec", "insecure"),
            has_credentials=any(spec.get(key) for key in ("secretRef", "certSecretRef", "serviceAccountName")),
        )
        if source.text("kind") == "HelmRepository":
            if url.startswith("oci://"):
                return replace(wanted, chart=f"{url}/{wanted.chart}")
            return replace(wanted, repository=url)
        if not url.startswith("oci://"):
            raise InvalidInput(source.problem(("spec", "url"), "must start with oci://"))
        # In Flux's order.
        if digest := fields.text(source, "spec", "ref", "digest"):
            return replace(wanted, chart=f"{url}@{digest}")
        version = fields.version(source, "spec", "ref", "semver") or fields.version(source, "spec", "ref", "tag")
        tag, _at, digest = version.partition("@")
        return replace(wanted, chart=f"{url}@{digest}" if digest else url, version=tag)

    def _warn_of_verification(self, document: Document, path: FieldPath) -> None:
        if fields.mapping(document, *path, "verify") and self._around.applies:
            self._around.warn(document.problem((*path, "verify"), "the chart's signature is not checked here"))

    def _files_in_chart(self) -> list[FileInChart]:
        document, chart = self._template
        paths: list[FieldPath] = [(*chart, "valuesFile")] if document.text(*chart, "valuesFile") else []
        paths += fields.items(document, *chart, "valuesFiles")
        is_optional = fields.flag(document, *chart, "ignoreMissingValuesFiles")
        files = [FileInChart(fields.required_text(document, *path), document, path, is_optional) for path in paths]
        if files and chart_name(files[0].name) != "values.yaml":
            text = "Flux takes these in place of the chart's values.yaml, which helm cannot leave out; list that first"
            raise InvalidInput(document.problem(files[0].at, text))
        return files[1:]

    def _given_values(self) -> list[Origin]:
        """`values` wins over valuesFrom, except where that has a targetPath."""
        found = [
            each for path in fields.items(self._document, "spec", "valuesFrom") for each in self._values_from(path)
        ]
        fields.mapping(self._document, "spec", "values")
        _refuse_what_is_set_again(found)
        layers = [each for each in found if isinstance(each, Layer)]
        return [
            *layers,
            Layer(self._document, ("spec", "values")),
            *(each for each in found if isinstance(each, Setting)),
        ]

    def _values_from(self, path: FieldPath) -> Sequence[Origin]:
        document, around = self._document, self._around
        fields.check_keys(document, path, _REFERENCE_FIELDS, around)
        fields.required_text(document, *path, "name")
        ref, key = _reference(document, path), fields.text(document, *path, "valuesKey") or "values.yaml"
        if ref.kind not in ("ConfigMap", "Secret"):
            raise InvalidInput(document.problem((*path, "kind"), "must be ConfigMap or Secret"))
        given = among(self._documents, "", ref)
        holder = given or _in_cluster("", ref, document, around)
        entries = entries_of(holder) if holder else {}
        if not holder or key not in entries:
            missing = f"{ref} has no key {key}" if holder else around.is_nowhere(str(ref))
            if not fields.flag(document, *path, "optional"):
                raise InvalidInput(document.problem(path, missing if holder else f"{missing}; add it to manifests"))
            around.warn(document.problem(path, f"{missing}; it is optional, so the chart is rendered without it"))
            return []
        at, text = entries[key]
        # What is in the cluster has been through Flux's substitution already.
        variables = self._variables.for_text_in(given) if given else Variables(is_off=True)
        reader = replace(self._values, variables=variables)
        if fields.text(document, *path, "targetPath"):
            if ref.kind == "Secret":
                around.hide([text, text.strip().strip("'\"")])
            return [self._setting(path, reader.single(text, holder, at))]
        if given and len(entries) == 1:
            self._inputs.append(given)
        layers = reader.embedded(text, holder, at)
        if ref.kind == "Secret":
            around.hide(text for layer in layers for _path, text in texts_in(layer.values))
        return layers

    def _setting(self, path: FieldPath, text: str) -> Setting:
        document, at = self._document, (*path, "targetPath")
        if fields.flag(document, *path, "literal"):
            return replace(setting(document.text(*at), "", True, document, at), value=text)
        is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        return setting(document.text(*at), text.strip("'\"") if is_quoted else text, is_quoted, document, at)

    def _post_renderers(self) -> Iterator[tuple[FieldPath, Json]]:
        document = self._document
        for path in fields.items(document, "spec", "postRenderers"):
            _refuse_others(document, path, ("kustomize",))
            at = (*path, "kustomize")
            _refuse_others(document, at, ("patches", "images", "patchesStrategicMerge", "patchesJson6902"))
            patches = [fields.mapping(document, *each) for each in fields.items(document, *at, "patches")]
            # The beta versions had these two, with the patch as an object.
            for each in fields.items(document, *at, "patchesStrategicMerge"):
                patches.append({"patch": json.dumps(value_at(document.body, each))})
            for each in fields.items(document, *at, "patchesJson6902"):
                patch = fields.mapping(document, *each)
                patches.append({"target": patch.get("target"), "patch": json.dumps(patch.get("patch"))})
            images = [fields.mapping(document, *each) for each in fields.items(document, *at, "images")]
            if patches or images:
                yield at, present({"patches": patches, "images": images})
        at = ("spec", "commonMetadata")
        if common := present({key: fields.mapping(document, *at, key) for key in ("labels", "annotations")}):
            patch = {"kind": "Any", "metadata": {"name": "any", **common}}
            yield at, {"patches": [{"target": {"name": ".*"}, "patch": json.dumps(patch)}]}


def _refuse_what_is_set_again(origins: Sequence[Origin]) -> None:
    """Flux's manual lets the targetPath win, and its code does so only for some shapes of `values`."""
    for index, first in enumerate(origins):
        for later in origins[index + 1 :]:
            if isinstance(first, Setting) and isinstance(later, Layer) and later.gives(first.path):
                text = f"is set again at {later.where(first.path)}, and Flux may take either; remove one of them"
                raise InvalidInput(first.problem(first.path, text))


def _refuse_others(document: Document, path: FieldPath, known: Sequence[str]) -> None:
    for key in fields.mapping(document, *path):
        if key not in known:
            raise InvalidInput(document.problem((*path, key), f"unknown field; here Flux has {', '.join(known)}"))


def _release_name(target_namespace: str, name: str) -> str:
    whole = f"{target_namespace}-{name}" if target_namespace else name
    if len(whole) <= _MAX_RELEASE_NAME:
        return whole
    return f"{whole[:40]}-{hashlib.sha256(whole.encode()).hexdigest()[:12]}"
