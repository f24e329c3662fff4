"""A resource's record: its accepted spec and whatever else cannot be observed.

It is a Secret, because a spec may hold passwords. Each key holds JSON.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from .._core.errors import Refusal
from .._core.objects import Json, Ref, decoded, encoded, merged, uid_of, without_nulls
from .._kube.api_types import SECRET
from .._kube.client import Client
from .._kube.live import Live
from .._kube.ownership import PART_LABEL, owner_labels, owner_of, part_of
from .._kube.rights import Right
from . import history
from .actions import refuse_foreign, rights_on
from .context import Context
from .plan import Action
from .record_keys import ONLY_IF_SET, Key, as_json
from .safety import holds

FORMAT = 1
PART = "record"


def record_ref(owner: Ref) -> Ref:
    return Ref("Secret", owner.namespace, f"daytwo-{owner.kind.lower()}-{owner.name}")


def _uid_of_record(owner: Ref, client: Client) -> str:
    ref = record_ref(owner)
    return uid_of(client.get(SECRET, ref.namespace, ref.name) or {})


def record_secret(owner: Ref) -> Json:
    """Builds the Secret of a resource's record, without its data."""
    ref = record_ref(owner)
    return SECRET.build(ref.namespace, ref.name, owner_labels(owner, PART), type="daytwo.io/record")


@dataclass(frozen=True)
class StoredImageSettings:
    """The `image_overrides` and `image_pull_secrets` that were last given."""

    overrides: Mapping[str, str] = field(default_factory=dict)
    pull_secrets: tuple[str, ...] = ()
    # No run gave the overrides: they were worked out from the images that the pods run.
    is_inferred: bool = field(default=False, metadata=ONLY_IF_SET)

    @classmethod
    def read(cls, stored: Json) -> StoredImageSettings:
        return cls(
            overrides=stored.get("overrides", {}),
            pull_secrets=tuple(stored.get("pull_secrets", ())),
            is_inferred=stored.get("is_inferred", False),
        )


@dataclass(frozen=True)
class Record:
    """The keys that every record has. Each kind declares its own in a subclass."""

    owner: Ref
    # As stored. Only what copies a whole record reads them; all else goes through the keys.
    values: Mapping[str, Any] = field(default_factory=dict)

    # The spec as it was last accepted. Empty until then.
    spec = Key[Json]({})
    # A deletion has begun. It is no consent.
    deleting = Key(False)
    # Rises with each change, where a kind keeps copies, so that an older record shows beside a newer copy.
    revision = Key(0)
    image_settings = Key[StoredImageSettings | None](None, StoredImageSettings.read)

    @classmethod
    def among(cls, existing: Mapping[Ref, Json], owner: Ref) -> Self:
        """Reads the owner's record from these objects. It is empty if its Secret is not among them."""
        ref = record_ref(owner)
        try:
            values = {key: json.loads(text) for key, text in decoded(existing.get(ref)).items()}
        except ValueError:
            raise Refusal(f"{ref} is damaged; restore it from a backup") from None
        if values.get("format", FORMAT) != FORMAT:
            raise Refusal(f"{ref} has format {values['format']}, from a newer release; upgrade this collection")
        return cls(owner, values)

    @classmethod
    def all_in(cls, namespace: str, live: Live) -> dict[Ref, Self]:
        return cls.of_all(live.items(SECRET, namespace, f"{PART_LABEL}={PART}"))

    @classmethod
    def of_all(cls, bodies: Iterable[Json]) -> dict[Ref, Self]:
        """Reads every record among these objects, by its owner."""
        secrets = {Ref.of(body): body for body in bodies if part_of(body) == PART}
        owners = []
        for ref, secret in secrets.items():
            kind, _name_label = owner_of(secret)
            if kind:
                # The label may hold a shortened name. The Secret's own name has it whole.
                name = ref.name.split("-", 2)[-1]
                owners.append(Ref(kind, ref.namespace, name))
        return {owner: cls.among(secrets, owner) for owner in sorted(owners)}

    @classmethod
    def of(cls, record: Record) -> Self:
        """Returns the same record, read with the keys of this kind."""
        return cls(record.owner, record.values)

    @property
    def exists(self) -> bool:
        return bool(self.values)

    @property
    def is_accepted(self) -> bool:
        return "spec" in self.values

    def as_texts(self) -> dict[str, str]:
        """Returns the data of its Secret, before that is encoded."""
        return {key: json.dumps(value) for key, value in self.values.items()}

    def forget(self) -> list[Action]:
        """Returns the action that deletes the record. For a record that is held, wrap it in a `Destroy`."""
        return [Forget("forget", "its record", "", self.owner)] if self.exists else []

    def remember(self, what: str, **values: Any) -> list[Action]:
        """Returns the write that stores these keys, or nothing if they are stored already. None removes a key."""
        return self._store(what, self._as_stored(values))

    def with_values(self, **values: Any) -> Self:
        """Returns the record as it will be once these keys are stored. None removes a key."""
        changed = {**self.values, **self._as_stored(values)}
        return replace(self, values={key: value for key, value in changed.items() if value is not None})

    def overwrite_with(self, what: str, other: Record) -> list[Action]:
        """Returns the write that makes this record equal to the other, keys that we do not know included."""
        removals = dict.fromkeys(self.values)
        return self._store(what, {**removals, **other.values})

    @classmethod
    def _declared_keys(cls) -> set[str]:
        names: set[str] = set()
        for record_class in cls.__mro__:
            names.update(name for name, attribute in vars(record_class).items() if isinstance(attribute, Key))
        return names

    def _as_stored(self, values: Json) -> Json:
        unknown = values.keys() - self._declared_keys()
        if unknown:
            raise TypeError(f"{type(self).__name__} has no key {', '.join(sorted(unknown))}")
        return {key: as_json(value) for key, value in values.items()}

    def _store(self, what: str, values: Json) -> list[Action]:
        changes = {key: value for key, value in values.items() if self.values.get(key) != value}
        return [Remember("store", what, "", self, changes)] if changes else []


