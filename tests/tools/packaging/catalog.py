"""A package's files in the catalog. Those of earlier releases stay as they were written."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from plugins.module_utils._core.objects import Json

from .documents import document
from .releases import CHANNEL, Package
from .service_versions import icon, service_version

_COPIED_FROM_THE_SPEC = (
    *("description", "displayName", "installModes", "keywords"),
    *("maturity", "minKubeVersion", "provider"),
)


def files(package: Package, versions: Sequence[str]) -> dict[str, str]:
    head = {"schema": "olm.package", "name": package.name, "defaultChannel": CHANNEL, "icon": icon()}
    return {
        "package.yaml": document(head),
        f"{CHANNEL}.yaml": document(channel(package.component, versions)),
        f"v{package.version}.yaml": document(_entry(package)),
    }


def channel(component: str, versions: Sequence[str]) -> Json:
    releases = [Package(component, version) for version in versions]
    first = releases[0]
    entries = [{"name": first.csv_name}]
    for earlier, release in itertools.pairwise(releases):
        skipped = f">={first.version} <{release.version}"
        entries.append({"name": release.csv_name, "replaces": earlier.csv_name, "skipRange": skipped})
    return {"schema": "olm.channel", "package": first.name, "name": CHANNEL, "entries": entries}


def _entry(package: Package) -> Json:
    kinds = [{"group": each.group, "kind": each.name, "version": each.version} for each in package.kinds]
    return {
        "schema": "olm.bundle",
        "package": package.name,
        "name": package.csv_name,
        "image": package.bundle_image,
        "properties": [
            {"type": "olm.package", "value": {"packageName": package.name, "version": package.version}},
            *({"type": "olm.gvk", "value": kind} for kind in kinds),
            {"type": "olm.csv.metadata", "value": _listing(service_version(package))},
        ],
        "relatedImages": [{"name": "", "image": package.bundle_image}, {"name": "operator", "image": package.image}],
    }


def _listing(csv: Json) -> Json:
    """Without it the package has no PackageManifest, and no console lists it."""
    return {
        "annotations": csv["metadata"]["annotations"],
        "crdDescriptions": csv["spec"]["customresourcedefinitions"],
        **{field: csv["spec"][field] for field in _COPIED_FROM_THE_SPEC},
    }
