"""Where badger keeps its traces. It ignores its directories unless it is also told not to be ephemeral."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import NamedTuple

from .._core.errors import Refusal
from .._core.objects import Json
from . import pods
from .instance import Instance
from .options import Settings, single
from .roles import ALL_IN_ONE
from .wiring import Wiring

EPHEMERAL = "badger.ephemeral"
# With their defaults in Jaeger's image.
DIRECTORIES = {"badger.directory-key": "/go/bin/data/keys", "badger.directory-value": "/go/bin/data/values"}
_GONE_WITH_THE_POD = ("emptyDir", "ephemeral", "configMap", "secret", "projected", "downwardAPI", "image", "gitRepo")
_TO_LOSE_THEM = f"To keep them only as long as the pod, add '{EPHEMERAL}: true'"


class Files(NamedTuple):
    volumes: list[Json]
    mounts: list[Json]


class Place(NamedTuple):
    volume: Json
    # Within the volume.
    path: str


def files_of(instance: Instance) -> Files:
    return Files(*pods.files((instance.spec.all_in_one, instance.spec), Wiring()))


def place_of(directory: str, files: Files) -> Place | None:
    """None if it is in the container's own file system."""
    path = PurePosixPath(directory)
    mounts = [mount for mount in files.mounts if path.is_relative_to(mount["mountPath"])]
    if not mounts:
        return None
    mount = max(mounts, key=lambda each: len(each["mountPath"]))
    volume = next(each for each in files.volumes if each["name"] == mount["name"])
    folder = mount.get("subPath") or mount.get("subPathExpr") or ""
    return Place(volume, str(PurePosixPath("/", folder, path.relative_to(mount["mountPath"]))))


def lasts(volume: Json) -> bool:
    return bool(volume.keys() - {"name", *_GONE_WITH_THE_POD})


def lasting_places(settings: Settings, files: Files) -> dict[str, Place]:
    """By option, the directories that are on a volume that outlives the pod."""
    places = {option: place_of(settings.get(option) or default, files) for option, default in DIRECTORIES.items()}
    return {option: place for option, place in places.items() if place and lasts(place.volume)}


def is_implied_to_last(instance: Instance) -> bool:
    if instance.spec.storage.kind != "badger":
        return False
    given = instance.given[ALL_IN_ONE]
    return EPHEMERAL not in given and len(lasting_places(given, files_of(instance))) == len(DIRECTORIES)


def wiring(instance: Instance) -> Wiring:
    return Wiring(single({EPHEMERAL: False})) if is_implied_to_last(instance) else Wiring()


def refuse_unmeant_loss(instance: Instance) -> None:
    given, files = instance.given[ALL_IN_ONE], files_of(instance)
    lasting = lasting_places(given, files)
    if given.is_on(EPHEMERAL) or len(lasting) == len(DIRECTORIES):
        return
    adrift = [option for option in DIRECTORIES if option not in lasting]
    is_on_volumes = all(place_of(given.get(option) or default, files) for option, default in DIRECTORIES.items())
    if is_on_volumes and not lasting:
        return  # an emptyDir is a choice too
    lost = "badger's traces would be lost with each pod"
    if folder := _folder_for_data(files):
        lines = " and ".join(f"'{option}: {folder}/{option.rpartition('-')[2]}'" for option in adrift)
        raise Refusal(f"{lost}, although {folder} is a volume; add {lines} to spec.storage.options. {_TO_LOSE_THEM}")
    if EPHEMERAL in given or any(option in given for option in DIRECTORIES):
        raise Refusal(
            f"{lost}: no volume holds {' and '.join(adrift)}. "
            f"Mount a claim there with spec.volumes and spec.volumeMounts. {_TO_LOSE_THEM}"
        )


def _folder_for_data(files: Files) -> str:
    lasting = {volume["name"] for volume in files.volumes if lasts(volume)}
    writable = [mount for mount in files.mounts if mount["name"] in lasting and not mount.get("readOnly")]
    return str(writable[0]["mountPath"]).rstrip("/") if writable else ""
