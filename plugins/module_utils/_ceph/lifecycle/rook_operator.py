"""Finding Rook's operator among the ordinary objects, in each of the forms in which people install it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from .._core.objects import Json, Ref, dig
from .._core.spec import Finding
from . import names

_CHART = "rook-ceph"
_FLUX_SOURCES = "source.toolkit.fluxcd.io/"


def findings(objects: list[Json], resources: list[Ref]) -> Iterator[Finding]:
    """Ordinary objects are applied first, so the operator would be running before the cluster could be refused."""
    sources = {Ref.of(body): body for body in objects if body["apiVersion"].startswith(_FLUX_SOURCES)}
    by_namespace = {ref.namespace: ref for ref in sorted(resources, key=lambda ref: ref.kind == names.KIND)}
    for index, body in enumerate(objects):
        if (namespace := _namespace_of_operator(body, sources)) is None:
            continue
        installs = f"{Ref.of(body)} installs Rook's operator"
        if resource := by_namespace.get(namespace):
            text = (
                f"{installs} in the namespace of {resource}. This collection does that operator's work, and the two "
                "cannot share a namespace, because they make objects of the same names. Leave it out of the manifests; "
                "the CSI drivers that it brings can be installed on their own"
            )
            yield Finding((index,), text)
        else:
            text = f"{installs}, which will not see {resources[0]}: this collection runs that, and needs no operator"
            yield Finding((index,), text, fatal=False)


def _namespace_of_operator(body: Json, sources: Mapping[Ref, Json]) -> str | None:
    """None unless the object starts the operator. One that is scaled down does no harm."""
    group, spec, own = body["apiVersion"].partition("/")[0], body.get("spec"), Ref.of(body).namespace
    if (group, body["kind"]) == ("apps", "Deployment"):
        return own if _is_operator(body) and dig(spec, "replicas") != 0 else None
    if (group, body["kind"]) == ("helm.toolkit.fluxcd.io", "HelmRelease"):
        is_running = _is_chart(_flux_chart(body, sources)) and dig(spec, "values", "scaleDownOperator") is not True
        return str(dig(spec, "targetNamespace") or own) if is_running else None
    if (group, body["kind"]) == ("helm.cattle.io", "HelmChart"):
        return str(dig(spec, "targetNamespace") or own) if _is_chart(dig(spec, "chart")) else None
    if (group, body["kind"]) == ("argoproj.io", "Application"):
        is_running = any(map(_is_argo_source, [dig(spec, "source"), *_as_list(dig(spec, "sources"))]))
        return str(dig(spec, "destination", "namespace") or own) if is_running else None
    return None


def _is_operator(deployment: Json) -> bool:
    containers = _as_list(dig(deployment, "spec", "template", "spec", "containers"))
    runs_it = any(_as_list(dig(container, "args"))[:2] == ["ceph", "operator"] for container in containers)
    return runs_it or Ref.of(deployment).name == names.ROOK_OPERATOR


def _flux_chart(release: Json, sources: Mapping[Ref, Json]) -> Any:
    if not (reference := dig(release, "spec", "chartRef")):
        return dig(release, "spec", "chart", "spec", "chart")
    namespace, name = dig(reference, "namespace") or Ref.of(release).namespace, dig(reference, "name")
    if source := sources.get(Ref(str(dig(reference, "kind")), str(namespace), str(name))):
        return dig(source, "spec", "url") or dig(source, "spec", "chart")
    # People name a source after its chart, or after what that installs.
    return _CHART if name == names.ROOK_OPERATOR else name


def _is_argo_source(source: Any) -> bool:
    if dig(source, "helm", "valuesObject", "scaleDownOperator") is True:
        return False
    # Any folder of a Git repository may be called rook-ceph; only Rook's own holds the chart.
    is_in_rooks_repository = str(dig(source, "path")).rstrip("/").endswith(f"deploy/charts/{_CHART}")
    is_in_registry = str(dig(source, "repoURL")).startswith("oci://") and _is_chart(dig(source, "repoURL"))
    return _is_chart(dig(source, "chart")) or is_in_rooks_repository or is_in_registry


def _is_chart(name_or_path: Any) -> bool:
    return str(name_or_path).rstrip("/").rpartition("/")[2] == _CHART


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
