"""A HelmRelease's postRenderers and commonMetadata, as kustomizations."""

from __future__ import annotations

import json
from collections.abc import Sequence

from ...._core.documents import Document, value_at
from ...._core.errors import InvalidInput
from ...._core.objects import FieldPath, Json, present
from .. import fields
from ..release import PostRenderer

_COMMON_METADATA = ("spec", "commonMetadata")


def post_renderers_of(release: Document) -> list[PostRenderer]:
    post_renderers = []
    for path in fields.items(release, "spec", "postRenderers"):
        _refuse_unknown_keys(release, path, ("kustomize",))
        at = (*path, "kustomize")
        if kustomization := _kustomization(release, at):
            post_renderers.append(PostRenderer(at, kustomization))
    if kustomization := _common_metadata(release):
        post_renderers.append(PostRenderer(_COMMON_METADATA, kustomization))
    return post_renderers


def _kustomization(release: Document, at: FieldPath) -> Json:
    _refuse_unknown_keys(release, at, ("patches", "images", "patchesStrategicMerge", "patchesJson6902"))
    patches = [fields.mapping(release, *path) for path in fields.items(release, *at, "patches")]
    # The beta versions had these two, with the patch as an object.
    for path in fields.items(release, *at, "patchesStrategicMerge"):
        patches.append({"patch": json.dumps(value_at(release.body, path))})
    for path in fields.items(release, *at, "patchesJson6902"):
        patch = fields.mapping(release, *path)
        patches.append({"target": patch.get("target"), "patch": json.dumps(patch.get("patch"))})
    images = [fields.mapping(release, *path) for path in fields.items(release, *at, "images")]
    return present({"patches": patches, "images": images})


def _common_metadata(release: Document) -> Json:
    labels = fields.mapping(release, *_COMMON_METADATA, "labels")
    annotations = fields.mapping(release, *_COMMON_METADATA, "annotations")
    if not labels and not annotations:
        return {}
    # A patch must have a kind and a name, though only its target says where it goes.
    patch = {"kind": "Any", "metadata": present({"name": "any", "labels": labels, "annotations": annotations})}
    return {"patches": [{"target": {"name": ".*"}, "patch": json.dumps(patch)}]}


def _refuse_unknown_keys(release: Document, path: FieldPath, known: Sequence[str]) -> None:
    for key in fields.mapping(release, *path):
        if key not in known:
            raise InvalidInput(release.problem((*path, key), f"unknown field; here Flux has {', '.join(known)}"))
