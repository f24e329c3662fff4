"""The files of a package's bundle."""

from __future__ import annotations

from plugins.module_utils._core.objects import Json
from plugins.module_utils._operator import permissions
from plugins.module_utils._operator.crds import crd

from .documents import HEADER, document
from .releases import CHANNEL, Package
from .service_versions import installation_of, service_version


def files(package: Package) -> dict[str, str]:
    labels = _labels(package)
    label_lines = "".join(f"LABEL {key}={value}\n" for key, value in labels.items())
    return {
        f"manifests/{package.name}.clusterserviceversion.yaml": document(service_version(package)),
        **{f"manifests/{body['metadata']['name']}.yaml": document(body) for body in _other_objects(package)},
        "metadata/annotations.yaml": document({"annotations": labels}),
        "Containerfile": f"{HEADER}FROM scratch\n{label_lines}COPY manifests /manifests/\nCOPY metadata /metadata/\n",
    }


def _other_objects(package: Package) -> list[Json]:
    """The roles for users carry the package's name, so that no package overwrites those of another."""
    return [
        *(crd(served) for served in package.kinds),
        *permissions.tenant_roles(package.kinds, prefix=package.name),
        permissions.metrics_reader(prefix=package.name),
        installation_of(package).metrics_service(),
    ]


def _labels(package: Package) -> dict[str, str]:
    values = {
        "mediatype": "registry+v1",
        "manifests": "manifests/",
        "metadata": "metadata/",
        "package": package.name,
        "channels": CHANNEL,
        "channel.default": CHANNEL,
    }
    return {f"operators.operatorframework.io.bundle.{key}.v1": value for key, value in values.items()}
