"""Finding Rook's operator among the ordinary objects, in each of the forms in which people install it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ..._core.objects import Json, Ref, dig
from ..._core.spec import Finding
from .. import names

_CHART = "rook-ceph"
_FLUX_SOURCES = "source.toolkit.fluxcd.io/"


def findings(objects: list[Json], resources: list[Ref]) -> Iterator[Finding]:
    """Refuses Rook's operator in the namespace of one of our Ceph resources, and warns of it anywhere else.

    Ordinary objects are applied first, so the operator would be running before the cluster could be refused.
    """
    flux_sources = {Ref.of(body): body for body in objects if body["apiVersion"].startswith(_FLUX_SOURCES)}
    # A message names the namespace's CephCluster if it has one.
    by_namespace = {ref.namespace: ref for ref in resources}
    by_namespace.update({ref.namespace: ref for ref in resources if ref.kind == names.KIND})
    for index, body in enumerate(objects):
        namespace = _namespace_of_operator(body, flux_sources)
        if namespace is None:
            continue
        installs = f"{Ref.of(body)} installs Rook's operator"
        if resource := by_namespace.get(namespace):
            text = (
                f"{installs} in the namespace of {resource}. This collection does that operator's work, and the two "
                "cannot share a namespace, because they make objects of the same names. Leave it out of the manifests; "
                "the CSI drivers come with the StorageClasses that name them"
            )
            yield Finding((index,), text)
        else:
            text = f"{installs}, which will not see {resources[0]}: this collection runs that, and needs no operator"
            yield Finding((index,), text, fatal=False)


def _namespace_of_operator(body: Json, flux_sources: Mapping[Ref, Json]) -> str | None:
    """The namespace in which the object starts Rook's operator. None if it starts none, or one that is scaled down."""
    group = body["apiVersion"].partition("/")[0]
    spec = body.get("spec")
    match group, body["kind"]:
        case "apps", "Deployment":
            starts_it = is_operator(body) and dig(spec, "replicas") != 0
            target_namespace = None
        case "helm.toolkit.fluxcd.io", "HelmRelease":
            is_scaled_down = dig(spec, "values", "scaleDownOperator") is True
            starts_it = _is_rooks_chart(_flux_chart(body, flux_sources)) and not is_scaled_down
            target_namespace = dig(spec, "targetNamespace")
        case "helm.cattle.io", "HelmChart":
            starts_it = _is_rooks_chart(dig(spec, "chart"))
            target_namespace = dig(spec, "targetNamespace")
        case "argoproj.io", "Application":
            sources = [dig(spec, "source"), *_as_list(dig(spec, "sources"))]
            starts_it = any(_argo_source_starts_operator(source) for source in sources)
            target_namespace = dig(spec, "destination", "namespace")
        case _:
            return None
    if not starts_it:
        return None
    return str(target_namespace or Ref.of(body).namespace)


def is_operator(deployment: Json) -> bool:
    if Ref.of(deployment).name == names.ROOK_OPERATOR:
        return True
    containers = _as_list(dig(deployment, "spec", "template", "spec", "containers"))
    return any(_as_list(dig(container, "args"))[:2] == ["ceph", "operator"] for container in containers)


def _flux_chart(release: Json, flux_sources: Mapping[Ref, Json]) -> Any:
    """The name or the address of the chart that a HelmRelease installs."""
    reference = dig(release, "spec", "chartRef")
    if not reference:
        return dig(release, "spec", "chart", "spec", "chart")
    name = dig(reference, "name")
    namespace = dig(reference, "namespace") or Ref.of(release).namespace
    source = flux_sources.get(Ref(str(dig(reference, "kind")), str(namespace), str(name)))
    if source:
        return dig(source, "spec", "url") or dig(source, "spec", "chart")
    # The source is not in the manifests. People name one after its chart, or after what that installs.
    return _CHART if name == names.ROOK_OPERATOR else name


def _argo_source_starts_operator(source: Any) -> bool:
    if dig(source, "helm", "valuesObject", "scaleDownOperator") is True:
        return False
    if _is_rooks_chart(dig(source, "chart")):
        return True
    # Any folder of a Git repository may be called rook-ceph; only Rook's own holds the chart.
    if str(dig(source, "path")).rstrip("/").endswith(f"deploy/charts/{_CHART}"):
        return True
    repository = str(dig(source, "repoURL"))
    return repository.startswith("oci://") and _is_rooks_chart(repository)


def _is_rooks_chart(name_or_path: Any) -> bool:
    last_part = str(name_or_path).rstrip("/").rpartition("/")[2]
    return last_part == _CHART


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
