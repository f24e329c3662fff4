"""Which image runs, and how it is pulled."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .objects import Json, present

IMAGE_PATTERN = r"^[A-Za-z0-9\[][A-Za-z0-9._:/@\[\]-]*$"


@dataclass(frozen=True)
class Images:
    overrides: Mapping[str, str] = field(default_factory=dict)
    pull_secrets: tuple[str, ...] = ()

    def resolve(self, image: str) -> str:
        """The image to run in place of this one. Of the overrides that match, the longest key wins.

        A key is a prefix that ends in "/", a glob, or an image's name without its tag.
        """
        longest_first = sorted(self.overrides, key=lambda key: (-len(key), key))
        for key in longest_first:
            replacement = self.overrides[key]
            if key.endswith("/") and image.startswith(key):
                return f"{replacement.rstrip('/')}/{image.removeprefix(key)}"
            if fnmatchcase(image, key) or key == repository(image):
                return replacement
        return image

    def pod_fields(self) -> Json:
        return present({"imagePullSecrets": [{"name": name} for name in self.pull_secrets]})


def repository(image: str) -> str:
    """The image's name without tag or digest."""
    without_digest = image.partition("@")[0]
    # Only in the last part does a colon start a tag. Before that it gives the registry's port.
    folder, slash, last_part = without_digest.rpartition("/")
    return folder + slash + last_part.partition(":")[0]
