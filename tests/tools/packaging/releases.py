"""OLM's packages, with their versions and images."""

from __future__ import annotations

from dataclasses import dataclass

import yaml

from plugins.module_utils._operator import catalog
from plugins.module_utils._operator.catalog import COMPONENTS, NAME, SERVED, Served
from tests.lab.layout import CHECKOUT

GALAXY = yaml.safe_load((CHECKOUT / "galaxy.yml").read_text())
VERSION = GALAXY["version"]
CHANNEL = "stable"
# Oldest first. Each replaces the one before, and can be reached from any before it.
VERSIONS = ("0.2.0",)
# The project has no registry of its own, so whoever builds the images names theirs in these places.
_REGISTRY = "registry.example.com"
IMAGE = f"{_REGISTRY}/{NAME}:{VERSION}"


@dataclass(frozen=True)
class Package:
    """One release of one component's package."""

    component: str
    version: str = VERSION

    @property
    def name(self) -> str:
        return catalog.PACKAGES[self.component]

    @property
    def kinds(self) -> tuple[Served, ...]:
        return tuple(served for served in SERVED.values() if served.component == self.component)

    @property
    def csv_name(self) -> str:
        return f"{self.name}.v{self.version}"

    @property
    def image(self) -> str:
        return f"{_REGISTRY}/{NAME}:{self.version}"

    @property
    def bundle_image(self) -> str:
        return f"{_REGISTRY}/{self.name}-bundle:{self.version}"


PACKAGES = tuple(Package(component) for component in COMPONENTS)
