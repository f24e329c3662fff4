"""The image archives that users bring, in the folder that DAYTWO_LAB_IMAGES names."""

from __future__ import annotations

import functools
import json
import os
import tarfile
from dataclasses import dataclass
from pathlib import Path

from .processes import LabError

VARIABLE = "DAYTWO_LAB_IMAGES"


@dataclass(frozen=True)
class Archive:
    path: Path
    # The images in it, such as quay.io/cephcsi/cephcsi:v3.17.0.
    names: tuple[str, ...]

    @property
    def stamp(self) -> str:
        """Changes when the file does."""
        status = self.path.stat()
        return f"brought:{self.names[0]}:{status.st_size}:{status.st_mtime_ns}"


@functools.cache
def archives() -> list[Archive]:
    if not (folder := os.environ.get(VARIABLE)):
        return []
    if not Path(folder).is_dir():
        raise LabError(f"{VARIABLE} names {folder}, which is no folder")
    return [Archive(path, _names_in(path)) for path in sorted(Path(folder).glob("*.tar"))]


def names() -> list[str]:
    return [name for archive in archives() for name in archive.names]


def of_repository(repository: str) -> str | None:
    """The image that was brought for a repository, whatever its tag."""
    return next((name for name in names() if name.rpartition(":")[0] == repository), None)


def _names_in(path: Path) -> tuple[str, ...]:
    """`docker save` lists them in manifest.json, and an OCI archive in index.json."""
    with tarfile.open(path) as archive:
        members = {Path(member.name).as_posix(): member for member in archive}
        listing = members.get("manifest.json") or members.get("index.json")
        content = archive.extractfile(listing) if listing else None
        if not content:
            raise LabError(f"{path} is no image archive")
        listed = json.load(content)
    if isinstance(listed, list):
        found = [name for image in listed for name in image.get("RepoTags") or ()]
    else:
        found = [_name_in_index(image.get("annotations", {})) for image in listed["manifests"]]
    whole_names = tuple(name for name in found if "/" in name)
    if not whole_names:
        raise LabError(f"{path} names no image; save it under its whole name, with registry and tag")
    return whole_names


def _name_in_index(annotations: dict[str, str]) -> str:
    return annotations.get("io.containerd.image.name") or annotations.get("org.opencontainers.image.ref.name", "")
