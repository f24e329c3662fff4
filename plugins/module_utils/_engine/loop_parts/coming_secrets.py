"""A Secret that another controller is about to make is waited for, and in check mode is planned around."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace

from ..._core.errors import DaytwoError, Refusal
from ..._core.objects import Json, Ref
from ..._kube.live import Live
from ..._kube.secret_makers import Promise, promises_among, promises_in
from ..context import Context
from ..plan import Plan


class _NotMadeYet(DaytwoError):
    def __init__(self, promise: Promise) -> None:
        super().__init__(str(promise))
        self.promise = promise


class ComingSecrets:
    """Steps need not know of this: it answers whenever one asks `Live.given` for a Secret that is not there."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @functools.cached_property
    def _in_manifests(self) -> dict[Ref, Promise]:
        return promises_among(self._context.manifests.placed_objects())

    def plan(self, observe_and_decide: Callable[[], Plan], live: Live) -> Plan:
        """Makes a step's plan. A real run waits for a promised Secret, and check mode plans with a stand-in for it."""
        assumed: dict[Ref, Promise] = {}
        live.when_a_secret_is_missing = lambda secret: self._stand_in_for(secret, live, assumed)
        try:
            plan = observe_and_decide()
        except _NotMadeYet as missing:
            return Plan(waiting_for=str(missing.promise), troubles=missing.promise.troubles())
        except Refusal as refusal:
            if not assumed:
                raise
            # Only the real Secret can tell whether the refusal stands.
            warning = f"it cannot be planned yet, and is refused unless a Secret that is to come mends this: {refusal}"
            plan = Plan(warnings=[self._context.safe_text(warning)])
        finally:
            live.when_a_secret_is_missing = None
        if not assumed:
            return plan
        return _with_assumptions(plan, list(assumed.values()))

    def _stand_in_for(self, secret: Ref, live: Live, assumed: dict[Ref, Promise]) -> Json | None:
        """Answers for a missing Secret, and notes in `assumed` that it did. None if nobody has promised it."""
        # The promise in the cluster comes first, since it tells why it fails.
        promise = promises_in(secret.namespace, live).get(secret) or self._in_manifests.get(secret)
        if not promise:
            return None
        if not self._context.check_mode:
            raise _NotMadeYet(promise)
        assumed[secret] = promise
        return promise.stand_in()


def _with_assumptions(plan: Plan, promises: list[Promise]) -> Plan:
    """Adds to a plan that it assumes these Secrets."""
    coming = [str(promise) for promise in promises]
    troubles = list(plan.troubles)
    for promise in promises:
        troubles += promise.troubles()
    return replace(plan, waiting_for=plan.waiting_for or coming[0], troubles=troubles, coming=coming)
