"""The kinds of write that only a take-over and a hand-back make."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.objects import Json, Ref, merged, without_nulls
from ..._engine.actions import Delete, Patch, rights_on
from ..._engine.context import Context
from ..._kube.client import Client
from ..._kube.rights import Right
from . import api


class ChangeOwner(Patch):
    """Changes whose an object is. Its diff has only the metadata that says so."""

    def before_and_after(self) -> tuple[Json, Json]:
        shown = ("labels", "ownerReferences", "finalizers")
        before = {key: self.live["metadata"].get(key) for key in shown}
        after = merged(before, {key: value for key, value in self.changes["metadata"].items() if key in shown})
        return without_nulls({"metadata": before}), without_nulls({"metadata": after})


@dataclass(frozen=True)
class DeleteAlone(Delete):
    """Deletes an object, and leaves whatever it owns. Rook's finalizers go first, since nobody would remove them."""

    def rights(self, client: Client) -> list[Right]:
        return rights_on(self.live, "patch delete", client)

    def perform(self, context: Context) -> None:
        finalizers = api.finalizers_of(self.live)
        others = [finalizer for finalizer in finalizers if not api.is_rooks_finalizer(finalizer)]
        if others != finalizers:
            Patch.of(self.live, {"metadata": {"finalizers": others}}, "").perform(context)
        context.client.delete(self.live, propagation="Orphan")


def is_on_its_way_out(body: Json) -> bool:
    """Whether `DeleteAlone` has done its part, and Kubernetes has yet to remove the object."""
    has_rooks_finalizer = any(api.is_rooks_finalizer(finalizer) for finalizer in api.finalizers_of(body))
    return "deletionTimestamp" in body["metadata"] and not has_rooks_finalizer


def listed(bodies: list[Json], most: int = 6) -> str:
    named = ", ".join(str(Ref.of(body)) for body in bodies[:most])
    return f"{named} and {len(bodies) - most} more" if len(bodies) > most else named
