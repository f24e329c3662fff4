"""From the objects that we want and those that exist, to the writes between them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .._core.objects import Json, Ref, dotted
from .._kube import drift
from .._kube.disruption import effect_on_pods
from .._kube.ownership import part_of
from .actions import Apply, Delete
from .plan import Action

# These may hold data or keys, and outlive whatever stopped wanting them.
NEVER_PRUNED = ("Secret", "PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition")
_FIELDS_NAMED = 3


def apply_if_needed(wanted: Json, live: Json | None) -> Apply | None:
    target = str(Ref.of(wanted))
    if live is None:
        return Apply("create", target, "", wanted)
    if drift.is_outdated(live, wanted):
        return Apply("update", target, effect_on_pods(live, wanted), wanted, live)
    if drifted := drift.drifted_fields(live, wanted):
        fields = ", ".join(map(dotted, drifted[:_FIELDS_NAMED])) + (", ..." if len(drifted) > _FIELDS_NAMED else "")
        reasons = filter(None, [f"someone changed {fields}", effect_on_pods(live, wanted)])
        return Apply("repair", target, "; ".join(reasons), wanted, live)
    return None


def applies(wanted: Iterable[Json], existing: Mapping[Ref, Json]) -> list[Action]:
    return [action for body in wanted if (action := apply_if_needed(body, existing.get(Ref.of(body))))]


def prunes(wanted: Iterable[Json], existing: Mapping[Ref, Json], part: str) -> list[Action]:
    keep = {Ref.of(body) for body in wanted}
    return [
        Delete.of(live, "no longer wanted")
        for ref, live in existing.items()
        if part_of(live) == part and ref not in keep and ref.kind not in NEVER_PRUNED
    ]


def converge(wanted: list[Json], existing: Mapping[Ref, Json], part: str) -> list[Action]:
    return applies(wanted, existing) + prunes(wanted, existing, part)
