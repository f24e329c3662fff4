"""A package's ClusterServiceVersion, which tells OLM what to run and the console what to show."""

from __future__ import annotations

import base64
import json
from typing import NamedTuple

import yaml

from plugins.module_utils._core.objects import Json
from plugins.module_utils._operator import permissions
from plugins.module_utils._operator.catalog import SWEEP, Served
from plugins.module_utils._operator.install.deployment import WATCH_NAMESPACE, WEBHOOK_SERVICE_PORT, Installation
from plugins.module_utils._operator.install.webhooks import Webhook, webhooks_of
from plugins.module_utils._operator.settings import SETTINGS
from tests.lab.layout import CHECKOUT

from .releases import GALAXY, Package


class _Listing(NamedTuple):
    title: str
    summary: str
    category: str
    # Folders of examples/.
    examples: tuple[str, ...]
    # The operator that owns the same CRDs.
    rival: str = ""


_LISTINGS = {
    "elasticweb": _Listing(
        "ElasticWeb", "Runs a web server sized for its load", "Application Runtime", ("elasticweb",)
    ),
    "ceph": _Listing("Ceph", "Runs Ceph from Rook's resources", "Storage", ("ceph", "ceph-services"), "Rook"),
    "jaeger": _Listing(
        "Jaeger", "Runs Jaeger and its sidecars", "Logging & Tracing", ("jaeger",), "the Jaeger operator"
    ),
    "opsmanager": _Listing(
        "Ops Manager", "Runs MongoDB Ops Manager", "Database", ("opsmanager",), "MongoDB's operator"
    ),
}
_INSTALL_MODES = ("OwnNamespace", "SingleNamespace", "MultiNamespace", "AllNamespaces")


def installation_of(package: Package) -> Installation:
    """OLM chooses the namespace, and mounts the certificate."""
    return Installation(image=package.image, name=package.name, namespace="", kinds=package.kinds)


def icon() -> Json:
    shapes = '<rect width="64" height="64" rx="12" fill="#1f4e79"/><circle cx="32" cy="32" r="14" fill="#ffd166"/>'
    image = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 64 64">{shapes}</svg>'
    return {"base64data": base64.b64encode(image.encode()).decode(), "mediatype": "image/svg+xml"}


def service_version(package: Package) -> Json:
    listing = _LISTINGS[package.component]
    annotations = {
        "alm-examples": json.dumps(_examples(package), indent=2),
        "capabilities": "Full Lifecycle",
        "categories": listing.category,
        "containerImage": package.image,
        "description": listing.summary,
    }
    spec = {
        "displayName": f"daytwo.operators for {listing.title}",
        "description": _description(listing),
        "version": package.version,
        "maturity": "alpha",
        "minKubeVersion": "1.30.0",
        "provider": {"name": GALAXY["authors"][0]},
        "keywords": ["ansible", package.component],
        "icon": [icon()],
        "installModes": [{"type": mode, "supported": True} for mode in _INSTALL_MODES],
        "customresourcedefinitions": {"owned": [_owned(served) for served in package.kinds]},
        "install": {"strategy": "deployment", "spec": {**_rights(package), "deployments": [_deployment(package)]}},
        "webhookdefinitions": [_webhook(webhook, package) for webhook in webhooks_of(installation_of(package))],
        "relatedImages": [{"name": "operator", "image": package.image}],
    }
    return {
        "apiVersion": "operators.coreos.com/v1alpha1",
        "kind": "ClusterServiceVersion",
        "metadata": {"name": package.csv_name, "annotations": annotations},
        "spec": spec,
    }


def _description(listing: _Listing) -> str:
    text = f"{listing.summary}, with the Ansible collection daytwo.operators."
    if listing.rival:
        text += f" It owns the same CRDs as {listing.rival}, so it cannot be installed beside that."
    return text


def _examples(package: Package) -> list[Json]:
    """Returns the first example of each kind."""
    found = {SWEEP.name: SWEEP.api.build("", "cluster", spec={})}
    for folder in _LISTINGS[package.component].examples:
        for path in sorted((CHECKOUT / "examples" / folder).glob("*.yaml")):
            for body in filter(None, yaml.safe_load_all(path.read_text())):
                found.setdefault(body["kind"], {**body, "metadata": {"name": body["metadata"]["name"]}})
    return [found[served.name] for served in package.kinds if served.name in found]


def _owned(served: Served) -> Json:
    return {
        "name": served.crd_name,
        "kind": served.name,
        "version": served.version,
        "displayName": served.name,
        "description": f"A {served.name}, reconciled by daytwo.operators.",
    }


def _rights(package: Package) -> Json:
    needs = permissions.needs_of(package.component, package.kinds)

    def granted(*rules: Json) -> list[Json]:
        return [{"serviceAccountName": package.name, "rules": permissions.folded(rules)}]

    return {
        "permissions": granted(*permissions.LEADER_ELECTION, *needs.in_namespace),
        "clusterPermissions": granted(*permissions.CHECKING_CALLERS, *needs.in_cluster),
    }


def _deployment(package: Package) -> Json:
    deployment = installation_of(package).deployment()
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    targets = {"fieldRef": {"fieldPath": "metadata.annotations['olm.targetNamespaces']"}}
    container["env"] = [
        {"name": WATCH_NAMESPACE, "valueFrom": targets},
        {"name": "KINDS", "value": ",".join(served.name for served in package.kinds)},
        *(variable for variable in container["env"] if variable["name"] != WATCH_NAMESPACE),
    ]
    return {"name": package.name, "label": deployment["metadata"]["labels"], "spec": deployment["spec"]}


def _webhook(webhook: Webhook, package: Package) -> Json:
    """OLM confines it to the namespaces of the OperatorGroup."""
    return {
        "type": webhook.api.kind.replace("WebhookConfiguration", "AdmissionWebhook"),
        "generateName": f"{package.component}.{webhook.name}",
        "deploymentName": package.name,
        "containerPort": WEBHOOK_SERVICE_PORT,
        "targetPort": SETTINGS["webhook-port"].default,
        "webhookPath": webhook.path,
        **webhook.fields,
    }
