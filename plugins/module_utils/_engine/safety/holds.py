"""A finalizer on what cannot be made again, so that it outlives `kubectl delete` and the deletion of its namespace.

A held object that somebody has deleted stays as it is: it can be read, mounted and patched. Kubernetes cannot take
the deletion back, so it has to be saved, let go of and made again.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from ..._core.objects import Json, Ref, dig, merged
from ..._kube import destruction_guard
from ..._kube.client import Client
from ..._kube.rights import Right
from ..._kube.workloads import is_terminating
from ..actions import Delete, rights_on
from ..context import Context
from ..plan import Action
from .consent import Consent
from .destruction import Destroy, Target

FINALIZER = "daytwo.io/disaster-protection"


def _finalizers(body: Json | None) -> list[str]:
    return list(dig(body, "metadata", "finalizers", default=()))


def is_held(body: Json | None) -> bool:
    return FINALIZER in _finalizers(body)


def held(wanted: Json) -> Json:
    """Adds the finalizer to an object that is to be created.

    Never apply the result: a later apply without the finalizer would take it off.
    """
    if is_held(wanted):
        return wanted
    return merged(wanted, {"metadata": {"finalizers": [*_finalizers(wanted), FINALIZER]}})


def hold(bodies: Iterable[Json | None]) -> list[Action]:
    """Returns the writes that add the finalizer where it lacks. Kubernetes adds none to what is being deleted."""
    return [
        Hold("protect", str(Ref.of(body)), "with a finalizer", body)
        for body in bodies
        if body and not is_held(body) and not is_terminating(body)
    ]


def deleted_but_held(bodies: Iterable[Json | None]) -> list[Json]:
    return [body for body in bodies if body and is_held(body) and is_terminating(body)]


def how_to_let_go(bodies: Iterable[Json]) -> str:
    """Returns the command that takes the finalizer off these objects, which are in one namespace."""
    refs = [Ref.of(body) for body in bodies]
    objects = " ".join(f"{ref.kind.lower()}/{ref.name}" for ref in refs)
    patch = f'{{"metadata":{{"$deleteFromPrimitiveList/finalizers":["{FINALIZER}"]}}}}'
    return f"kubectl -n {refs[0].namespace} patch {objects} -p '{patch}'"


def destroy(live: Json, consent: Consent) -> Destroy:
    """Deletes a key, a record or a claim, whether it is held or not, and also if somebody has deleted it already."""
    name = str(Ref.of(live))
    return Destroy.of(DeleteHeld("delete", name, "", live), [Target(name)], consent)


def let_go(client: Client, live: Json) -> None:
    """Takes the finalizer off, which only a `Destroy` may do. Another object that has taken the name is left alone."""
    current = _read_again(client, live)
    if current and is_held(current) and current["metadata"]["uid"] == live["metadata"]["uid"]:
        destruction_guard.require_allowed(f"take the finalizer off {Ref.of(live)}")
        others = [finalizer for finalizer in _finalizers(current) if finalizer != FINALIZER]
        _set_finalizers(client, current, others)


def _read_again(client: Client, body: Json) -> Json | None:
    ref = Ref.of(body)
    return client.get(client.type_of(body), ref.namespace, ref.name)


def _set_finalizers(client: Client, current: Json, finalizers: list[str]) -> None:
    # The list is replaced whole, so the version keeps others' finalizers from being lost.
    version = current["metadata"]["resourceVersion"]
    client.patch(current, {"metadata": {"finalizers": finalizers, "resourceVersion": version}})


@dataclass(frozen=True)
class Hold(Action):
    """Adds the finalizer. It reads the object again, since an earlier action may have made or changed it."""

    body: Json

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.body, "patch", client)

    def perform(self, context: Context) -> None:
        current = _read_again(context.client, self.body)
        if current and not is_held(current) and not is_terminating(current):
            _set_finalizers(context.client, current, [*_finalizers(current), FINALIZER])


@dataclass(frozen=True)
class Release(Action):
    """Takes the finalizer off, within a `Destroy`. An object that somebody has deleted then goes."""

    live: Json

    @classmethod
    def of(cls, live: Json, reason: str) -> Release:
        return cls("release", str(Ref.of(live)), reason, live)

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.live, "patch", client)

    def perform(self, context: Context) -> None:
        let_go(context.client, self.live)


@dataclass(frozen=True)
class DeleteHeld(Delete):
    """Deletes an object, and first takes the finalizer off if it has it."""

    def rights(self, client: Client) -> list[Right]:
        verbs = "patch delete" if is_held(self.live) else "delete"
        return rights_on(self.live, verbs, client)

    def perform(self, context: Context) -> None:
        if is_held(self.live):
            let_go(context.client, self.live)
        super().perform(context)
