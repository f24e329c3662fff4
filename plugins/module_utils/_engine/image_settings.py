"""A resource keeps its `image_overrides` and `image_pull_secrets` until a run gives others.

Each of the two is either not given, and then the stored one holds, or given, even as empty, and then it replaces it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from .._core.errors import Refusal
from .._core.images import Images, repository
from .._core.objects import Json, Ref, annotation, dig, merged
from .._core.resources import Resource, as_stored
from .._kube import drift
from .record import Record

if TYPE_CHECKING:
    from .context import Context

KEY = "image_settings"
_NOTE = "daytwo.io/image-settings"
_WAY_ON = "Give image_overrides once; -e image_overrides={} means that there are none"
_NONE: Json = {"overrides": {}, "pull_secrets": []}
_RELEASE = re.compile(r":v?\d+(\.\d+)+$")


@dataclass(frozen=True)
class GivenImages:
    """The variables of this run. None is "not given"."""

    overrides: Mapping[str, str] | None = None
    pull_secrets: tuple[str, ...] | None = None

    @classmethod
    def of(cls, context: Context) -> GivenImages:
        return cls(
            None if context.params.get("image_overrides") is None else context.images.overrides,
            None if context.params.get("image_pull_secrets") is None else context.images.pull_secrets,
        )


@dataclass(frozen=True)
class ImageSettings:
    images: Images = field(default_factory=Images)
    # Goes into the write that stores the accepted spec: record.remember(..., spec=..., **settings.to_store).
    to_store: Json = field(default_factory=dict)
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Running:
    """How the pods differ from those that the spec alone would give."""

    # From the image that the spec names to the one that runs.
    images: Mapping[str, str] = field(default_factory=dict)
    pull_secrets: Sequence[str] = ()


def image_settings(
    given: GivenImages,
    resource: Resource[Any],
    record: Record,
    existing: Mapping[Ref, Json],
    plain_objects: Callable[[Resource[Any]], Iterable[Json]],
) -> ImageSettings:
    """`plain_objects` builds a spec's workloads with `Images()`. It is called only for a record with no settings."""

    def running() -> Running:
        accepted = as_stored(resource.ref, record.get("spec"), type(resource.spec)) if record.is_accepted else resource
        return compare(plain_objects(accepted), existing) if existing else Running()

    return settle(given, record, resource.given_spec, running, lambda: images_in(plain_objects(resource)))


def images_in(bodies: Iterable[Json]) -> list[str]:
    return [image for body in bodies for image in _images_by_container(body).values()]


def settle(
    given: GivenImages,
    record: Record,
    spec: Json,
    running: Callable[[], Running],
    named_images: Callable[[], Iterable[str]],
) -> ImageSettings:
    stored = record.get(KEY)
    settings = dict(stored or _NONE)
    warnings = []
    if stored is None and (given.overrides is None or given.pull_secrets is None):
        found = running()
        settings["pull_secrets"] = list(found.pull_secrets)
        if given.overrides is None and (overrides := _overrides_behind(found, record)):
            settings |= {"overrides": overrides, "is_inferred": True}
            warnings.append(f"image_overrides was not given, so the pods keep their images: {_differences(found)}")
    if given.overrides is not None:
        settings = {"overrides": dict(given.overrides), "pull_secrets": settings["pull_secrets"]}
    if given.pull_secrets is not None:
        settings["pull_secrets"] = list(given.pull_secrets)
    images = Images(settings["overrides"], tuple(settings["pull_secrets"]))
    if settings.get("is_inferred"):
        _refuse_unmatched(named_images(), images)
    is_nothing_new = stored is None and settings == _NONE and record.get("spec") == spec
    return ImageSettings(images, {} if is_nothing_new else {KEY: settings}, warnings)


def with_note(workload: Json, settings: ImageSettings) -> Json:
    """A second copy, outside the pods' template, for when the record is lost or an older one is restored."""
    if not settings.to_store:
        return workload
    return merged(workload, {"metadata": {"annotations": {_NOTE: json.dumps(settings.to_store[KEY], sort_keys=True)}}})


def as_noted_on(workload: Json | None, record: Record) -> Record:
    """The record with the settings that the workload was last given, unless someone else has edited the note."""
    if not workload or not drift.owns(workload, "metadata", "annotations", _NOTE):
        return record
    return replace(record, values={**record.values, KEY: json.loads(annotation(workload, _NOTE))})


def _overrides_behind(running: Running, record: Record) -> dict[str, str]:
    if all(named == image for named, image in running.images.items()):
        return {}
    if not record.is_accepted:
        raise Refusal(
            f"its record is lost, and its pods run {_differences(running)}, "
            f"which may be an override or an older spec. {_WAY_ON}"
        )
    overrides = {}
    for named, image in running.images.items():
        folder, _slash, name = named.rpartition("/")
        mirror, _slash, mirrored_name = image.rpartition("/")
        if named != image and folder and mirror and name == mirrored_name:
            overrides[f"{folder}/"] = f"{mirror}/"
    for named, image in running.images.items():
        if Images(overrides).resolve(named) != image:
            overrides[named] = image
    return overrides


def _differences(running: Running) -> str:
    return ", ".join(f"{image} for {named}" for named, image in sorted(running.images.items()) if named != image)


def _refuse_unmatched(named_images: Iterable[str], inferred: Images) -> None:
    """What stands in for one tag says nothing about another."""
    replaced = {repository(named): image for named, image in inferred.overrides.items() if named != image}
    for named in named_images:
        if named not in inferred.overrides and repository(named) in replaced:
            raise Refusal(
                f"its pods run {replaced[repository(named)]} by an override that was never stored, "
                f"so what should run for {named} is not known. {_WAY_ON}"
            )


def compare(plain_objects: Iterable[Json], existing: Mapping[Ref, Json]) -> Running:
    images: dict[str, str] = {}
    pull_secrets: dict[str, None] = {}
    for plain in plain_objects:
        live = existing.get(Ref.of(plain))
        if live is None or not drift.is_outdated(live, plain):
            continue
        # What someone else has set by hand was never a variable.
        ours = drift.our_view(live, {"metadata": {}})
        running = _images_by_container(ours)
        for container, named in _images_by_container(plain).items():
            image = running.get(container, named)
            if not may_be_an_update(image, named):
                images[named] = image
            else:
                images.setdefault(named, named)
        pull_secrets |= dict.fromkeys(name for name in _pull_secrets(ours) if name not in _pull_secrets(plain))
    return Running(images, list(pull_secrets))


def may_be_an_update(running: str, named: str) -> bool:
    """Another tag of the same image is an update under way. A digest, or a special build for a release, is not."""
    is_pinned = "@" in running and "@" not in named
    is_special_build = bool(_RELEASE.search(named)) and not _RELEASE.search(running)
    return repository(running) == repository(named) and not (is_pinned or is_special_build)


def _pods(value: Any) -> Iterator[Json]:
    """The specs of pods, wherever a kind keeps them."""
    if isinstance(value, dict) and "containers" in value:
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _pods(item)


def _images_by_container(body: Json) -> dict[str, str]:
    pods = _pods(body.get("spec"))
    containers = [each for pod in pods for each in (*pod.get("initContainers", ()), *pod["containers"])]
    # An Elasticsearch names its image at the top.
    images = {"": dig(body, "spec", "image"), **{each.get("name"): each.get("image") for each in containers}}
    return {name: image for name, image in images.items() if image}


def _pull_secrets(body: Json) -> list[str]:
    return [each["name"] for pod in _pods(body.get("spec")) for each in pod.get("imagePullSecrets", ()) if each]
