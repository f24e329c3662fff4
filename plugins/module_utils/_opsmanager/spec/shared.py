"""The sections that more than one part of a MongoDBOpsManager has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from ..._core.objects import FieldPath, dig
from ..._core.spec import Finding, Section, option
from ..._kube.pod_specs import LabelSelector, label_findings
from ..._kube.quantities import quantity

OBJECT_NAME = r"^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$"
DOMAIN = OBJECT_NAME
NUMBER = re.compile(r"[0-9]{1,18}(\.[0-9]*)?|\.[0-9]+")
Topology = Literal["SingleCluster", "MultiCluster"]
_NOT_OVERRIDABLE = ("replicas", "selector", "serviceName", "ordinals", "podManagementPolicy", "updateStrategy")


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
        for key in self.spec.keys() & set(_NOT_OVERRIDABLE):
            yield Finding(("spec", key), "cannot be overridden: safe scaling and restarts depend on it")
        if "Delete" in str(self.spec.get("persistentVolumeClaimRetentionPolicy")):
            yield Finding(("spec", "persistentVolumeClaimRetentionPolicy"), "must retain the claims")
        yield from template_findings(self.spec.get("template", {}), ("spec", "template"))
        yield from _claim_template_findings(self.spec.get("volumeClaimTemplates", []), ("spec", "volumeClaimTemplates"))


def _claim_template_findings(templates: Any, path: FieldPath) -> Iterator[Finding]:
    yield from _named_list_findings(templates, path, name_path=("metadata", "name"))
    if not isinstance(templates, list):
        return
    for index, claim in enumerate(templates):
        if not quantity(dig(claim, "spec", "resources", "requests", "storage", default="1")):
            yield Finding((*path, index), "its storage must be a quantity such as 16G")


def template_findings(template: Any, path: FieldPath) -> Iterator[Finding]:
    """Checks what merging a pod template relies on. The API server checks the rest before anything is written."""
    if not isinstance(template, dict) or not all(isinstance(part, dict) for part in template.values()):
        yield Finding(path, "must be a mapping with metadata and spec")
        return
    for key in ("containers", "initContainers", "volumes"):
        yield from _named_list_findings(dig(template, "spec", key, default=[]), (*path, "spec", key))


def _named_list_findings(items: Any, path: FieldPath, name_path: tuple[str, ...] = ("name",)) -> Iterator[Finding]:
    """Checks that this is a list whose items have names, and that the same holds for each item's `env`."""
    if not isinstance(items, list):
        yield Finding(path, "must be a list")
        return
    for index, item in enumerate(items):
        if not isinstance(dig(item, *name_path), str):
            yield Finding((*path, index, *name_path), "is required")
        yield from _named_list_findings(dig(item, "env", default=[]), (*path, index, "env"))


def topology_findings(topology: Topology, cluster_names: Sequence[str]) -> Iterator[Finding]:
    if topology == "MultiCluster" and not cluster_names:
        yield Finding(("clusterSpecList",), "is required with topology MultiCluster")
    if topology != "MultiCluster" and cluster_names:
        yield Finding(("clusterSpecList",), "needs topology MultiCluster")
    yield from repeats(cluster_names, "clusterSpecList", "clusterName")


def repeats(values: Sequence[str], list_name: str, *field: str) -> Iterator[Finding]:
    """Finds the entries of a list whose field has a value that an earlier entry has."""
    for index, value in enumerate(values):
        if value and value in values[:index]:
            yield Finding((list_name, index, *field), f"'{value}' is given twice")
