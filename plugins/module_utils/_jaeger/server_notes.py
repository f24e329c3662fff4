"""What each server's Deployment says about itself, so that a record that is lost or out of date misleads no run."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from .._core.objects import Json, Ref, annotation, condition, dig, merged, present
from .._engine.record import Record
from .._kube.workloads import rollout_counts
from . import versions
from .roles import ROLES, Role
from .spec import JaegerSpec
from .versions import Choice

NOTE = "daytwo.io/server"
_TYPES = {"revision": int, "version": str, "migrated": bool, "settings": str, "prepared": str}
_LOCATIONS = ("location", "earlier")
# The reasons of the condition Progressing while a rollout has never finished.
_UNFINISHED = (
    *("NewReplicaSetCreated", "FoundNewReplicaSet", "ReplicaSetUpdated"),
    *("ReplicaSetCreateError", "ProgressDeadlineExceeded"),
)


class Revision(NamedTuple):
    """What a run decides, as far as a later one relies on it. The record has it first, and then each server."""

    number: int
    version: str
    migrated: bool
    # A digest of the image settings, the sidecar and the outline of the spec.
    settings: str

    @classmethod
    def among(cls, values: Mapping[str, object]) -> Revision:
        number = values.get("revision")
        return cls(
            number if isinstance(number, int) else 0,
            str(values.get("version", "")),
            bool(values.get("migrated")),
            str(values.get("settings", "")),
        )

    def as_values(self) -> Json:
        return {
            "revision": self.number,
            "version": self.version,
            "migrated": self.migrated or None,
            "settings": self.settings,
        }

    def followed_by(self, choice: Choice, settings: str) -> Revision:
        wanted = Revision(self.number, str(choice.version), choice.migrated, settings)
        return self if wanted == self else wanted._replace(number=self.number + 1)


def servers_among(existing: Mapping[Ref, Json], owner: Ref) -> dict[Role, Json]:
    found = {role: existing.get(Ref("Deployment", owner.namespace, role.workload(owner.name))) for role in ROLES}
    return {role: body for role, body in found.items() if body}


def note_of(deployment: Json | None) -> Json:
    """Empty for one that an earlier release or the Go operator made, and where someone has damaged it."""
    try:
        note = dict(json.loads(annotation(deployment, NOTE) or "{}"))
        is_sound = all(isinstance(note.get(key, kind()), kind) for key, kind in _TYPES.items())
        is_sound &= all(isinstance(value, str) for key in _LOCATIONS for value in note.get(key, {}).values())
    except (ValueError, TypeError, AttributeError):
        return {}
    return note if is_sound else {}


def with_note(deployment: Json, note: Json) -> Json:
    return merged(deployment, {"metadata": {"annotations": {NOTE: json.dumps(present(note), sort_keys=True)}}})


def newest_revision(record: Record, deployments: Iterable[Json]) -> Revision:
    noted = [Revision.among(note) for note in map(note_of, deployments) if note]
    return max([*noted, Revision.among(record.values)], key=lambda each: each.number)


def is_outdated(record: Record, deployments: Iterable[Json]) -> bool:
    """Whether the servers were changed after this record was written."""
    return newest_revision(record, deployments) != Revision.among(record.values)


def container_of(deployment: Json) -> Json:
    return dict(deployment["spec"]["template"]["spec"]["containers"][0])


def runs_v2(deployment: Json) -> bool:
    return any(argument.startswith("--config=") for argument in container_of(deployment).get("args", ()))


def has_never_served(deployment: Json) -> bool:
    """True only where the Deployment shows that no pod of its present template has become ready."""
    counts = rollout_counts(deployment)
    is_seen = dig(deployment, "status", "observedGeneration") == dig(deployment, "metadata", "generation")
    is_unfinished = condition(deployment, "Progressing").get("reason") in _UNFINISHED
    return is_seen and is_unfinished and counts.available <= counts.existing - counts.updated


def running_version(record: Record, spec: JaegerSpec, existing: Mapping[Ref, Json]) -> Choice | None:
    servers = servers_among(existing, record.owner)
    revision = newest_revision(record, servers.values())
    stored = Choice(version, revision.migrated) if (version := versions.parse(revision.version)) else None
    if stored and revision.number:
        return stored
    # Nothing is numbered, so the record may be older than the servers.
    observed = [_observed_version(body, bool(spec.server(role).image)) for role, body in servers.items()]
    return max(filter(None, [stored, *observed]), key=lambda choice: choice.version, default=None)


def _observed_version(deployment: Json, has_own_image: bool) -> Choice | None:
    tagged = None if has_own_image else versions.of_image(container_of(deployment)["image"])
    if not runs_v2(deployment):
        return Choice(tagged) if tagged and tagged.major == 1 else None
    # Nothing says that the spec asked for v2, and a spec with no version must not take it back to v1.
    return Choice(tagged if tagged and tagged.major == 2 else versions.DEFAULTS[2], migrated=True)
