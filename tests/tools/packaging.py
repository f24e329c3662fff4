"""Writes config/, the OLM bundle and its catalog from the objects that the installer applies."""

from __future__ import annotations

import base64
import json
from pathlib import Path
from typing import Any

import yaml

from plugins.module_utils._core.objects import Json, merged
from plugins.module_utils._core.yaml.writer import as_yaml
from plugins.module_utils._kube.api_types import NAMESPACE
from plugins.module_utils._operator import permissions
from plugins.module_utils._operator.catalog import COMPONENTS, NAME, SERVED, SWEEP
from plugins.module_utils._operator.crds import crd
from plugins.module_utils._operator.install.deployment import DEFAULT_NAMESPACE, WATCH_NAMESPACE, Installation
from tests.lab.layout import CHECKOUT

GALAXY = yaml.safe_load((CHECKOUT / "galaxy.yml").read_text())
VERSION = GALAXY["version"]
CHANNEL = "stable"
# Oldest first. Each replaces the one before, and can be reached from any before it.
RELEASES = ("0.1.0",)
# The project has no registry of its own, so whoever builds the images names theirs in these places.
IMAGE = f"registry.example.com/{NAME}:{VERSION}"
_EXAMPLES = ("elasticweb", "ceph", "ceph-services", "jaeger", "opsmanager")
_HEADER = "# Written by make docs.\n"
_NEVER_PRUNED = {
    "metadata": {
        "annotations": {
            "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
            "kustomize.toolkit.fluxcd.io/prune": "disabled",
        }
    }
}
_BUNDLE_LABELS = {
    f"operators.operatorframework.io.bundle.{key}.v1": value
    for key, value in {
        "mediatype": "registry+v1",
        "manifests": "manifests/",
        "metadata": "metadata/",
        "package": NAME,
        "channels": CHANNEL,
        "channel.default": CHANNEL,
    }.items()
}


def _document(*bodies: Any) -> str:
    """Only one, as ansible-test wants. OLM's tools would take a comment above the `---` for another."""
    content = {"apiVersion": "v1", "kind": "List", "items": list(bodies)} if bodies[1:] else bodies[0]
    return f"---\n{_HEADER}{as_yaml(content)}"


def _folder(name: str, files: dict[str, list[Json]], *bases: str, **more: Any) -> dict[str, str]:
    head = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
    texts = {f"{file}.yaml": _document(*bodies) for file, bodies in files.items()}
    texts["kustomization.yaml"] = _document({**head, "resources": [*bases, *texts], **more})
    return {f"config/{name}/{file}": text for file, text in texts.items()}


def _config() -> dict[str, str]:
    everywhere, confined = Installation(image=IMAGE), Installation(image=IMAGE, watched=(DEFAULT_NAMESPACE,))
    namespace = NAMESPACE.build("", DEFAULT_NAMESPACE, {"pod-security.kubernetes.io/enforce": "restricted"})
    manager = [*everywhere.identity(), everywhere.metrics_service(), everywhere.deployment()]
    container = {"name": "operator", "env": [{"name": WATCH_NAMESPACE, "value": DEFAULT_NAMESPACE}]}
    head = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": NAME, "namespace": DEFAULT_NAMESPACE}}
    patch = as_yaml({**head, "spec": {"template": {"spec": {"containers": [container]}}}})
    # Never the Namespace or the CRDs, which would take all that is in them along when the operator is removed.
    bases = ("../tenants", "../manager")
    return {
        **_folder("namespace", {"namespace": [merged(namespace, _NEVER_PRUNED)]}),
        **_folder("crd", {served.api.plural: [merged(crd(served), _NEVER_PRUNED)] for served in SERVED.values()}),
        **_folder("tenants", {"roles": permissions.tenant_roles()}),
        **_folder("manager", {"manager": manager}),
        **_folder("default", {name: everywhere.access(name) for name in COMPONENTS}, *bases),
        **_folder(
            "namespaced", {name: confined.access(name) for name in COMPONENTS}, *bases, patches=[{"patch": patch}]
        ),
    }


def _examples() -> list[Json]:
    """The first of each kind."""
    files = [path for name in _EXAMPLES for path in sorted((CHECKOUT / "examples" / name).glob("*.yaml"))]
    found = {SWEEP.name: SWEEP.api.build("", "cluster", spec={})}
    for body in filter(None, (body for path in files for body in yaml.safe_load_all(path.read_text()))):
        if body["kind"] in SERVED:
            found.setdefault(body["kind"], {**body, "metadata": {"name": body["metadata"]["name"]}})
    return [found[name] for name in SERVED if name in found]


def _deployment() -> Json:
    spec: Json = Installation(image=IMAGE).deployment()["spec"]
    targets = {"fieldRef": {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}}
    container = spec["template"]["spec"]["containers"][0]
    others = [each for each in container["env"] if each["name"] != WATCH_NAMESPACE]
    container["env"] = [{"name": WATCH_NAMESPACE, "valueFrom": targets}, *others]
    return {"name": NAME, "spec": spec}


