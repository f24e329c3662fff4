"""A finalizer on what cannot be made again, so that it outlives `kubectl delete` and the deletion of its namespace.

A held object that somebody has deleted stays as it is: it can be read, mounted and patched. Kubernetes cannot take
the deletion back, so it has to be saved, let go of and made again.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._core.objects import Json, Ref, dig, merged
from .._kube import door
from .._kube.workloads import is_terminating
from .actions import Delete, rights_on
from .consent import Consent
from .destruction import Destroy, Target
from .plan import Action

if TYPE_CHECKING:
    from .._kube.client import Client
    from .._kube.rights import Right
    from .context import Context

FINALIZER = "daytwo.io/disaster-protection"


def _finalizers(body: Json | None) -> list[str]:
    return list(dig(body, "metadata", "finalizers", default=()))


def is_held(body: Json | None) -> bool:
    return FINALIZER in _finalizers(body)


def held(wanted: Json) -> Json:
    """For an object that is created. Never apply this: a later apply without it would take the finalizer off."""
    return (
        wanted if is_held(wanted) else merged(wanted, {"metadata": {"finalizers": [*_finalizers(wanted), FINALIZER]}})
    )


def hold(bodies: Iterable[Json | None]) -> list[Action]:
    """For those that lack the finalizer. Kubernetes adds none to an object that is being deleted."""
    return [
        Hold("protect", str(Ref.of(body)), "with a finalizer", body)
        for body in bodies
        if body and not is_held(body) and not is_terminating(body)
    ]


def deleted_but_held(bodies: Iterable[Json | None]) -> list[Json]:
    return [body for body in bodies if body and is_held(body) and is_terminating(body)]


def how_to_let_go(bodies: Iterable[Json]) -> str:
    """The command for objects of one namespace."""
    refs = [Ref.of(body) for body in bodies]
    objects = " ".join(f"{ref.kind.lower()}/{ref.name}" for ref in refs)
    patch = f'{{"metadata":{{"$deleteFromPrimitiveList/finalizers":["{FINALIZER}"]}}}}'
    return f"kubectl -n {refs[0].namespace} patch {objects} -p '{patch}'"


def destroy(live: Json, consent: Consent) -> Destroy:
    """Deletes a key, a record or a claim, whether it is held or not, and also if somebody has deleted it already."""
    return Destroy.of(DeleteHeld("delete", str(Ref.of(live)), "", live), [Target(str(Ref.of(live)))], consent)


def let_go(client: Client, live: Json) -> None:
    """Only within a `Destroy`. It goes by the object as it is now, unless another has taken its name."""
    current = client.get(client.type_of(live), *Ref.of(live)[1:])
    if current and is_held(current) and current["metadata"]["uid"] == live["metadata"]["uid"]:
        door.require_open(f"take the finalizer off {Ref.of(live)}")
        _set_finalizers(client, current, [each for each in _finalizers(current) if each != FINALIZER])


def _set_finalizers(client: Client, current: Json, finalizers: list[str]) -> None:
    # The list is replaced whole, so the version keeps others' finalizers from being lost.
    version = current["metadata"]["resourceVersion"]
    client.patch(current, {"metadata": {"finalizers": finalizers, "resourceVersion": version}})


@dataclass(frozen=True)
class Hold(Action):
    """It reads the object again, since an earlier action of the same plan may have made or changed it."""

    body: Json

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.body, "patch", client)

    def perform(self, context: Context) -> None:
        client = context.client
        current = client.get(client.type_of(self.body), *Ref.of(self.body)[1:])
        if current and not is_held(current) and not is_terminating(current):
            _set_finalizers(client, current, [*_finalizers(current), FINALIZER])


@dataclass(frozen=True)
class Release(Action):
    """For a `Destroy`: an object that somebody has deleted goes with its finalizer."""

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
    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.live, "patch delete" if is_held(self.live) else "delete", client)

    def perform(self, context: Context) -> None:
        if is_held(self.live):
            let_go(context.client, self.live)
        super().perform(context)
