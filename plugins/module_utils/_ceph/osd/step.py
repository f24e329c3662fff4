"""The OSDs: one on every selected blank disk, each found again by the identity on its disk."""

from __future__ import annotations

from dataclasses import replace

from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from ..model.admin import ENOENT
from ..model.observe import observe_cluster
from ..restarts.osd_batches import ask_clearance
from ..spec.cluster import CephClusterSpec
from ..step import GATE_OPTIONS, ClusterStep
from . import claim_sizes, device_classes, encryption_keys, restart_gates
from .finishing import finish
from .inventory import deployment_changes, osds_to_run
from .pending_work import pending_work
from .removal import safe_to_destroy
from .removal.candidates import safe_to_destroy_questions
from .replacement import filling
from .state import OsdState, observe_disks


class OsdStep(ClusterStep[OsdState]):
    restarts = "OSDs"
    options = {
        **ClusterStep.options,
        **GATE_OPTIONS,
        "rescan_disks": {"type": "bool", "default": False},
        "remove_osds": {"type": "list", "elements": "str", "default": []},
        "confirm_wipe": {"type": "list", "elements": "str", "default": []},
    }

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> OsdState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        state = observe_disks(filling.as_if_destroyed(cluster, context.gone_by_now(resource.namespace)), live, context)
        state = replace(
            state,
            expandable_claims=claim_sizes.observe_expandable_claims(state, live),
            lost_keys=_lost_keys(state, live),
        )
        if state.report and state.report.managers.available:
            return _with_the_managers_answers(state, live)
        return state

    def plan(self, cluster: OsdState) -> Plan:
        work = pending_work(cluster)
        plan = restart_gates.ask_step_gates(cluster, work)
        if not plan:
            plan = restart_gates.plan_restarts(cluster, work)
            if plan.is_done:
                return finish(cluster, work, plan)
        if plan.is_done or plan.paused:
            return plan
        at_the_end = [
            *device_classes.updates(cluster),
            *claim_sizes.foreseen_weights(cluster, work.placements),
            *device_classes.foreseen_restarts(cluster),
        ]
        return replace(plan, later=[*plan.later, *at_the_end])


def _lost_keys(state: OsdState, live: Live) -> frozenset[str]:
    if not state.report:
        return frozenset()
    lacking = [osd.uuid for osd in osds_to_run(state).values() if encryption_keys.lacks_its_copy(state, osd)]
    replies = state.admin.ask_by_key(live.client, {uuid: encryption_keys.question_about(uuid) for uuid in lacking})
    return frozenset(uuid for uuid, reply in replies.items() if reply.code == ENOENT)


def _with_the_managers_answers(state: OsdState, live: Live) -> OsdState:
    """Asks safe-to-destroy about the OSDs that may be removed, and ok-to-stop if a restart is next."""
    placements = osds_to_run(state)
    questions = safe_to_destroy_questions(state, placements, state.confirmed)
    state = replace(state, safe_to_destroy=safe_to_destroy.ask(state, live.client, questions))

    changes = deployment_changes(state, placements)
    if not changes.restarts or changes.unsettled:
        return state
    osd_ids = [int(osd_id) for osd_id in changes.restarts]
    return replace(state, clearance=ask_clearance(state, live.client, osd_ids))
