"""The record of a MongoDBOpsManager: what cannot be observed, in the names under which it is stored."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from ..._core.objects import Json, dig
from ..._engine.record import Record
from ..._engine.record_keys import Key, by_name, one
from ..names import APPDB
from .replica_set import ReplicaSet
from .store_notes import StoreNote

# The keys that each claim of the database carries too.
_KEYS_ON_CLAIMS = ("appdb", "origin", "indexes", "lost", "version", "key_digests")


@dataclass(frozen=True)
class ClusterIndexes:
    """Each cluster's index, by its name. An index is part of the claims' names, so it is never given to another."""

    appdb: Mapping[str, int] = field(default_factory=dict)
    # The backup daemons have these too.
    application: Mapping[str, int] = field(default_factory=dict)

    def of_part(self, part: str) -> Mapping[str, int]:
        return self.appdb if part == APPDB else self.application

    @property
    def cluster_names(self) -> set[str]:
        return {*self.appdb, *self.application}


class Progress(NamedTuple):
    """How far a record has come. Of two records, the greater is the newer."""

    configuration_number: int
    revision: int


class OpsManagerRecord(Record):
    # Clusters

    # Marks the copies of one deployment's record. Among those, the highest revision counts.
    origin = Key[str | None](None)
    indexes = Key(ClusterIndexes(), one(ClusterIndexes))
    # When a recovery gave a cluster up, by its name.
    lost = Key[Mapping[str, float]]({})
    # After a deletion, the member clusters that keep keys and claims.
    kept_in = Key[Sequence[str]](())

    # The application database

    appdb = Key[ReplicaSet | None](None, ReplicaSet.read)
    # Empty for the usual image, and None while no choice is stored.
    agent_image = Key[str | None](None)
    # A digest of each of the three keys that the data depends on, by the name of its Secret.
    key_digests = Key[Mapping[str, str]]({})

    # The application

    # The newest release that has started, and so has migrated the database.
    version = Key("")
    # The backup stores that are ours, by KIND/NAME. Write them with `notes_as_stored`.
    stores = Key[Mapping[str, StoreNote]]({}, by_name(StoreNote.read))

    @property
    def has_indexes(self) -> bool:
        return bool(self.values.get("indexes"))

    @property
    def progress(self) -> Progress:
        # Only the number is read, so that a replica set that cannot be read does not stop a deletion.
        return Progress(dig(self.values, "appdb", "number", default=0), self.revision)

    def differs_from(self, other: Record) -> bool:
        keys = self.values.keys() | other.values.keys()
        return any(self.values.get(key) != other.values.get(key) for key in keys)

    # These copy the values as they are stored. Reading and writing them would add the defaults of newer fields.

    def overlaid_with(self, other: Record) -> Self:
        """Returns this record with every key that the other one has."""
        return replace(self, values={**self.values, **other.values})

    def with_mongod_settings(self, settings: Json) -> Self:
        return self.with_values(appdb={**self.values["appdb"], "settings": settings})

    def note_for_claims(self) -> Self | None:
        """Returns what the record knows of the data, or None while there is no replica set."""
        values = {key: self.values[key] for key in _KEYS_ON_CLAIMS if self.values.get(key)}
        if "appdb" not in values:
            return None
        note = replace(self, values=values).with_values(revision=self.revision)
        # mongod's settings may hold a password.
        return note.with_mongod_settings({})
