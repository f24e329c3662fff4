"""From the objects that we want and those that exist, to the writes between them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from .._core.objects import FieldPath, Json, Ref, dotted
from .._kube import drift
from .._kube.disruption import effect_on_pods
from .._kube.ownership import part_of
from .actions import Apply, Delete
from .plan import Action

# These may hold data or keys, and outlive whatever stopped wanting them.
NEVER_PRUNED = ("Secret", "PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition")
_FIELDS_NAMED = 3


def apply_if_needed(wanted: Json, live: Json | None) -> Apply | None:
    """Returns the write that makes the live object as wanted, or None if it is so already."""
    target = str(Ref.of(wanted))
    if live is None:
        return Apply("create", target, "", wanted)
    if drift.is_outdated(live, wanted):
        return Apply("update", target, effect_on_pods(live, wanted), wanted, live)
    drifted = drift.drifted_fields(live, wanted)
    if not drifted:
        return None
    reason = f"someone changed {_first_few(drifted)}"
    if effect := effect_on_pods(live, wanted):
        reason += f"; {effect}"
    return Apply("repair", target, reason, wanted, live)


def _first_few(fields: Sequence[FieldPath]) -> str:
    named = ", ".join(dotted(path) for path in fields[:_FIELDS_NAMED])
    return f"{named}, ..." if len(fields) > _FIELDS_NAMED else named


def applies(wanted: Iterable[Json], existing: Mapping[Ref, Json]) -> list[Action]:
    """Returns the writes for those of the wanted objects that are missing or differ."""
    actions: list[Action] = []
    for body in wanted:
        if action := apply_if_needed(body, existing.get(Ref.of(body))):
            actions.append(action)
    return actions


def prunes(wanted: Iterable[Json], existing: Mapping[Ref, Json], part: str) -> list[Action]:
    """Returns the deletions of the objects that this part has made and no longer wants."""
    keep = {Ref.of(body) for body in wanted}
    return [
        Delete.of(live, "no longer wanted")
        for ref, live in existing.items()
        if part_of(live) == part and ref not in keep and ref.kind not in NEVER_PRUNED
    ]


def converge(wanted: list[Json], existing: Mapping[Ref, Json], part: str) -> list[Action]:
    return applies(wanted, existing) + prunes(wanted, existing, part)
