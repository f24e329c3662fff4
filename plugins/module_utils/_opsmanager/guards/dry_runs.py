"""Overrides are free-form, so the API server is asked about every object before the spec is accepted."""

from __future__ import annotations

from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.objects import Ref
from ..._engine.actions import Apply
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube import drift
from ..._kube.client import ApiError
from ..._kube.live import Live
from ..._kube.ownership import has_same_owner
from ..final_objects import final_objects
from ..model.state import OpsManagerState
from ..workloads import applying


@dataclass(frozen=True)
class DryRun(Apply):
    def vet(self, context: Context, live: Live) -> None:
        self._refuse_anothers_stateful_set(context, live)
        super().vet(context, live)
        try:
            context.client.apply(drift.stamped(self.wanted), dryRun="All")
        except ApiError as error:
            is_namespace_yet_to_come = error.status == 404
            is_plan_of_a_reader = error.status == 403 and context.check_mode
            if not is_namespace_yet_to_come and not is_plan_of_a_reader:
                raise Refusal(f"the cluster would not take {Ref.of(self.wanted)}: {error}") from None

    def _refuse_anothers_stateful_set(self, context: Context, live: Live) -> None:
        ref = Ref.of(self.wanted)
        if ref.kind != "StatefulSet" or self.live:
            return
        existing = live.get_if_name_is_taken(context.client.type_of(self.wanted), ref.namespace, ref.name)
        if existing and not has_same_owner(existing, self.wanted):
            raise Refusal(f"{ref} already exists and is not ours; taking over a deployment is not supported")

    def perform(self, context: Context) -> None:
        """Does nothing. A later step writes the object."""


def of_changed_objects(state: OpsManagerState) -> list[Action]:
    actions = []
    for workload, objects in final_objects(state):
        for body in applying.as_applied(objects, workload):
            live = workload.cluster.existing.get(Ref.of(body))
            if not drift.is_current(live, body):
                actions += workload.cluster.route([DryRun("try", str(Ref.of(body)), "", body, live)])
    return actions
