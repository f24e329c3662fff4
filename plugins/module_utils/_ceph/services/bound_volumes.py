"""The claims that a pool, a file system or a subvolume group serves, for the guards of their deletion.

A user who may not list PersistentVolumes sees none. What Ceph holds is looked at in any case.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ..._core.objects import Json
from ..._engine.safety.destruction import Target
from ..._kube.live import Live
from ..csi import volumes
from ..csi.cluster_ids import groups_by_cluster_id
from ..csi.volumes import Volume
from .service import Service


def read(live: Live) -> Json:
    """What a kind adds to `service.extras`."""
    return {"volumes": volumes.read(live) or []}


def in_pool(service: Service[Any], pool: str) -> list[Target]:
    return _bound(f"the pool {pool}", [volume for volume in _of_cluster(service) if pool in volume.pools])


def in_filesystem(service: Service[Any], name: str) -> list[Target]:
    return _bound(f"the file system {name}", [volume for volume in _of_cluster(service) if volume.filesystem == name])


def in_group(service: Service[Any], filesystem: str, group: str, cluster_ids: Collection[str]) -> list[Target]:
    in_it = [
        volume
        for volume in service.extras.get("volumes", ())
        if volume.filesystem == filesystem and volume.cluster_id in cluster_ids
    ]
    return _bound(f"the subvolume group {group}", in_it)


def _of_cluster(service: Service[Any]) -> list[Volume]:
    cluster_ids = groups_by_cluster_id(service.cluster)
    return [volume for volume in service.extras.get("volumes", ()) if volume.cluster_id in cluster_ids]


def _bound(holder: str, held: list[Volume]) -> list[Target]:
    claims = volumes.claims_of(held)
    return [Target(f"the volumes in {holder}", f"{holder} holds the volumes of {claims}")] if claims else []
