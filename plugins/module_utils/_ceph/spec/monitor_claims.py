"""`mon.volumeClaimTemplate`: monitors that keep their stores on volume claims."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..._core.objects import Json
from ..._core.spec import Finding, ignored, option, refused, retired
from ..._kube.pod_specs import KubernetesSection, LabelSelector, label_findings
from ..._kube.quantities import quantity

_DEFAULT_SIZE = "10Gi"
_STARTS_BLANK = "a new monitor starts on a blank volume; remove it"


class MonitorClaimMetadata(KubernetesSection):
    labels: dict[str, str] = option(default=dict)
    annotations: dict[str, str] = option(default=dict)
    name: Any = ignored("each claim has the name of its monitor's Deployment")
    namespace: Any = ignored("claims are in the cluster's namespace")
    finalizers: Any = ignored("it is not passed on")

    def findings(self) -> Iterator[Finding]:
        yield from label_findings(self.labels, ("labels",))
        yield from label_findings(self.annotations, ("annotations",), free_text=True)


class MonitorClaimSize(KubernetesSection):
    requests: dict[Literal["storage"], str | int] = option(default=dict)
    limits: dict[Literal["storage"], str | int] = option(default=dict)
    claims: Any = retired("Rook 1.13")

    def findings(self) -> Iterator[Finding]:
        for field, amounts in (("requests", self.requests), ("limits", self.limits)):
            if amounts and not quantity(amounts["storage"]):
                yield Finding((field, "storage"), f"must be a size such as {_DEFAULT_SIZE}")


class MonitorClaim(KubernetesSection):
    resources: MonitorClaimSize = option(default=MonitorClaimSize)
    storage_class_name: str | None = None
    volume_attributes_class_name: str | None = None
    selector: LabelSelector | None = None
    # With any other mode, two pods of one monitor could open its store at once.
    access_modes: tuple[Literal["ReadWriteOnce", "ReadWriteOncePod"], ...] = ("ReadWriteOnce",)
    volume_mode: Literal["Filesystem"] = "Filesystem"
    volume_name: Any = refused("each monitor needs a volume of its own; use a selector")
    data_source: Any = refused(_STARTS_BLANK)
    data_source_ref: Any = refused(_STARTS_BLANK)


class MonitorClaimTemplate(KubernetesSection):
    metadata: MonitorClaimMetadata = option(default=MonitorClaimMetadata)
    spec: MonitorClaim = option(default=MonitorClaim)
    api_version: Any = retired("Rook 1.13", upstream_default="v1")
    kind: Any = retired("Rook 1.13", upstream_default="PersistentVolumeClaim")
    status: Any = retired("Rook 1.13")

    @property
    def size(self) -> str:
        amounts = self.spec.resources
        return str(amounts.requests.get("storage") or amounts.limits.get("storage") or _DEFAULT_SIZE)

    @property
    def claim_spec(self) -> Json:
        return {**self.spec.as_json(), "resources": {"requests": {"storage": self.size}}}
