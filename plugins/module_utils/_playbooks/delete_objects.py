"""Deleting the ordinary objects, except those that a key or data would go with."""

from __future__ import annotations

import time
from collections.abc import Iterator

from .._core.objects import Json, Ref
from .._engine.actions import Delete
from .._engine.context import Context, Operation
from .._engine.options import MANIFEST_OPTIONS
from .._engine.plan import Action, Outcome, module_result
from .._engine.safety.consent import CONFIRM_DELETE_OPTION, DELETE, Consent
from .._engine.safety.destruction import FRESH_SECONDS, Destroy, Target
from .._kube.ownership import has_same_owner
from .._kube.secret_makers import MAKERS
from .._kube.workloads import is_terminating
from .data_holders import NEVER_DELETED, daemons_at_stake, data_at_stake, key_at_stake
from .ordinary_objects import OrdinaryObjects, Write, carry_out


class DeleteObjects(Operation):
    options = {**MANIFEST_OPTIONS, **CONFIRM_DELETE_OPTION}

    def needs_valid_specs(self, params: Json) -> bool:
        return False

    def run(self, context: Context) -> Json:
        a_teardown_has_failed = any(summary["error"] for summary in context.memory.get("summaries", {}).values())
        if a_teardown_has_failed or not context.manifests.objects:
            return module_result([], context)
        objects = OrdinaryObjects(context)
        return carry_out(_Deletions(objects).one_by_one(), objects)


class _Deletions:
    def __init__(self, objects: OrdinaryObjects) -> None:
        self._objects = objects
        self._context = objects.context
        # Where an object was kept for the sake of its data.
        self._namespaces_with_data: set[str] = set()

    def one_by_one(self) -> Iterator[Write]:
        """Yields the deletions. All are decided before the first, and in a long run again, on a newer look."""
        objects = self._objects
        first_look = objects.live
        planned = []
        for wanted in self._in_order_of_deletion():
            if action := self._decide(wanted):
                planned.append((wanted, action))

        for wanted, first_decision in planned:
            if time.monotonic() - objects.live.started > FRESH_SECONDS / 2:
                objects.look_again()
            action = first_decision if objects.live is first_look else self._decide(wanted)
            if action:
                yield Write(Ref.of(wanted), action)

    def _in_order_of_deletion(self) -> list[Json]:
        objects = self._objects
        given = [objects.placed(body) for body in reversed(objects.given) if objects.is_served(body)]
        # What makes a Secret goes when the Secrets do: last, by which time it is known what data stays.
        return sorted(given, key=lambda body: body["kind"] in (*MAKERS, "Secret"))

    def _decide(self, wanted: Json) -> Action | None:
        """Returns the deletion of one object. None if it is gone, or is kept."""
        ref = Ref.of(wanted)
        live = self._objects.live
        existing = self._objects.existing(wanted)
        if not existing or is_terminating(existing):
            return None
        if ref.kind in NEVER_DELETED:
            self._say_kept(ref, "data may depend on it")
            return None
        if not has_same_owner(existing, wanted):
            self._say_kept(ref, "it is not ours")
            return None

        if loss := data_at_stake(existing, live):
            deletion = self._only_with_consent(ref, existing, loss)
            if not deletion:
                self._namespaces_with_data.add(ref.namespace)
            return deletion
        gone = self._context.gone_by_now(ref.namespace)
        if loss := daemons_at_stake(existing, live, gone):
            return self._only_with_consent(ref, existing, loss)
        if loss := key_at_stake(existing, wanted, live, self._namespaces_with_data, gone):
            return self._only_with_consent(ref, existing, loss)

        if ref.kind == "Secret":
            return Destroy.of(Delete.of(existing), [Target.empty(str(ref), live.started)])
        return Delete.of(existing)

    def _only_with_consent(self, ref: Ref, existing: Json, loss: str) -> Action | None:
        consent = Consent.among(self._context.params, DELETE, ref.handle)
        if not consent.is_given:
            self._say_kept(ref, f"{loss}. To delete it anyway, {consent.how_to_give}")
            return None
        return Destroy.of(Delete.of(existing, f"confirmed, although {loss}"), [Target(str(ref), loss)], consent)

    def _say_kept(self, ref: Ref, reason: str) -> None:
        note = f"kept, because {reason}"
        self._context.outcomes.append(Outcome(ref, notes=[note]))
        self._context.say(f"{ref}: {note}")
