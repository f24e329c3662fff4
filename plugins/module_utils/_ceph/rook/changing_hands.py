"""What the steps of a take-over and a hand-back share."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from ..._core.errors import InvalidInput, Refusal
from ..._core.kinds import Resource
from ..._core.objects import Json, Ref
from ..._core.resources import Manifests, as_stored
from ..._engine.context import Context
from ..._engine.options import WAIT_OPTIONS
from ..._engine.plan import Plan
from ..._engine.safety.consent import Consent
from ..._engine.step import Step
from ..._kube import connection
from ..._kube.live import Live
from .. import names
from ..model.observe import accepted_cluster_in
from ..spec.cluster import CephClusterSpec
from ..step import cluster_lease
from . import api, specs

Observed = TypeVar("Observed")
_BLOCKED_BY = "blocked_by"


class ChangingHands(Step[CephClusterSpec, Observed]):
    kind = names.KIND
    declaration = CephClusterSpec
    options = {**connection.OPTIONS, "target_namespace": {"type": "str"}, **WAIT_OPTIONS}
    is_step = False
    awaits_secrets = False
    poll_seconds = 1.0

    def lease(self, ref: Ref) -> Ref:
        return cluster_lease(ref)

    def run(self, context: Context) -> Json:
        """A plan that is blocked fails only after it has been shown whole."""
        context.manifests = Manifests([], [], "", [])  # the cluster itself says what there is
        result = super().run(context)
        blockers = [blocker for resource in result["resources"] for blocker in resource.get(_BLOCKED_BY, ())]
        return {**result, "failed": True, "msg": _refusal(blockers)} if blockers else result


def cluster_in(namespace: str, live: Live, context: Context) -> Resource[CephClusterSpec]:
    """The cluster as our record has it, or else as Rook does."""
    if accepted := accepted_cluster_in(namespace, live, context):
        context.look_for_secrets([api.as_manifest(accepted.ref, accepted.given_spec)])
        return accepted
    found = live.items(api.CLUSTER, namespace) if live.serves(api.CLUSTER) else []
    if not found:
        raise InvalidInput(f"target_namespace: there is no CephCluster in the namespace {namespace}")
    if len(found) > 1:
        raise InvalidInput(f"the namespace {namespace} has several CephClusters, and Rook runs one; delete the others")
    context.look_for_secrets(found)
    return as_stored(Ref.of(found[0]), specs.spec_of(found[0]), CephClusterSpec)


def guarded(plan: Plan, blockers: Sequence[str], consent: Consent, is_check: bool) -> Plan:
    """The plan, unless it is to be carried out although it is blocked or not confirmed."""
    if plan.is_done:
        return plan
    if is_check:
        how_to_go_on = [] if blockers or consent.is_given else [f"to do this, {consent.how_to_give}"]
        return replace(plan, notes=[*plan.notes, *how_to_go_on], details={**plan.details, _BLOCKED_BY: list(blockers)})
    if blockers:
        raise Refusal(_refusal(blockers))
    if not consent.is_given:
        raise Refusal(
            f"nothing is changed without a confirmation. Read the plan with --check, and {consent.how_to_give}"
        )
    return plan


def _refusal(blockers: Sequence[str]) -> str:
    return "\n".join(["it is blocked:", *(f"- {blocker}" for blocker in blockers)])
