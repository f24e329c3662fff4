"""The StorageClasses and VolumeSnapshotClasses that name one of Ceph's drivers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ..._core.objects import Json, Ref, dig
from ..._kube.api_types import STORAGE_CLASS, ApiType
from ..._kube.live import Live, unless_forbidden
from .drivers import Driver

SNAPSHOT_CLASS = ApiType("snapshot.storage.k8s.io/v1", "VolumeSnapshotClass", "volumesnapshotclasses", namespaced=False)
_DRIVER_FIELD = {STORAGE_CLASS.kind: "provisioner", SNAPSHOT_CLASS.kind: "driver"}
_SECRET_PREFIX = "csi.storage.k8s.io/"
_SECRET_SUFFIX = "-secret-name"
_USES_OF_THE_DEFAULT_SECRET = ("provisioner", "controller-publish", "controller-expand", "node-stage")


@dataclass(frozen=True)
class VolumeClass:
    ref: Ref
    driver: Driver
    parameters: Mapping[str, str]
    allows_expansion: bool = False

    @property
    def is_for_snapshots(self) -> bool:
        return self.ref.kind == SNAPSHOT_CLASS.kind

    @property
    def cluster_id(self) -> str:
        return self.parameters.get("clusterID", "")

    @property
    def secrets(self) -> dict[str, Ref]:
        """The Secrets that it names, by their use, such as `provisioner` or `node-stage`."""
        secrets = {}
        if not self.is_for_snapshots and (name := self.parameters.get(f"{_SECRET_PREFIX}secret-name")):
            namespace = self.parameters.get(f"{_SECRET_PREFIX}secret-namespace", "")
            secrets = dict.fromkeys(_USES_OF_THE_DEFAULT_SECRET, Ref("Secret", namespace, name))
        for key, name in self.parameters.items():
            if key.startswith(_SECRET_PREFIX) and key.endswith(_SECRET_SUFFIX):
                use = key.removeprefix(_SECRET_PREFIX).removesuffix(_SECRET_SUFFIX)
                namespace = self.parameters.get(f"{_SECRET_PREFIX}{use}-secret-namespace", "")
                secrets[use] = Ref("Secret", namespace, name)
        return secrets


def secret_parameter(use: str) -> str:
    return f"{_SECRET_PREFIX}{use}{_SECRET_SUFFIX}"


def among(bodies: Iterable[Json]) -> list[VolumeClass]:
    classes = []
    for body in bodies:
        field = _DRIVER_FIELD.get(body["kind"])
        driver = Driver.named(str(body.get(field))) if field else None
        if driver:
            ref = Ref(body["kind"], "", body["metadata"]["name"])
            parameters = {key: str(value) for key, value in dig(body, "parameters", default={}).items()}
            classes.append(VolumeClass(ref, driver, parameters, bool(body.get("allowVolumeExpansion"))))
    return classes


def read(live: Live) -> list[VolumeClass] | None:
    """All such classes, or None if this user may not list StorageClasses."""
    storage_classes = unless_forbidden(lambda: live.items_with_given(STORAGE_CLASS))
    if storage_classes is None:
        return None
    snapshot_classes = unless_forbidden(lambda: live.items_with_given(SNAPSHOT_CLASS)) or []
    return among([*storage_classes, *snapshot_classes])
