"""Which version of Jaeger runs, and its images."""

from __future__ import annotations

import re
from typing import NamedTuple

from .._core.errors import Refusal
from .._core.images import repository


class Version(NamedTuple):
    major: int
    minor: int
    patch: int = 0

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"

    @property
    def release(self) -> Version:
        """Returns the version without its patch number."""
        return Version(self.major, self.minor)


# By major version.
DEFAULTS = {1: Version(1, 75), 2: Version(2, 12)}
# The last release with an agent, alone or within all-in-one.
LAST_AGENT = Version(1, 62)
# What spec.version may be.
SPEC_PATTERN = re.compile(r"v?([12])(?:\.x|\.(\d{1,9})(?:\.(\d{1,9}))?)?", re.ASCII)

# Until v1 ended, the tools were released under its numbers: 2.12 came with the tools of 1.75.
_LAST_WITH_V1_TOOLS = Version(2, 13, 99)
_V1_MINOR_OFFSET = 63
_V1_IMAGES = ("all-in-one", "jaeger-collector", "jaeger-query", "jaeger-ingester")


class Choice(NamedTuple):
    """A version, and how it came to be chosen."""

    version: Version
    # jaeger_migrate took it to v2, and the manifest does not say so yet.
    migrated: bool = False


def parse(text: str) -> Version | None:
    """Returns the exact version with which the text begins, or None for a text such as "2.x"."""
    match = re.match(r"v?([12])\.(\d{1,9})(?:\.(\d{1,9}))?(?![\d.])", text, re.ASCII)
    if not match:
        return None
    major, minor, patch = match.groups()
    return Version(int(major), int(minor), int(patch or 0))


def choose(spec_version: str, running: Choice | None, move: str) -> Choice:
    """Chooses the version that is to run. `move` is keep, upgrade or migrate."""
    major = _wanted_major(spec_version, running, move)
    if move == "migrate" and major == 1:
        raise Refusal(f"spec.version is {spec_version}; remove it or set it to 2.x")

    pinned = parse(spec_version)
    if pinned:
        return Choice(pinned)

    version = DEFAULTS[major]
    if running and running.version.major == major:
        version = running.version
    if move == "upgrade":
        version = max(version, DEFAULTS[major])
    return Choice(version, migrated=major == 2 and not spec_version)


def _wanted_major(spec_version: str, running: Choice | None, move: str) -> int:
    if spec_version:
        return int(spec_version.lstrip("v")[0])
    if move == "migrate" or (running and running.migrated):
        return 2
    return 1


def is_v1_without_agent(version: Version) -> bool:
    """Whether all-in-one of this version has no agent. It lost it after 1.62, and v2 has the agent's ports again."""
    return version.major == 1 and version.release > LAST_AGENT


def of_agent(version: Version) -> Version:
    """Returns the version of the agent that goes with servers of this version."""
    return min(version, LAST_AGENT)


def of_tools(version: Version) -> Version:
    """Returns the version of the jobs' images that goes with servers of this version."""
    if version.major == 2 and version <= _LAST_WITH_V1_TOOLS:
        return Version(1, version.minor + _V1_MINOR_OFFSET)
    return version


def image_name(program: str, version: Version) -> str:
    return f"jaegertracing/{program}:{version}"


def of_image(image: str) -> Version | None:
    """Returns the version in the image's tag, or None if the tag names none."""
    tag = image.removeprefix(repository(image)).lstrip(":")
    return parse(tag)


def major_of_image(image: str) -> int | None:
    """Returns the major version that the image's name shows, or None if it could be either."""
    if _last_part_of_name(image) in _V1_IMAGES:
        return 1
    if repository(image).endswith("jaegertracing/jaeger"):
        return 2
    return None


def has_upstream_name(image: str) -> bool:
    """Whether the image is named like one of Jaeger v1's own, in whatever registry."""
    return _last_part_of_name(image) in (*_V1_IMAGES, "jaeger-agent")


def _last_part_of_name(image: str) -> str:
    return repository(image).rpartition("/")[2]
