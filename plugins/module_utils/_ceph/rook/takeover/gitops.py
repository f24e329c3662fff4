"""Flux and Argo CD, which would start Rook's operator again or delete what it leaves, and Helm's releases."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ...._core.objects import Json, Ref, annotation, dig, labels_of
from ...._kube.api_types import SECRET, ApiType
from ...._kube.live import Live, unless_forbidden

_APPLICATION = ApiType("argoproj.io/v1alpha1", "Application", "applications")
# By the prefix of the labels that each puts on what it applies.
_FLUX_KINDS = {
    "kustomize.toolkit.fluxcd.io": ApiType("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations"),
    "helm.toolkit.fluxcd.io": ApiType("helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases"),
}


@dataclass(frozen=True)
class Keeper:
    """A Kustomization, a HelmRelease or an Application that keeps some of Rook's objects as Git has them."""

    ref: Ref
    # None if this user may not read it.
    is_active: bool | None

    @property
    def how_to_suspend(self) -> str:
        is_argos = self.ref.kind == _APPLICATION.kind
        patch = '{"spec":{"syncPolicy":{"automated":null}}}' if is_argos else '{"spec":{"suspend":true}}'
        kind = "applications.argoproj.io" if is_argos else self.ref.kind.lower()
        return f"kubectl -n {self.ref.namespace or 'argocd'} patch {kind} {self.ref.name} --type=merge -p '{patch}'"


def read_keepers(bodies: Iterable[Json], live: Live) -> list[Keeper]:
    """What keeps these objects, and in turn whatever keeps that: it would lift the suspension."""
    keepers: dict[Ref, Keeper] = {}
    to_look_at = list(bodies)
    while to_look_at:
        body = to_look_at.pop()
        for keeper, its_body in (*_of_flux(body, live), *_of_argo(body, live)):
            if keeper.ref not in keepers and its_body:
                to_look_at.append(its_body)
            keepers[keeper.ref] = keeper
    return [keepers[ref] for ref in sorted(keepers)]


def _of_flux(body: Json, live: Live) -> list[tuple[Keeper, Json | None]]:
    labels = labels_of(body)
    found: list[tuple[Keeper, Json | None]] = []
    for prefix, kind in _FLUX_KINDS.items():
        if f"{prefix}/name" not in labels or not live.serves(kind):
            continue
        ref = Ref(kind.kind, labels.get(f"{prefix}/namespace", ""), labels[f"{prefix}/name"])
        candidates = _list_if_allowed(kind, live)
        if candidates is None:
            found.append((Keeper(ref, is_active=None), None))
        for candidate in candidates or ():
            if Ref.of(candidate) == ref:
                found.append((Keeper(ref, is_active=not dig(candidate, "spec", "suspend")), candidate))
    return found


def _of_argo(body: Json, live: Live) -> list[tuple[Keeper, Json | None]]:
    """Goes by the Applications' own lists of objects, since Argo CD has several ways of marking those."""
    if not live.serves(_APPLICATION):
        return []
    applications = _list_if_allowed(_APPLICATION, live)
    if applications is None:
        name = annotation(body, "argocd.argoproj.io/tracking-id").partition(":")[0]
        return [(Keeper(Ref(_APPLICATION.kind, "", name), is_active=None), None)] if name else []
    return [
        (Keeper(Ref.of(application), is_active=_syncs_by_itself(application)), application)
        for application in applications
        if Ref.of(body) in _objects_of(application, live)
    ]


def _objects_of(application: Json, live: Live) -> set[Ref]:
    listed = dig(application, "status", "resources", default=())
    return live.once(
        ("objects of", Ref.of(application)),
        lambda: {Ref(each["kind"], each.get("namespace", ""), each["name"]) for each in listed},
    )


def _syncs_by_itself(application: Json) -> bool:
    automated = dig(application, "spec", "syncPolicy", "automated")
    return automated is not None and automated.get("enabled") is not False


def _list_if_allowed(kind: ApiType, live: Live) -> list[Json] | None:
    return live.once(("if allowed", kind), lambda: unless_forbidden(lambda: live.items(kind)))


def read_helm_releases(bodies: Iterable[Json], live: Live) -> list[Json]:
    """The Secrets in which Helm keeps the releases that have installed these objects."""
    releases = {
        (annotation(body, "meta.helm.sh/release-namespace"), annotation(body, "meta.helm.sh/release-name"))
        for body in bodies
    }
    secrets = []
    for namespace, name in sorted(releases):
        if name:
            secrets += live.items(SECRET, namespace, f"owner=helm,name={name}")
    return secrets
