"""A spec that seems to want badger's traces kept, and would lose them with each pod."""

from __future__ import annotations

from ..._core.errors import Refusal
from ..instance import Instance
from ..pods.volumes import PodFiles, user_files
from ..roles import ALL_IN_ONE
from ..storage import badger
from ..storage.badger import DIRECTORIES, EPHEMERAL

_WOULD_BE_LOST = "badger's traces would be lost with each pod"
_TO_LOSE_THEM = f"To keep them only as long as the pod, add '{EPHEMERAL}: true'"


def refuse_unintended_loss(instance: Instance) -> None:
    if instance.spec.storage.kind != "badger":
        return
    settings = instance.user_settings[ALL_IN_ONE]
    files = user_files(instance, ALL_IN_ONE)
    persistent = badger.persistent_directories(settings, files)
    not_persistent = [option for option in DIRECTORIES if option not in persistent]
    if settings.is_on(EPHEMERAL) or not not_persistent:
        return
    both_are_on_volumes = len(badger.directories_on_volumes(settings, files)) == len(DIRECTORIES)
    if both_are_on_volumes and not persistent:
        return  # an emptyDir is a choice too

    folder = _persistent_folder(files)
    if folder:
        raise Refusal(
            f"{_WOULD_BE_LOST}, although {folder} is a volume; "
            f"add {_lines_to_add(not_persistent, folder)} to spec.storage.options. {_TO_LOSE_THEM}"
        )
    if any(option in settings for option in (EPHEMERAL, *DIRECTORIES)):
        raise Refusal(
            f"{_WOULD_BE_LOST}: no volume holds {' and '.join(not_persistent)}. "
            f"Mount a claim there with spec.volumes and spec.volumeMounts. {_TO_LOSE_THEM}"
        )


def _persistent_folder(files: PodFiles) -> str:
    """Returns the first writable folder that outlives the pod, or nothing."""
    persistent_volumes = {volume["name"] for volume in files.volumes if badger.outlives_the_pod(volume)}
    for mount in files.mounts:
        if mount["name"] in persistent_volumes and not mount.get("readOnly"):
            return str(mount["mountPath"]).rstrip("/")
    return ""


def _lines_to_add(options: list[str], folder: str) -> str:
    lines = []
    for option in options:
        subfolder = option.removeprefix("badger.directory-")
        lines.append(f"'{option}: {folder}/{subfolder}'")
    return " and ".join(lines)
