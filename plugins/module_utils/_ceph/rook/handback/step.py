"""Giving a cluster to Rook, whether it came from there or was made here."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...._core.kinds import Resource
from ...._engine.context import Context
from ...._engine.plan import Plan
from ...._engine.safety.consent import Consent
from ...._kube.live import Live
from ...._kube.ownership import owner_of
from ...csi import drivers
from ...record.takeover import Stage
from ...spec.cluster import CephClusterSpec
from ..changing_hands import ChangingHands, cluster_in, guarded
from . import blockers, observation, order
from .state import HandbackState

_CONFIRM = "confirm_handback"


@dataclass(frozen=True)
class Observed:
    state: HandbackState
    consent: Consent
    is_check: bool


class HandbackStep(ChangingHands[Observed]):
    options = {**ChangingHands.options, _CONFIRM: {"type": "list", "elements": "str", "default": []}}

    def resources(self, context: Context) -> list[Resource[CephClusterSpec]]:
        namespace = context.default_namespace()
        return [cluster_in(namespace, Live(context.client, [namespace]), context)]

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> Observed:
        consent = Consent.among(context.params, _CONFIRM, resource.ref.handle)
        return Observed(observation.observe(resource, live, context), consent, context.check_mode)

    def decide(self, resource: Resource[CephClusterSpec], observed: Observed) -> Plan:
        state = observed.state
        if state.stage is None and not any(owner_of(body).kind for body in state.cluster.existing.values()):
            return Plan(notes=["Rook has this cluster"])
        found = blockers.blockers(state)
        # `guarded` lets nothing be carried out without the user's own word.
        plan = order.plan(state, replace(observed.consent, is_given=True))
        if found:  # so that no dry run asks about a kind that is not there
            plan = Plan(waiting_for="what blocks it to be mended", paused=True)
        plan = replace(plan, warnings=[*plan.warnings, *_warnings(state)])
        return guarded(plan, found, observed.consent, observed.is_check)


def _warnings(state: HandbackState) -> list[str]:
    cluster = state.cluster
    warnings = []
    if any(owner_of(body).kind == drivers.OWNER_KIND for body in state.objects.values()):
        warnings.append(
            "the CSI drivers that this collection has deployed keep running, but nothing tells them of new monitors. "
            "Give ceph-csi-operator a Driver with the name of each"
        )
    if state.stage is not Stage.HANDED_BACK and cluster.images.pull_secrets:
        secrets = ", ".join(cluster.images.pull_secrets)
        warnings.append(f"Rook has no image_pull_secrets; add {secrets} to its service accounts")
    return warnings
