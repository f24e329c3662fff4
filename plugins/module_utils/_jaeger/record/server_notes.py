"""What each server's Deployment says about itself, so that a record that is lost or out of date misleads no run."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..._core.objects import Json, annotation, merged, present
from ..storage.location import Location
from .jaeger import JaegerRecord
from .revision import Revision

_ANNOTATION = "daytwo.io/server"
_TYPES_OF_FIELDS = {"revision": int, "version": str, "migrated": bool, "settings": str, "prepared": str}


@dataclass(frozen=True)
class ServerNote:
    revision: Revision
    # A digest of the keyspace or indices that the setup Job has prepared for it.
    prepared: str
    # Where its pods look for their traces.
    location: Location
    # Where its earlier pods did. If the new ones never become ready, the traces are still there.
    earlier: Location = field(default_factory=dict)


def note_of(deployment: Json | None) -> ServerNote | None:
    """Reads a server's note. There is none if an earlier release or the Go operator made it, or if it is damaged."""
    try:
        stored = dict(json.loads(annotation(deployment, _ANNOTATION) or "{}"))
    except (ValueError, TypeError):
        return None
    if not stored or not _is_well_formed(stored):
        return None
    revision = Revision(
        number=stored.get("revision", 0),
        version=stored.get("version", ""),
        migrated=stored.get("migrated", False),
        settings=stored.get("settings", ""),
    )
    return ServerNote(revision, stored.get("prepared", ""), stored.get("location", {}), stored.get("earlier", {}))


def _is_well_formed(stored: Json) -> bool:
    for name, expected_type in _TYPES_OF_FIELDS.items():
        if name in stored and not isinstance(stored[name], expected_type):
            return False
    return _is_a_location(stored.get("location", {})) and _is_a_location(stored.get("earlier", {}))


def _is_a_location(stored: object) -> bool:
    return isinstance(stored, dict) and all(isinstance(value, str) for value in stored.values())


def with_note(deployment: Json, note: ServerNote) -> Json:
    fields = {**note.revision.to_store(), "prepared": note.prepared, "location": note.location, "earlier": note.earlier}
    text = json.dumps(present(fields), sort_keys=True)
    return merged(deployment, {"metadata": {"annotations": {_ANNOTATION: text}}})


def notes_of(deployments: Iterable[Json]) -> list[ServerNote]:
    notes = [note_of(deployment) for deployment in deployments]
    return [note for note in notes if note]


def newest_revision(record: JaegerRecord, deployments: Iterable[Json]) -> Revision:
    """Returns the revision with the highest number. Where the numbers are equal, a server's beats the record's."""
    revisions = [note.revision for note in notes_of(deployments)]
    revisions.append(record.as_revision())
    return max(revisions, key=lambda revision: revision.number)


def is_outdated(record: JaegerRecord, deployments: Iterable[Json]) -> bool:
    """Whether the servers were changed after this record was written."""
    return newest_revision(record, deployments) != record.as_revision()


def is_lost_or_outdated(record: JaegerRecord, deployments: Iterable[Json]) -> bool:
    return not record.is_accepted or is_outdated(record, deployments)
