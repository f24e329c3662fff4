"""The newest release of Ops Manager that has started. It has migrated the database, so there is no way back."""

from __future__ import annotations

from ..._core.objects import Json, annotation
from ..._engine.plan import Action
from .. import names, versions
from ..model.installation import Installation
from ..workloads import pods


def newest_started(installation: Installation) -> str:
    """Returns the newest release that the record or a pod shows to have started. It is empty if none has."""
    releases = [installation.record.version]
    for cluster in installation.reachable:
        releases += [annotation(pod, names.VERSION_ANNOTATION) for pod in cluster.pods.values() if _has_started(pod)]
    known = [release for release in releases if release]
    return max(known, key=versions.numbers, default="")


def _has_started(pod: Json) -> bool:
    """Whether the application's container has ever run. One whose image was never pulled has not."""
    status = pods.container_status(pod, names.SERVER)
    return bool(status.get("containerID") or status.get("restartCount"))


def remember_started(installation: Installation, release: str) -> list[Action]:
    if not release:
        return []
    return installation.remember(f"that Ops Manager {release} has started", version=release)
