"""What the record holds about each backup store that is ours. A field with no value is not stored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from ..._core.objects import Json, present, without_nulls
from ..._engine.record_keys import one


@dataclass(frozen=True)
class StorePlace:
    """Where a store keeps its backups."""

    # Only an S3 store has these two.
    bucket: str | None = None
    endpoint: str | None = None
    # The hosts of the database that holds the backups, or their metadata.
    database: list[str] = field(default_factory=list)

    def as_stored(self) -> Json:
        return present(asdict(self))


@dataclass(frozen=True)
class StoreNote:
    """What was last sent to Ops Manager, as far as its API cannot tell. It is empty until the store is made."""

    # A digest of the fields that Ops Manager may not give back as they were sent.
    secrets: str | None = None
    # The optional fields that were sent. They must be emptied when the spec stops giving them.
    optional: list[str] | None = None
    place: StorePlace | None = None

    @classmethod
    def read(cls, stored: Json) -> StoreNote:
        place = one(StorePlace)(stored["place"]) if "place" in stored else None
        return one(cls)({**stored, "place": place})

    def as_stored(self) -> Json:
        place = self.place.as_stored() if self.place else None
        stored: Json = without_nulls({"secrets": self.secrets, "optional": self.optional, "place": place})
        return stored


def notes_as_stored(notes: Mapping[str, StoreNote]) -> Json | None:
    """Returns the value of the record's key `stores`. With no store it is None, which removes the key."""
    return {key: note.as_stored() for key, note in notes.items()} or None
