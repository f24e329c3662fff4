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
        return ".".join(map(str, self))


DEFAULTS = {1: Version(1, 75), 2: Version(2, 12)}
LAST_AGENT = Version(1, 62)
# Until v1 ended, the tools were released under its numbers: 2.12 with 1.75.
_LAST_TWIN_RELEASE, _TWIN_OFFSET = Version(2, 13, 99), 63
SPEC_PATTERN = re.compile(r"v?([12])(?:\.x|\.(\d{1,9})(?:\.(\d{1,9}))?)?", re.ASCII)
_V1_IMAGES = ("all-in-one", "jaeger-collector", "jaeger-query", "jaeger-ingester")


class Choice(NamedTuple):
    version: Version
    # jaeger_migrate took it to v2, and the manifest does not say so yet.
    migrated: bool = False


def parse(text: str) -> Version | None:
    match = re.match(r"v?([12])\.(\d{1,9})(?:\.(\d{1,9}))?(?![\d.])", text, re.ASCII)
    return Version(*(int(number or 0) for number in match.groups())) if match else None


def of_image(image: str) -> Version | None:
    return parse(image.removeprefix(repository(image)).lstrip(":"))


def major_of_image(image: str) -> int | None:
    """None for an image that could be either."""
    if repository(image).rpartition("/")[2] in _V1_IMAGES:
        return 1
    return 2 if repository(image).endswith("jaegertracing/jaeger") else None


def has_upstreams_name(image: str) -> bool:
    """In whatever registry."""
    return repository(image).rpartition("/")[2] in (*_V1_IMAGES, "jaeger-agent")


def choose(given: str, running: Choice | None, move: str) -> Choice:
    """`given` is spec.version; `move` is keep, upgrade or migrate."""
    major = int(given.lstrip("v")[0]) if given else 2 if move == "migrate" or (running and running.migrated) else 1
    if move == "migrate" and major == 1:
        raise Refusal(f"spec.version is {given}; remove it or set it to 2.x")
    if pinned := parse(given):
        return Choice(pinned)
    current = running.version if running and running.version.major == major else DEFAULTS[major]
    return Choice(max(current, DEFAULTS[major]) if move == "upgrade" else current, migrated=not given and major == 2)


def image_name(program: str, version: Version) -> str:
    return f"jaegertracing/{program}:{version}"


def of_tools(version: Version) -> Version:
    return Version(1, version.minor + _TWIN_OFFSET) if version.major == 2 and version <= _LAST_TWIN_RELEASE else version
