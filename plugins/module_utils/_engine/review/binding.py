"""Holding a run to a saved plan. `why_not_shown` has the rule, which is asked before the run and before each action."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from ..._core.errors import Refusal
from ..._core.objects import Ref
from ..context import Context
from ..plan import Action
from .cluster_identity import ClusterIdentity
from .effects import Effect
from .entries import Entry
from .fields import Field, written_path
from .resource_plan import ResourcePlan

HOW_TO_GO_ON = "Make a new plan, review it, and apply that"
_IN_MEMORY = "saved plan"
# These restart and destroy nothing, but must not come as a surprise either.
_ALWAYS_NAMED = ("rotate", "drain", "adopt", "repair")


class Binding:
    def __init__(self, resources: Iterable[ResourcePlan], made_at: str) -> None:
        self._made_at = made_at
        self._unverified: set[Ref] = set()
        self._planned: dict[tuple[Ref | None, str], list[Entry]] = defaultdict(list)
        for resource in resources:
            if resource.unverified:
                self._unverified.add(resource.ref)
            for entry in resource.entries:
                self._planned[_subject(resource.ref, entry)].append(entry)

    def why_not_shown(self, resource: Ref, entry: Entry, has_begun: bool = True) -> str:
        """Says in what way the action goes beyond the plan. Empty if the plan has shown it.

        `has_begun` is false while all of the plan is still to do. A new plan must then be the very same.
        """
        of_this_subject = self._planned.get(_subject(resource, entry), [])
        has_seen_another = _has_seen_another(entry, of_this_subject)
        if has_seen_another and entry.fields is None:
            return f"{entry}, which has been made anew since the plan"
        if entry.effect is Effect.BOOKKEEPING:
            return ""
        planned = [each for each in of_this_subject if each.effect is not Effect.BOOKKEEPING]
        may_differ = has_begun and self._can_follow_from_the_run(resource, entry)
        is_unverified = resource in self._unverified

        if not any(_covers(each, entry) for each in planned):
            is_made_by_the_run = any(each.effect is Effect.CREATED for each in planned)
            is_allowed = may_differ and _is_harmless(entry) and (is_unverified or is_made_by_the_run)
            return "" if is_allowed else str(entry)
        if has_seen_another and not may_differ:
            return f"{entry.verb} {entry.target}, in which a hidden value has changed since the plan"
        # Each step foresees its own write to an object, as if it were the only one.
        lacks_the_fields = len(planned) > 1 or planned[0].fields is None
        if may_differ and (is_unverified or lacks_the_fields):
            return ""
        return _why_the_fields_are_not_shown(entry, planned)

    def _can_follow_from_the_run(self, resource: Ref, entry: Entry) -> bool:
        """What the user has written is known from the start, and somebody's edit is no doing of the run."""
        is_a_manifest = entry.target == str(resource)
        undoes_an_edit = entry.verb == "repair" or entry.reason.startswith("someone changed")
        was_edited_since = entry.last_edit_by_others >= self._made_at
        return not (is_a_manifest or undoes_an_edit or was_edited_since)


def _subject(resource: Ref, entry: Entry) -> tuple[Ref | None, str]:
    """An object is the same whichever resource's step writes it. Words such as "the flag noout" are not."""
    return (None if entry.is_of_an_object else resource, entry.target)


def _covers(planned: Entry, entry: Entry) -> bool:
    """A planned restart covers an update too: a daemon that has gone down since takes its change at once."""
    if planned.verb == entry.verb:
        return entry.effect <= planned.effect
    return entry.is_of_an_object and Effect.CHANGED <= entry.effect <= planned.effect <= Effect.RESTARTED


def _has_seen_another(entry: Entry, planned: list[Entry]) -> bool:
    """What the run makes itself, or what the plan could only foresee, it has not seen at all."""
    seen = [each.seen for each in planned if each.verb in (entry.verb, "create")]
    return bool(entry.seen and seen) and all(seen) and entry.seen not in seen


def _is_harmless(entry: Entry) -> bool:
    return entry.effect <= Effect.CHANGED and entry.verb not in _ALWAYS_NAMED


def _why_the_fields_are_not_shown(entry: Entry, planned: list[Entry]) -> str:
    shown = [field for each in planned for field in each.fields or ()]
    others = [written_path(field.path) for field in entry.fields or () if not _is_among(field, shown)]
    if not others:
        return ""
    return f"{entry.verb} {entry.target}, with another change to {', '.join(others)}"


def _is_among(field: Field, shown: list[Field]) -> bool:
    """A field that changes twice may be found with its value in between."""
    of_this_path = [each for each in shown if each.path == field.path]
    new_values: list[Any] = [each.after for each in of_this_path]
    old_values: list[Any] = [each.before for each in of_this_path]
    return field.after in new_values and field.before in [*old_values, *new_values]


# Within a run


def bind(resources: Sequence[ResourcePlan], cluster: ClusterIdentity, made_at: str, context: Context) -> None:
    """From now on, every step of the run is held to this plan."""
    stored = {"cluster": cluster.as_json(), "made_at": made_at, "resources": [each.as_json() for each in resources]}
    context.memory.put(_IN_MEMORY, stored)


def require_shown(resource: Ref, actions: Iterable[Action], context: Context) -> None:
    """Refuses, unless the run is bound to no plan, or its plan has shown each of these actions."""
    context.stop_if_only_looking(resource)
    if context.check_mode or _IN_MEMORY not in context.memory.entries:
        return
    if _IN_MEMORY not in context.scratch:
        context.scratch[_IN_MEMORY] = _binding_of_the_run(context)
    why_not_shown = functools.partial(context.scratch[_IN_MEMORY].why_not_shown, resource)
    for action in actions:
        if excess := why_not_shown(Entry.of(action, resource, context)):
            raise Refusal(f"stopped before it could {excess}: the plan does not show that. {HOW_TO_GO_ON}")


def _binding_of_the_run(context: Context) -> Binding:
    stored = context.memory.get(_IN_MEMORY)
    # A step that runs as another user may have another kubeconfig.
    ClusterIdentity.read(stored["cluster"]).require_to_be(ClusterIdentity.of(context))
    return Binding(map(ResourcePlan.read, stored["resources"]), stored["made_at"])
