"""`storage.storageClassDeviceSets`: OSDs on block volume claims."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, Literal

from ..._core.spec import Finding, Section, ignored, option, refused, retired
from ..._kube.pod_specs import KubernetesSection, LabelSelector, Placement, Resources, label_findings
from ..._kube.quantities import quantity

DEVICE_CLASS_ANNOTATION = "crushDeviceClass"
# What a template must be named where a set has several, by the part of the OSD that its volume holds.
TEMPLATE_NAMES = {"block": "data", "db": "metadata", "wal": "wal"}


class ClaimMetadata(KubernetesSection):
    name: str = "data"
    labels: dict[str, str] = option(default=dict)
    annotations: dict[str, str] = option(default=dict)
    namespace: Any = ignored("claims are in the cluster's namespace")
    finalizers: Any = ignored("it is not passed on")

    def findings(self) -> Iterator[Finding]:
        yield from label_findings(self.labels, ("labels",))
        yield from label_findings(self.annotations, ("annotations",), free_text=True)
        if device_class := self.annotations.get(DEVICE_CLASS_ANNOTATION):
            # Unlike other annotations, it must be fit for a label's value.
            yield from label_findings({DEVICE_CLASS_ANNOTATION: device_class}, ("annotations",))
        if self.annotations.get("crushInitialWeight"):
            text = "is not supported: a new OSD is weighted by its size; set osd_crush_initial_weight in cephConfig"
            yield Finding(("annotations", "crushInitialWeight"), text)
        if self.annotations.get("crushPrimaryAffinity"):
            text = "has no effect: run ceph osd primary-affinity once the OSD exists"
            yield Finding(("annotations", "crushPrimaryAffinity"), text, fatal=False)


class ClaimSize(KubernetesSection):
    requests: dict[Literal["storage"], str | int]
    limits: Any = ignored("a claim's size is its request")
    claims: Any = retired("Rook 1.13")

    def findings(self) -> Iterator[Finding]:
        if not quantity(self.requests.get("storage")):
            yield Finding(("requests", "storage"), "must be a size such as 100Gi")


class BlockClaim(KubernetesSection):
    resources: ClaimSize
    volume_mode: Literal["Block"]
    access_modes: tuple[Literal["ReadWriteOnce", "ReadWriteOncePod"], ...] = ("ReadWriteOnce",)
    storage_class_name: str | None = None
    volume_attributes_class_name: str | None = None
    selector: LabelSelector | None = None
    volume_name: str | None = None
    data_source: Any = refused("an OSD starts on a blank volume; remove it")
    data_source_ref: Any = refused("an OSD starts on a blank volume; remove it")


class ClaimTemplate(KubernetesSection):
    metadata: ClaimMetadata = option(default=ClaimMetadata)
    spec: BlockClaim
    api_version: Any = retired("Rook 1.13", upstream_default="v1")
    kind: Any = retired("Rook 1.13", upstream_default="PersistentVolumeClaim")
    status: Any = retired("Rook 1.13")


class DeviceSet(Section):
    name: str = option(
        "Its claims are `<name>-data-<index>`, with `-` for any dot.", pattern=r"^[a-z0-9]([-a-z0-9.]{0,48}[a-z0-9])?$"
    )
    count: int = option("How many OSDs.", ge=0, le=10_000)
    volume_claim_templates: tuple[ClaimTemplate, ...] = option(
        "One of any name, or `data` with `metadata` or `wal`, each with `volumeMode: Block`. "
        f"The annotation `{DEVICE_CLASS_ANNOTATION}` on the one for data sets the class.",
        min_length=1,
    )
    portable: bool = option("The volume can move between nodes, so each OSD is its own host in CRUSH.", default=False)
    placement: Placement | None = option("Added to `placement.osd`.", default=None)
    prepare_placement: Placement | None = option("For the Jobs, which decide where a volume is made.", default=None)
    resources: Resources | None = option("In place of `resources.osd`.", default=None)
    scheduler_name: str = option("The scheduler for its pods.", default="")
    tune_device_class: bool = option("Slow down recovery and trimming, for slow volumes.", default=False)
    tune_fast_device_class: Any = ignored("set the options for fast volumes in cephConfig", upstream_default=False)
    tune_slow_device_class: Any = ignored("an early example had this name, but Rook reads tuneDeviceClass")
    encrypted: bool = option("Encrypt new OSDs with dm-crypt. Each one's key is in a Secret.", default=False)
    config: Any = ignored("Rook does not use it either")

    @property
    def stem(self) -> str:
        """The set's name as it appears in the names of its objects."""
        return self.name.replace(".", "-")

    @property
    def claims(self) -> list[str]:
        """The names of its claims for data, one for each OSD."""
        return [f"{self.stem}-data-{index}" for index in range(self.count)]

    @property
    def templates(self) -> dict[str, ClaimTemplate]:
        """The templates by role: `block`, and perhaps `db` and `wal`."""
        if len(self.volume_claim_templates) == 1:
            return {"block": self.volume_claim_templates[0]}
        by_name = {template.metadata.name or "data": template for template in self.volume_claim_templates}
        return {role: by_name[name] for role, name in TEMPLATE_NAMES.items() if name in by_name}

    def findings(self) -> Iterator[Finding]:
        if "block" not in self.templates or len(self.templates) < len(self.volume_claim_templates):
            text = "has several, so one must be named data, and the others metadata or wal, each name once"
            yield Finding(("volumeClaimTemplates",), text)
        for index, template in enumerate(self.volume_claim_templates):
            if template.spec.volume_name and self.count > 1:
                text = f"can bind only one of the set's {self.count} claims; use a selector"
                yield Finding(("volumeClaimTemplates", index, "spec", "volumeName"), text)
