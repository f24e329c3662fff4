"""A pod's volumes, and where its container mounts them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..._core.errors import Refusal
from ..._core.objects import Json, dig
from ..instance import Instance
from ..roles import Role
from ..spec.pods import PodSettings
from .extras import Extras


class PodFiles(NamedTuple):
    volumes: list[Json]
    mounts: list[Json]


def unique_by(key: str, items: Iterable[Json]) -> list[Json]:
    """Keeps the first of the items that have the same value for this key."""
    first: dict[str, Json] = {}
    for item in items:
        first.setdefault(item[key], item)
    return list(first.values())


def pod_files(sections: Sequence[PodSettings], extras: Extras) -> PodFiles:
    """Gathers the volumes and mounts of these sections of the spec, and ours. An earlier one beats a later one."""
    volumes: list[Json] = []
    mounts: list[Json] = []
    for section in sections:
        volumes += section.volumes
        mounts += [mount.as_json() for mount in section.volume_mounts]
    volumes += extras.folders.values()

    missing = {mount["name"] for mount in mounts} - {volume["name"] for volume in volumes}
    if missing:
        raise Refusal(f"volumeMounts names {', '.join(sorted(missing))}, which is not among the volumes")
    # Mounts are told apart by their path, so that one volume can be mounted twice.
    return PodFiles(unique_by("name", volumes), unique_by("mountPath", mounts + extras.mounts))


def user_files(instance: Instance, role: Role) -> PodFiles:
    """Returns the volumes and mounts that the spec gives this server."""
    return pod_files([instance.spec.server(role), instance.spec], Extras())


def has_user_mount(instance: Instance, role: Role, folder: str) -> bool:
    """Whether the spec mounts something at this folder of this server."""
    mounts = instance.spec.server(role).volume_mounts + instance.spec.volume_mounts
    return any(mount.mount_path.rstrip("/") == folder for mount in mounts)


def claim_names(volumes: Iterable[Json]) -> list[str]:
    claims = [dig(volume, "persistentVolumeClaim", "claimName") for volume in volumes]
    return [str(name) for name in claims if name]


def claims_of(instance: Instance, role: Role) -> list[str]:
    """Returns the names of the claims among this server's volumes."""
    return claim_names(user_files(instance, role).volumes)
