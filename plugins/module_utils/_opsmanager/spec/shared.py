"""The sections that more than one part of a MongoDBOpsManager has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from .._core.objects import FieldPath, dig
from .._core.spec import Finding, Section, option
from .._kube.pod_specs import LabelSelector, label_findings, quantity

OBJECT_NAME = r"^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$"
Topology = Literal["SingleCluster", "MultiCluster"]
_OURS = ("replicas", "selector", "serviceName", "ordinals", "podManagementPolicy", "updateStrategy")


class Reference(Section):
    name: str = option(default="", pattern=OBJECT_NAME)


class Claim(Section):
    storage: str | int | float = option("The size, which can grow later and never shrink.", default="")
    storage_class: str = option(default="")
    label_selector: LabelSelector | None = None

    def findings(self) -> Iterator[Finding]:
        if self.storage != "" and not quantity(self.storage):
            yield Finding(("storage",), "must be a quantity such as 16G")


class Metadata(Section):
    labels: dict[str, str] = option(default=dict)
    annotations: dict[str, str] = option(default=dict)

    def findings(self) -> Iterator[Finding]:
        yield from label_findings(self.labels, ("labels",))
        yield from label_findings(self.annotations, ("annotations",), free_text=True)


class StatefulSetOverride(Section):
    metadata: Metadata = option(default=Metadata)
    spec: dict[str, Any] = option("Merged into the StatefulSet's; containers and volumes go by name.", default=dict)

    def findings(self) -> Iterator[Finding]:
        for key in self.spec.keys() & set(_OURS):
            yield Finding(("spec", key), "cannot be overridden: safe scaling and restarts depend on it")
        if "Delete" in str(self.spec.get("persistentVolumeClaimRetentionPolicy")):
            yield Finding(("spec", "persistentVolumeClaimRetentionPolicy"), "must retain the claims")
        yield from template_findings(self.spec.get("template", {}), ("spec", "template"))
        templates = self.spec.get("volumeClaimTemplates", [])
        yield from _named_findings(templates, ("spec", "volumeClaimTemplates"), True)
        for index, claim in enumerate(templates if isinstance(templates, list) else ()):
            if not quantity(dig(claim, "spec", "resources", "requests", "storage", default="1")):
                yield Finding(("spec", "volumeClaimTemplates", index), "its storage must be a quantity such as 16G")


def template_findings(template: Any, path: FieldPath) -> Iterator[Finding]:
    """Only what merging relies on. The API server checks the rest before anything is written."""
    if not isinstance(template, dict) or not all(isinstance(part, dict) for part in template.values()):
        yield Finding(path, "must be a mapping with metadata and spec")
        return
    for key in ("containers", "initContainers", "volumes"):
        yield from _named_findings(dig(template, "spec", key, default=[]), (*path, "spec", key), False)


def _named_findings(items: Any, path: FieldPath, in_metadata: bool) -> Iterator[Finding]:
    if not isinstance(items, list):
        yield Finding(path, "must be a list")
        return
    name_path = ("metadata", "name") if in_metadata else ("name",)
    for index, item in enumerate(items):
        if not isinstance(dig(item, *name_path), str):
            yield Finding((*path, index, *name_path), "is required")
        yield from _named_findings(dig(item, "env", default=[]), (*path, index, "env"), False)


def topology_findings(topology: Topology, cluster_names: Sequence[str]) -> Iterator[Finding]:
    if topology == "MultiCluster" and not cluster_names:
        yield Finding(("clusterSpecList",), "is required with topology MultiCluster")
    if topology != "MultiCluster" and cluster_names:
        yield Finding(("clusterSpecList",), "needs topology MultiCluster")
    yield from repeats(cluster_names, "clusterSpecList", "clusterName")


def repeats(values: Sequence[str], list_name: str, *field: str) -> Iterator[Finding]:
    for index, value in enumerate(values):
        if value and value in values[:index]:
            yield Finding((list_name, index, *field), f"'{value}' is given twice")
