"""Writes to Kubernetes objects."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._core.errors import NotNow, Refusal
from .._core.objects import Json, Ref, dig, encoded, merged, uid_of
from .._core.secrets import hidden_fields
from .._kube import destruction_guard, drift
from .._kube.api_types import SERVICE
from .._kube.client import FIELD_MANAGER, Client
from .._kube.live import Live, unless_forbidden
from .._kube.ownership import ORDINARY, has_same_owner, owner_of
from .._kube.rights import Right, rights
from . import pod_needs
from .adoption_marks import refuse_unmarked
from .context import Context
from .plan import Action

GUEST_MANAGER = "daytwo-guest"

if TYPE_CHECKING:
    SecretData = Callable[[], Mapping[str, str | bytes]]  # pylint: disable=unsupported-binary-operation


def rights_on(body: Json, verbs: str, client: Client) -> list[Right]:
    ref = Ref.of(body)
    try:
        return rights(verbs, client.type_of(body), ref.namespace, ref.name)
    except Refusal:  # foreseen for a kind that another operator is yet to serve
        return []


@dataclass(frozen=True)
class Apply(Action):
    """Creates or updates an object by server-side apply."""

    wanted: Json
    live: Json | None = None
    shows_diff: bool = True

    def vet(self, context: Context, live: Live) -> None:
        if self.live is None:
            refuse_foreign(self.wanted, context, live, adoptable=True)
        if self.wanted["kind"] == "Service":
            _refuse_taken_node_ports(self.wanted, self.live, context, live)

    def rights(self, client: Client) -> list[Right]:
        verbs = "patch" if self.live else "create patch"
        return rights_on(self.wanted, verbs, client)

    def perform(self, context: Context) -> None:
        body = drift.stamped(self.wanted)
        # A resource has this note on its record, and a Secret's values are hidden anyway.
        takes_a_note = owner_of(body).kind == ORDINARY and body["kind"] != "Secret"
        if takes_a_note and (note := hidden_fields.note_on(self.wanted, context.redactor.hidden)):
            body = merged(body, {"metadata": {"annotations": {hidden_fields.ANNOTATION: note}}})
        context.client.apply(body)

    @property
    def removes(self) -> list[str]:
        return pod_needs.ended_by(self.wanted, self.live) if self.live else []

    def uid_of_target(self, context: Context) -> str:
        return uid_of(self.live or {})

    def last_edit_by_others(self) -> str:
        return drift.last_edit_by_others(self.live or {})

    def before_and_after(self) -> tuple[Json, Json] | None:
        if not self.shows_diff:
            return None
        before = drift.our_view(self.live, self.wanted) if self.live else {}
        return before, self.wanted


@dataclass(frozen=True)
class Replace(Apply):
    """Deletes an object and makes it again, since fields that cannot change may differ. It must hold no data."""

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.wanted, "delete create patch", client)

    def perform(self, context: Context) -> None:
        if self.live:
            context.client.delete(self.live)
        super().perform(context)


@dataclass(frozen=True)
class Foreseen(Action):
    """A line of the plan with nothing behind it. What the real action needs is not there yet."""

    # What the real action will remove. In check mode, later steps plan as if that were gone.
    gone_afterwards: tuple[str, ...] = ()

    @property
    def removes(self) -> list[str]:
        return list(self.gone_afterwards)

    def perform(self, context: Context) -> None:
        raise NotNow(f"what it takes to {self.verb} {self.target}")


@dataclass(frozen=True)
class Patch(Action):
    """Changes some fields of an object that others write to as well. It fails if they have done so since the look."""

    live: Json
    changes: Json

    @classmethod
    def of(cls, live: Json, changes: Json, reason: str) -> Patch:
        return cls("update", str(Ref.of(live)), reason, live, changes)

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.live, "patch", client)

    def perform(self, context: Context) -> None:
        as_seen = {"metadata": {"resourceVersion": self.live["metadata"]["resourceVersion"]}}
        # Fields under our own name would make somebody else's object look like ours, with its labels removed.
        is_ours = owner_of(merged(self.live, self.changes)).kind
        context.client.patch(self.live, merged(self.changes, as_seen), FIELD_MANAGER if is_ours else GUEST_MANAGER)

    def before_and_after(self) -> tuple[Json, Json]:
        before = {field: self.live.get(field, {}) for field in self.changes if field != "metadata"}
        return before, merged(before, {field: self.changes[field] for field in before})


@dataclass(frozen=True)
class Create(Action):
    """Creates an object, and never overwrites one that exists. `secret_data` runs only when it is needed."""

    wanted: Json
    secret_data: SecretData | None = None

    @classmethod
    def of(cls, wanted: Json, reason: str = "", secret_data: SecretData | None = None) -> Create:
        return cls("create", str(Ref.of(wanted)), reason, wanted, secret_data)

    def vet(self, context: Context, live: Live) -> None:
        if self.secret_data:
            refuse_foreign(self.wanted, context, live, adoptable=False)

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.wanted, "create", client)

    def perform(self, context: Context) -> None:
        body = self.wanted
        if self.secret_data:
            body = {**body, "data": encoded(self.secret_data())}
        context.client.create(body)

    def before_and_after(self) -> tuple[Json, Json]:
        return {}, self.wanted


class CreateOwn(Create):
    """Refuses if somebody else has an object of that name, such as a claim with their data, even with `adopt`."""

    def vet(self, context: Context, live: Live) -> None:
        refuse_foreign(self.wanted, context, live, adoptable=False)


@dataclass(frozen=True)
class Delete(Action):
    live: Json
    grace_seconds: int | None = None

    @classmethod
    def of(cls, live: Json, reason: str = "") -> Delete:
        return cls("delete", str(Ref.of(live)), reason, live)

    @property
    def removes(self) -> list[str]:
        return [uid_of(self.live)]

    def uid_of_target(self, context: Context) -> str:
        return uid_of(self.live)

    def vet(self, context: Context, live: Live) -> None:
        destruction_guard.require_allowed_to_delete(self.live)

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.live, "delete", client)

    def perform(self, context: Context) -> None:
        context.client.delete(self.live, grace_seconds=self.grace_seconds)

    def before_and_after(self) -> tuple[Json, Json]:
        metadata = {key: self.live["metadata"][key] for key in ("name", "namespace") if key in self.live["metadata"]}
        return drift.our_view(self.live, {"apiVersion": "?", "kind": "?", "metadata": metadata}), {}


@dataclass(frozen=True)
class Fail(Action):
    """Ends a plan whose earlier actions clean up after the failure."""

    @classmethod
    def because(cls, message: str) -> Fail:
        return cls("fail", "", message)

    def vet(self, context: Context, live: Live) -> None:
        if context.check_mode:
            self.perform(context)

    def perform(self, context: Context) -> None:
        raise Refusal(self.reason)


def refuse_foreign(wanted: Json, context: Context, live: Live, adoptable: bool) -> None:
    """Refuses to write over an object that is not this resource's, unless it may be adopted and the user says so."""
    ref = Ref.of(wanted)
    existing = live.get_if_name_is_taken(context.client.type_of(wanted), ref.namespace, ref.name)
    if existing is None or has_same_owner(existing, wanted):
        return
    owner_kind, owner_name = owner_of(existing)
    if owner_kind not in (None, ORDINARY):
        raise Refusal(f"{ref} already exists and belongs to {owner_kind} {owner_name}")
    if not adoptable:
        raise Refusal(f"{ref} already exists and was not made by this collection; it is left alone")
    if ref.handle not in context.params.get("adopt", ()):
        raise Refusal(
            f"{ref} already exists and is not ours; it is left alone. To take it over, add -e adopt={ref.handle}"
        )
    refuse_unmarked(existing, context.params)
    if ref.kind in ("Deployment", "StatefulSet") and existing["spec"]["selector"] != wanted["spec"].get("selector"):
        raise Refusal(f"{ref} cannot be adopted: its selector differs from ours, and Kubernetes cannot change it")


def _node_ports(service: Json | None) -> set[int]:
    return {port["nodePort"] for port in dig(service, "spec", "ports", default=()) if port.get("nodePort")}


def _refuse_taken_node_ports(wanted: Json, current: Json | None, context: Context, live: Live) -> None:
    ref = Ref.of(wanted)
    for port in _node_ports(wanted) - _node_ports(current):
        services = unless_forbidden(lambda: live.items(SERVICE)) or []  # else the API server refuses the write
        users = [Ref.of(service) for service in services if port in _node_ports(service)]
        # A port that no Service has yet goes to the first planned one that asks for it.
        user = users[0] if users else context.claims.setdefault(f"node port {port}", ref)
        if user != ref:
            raise Refusal(f"node port {port} is taken by {user}; choose another port")
