"""The OSDs: one on every selected blank disk, each found again by the identity on its disk."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from dataclasses import replace

from ..._core.errors import InvalidInput
from ..._core.kinds import Resource
from ..._engine.context import Context
from ..._engine.plan import Plan
from ..._kube.live import Live
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..restarts.osd_batches import ask_clearance
from ..spec.cluster import CephClusterSpec
from ..step import GATE_OPTIONS, ClusterStep
from . import device_sets, restart_gates
from .disks import observation, surveys
from .finishing import finish
from .inventory import deployment_changes, osds_to_run
from .pending_work import pending_work
from .removal.candidates import safe_to_destroy_questions
from .state import OsdState


class OsdStep(ClusterStep[OsdState]):
    options = {
        **ClusterStep.options,
        **GATE_OPTIONS,
        "rescan_disks": {"type": "bool", "default": False},
        "remove_osds": {"type": "list", "elements": "str", "default": []},
        "confirm_wipe": {"type": "list", "elements": "str", "default": []},
    }

    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> OsdState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        state = _observe_disks(cluster, live, context)
        if state.report and state.report.managers.available:
            return _with_the_managers_answers(state, live)
        return state

    def plan(self, cluster: OsdState) -> Plan:
        work = pending_work(cluster)
        if instead_of_restarts := restart_gates.ask_step_gates(cluster, work):
            return instead_of_restarts
        restarts = restart_gates.plan_restarts(cluster, work)
        if not restarts.is_done:
            return restarts
        return finish(cluster, work, restarts)


def _observe_disks(cluster: Cluster, live: Live, context: Context) -> OsdState:
    stored = surveys.stored_surveys(cluster)
    has_claims = cluster.spec.storage.storage_class_device_sets or any(device_sets.claim_at(place) for place in stored)
    state = OsdState(
        **cluster.as_fields(),
        claims=device_sets.observe_claims(cluster, live) if has_claims else {},
        stored=stored,
        jobs=observation.observe_jobs(cluster, live),
        pods_of_deleted_jobs=observation.observe_pods_of_deleted_jobs(cluster, live),
        task=_task_id(context),
        rescan=context.params.get("rescan_disks", False),
        confirmed_wipes=frozenset(handle.strip() for handle in context.params.get("confirm_wipe", ())),
        confirmed=_osd_ids(context.params.get("remove_osds", ())),
        observation_began_at=live.started,
    )
    return observation.with_fresh_surveys(state, live, context)


def _task_id(context: Context) -> str:
    """An id that lasts for this task. In the operator it is that of the attempt, which spans many tasks."""
    attempt = context.memory.get("attempt", secrets.token_hex(4))
    task_id: str = context.scratch.setdefault("task", str(attempt))
    return task_id


def _osd_ids(names: Sequence[str]) -> frozenset[int]:
    numbers = [str(name).strip().removeprefix("osd.") for name in names if name]
    if not all(number.isdecimal() for number in numbers):
        raise InvalidInput("remove_osds: name each OSD by its id, as in osd.3")
    return frozenset(int(number) for number in numbers)


def _with_the_managers_answers(state: OsdState, live: Live) -> OsdState:
    """Asks safe-to-destroy about the OSDs that may be removed, and ok-to-stop if a restart is next."""
    placements = osds_to_run(state)
    questions = safe_to_destroy_questions(state, placements, state.confirmed)
    state = replace(state, safe_to_destroy=state.admin.ask_by_key(live.client, questions))

    changes = deployment_changes(state, placements)
    if not changes.restarts or changes.unsettled:
        return state
    osd_ids = [int(osd_id) for osd_id in changes.restarts]
    return replace(state, clearance=ask_clearance(state, live.client, osd_ids))