def _icon() -> Json:
    shapes = '<rect width="64" height="64" rx="12" fill="#1f4e79"/><circle cx="32" cy="32" r="14" fill="#ffd166"/>'
    image = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">{shapes}</svg>'
    return {"base64data": base64.b64encode(image.encode()).decode(), "mediatype": "image/svg+xml"}


def _service_version() -> Json:
    needs = [permissions.needs_of(name, list(SERVED.values())) for name in COMPONENTS]
    rules = {
        "permissions": [*permissions.LEADER_ELECTION, *(rule for each in needs for rule in each.in_namespace)],
        "clusterPermissions": [rule for each in needs for rule in each.in_cluster],
    }
    install = {key: [{"serviceAccountName": NAME, "rules": permissions.folded(each)}] for key, each in rules.items()}
    owned = [
        {"name": each.crd_name, "kind": each.name, "version": each.version, "displayName": each.name}
        | {"description": f"A {each.name}, reconciled by daytwo.operators."}
        for each in SERVED.values()
    ]
    modes = ("OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces")
    annotations = {
        "alm-examples": json.dumps(_examples(), indent=2),
        "capabilities": "Full Lifecycle",
        "categories": "Storage,Database,Logging & Tracing",
        "containerImage": IMAGE,
        "description": GALAXY["description"],
    }
    spec = {
        "displayName": "daytwo.operators",
        "description": f"{GALAXY['description']}. It serves the kinds of Rook, Jaeger and MongoDB Ops Manager, so it "
        "cannot be installed beside their operators.",
        "version": VERSION,
        "maturity": "alpha",
        "minKubeVersion": "1.30.0",
        "provider": {"name": GALAXY["authors"][0]},
        "keywords": ["ansible", "ceph", "jaeger", "mongodb"],
        "icon": [_icon()],
        "installModes": [{"type": mode, "supported": True} for mode in modes],
        "customresourcedefinitions": {"owned": owned},
        "install": {"strategy": "deployment", "spec": {**install, "deployments": [_deployment()]}},
        "relatedImages": [{"name": "operator", "image": IMAGE}],
    }
    metadata = {"name": f"{NAME}.v{VERSION}", "annotations": annotations}
    return {
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "ClusterServiceVersion",
        "metadata": metadata,
        "spec": spec,
    }


def _bundle() -> dict[str, str]:
    service = Installation(image=IMAGE, namespace="").metrics_service()
    others = [*map(crd, SERVED.values()), *permissions.tenant_roles(), service]
    copies = "COPY manifests /manifests/\nCOPY metadata /metadata/\n"
    labels = "".join(f"LABEL {key}={value}\n" for key, value in _BUNDLE_LABELS.items())
    return {
        f"bundle/manifests/{NAME}.clusterserviceversion.yaml": _document(_service_version()),
        **{f"bundle/manifests/{body['metadata']['name']}.yaml": _document(body) for body in others},
        "bundle/metadata/annotations.yaml": _document({"annotations": _BUNDLE_LABELS}),
        "bundle/Containerfile": f"{_HEADER}FROM scratch\n{labels}{copies}",
    }


def channel(releases: tuple[str, ...]) -> Json:
    entries: list[Json] = [{"name": f"{NAME}.v{version}"} for version in releases]
    for version, entry, earlier in zip(releases[1:], entries[1:], entries, strict=False):
        entry |= {"replaces": earlier["name"], "skipRange": f">={releases[0]} <{version}"}
    return {"schema": "olm.channel", "package": NAME, "name": CHANNEL, "entries": entries}


def _catalog() -> dict[str, str]:
    """The files of earlier releases stay as they were written."""
    image = f"registry.example.com/{NAME}-bundle:{VERSION}"
    kinds = [{"group": each.group, "kind": each.name, "version": each.version} for each in SERVED.values()]
    properties = [
        {"type": "olm.package", "value": {"packageName": NAME, "version": VERSION}},
        *({"type": "olm.gvk", "value": each} for each in kinds),
    ]
    related = [{"name": "", "image": image}, {"name": "operator", "image": IMAGE}]
    entry = {"schema": "olm.bundle", "package": NAME, "name": f"{NAME}.v{VERSION}", "image": image}
    package = {"schema": "olm.package", "name": NAME, "defaultChannel": CHANNEL, "icon": _icon()}
    return {
        f"catalog/{NAME}/package.yaml": _document(package),
        f"catalog/{NAME}/{CHANNEL}.yaml": _document(channel(RELEASES)),
        f"catalog/{NAME}/v{VERSION}.yaml": _document(
            merged(entry, {"properties": properties, "relatedImages": related})
        ),
    }


def files() -> dict[Path, str]:
    texts = {**_config(), **_bundle(), **_catalog()}
    return {CHECKOUT / name: text for name, text in texts.items()}