@dataclass(frozen=True)
class Remember(Action):
    """Writes the changed keys of a record, and creates the record if there is none."""

    record: Record
    changes: Json

    def _secret(self) -> Json:
        return record_secret(self.record.owner)

    def vet(self, context: Context, live: Live) -> None:
        if not self.record.exists:
            refuse_foreign(self._secret(), context, live, adoptable=False)

    def rights(self, client: Client) -> list[Right]:
        verbs = "patch" if self.record.exists else "create patch"
        rights = rights_on(self._secret(), verbs, client)
        if "spec" in self.changes and self.record.is_accepted:
            kept_in = history.history_ref(self._secret())
            rights += rights_on(SECRET.build(kept_in.namespace, kept_in.name), "create patch", client)
        return rights

    def _data(self) -> Json:
        """Returns the Secret's data as a merge patch, in which None removes a key."""
        values = {"format": FORMAT, **self.changes}
        texts = {key: json.dumps(value, sort_keys=True) for key, value in values.items() if value is not None}
        return dict.fromkeys(values) | encoded(texts)

    def foresee(self, context: Context) -> bool:
        context.foresee({**self._secret(), "data": self._data()})
        return True

    def perform(self, context: Context) -> None:
        secret = self._secret()
        data = self._data()
        if "spec" in self.changes:
            self._keep_the_old_spec(context.client)
            notes = history.notes_on(self.changes["spec"], context.redactor.hidden, context.client.now())
            secret = merged(secret, {"metadata": {"annotations": notes}})
        if not self.record.exists:
            was_created = context.client.create(without_nulls({**secret, "data": data}))
            if was_created:
                return
        context.client.patch(secret, {"metadata": secret["metadata"], "data": data})

    def _keep_the_old_spec(self, client: Client) -> None:
        ref = record_ref(self.record.owner)
        if self.record.is_accepted and (stored := client.get(SECRET, ref.namespace, ref.name)):
            history.keep_the_present_spec(stored, client)

    def uid_of_target(self, context: Context) -> str:
        return _uid_of_record(self.record.owner, context.client)

    def before_and_after(self) -> tuple[Json, Json] | None:
        if "spec" not in self.changes:
            return None
        before = {"spec": self.record.spec} if self.record.is_accepted else {}
        return before, {"spec": self.changes["spec"]}


@dataclass(frozen=True)
class Forget(Action):
    owner: Ref

    @property
    def removes(self) -> list[str]:
        return [str(record_ref(self.owner))]

    def uid_of_target(self, context: Context) -> str:
        return _uid_of_record(self.owner, context.client)

    def perform(self, context: Context) -> None:
        ref = record_ref(self.owner)
        secret = context.client.get(SECRET, ref.namespace, ref.name)
        if not secret:
            return
        if holds.is_held(secret):
            holds.let_go(context.client, secret)
        context.client.delete(secret)
