"""The folders of config/."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from plugins.module_utils._core.objects import Json, merged
from plugins.module_utils._core.yaml.writer import as_yaml
from plugins.module_utils._kube.api_types import DEPLOYMENT, NAMESPACE
from plugins.module_utils._operator import permissions
from plugins.module_utils._operator.catalog import COMPONENTS, NAME, SERVED
from plugins.module_utils._operator.crds import crd
from plugins.module_utils._operator.install import cert_manager
from plugins.module_utils._operator.install.deployment import (
    CERTIFICATE_MOUNT,
    DEFAULT_NAMESPACE,
    WATCH_NAMESPACE,
    Certificates,
    Installation,
)

from .documents import document
from .releases import IMAGE

_EVERYWHERE = Installation(image=IMAGE)
_CONFINED = Installation(image=IMAGE, watched=(DEFAULT_NAMESPACE,))
_NEVER_PRUNED = {
    "metadata": {
        "annotations": {
            "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
            "kustomize.toolkit.fluxcd.io/prune": "disabled",
        }
    }
}
# Never the Namespace or the CRDs, which would take all that is in them along when the operator is removed.
_BASES = ("../tenants", "../manager")


def files() -> dict[str, str]:
    namespace = NAMESPACE.build("", DEFAULT_NAMESPACE, {"pod-security.kubernetes.io/enforce": "restricted"})
    manager = [*_EVERYWHERE.identity(), _EVERYWHERE.metrics_service(), _EVERYWHERE.deployment()]
    confinement = _pod_patch({"env": [{"name": WATCH_NAMESPACE, "value": DEFAULT_NAMESPACE}]})
    return {
        **_folder("namespace", {"namespace": [merged(namespace, _NEVER_PRUNED)]}),
        **_folder("crd", {served.api.plural: [merged(crd(served), _NEVER_PRUNED)] for served in SERVED.values()}),
        **_folder("tenants", {"roles": [*permissions.tenant_roles(), permissions.metrics_reader()]}),
        **_folder("manager", {"manager": manager}),
        **_folder("default", _access(_EVERYWHERE), *_BASES),
        **_folder("namespaced", _access(_CONFINED), *_BASES, patches=[confinement]),
        **_with_webhooks("default", _EVERYWHERE),
        **_with_webhooks("namespaced", _CONFINED),
    }


def _access(installation: Installation) -> dict[str, list[Json]]:
    return {component: installation.access(component) for component in COMPONENTS}


def _with_webhooks(base: str, installation: Installation) -> dict[str, str]:
    """Returns the overlay that adds the webhooks to a base, with a certificate from cert-manager."""
    installation = replace(installation, certificates=Certificates.CERT_MANAGER)
    objects = {
        "certificates": cert_manager.objects(installation, secret_labels={}),
        "webhooks": [installation.webhook_service(), *cert_manager.webhook_configurations(installation)],
    }
    mounting = _pod_patch({"volumeMounts": [CERTIFICATE_MOUNT]}, volumes=[installation.certificate_volume()])
    return _folder(f"{base}-webhooks", objects, f"../{base}", patches=[mounting])


def _pod_patch(container: Json, **pod: Any) -> Json:
    template = {"spec": {"containers": [{"name": "operator", **container}], **pod}}
    return {"patch": as_yaml(DEPLOYMENT.build(DEFAULT_NAMESPACE, NAME, spec={"template": template}))}


def _folder(name: str, objects: dict[str, list[Json]], *bases: str, **more: Any) -> dict[str, str]:
    head = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
    texts = {f"{file}.yaml": document(*bodies) for file, bodies in objects.items()}
    texts["kustomization.yaml"] = document({**head, "resources": [*bases, *texts], **more})
    return {f"config/{name}/{file}": text for file, text in texts.items()}
