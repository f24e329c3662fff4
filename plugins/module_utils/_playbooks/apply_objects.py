"""Applying the ordinary objects. All are checked before the first is written."""

from __future__ import annotations

from .._core.errors import DaytwoError, InvalidInput, Refusal, Unreachable
from .._core.objects import Json, Ref, merged
from .._engine.actions import Apply, Create, Replace
from .._engine.context import Context, Operation
from .._engine.converge import apply_if_needed
from .._engine.namespaces import creation_of
from .._engine.options import ADOPT_OPTION, MANIFEST_OPTIONS
from .._engine.plan import module_result
from .._kube import drift
from .._kube.api_types import NAMESPACE
from .._kube.autoscaling import with_autoscaled_replicas
from .._kube.client import ApiError
from .._kube.ownership import as_ordinary, gives_way, has_same_owner
from .._kube.workloads import is_terminating
from .ordinary_objects import OrdinaryObjects, Write, carry_out
from .owners import without_absent_owners


class ApplyObjects(Operation):
    """Needs no Lease: it makes one pass, and each write is a whole object, so the last run to write one wins."""

    options = {**MANIFEST_OPTIONS, **ADOPT_OPTION}

    def run(self, context: Context) -> Json:
        if not context.manifests.objects:
            return module_result([], context)
        objects = OrdinaryObjects(context)
        changes = _all_changes(objects)
        actions: list[Apply | Create] = [*_missing_namespaces(changes, objects), *changes]
        return carry_out([Write(Ref.of(action.wanted), action) for action in actions], objects)


def are_as_wanted(context: Context) -> bool:
    """Whether no object needs a write, or has anything to report. It sends no dry run, and stops at the first."""
    objects = OrdinaryObjects(context)
    try:
        return all(_is_as_wanted(body, objects) for body in objects.given)
    except Unreachable:
        raise
    except DaytwoError:
        return False  # the objects' own task reports it


def _is_as_wanted(body: Json, objects: OrdinaryObjects) -> bool:
    placed = objects.placed(body)
    existing = objects.existing(placed)
    if not existing or is_terminating(existing) or gives_way(existing) or not has_same_owner(existing, placed):
        return False
    wanted, warnings = without_absent_owners(placed, existing, objects.live)
    return not warnings and not _change(wanted, existing, objects)


def _all_changes(objects: OrdinaryObjects) -> list[Apply]:
    """Decides for every object. If any is refused, one Refusal names them all."""
    changes = []
    problems = []
    for body in objects.given:
        try:
            if change := _checked_change(body, objects):
                changes.append(change)
        except (Refusal, InvalidInput) as error:
            problems.append(str(error))
    if problems:
        raise Refusal("\n".join(problems))
    return changes


def _missing_namespaces(changes: list[Apply], objects: OrdinaryObjects) -> list[Create]:
    """Returns the creation of each namespace that the changes need, and that none of them makes."""
    for change in changes:
        if change.wanted["kind"] == "Namespace":
            objects.context.memory.put(f"namespace {change.wanted['metadata']['name']}", True)
    needed = {Ref.of(change.wanted).namespace for change in changes} - {""}
    creations = []
    for namespace in sorted(needed):
        creations += creation_of(namespace, objects.context, objects.live)
    return creations


def _checked_change(body: Json, objects: OrdinaryObjects) -> Apply | None:
    """Returns the write that an object needs, if any, once it has passed our checks and the API server's."""
    objects.refuse_unserved(body)
    placed = objects.placed(body)
    existing = objects.existing(placed)
    wanted, warnings = without_absent_owners(placed, existing, objects.live)
    objects.context.warnings += warnings
    change = _change(wanted, existing, objects)
    if change and objects.is_served(wanted):
        change.vet(objects.context, objects.live)
        _try_on_server(change, objects)
    return change


def _change(wanted: Json, existing: Json | None, objects: OrdinaryObjects) -> Apply | None:
    ref = Ref.of(wanted)
    if existing and is_terminating(existing):
        raise Refusal(f"{ref} is being deleted; run again once it is gone")
    if existing and gives_way(existing):
        return Replace("replace", str(ref), "yours takes the place of ours", wanted, existing)
    if existing and not has_same_owner(existing, wanted):
        return _adoption(wanted, existing, objects)
    return apply_if_needed(with_autoscaled_replicas(wanted, existing, objects.live), existing)


def _adoption(wanted: Json, existing: Json, objects: OrdinaryObjects) -> Apply | None:
    """Decides for an object that is someone else's. Unless asked to adopt it, one that is as wanted is left alone."""
    ref = Ref.of(wanted)
    is_asked_for = ref.handle in objects.context.params["adopt"]
    if not is_asked_for and drift.holds_values(as_ordinary(existing), wanted):
        return None
    # Vetted as if it were new, which refuses it unless it may be adopted.
    Apply("adopt", "", "", wanted).vet(objects.context, objects.live)
    return Apply("adopt", str(ref), "", wanted, existing)


def _try_on_server(change: Apply, objects: OrdinaryObjects) -> None:
    """Refuses an object that the API server rejects in a dry run. Only it knows every kind's rules."""
    ref = Ref.of(change.wanted)
    try:
        _dry_run(change, objects)
    except ApiError as error:
        # Other failures may come from an object earlier in the order that does not exist yet.
        is_invalid = error.status in (400, 422, 500)
        user_lacks_the_right = error.status == 403 and f'"{ref.name}" is forbidden: User' in str(error)
        if is_invalid or user_lacks_the_right:
            raise InvalidInput(f"{ref}: {error}") from None


def _dry_run(change: Apply, objects: OrdinaryObjects) -> None:
    client = objects.context.client
    namespace = Ref.of(change.wanted).namespace
    try:
        if isinstance(change, Replace):  # the server checks it before it finds the name taken
            client.create(change.wanted, dryRun="All")
        else:
            client.apply(drift.stamped(change.wanted), dryRun="All")
    except ApiError as error:
        namespace_is_missing = error.status == 404 and namespace and not objects.live.get(NAMESPACE, "", namespace)
        if not namespace_is_missing:
            raise
        client.create(merged(change.wanted, {"metadata": {"namespace": "default"}}), dryRun="All")
