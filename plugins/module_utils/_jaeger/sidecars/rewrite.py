"""The write that gives a Deployment its agent, changes it, or takes it away."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace

from ..._core.objects import Json, Ref, dig, present
from ..._engine.context import Context
from ..._engine.plan import Action
from ..._kube.disruption import RESTART
from .. import names
from .asking import INJECTED, MANAGER, NOTE
from .injection import pod_of


@dataclass(frozen=True)
class RewritePod(Action):
    live: Json
    # The fields of the pod's spec that are replaced.
    pod: Json
    # Whose agent it gets. None takes the agent away.
    instance: Ref | None = None
    note: Json = field(default_factory=dict)

    def with_restart_in_its_reason(self) -> RewritePod:
        """Returns the same write, with a reason that says so if pods restart."""
        before, after = self.before_and_after()
        has_pods = dig(self.live, "spec", "replicas", default=1)
        if before == after or not has_pods:
            return self
        return replace(self, reason=f"{self.reason}; {RESTART}" if self.reason else RESTART)

    @property
    def marks(self) -> Json:
        """The Deployment's label and annotation, as a merge patch of its metadata. In that, null removes them."""
        label = None
        note = None
        if self.instance:
            label = names.truncated(self.instance.name)
            note = json.dumps(self.note, sort_keys=True)
        return {"labels": {INJECTED: label}, "annotations": {NOTE: note}}

    def perform(self, context: Context) -> None:
        metadata = {"resourceVersion": self.live["metadata"]["resourceVersion"], **self.marks}
        context.client.patch(self.live, {"metadata": metadata, "spec": {"template": {"spec": self.pod}}}, MANAGER)

    def before_and_after(self) -> tuple[Json, Json]:
        return self._for_the_diff(pod_of(self.live)), self._for_the_diff(self.pod)

    def _for_the_diff(self, pod: Json) -> Json:
        """Returns those fields of a pod that this write replaces, without any that are empty."""
        fields = {key: pod.get(key) for key in self.pod}
        fields["containers"] = [present(container) for container in pod["containers"]]
        return present(fields)
