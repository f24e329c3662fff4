"""Rook's operator as it is installed: finding it, stopping it and starting it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..._core.errors import Refusal
from ..._core.objects import Json, Ref, dig, merged
from ..._engine.actions import Patch
from ..._engine.plan import Action, Plan, in_turn
from ..._kube.api_types import DEPLOYMENT, POD
from ..._kube.live import Live
from ..._kube.workloads import selects
from ..lifecycle.rook_operator import is_operator
from ..model.inherited import containers_of, variables_of
from .actions import listed


@dataclass(frozen=True)
class Operator:
    deployment: Json
    pods: Sequence[Json] = ()

    @property
    def ref(self) -> Ref:
        return Ref.of(self.deployment)

    @property
    def replicas(self) -> int:
        return int(self.deployment["spec"]["replicas"])

    @property
    def image(self) -> str:
        return str(containers_of(self.deployment)[-1]["image"])

    def serves(self, namespace: str) -> bool:
        keeps_to_itself = variables_of(self.deployment).get("ROOK_CURRENT_NAMESPACE_ONLY") == "true"
        return namespace == self.ref.namespace or not keeps_to_itself

    def stopping(self) -> Plan:
        """Scales it to 0, and waits until none of its pods can write any more."""
        is_seen = dig(self.deployment, "status", "observedGeneration") == self.deployment["metadata"]["generation"]
        has_stopped = is_seen and not self.pods and not dig(self.deployment, "status", "replicas")
        return in_turn(
            [self._scaling("stop", 0)] if self.replicas else [],
            Plan(waiting_for="" if has_stopped else "Rook's operator to stop"),
        )

    def as_stopped(self) -> Operator:
        return Operator(merged(self.deployment, {"spec": {"replicas": 0}}))

    def starting(self, replicas: int) -> list[Action]:
        return [] if self.replicas else [self._scaling("start", replicas)]

    def _scaling(self, verb: str, replicas: int) -> Action:
        return Patch(verb, str(self.ref), "Rook's operator", self.deployment, {"spec": {"replicas": replicas}})


def find_operator(namespace: str, live: Live) -> Operator | None:
    """The operator that serves this namespace, or would if it ran. It may be in any namespace."""
    found = [Operator(body) for body in live.items(DEPLOYMENT) if is_operator(body)]
    serving = [operator for operator in found if operator.serves(namespace)]
    if len(serving) > 1:
        deployments = listed([operator.deployment for operator in serving])
        raise Refusal(f"more than one of Rook's operators serves this namespace: {deployments}. Delete all but one")
    if not serving:
        return None
    deployment = serving[0].deployment
    pods = [pod for pod in live.items(POD, Ref.of(deployment).namespace) if selects(deployment, pod)]
    return Operator(deployment, [pod for pod in pods if dig(pod, "status", "phase") not in ("Failed", "Succeeded")])
