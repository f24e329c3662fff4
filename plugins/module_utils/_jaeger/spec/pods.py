"""The settings that a Jaeger's pods take from the top of the spec and from each component."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from ..._core.errors import did_you_mean
from ..._core.objects import Json
from ..._core.spec import Finding, Section, option
from ..._kube.pod_specs import (
    Affinity,
    LocalReference,
    PodSecurityContext,
    Probe,
    Resources,
    SecurityContext,
    Toleration,
    VolumeMount,
    label_findings,
)
from ..names import RESERVED_LABELS

OBJECT_NAME = r"^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?)?$"
_VOLUME_SOURCES = (
    "awsElasticBlockStore",
    "azureDisk",
    "azureFile",
    "cephfs",
    "cinder",
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "fc",
    "flexVolume",
    "flocker",
    "gcePersistentDisk",
    "gitRepo",
    "glusterfs",
    "hostPath",
    "image",
    "iscsi",
    "nfs",
    "persistentVolumeClaim",
    "photonPersistentDisk",
    "portworxVolume",
    "projected",
    "quobyte",
    "rbd",
    "scaleIO",
    "secret",
    "storageos",
    "vsphereVolume",
)


class PodSettings(Section):
    affinity: Affinity | None = None
    annotations: dict[str, str] = option(default=dict)
    labels: dict[str, str] = option(default=dict)
    resources: Resources = option(default=Resources)
    tolerations: tuple[Toleration, ...] = ()
    volumes: tuple[Json, ...] = ()
    volume_mounts: tuple[VolumeMount, ...] = ()
    service_account: str = ""
    security_context: PodSecurityContext | None = None
    container_security_context: SecurityContext | None = None
    liveness_probe: Probe | None = None
    image_pull_policy: Literal["", "Always", "IfNotPresent", "Never"] = ""
    image_pull_secrets: tuple[LocalReference, ...] = ()

    def findings(self) -> Iterator[Finding]:
        yield from label_findings(self.labels, ("labels",))
        yield from label_findings(self.annotations, ("annotations",), free_text=True)
        for key in self.labels.keys() & RESERVED_LABELS:
            yield Finding(("labels", key), "has no effect: the Services find their pods by this label", fatal=False)
        if not re.fullmatch(OBJECT_NAME, self.service_account):
            text = f"Kubernetes forbids the name '{self.service_account}'; use lower-case letters, digits, '-' and '.'"
            yield Finding(("serviceAccount",), text)
        for index, volume in enumerate(self.volumes):
            yield from _volume_findings(index, volume)


def _volume_findings(index: int, volume: Json) -> Iterator[Finding]:
    if not isinstance(volume.get("name"), str):
        yield Finding(("volumes", index, "name"), "is required")
    for source in volume.keys() - {"name"}:
        if source not in _VOLUME_SOURCES:
            yield Finding(("volumes", index, source), f"unknown field{did_you_mean(source, _VOLUME_SOURCES)}")
        elif not isinstance(volume[source], dict):
            yield Finding(("volumes", index, source), "must be a mapping")
