"""Writes config/, OLM's bundles and their catalog from the objects that the installer applies."""

from __future__ import annotations

from pathlib import Path

from tests.lab.layout import CHECKOUT

from . import bundles, catalog, kustomize
from .releases import PACKAGES, VERSIONS


def files() -> dict[Path, str]:
    texts = kustomize.files()
    for package in PACKAGES:
        texts |= {f"bundle/{package.name}/{name}": text for name, text in bundles.files(package).items()}
        texts |= {f"catalog/{package.name}/{name}": text for name, text in catalog.files(package, VERSIONS).items()}
    return {CHECKOUT / name: text for name, text in texts.items()}
