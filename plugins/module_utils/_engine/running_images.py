"""Comparing the images that pods run with those that their spec names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._core.images import repository
from .._core.objects import Json, Ref, dig
from .._kube import drift

_RELEASE_TAG = re.compile(r":v?\d+(\.\d+)+$")


@dataclass(frozen=True)
class Running:
    """How the pods differ from those that the spec alone would give."""

    # From the image that the spec names to the one that runs.
    images: Mapping[str, str] = field(default_factory=dict)
    pull_secrets: Sequence[str] = ()


def compare(plain_objects: Iterable[Json], existing: Mapping[Ref, Json]) -> Running:
    """Finds what the existing workloads have beyond `plain_objects`, which were built with no image settings."""
    images: dict[str, str] = {}
    pull_secrets: list[str] = []
    for plain in plain_objects:
        live = existing.get(Ref.of(plain))
        if live is None or not drift.is_outdated(live, plain):
            continue
        # What someone else has set by hand was never a variable.
        ours = drift.our_view(live, {"metadata": {}})
        running_images = _images_by_container(ours)
        for container, named in _images_by_container(plain).items():
            running = running_images.get(container, named)
            if may_be_an_update(running, named):
                images.setdefault(named, named)
            else:
                images[named] = running
        for name in _pull_secrets(ours):
            if name not in _pull_secrets(plain) and name not in pull_secrets:
                pull_secrets.append(name)
    return Running(images, pull_secrets)


def may_be_an_update(running: str, named: str) -> bool:
    """Whether an update that is under way can explain the difference between two images.

    It explains another tag of the same image. It does not explain a digest, or a special build in place of a release.
    """
    if repository(running) != repository(named):
        return False
    is_pinned = "@" in running and "@" not in named
    is_special_build = bool(_RELEASE_TAG.search(named)) and not _RELEASE_TAG.search(running)
    return not (is_pinned or is_special_build)


def images_in(bodies: Iterable[Json]) -> list[str]:
    return [image for body in bodies for image in _images_by_container(body).values()]


def _images_by_container(body: Json) -> dict[str, str]:
    # An Elasticsearch names its image at the top.
    images = {"": dig(body, "spec", "image")}
    for pod in _pod_specs(body.get("spec")):
        for container in (*pod.get("initContainers", ()), *pod["containers"]):
            images[container.get("name")] = container.get("image")
    return {name: image for name, image in images.items() if image}


def _pull_secrets(body: Json) -> list[str]:
    names = []
    for pod in _pod_specs(body.get("spec")):
        names += [secret["name"] for secret in pod.get("imagePullSecrets", ()) if secret]
    return names


def _pod_specs(value: Any) -> Iterator[Json]:
    """Finds the specs of pods, wherever a kind keeps them."""
    if isinstance(value, dict) and "containers" in value:
        yield value
    elif isinstance(value, dict):
        for item in value.values():
            yield from _pod_specs(item)
    elif isinstance(value, list):
        for item in value:
            yield from _pod_specs(item)
