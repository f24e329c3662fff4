"""Where badger keeps its traces. It ignores its directories unless it is also told not to be ephemeral."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import NamedTuple

from ..._core.objects import Json
from ..instance import Instance
from ..pods.extras import Extras
from ..pods.volumes import PodFiles, user_files
from ..roles import ALL_IN_ONE
from ..spec.options import Settings, as_options

EPHEMERAL = "badger.ephemeral"
# The options that name its directories, with their defaults in Jaeger's image.
DIRECTORIES = {"badger.directory-key": "/go/bin/data/keys", "badger.directory-value": "/go/bin/data/values"}
_GONE_WITH_THE_POD = {"emptyDir", "ephemeral", "configMap", "secret", "projected", "downwardAPI", "image", "gitRepo"}


class PathOnVolume(NamedTuple):
    volume: Json
    path: str


def outlives_the_pod(volume: Json) -> bool:
    sources = volume.keys() - {"name"}
    return bool(sources - _GONE_WITH_THE_POD)


def directories_on_volumes(settings: Settings, files: PodFiles) -> dict[str, PathOnVolume]:
    """Returns, by option, the directories that are on a volume of any kind."""
    directories = {}
    for option, default in DIRECTORIES.items():
        on_volume = _find_on_volume(settings.get(option) or default, files)
        if on_volume:
            directories[option] = on_volume
    return directories


def persistent_directories(settings: Settings, files: PodFiles) -> dict[str, PathOnVolume]:
    """Returns, by option, the directories that are on a volume that outlives the pod."""
    directories = directories_on_volumes(settings, files)
    return {option: directory for option, directory in directories.items() if outlives_the_pod(directory.volume)}


def _find_on_volume(directory: str, files: PodFiles) -> PathOnVolume | None:
    """Returns the volume that holds the directory, or None if it is in the container's own file system."""
    path = PurePosixPath(directory)
    mounts_above = [mount for mount in files.mounts if path.is_relative_to(mount["mountPath"])]
    if not mounts_above:
        return None
    nearest = max(mounts_above, key=lambda mount: len(mount["mountPath"]))
    volume = next(volume for volume in files.volumes if volume["name"] == nearest["name"])
    sub_path = nearest.get("subPath") or nearest.get("subPathExpr") or ""
    return PathOnVolume(volume, str(PurePosixPath("/", sub_path, path.relative_to(nearest["mountPath"]))))


def is_implicitly_persistent(instance: Instance) -> bool:
    """Whether the spec puts both directories on persistent volumes, and does not say whether badger is ephemeral."""
    if instance.spec.storage.kind != "badger":
        return False
    settings = instance.user_settings[ALL_IN_ONE]
    if EPHEMERAL in settings:
        return False
    persistent = persistent_directories(settings, user_files(instance, ALL_IN_ONE))
    return len(persistent) == len(DIRECTORIES)


def extras(instance: Instance) -> Extras:
    """Tells badger to use its directories, where the spec implies that."""
    if is_implicitly_persistent(instance):
        return Extras(as_options({EPHEMERAL: False}))
    return Extras()
