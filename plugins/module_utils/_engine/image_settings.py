"""A resource keeps its `image_overrides` and `image_pull_secrets` until a run gives others.

Each of the two is either not given, and then the stored one holds, or given, even as empty, and then it replaces it.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from .._core.errors import Refusal
from .._core.images import Images, repository
from .._core.kinds import Resource
from .._core.objects import Json, Ref, annotation, merged
from .._core.resources import as_stored
from .._kube import drift
from .context import Context
from .record import Record, StoredImageSettings
from .record_keys import as_json
from .running_images import Running, compare, images_in

AnyRecord = TypeVar("AnyRecord", bound=Record)

_RECORD_KEY = "image_settings"
_ANNOTATION = "daytwo.io/image-settings"
_REMEDY = "Give image_overrides once; -e image_overrides={} means that there are none"


@dataclass(frozen=True)
class GivenImages:
    """The variables of this run. None is "not given"."""

    overrides: Mapping[str, str] | None = None
    pull_secrets: tuple[str, ...] | None = None

    @classmethod
    def of(cls, context: Context) -> GivenImages:
        has_overrides = context.params.get("image_overrides") is not None
        has_pull_secrets = context.params.get("image_pull_secrets") is not None
        return cls(
            overrides=context.images.overrides if has_overrides else None,
            pull_secrets=context.images.pull_secrets if has_pull_secrets else None,
        )

    @property
    def is_complete(self) -> bool:
        return self.overrides is not None and self.pull_secrets is not None


@dataclass(frozen=True)
class ImageSettings:
    """The settings that hold for this run."""

    images: Images = field(default_factory=Images)
    # Goes into the write that stores the accepted spec: record.remember(..., spec=..., **settings.to_store).
    to_store: Json = field(default_factory=dict)
    warnings: Sequence[str] = ()


def image_settings(
    given: GivenImages,
    resource: Resource[Any],
    record: Record,
    existing: Mapping[Ref, Json],
    plain_objects: Callable[[Resource[Any]], Iterable[Json]],
) -> ImageSettings:
    """Calls `settle` for a kind whose workloads show all of its images.

    `plain_objects` builds a spec's workloads with `Images()`. It is called only for a record with no settings, or with
    inferred ones.
    """

    def running() -> Running:
        accepted = as_stored(resource.ref, record.spec, type(resource.spec)) if record.is_accepted else resource
        if not existing:
            return Running()
        return compare(plain_objects(accepted), existing)

    def named_images() -> list[str]:
        return images_in(plain_objects(resource))

    return settle(given, record, resource.given_spec, running, named_images)


def settle(
    given: GivenImages,
    record: Record,
    spec: Json,
    running: Callable[[], Running],
    named_images: Callable[[], Iterable[str]],
) -> ImageSettings:
    """Decides each setting: this run's if it is given, else the stored one, else the one that the pods show."""
    stored = record.image_settings
    settings = stored or StoredImageSettings()
    warnings = []

    if stored is None and not given.is_complete:
        pods = running()
        settings = replace(settings, pull_secrets=tuple(pods.pull_secrets))
        if given.overrides is None and _runs_other_images(pods):
            _refuse_to_infer_without_a_record(pods, record)
            settings = replace(settings, overrides=_overrides_behind(pods), is_inferred=True)
            warnings.append(f"image_overrides was not given, so the pods keep their images: {_differences(pods)}")

    if given.overrides is not None:
        settings = replace(settings, overrides=dict(given.overrides), is_inferred=False)
    if given.pull_secrets is not None:
        settings = replace(settings, pull_secrets=given.pull_secrets)

    images = Images(settings.overrides, settings.pull_secrets)
    if settings.is_inferred:
        _refuse_other_tags(named_images(), images)

    # Empty settings alone are no reason to write to a record that has none.
    has_no_settings = stored is None and settings == StoredImageSettings()
    if has_no_settings and record.is_accepted and record.spec == spec:
        return ImageSettings(images, {}, warnings)
    return ImageSettings(images, {_RECORD_KEY: as_json(settings)}, warnings)


def with_note(workload: Json, settings: ImageSettings) -> Json:
    """Adds a second copy of the settings to a workload, for when the record is lost or an older one is restored.

    The copy is outside the pods' template, so it restarts nothing.
    """
    if not settings.to_store:
        return workload
    note = json.dumps(settings.to_store[_RECORD_KEY], sort_keys=True)
    return merged(workload, {"metadata": {"annotations": {_ANNOTATION: note}}})


def as_noted_on(workload: Json | None, record: AnyRecord) -> AnyRecord:
    """Returns the record with the settings that the workload was last given, unless someone else edited the note."""
    if not workload or not drift.owns(workload, "metadata", "annotations", _ANNOTATION):
        return record
    return record.with_values(image_settings=json.loads(annotation(workload, _ANNOTATION)))


def _runs_other_images(running: Running) -> bool:
    return any(named != image for named, image in running.images.items())


def _differences(running: Running) -> str:
    return ", ".join(f"{image} for {named}" for named, image in sorted(running.images.items()) if named != image)


def _refuse_to_infer_without_a_record(running: Running, record: Record) -> None:
    if not record.is_accepted:
        raise Refusal(
            f"its record is lost, and its pods run {_differences(running)}, "
            f"which may be an override or an older spec. {_REMEDY}"
        )


def _overrides_behind(running: Running) -> dict[str, str]:
    """Works out overrides that lead to the running images: mirrors where they explain it, else single images."""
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


def _refuse_other_tags(named_images: Iterable[str], inferred: Images) -> None:
    """Refuses a new tag of an image with an inferred override: what stands in for one tag says nothing of another."""
    replaced = {repository(named): image for named, image in inferred.overrides.items() if named != image}
    for named in named_images:
        if named not in inferred.overrides and repository(named) in replaced:
            raise Refusal(
                f"its pods run {replaced[repository(named)]} by an override that was never stored, "
                f"so what should run for {named} is not known. {_REMEDY}"
            )
