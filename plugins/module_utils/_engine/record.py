"""A resource's record: its accepted spec and whatever else cannot be observed.

It is a Secret, because a spec may hold passwords. Each key holds JSON.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .._core.errors import Refusal
from .._core.objects import Json, Ref, decoded, encoded, without_nulls
from .._kube.api_types import SECRET
from .._kube.ownership import PART_LABEL, owner_labels, owner_of, part_of
from . import holds
from .actions import refuse_foreign, rights_on
from .plan import Action

if TYPE_CHECKING:
    from .._kube.client import Client
    from .._kube.live import Live
    from .._kube.rights import Right
    from .context import Context

FORMAT = 1
PART = "record"


def record_ref(owner: Ref) -> Ref:
    return Ref("Secret", owner.namespace, f"daytwo-{owner.kind.lower()}-{owner.name}")


def record_secret(owner: Ref) -> Json:
    """Without its data."""
    ref = record_ref(owner)
    return SECRET.build(ref.namespace, ref.name, owner_labels(owner, PART), type="daytwo.io/record")


@dataclass(frozen=True)
class Record:
    owner: Ref
    values: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def among(cls, existing: Mapping[Ref, Json], owner: Ref) -> Record:
        ref = record_ref(owner)
        try:
            values = {key: json.loads(text) for key, text in decoded(existing.get(ref)).items()}
        except ValueError:
            raise Refusal(f"{ref} is damaged; restore it from a backup") from None
        if values.get("format", FORMAT) != FORMAT:
            raise Refusal(f"{ref} has format {values['format']}, from a newer release; upgrade this collection")
        return cls(owner, values)

    @classmethod
    def all_in(cls, namespace: str, live: Live) -> dict[Ref, Record]:
        return cls.of_all(live.items(SECRET, namespace, f"{PART_LABEL}={PART}"))

    @classmethod
    def of_all(cls, bodies: Iterable[Json]) -> dict[Ref, Record]:
        secrets = {Ref.of(body): body for body in bodies if part_of(body) == PART}
        kinds = {ref: kind for ref, body in secrets.items() if (kind := owner_of(body)[0])}
        owners = [Ref(kind, ref.namespace, ref.name.split("-", 2)[-1]) for ref, kind in kinds.items()]
        return {owner: cls.among(secrets, owner) for owner in sorted(owners)}

    @property
    def is_accepted(self) -> bool:
        return "spec" in self.values

    def forget(self) -> list[Action]:
        """For a record that is held, wrap it in a `Destroy`."""
        return [Forget("forget", "its record", "", self.owner)] if self.values else []

    def get(self, key: str, default: Any = None) -> Any:
        return self.values.get(key, default)

    def remember(self, what: str, **values: Any) -> list[Action]:
        """Nothing, if it is all stored already. None removes a key."""
        changes = {key: value for key, value in values.items() if self.values.get(key) != value}
        return [Remember("store", what, "", self, changes)] if changes else []


@dataclass(frozen=True)
class Remember(Action):
    record: Record
    changes: Json

    def _secret(self) -> Json:
        return record_secret(self.record.owner)

    def vet(self, context: Context, live: Live) -> None:
        if not self.record.values:
            refuse_foreign(self._secret(), context, live, adoptable=False)

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self._secret(), "patch" if self.record.values else "create patch", client)

    def _data(self) -> Json:
        """None for a key that is removed."""
        values = {"format": FORMAT, **self.changes}
        texts = {key: json.dumps(value, sort_keys=True) for key, value in values.items() if value is not None}
        return dict.fromkeys(values) | encoded(texts)

    def foresee(self, context: Context) -> bool:
        context.foresee({**self._secret(), "data": self._data()})
        return True

    def perform(self, context: Context) -> None:
        secret, data = self._secret(), self._data()
        if self.record.values or not context.client.create({**secret, "data": without_nulls(data)}):
            context.client.patch(secret, {"metadata": secret["metadata"], "data": data})

    def sides(self) -> tuple[Json, Json] | None:
        if "spec" not in self.changes:
            return None
        return ({"spec": old} if (old := self.record.get("spec")) else {}), {"spec": self.changes["spec"]}


@dataclass(frozen=True)
class Forget(Action):
    owner: Ref

    @property
    def removes(self) -> list[str]:
        return [str(record_ref(self.owner))]

    def perform(self, context: Context) -> None:
        ref = record_ref(self.owner)
        if secret := context.client.get(SECRET, ref.namespace, ref.name):
            if holds.is_held(secret):
                holds.let_go(context.client, secret)
            context.client.delete(secret)
