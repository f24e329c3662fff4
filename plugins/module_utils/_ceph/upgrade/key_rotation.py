"""The step that replaces keys: the daemons', then the CSI drivers', and then the types that Ceph accepts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ..._core.errors import NotNow
from ..._core.kinds import Resource
from ..._core.objects import Json, uid_of
from ..._engine.context import Context
from ..._engine.loop import Loop
from ..._engine.plan import Outcome, Plan, in_turn, module_result
from ..._kube.live import Live
from ..csi import key_rotation as csi_keys
from ..mgr.step import ManagerStep
from ..model import ciphers, sessions
from ..model.admin import ENOENT, Reply, mon
from ..model.cluster import Cluster
from ..model.observe import observe_cluster
from ..model.report import Report
from ..mon.step import MonitorStep
from ..osd.step import OsdStep
from ..services.filesystem.mds_step import MetadataServerStep
from ..services.object_store.rgw_step import GatewayStep
from ..spec.cluster import CephClusterSpec
from ..step import GATE_OPTIONS, ClusterStep, held_back
from . import daemon_keys, rotation_need
from .entities import AuthEntries, Entity, our_entities


@dataclass(frozen=True, kw_only=True)
class KeyState(Cluster):
    # These are asked for only when there may be something to do.
    entries: AuthEntries = field(default_factory=dict, repr=False)
    # Every key that Ceph has, by entity.
    all_keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    # The monitors' lists of their clients.
    sessions: Mapping[str, Reply] = field(default_factory=dict)
    # In check mode, the daemons that an earlier step would have deleted. They need no new key.
    leaving: list[Entity] = field(default_factory=list)


class KeyStep(ClusterStep[KeyState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> KeyState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        leaving = []
        if gone := context.gone_by_now(resource.namespace):
            leaving = [each for each in our_entities(cluster) if each.deployment and uid_of(each.deployment) in gone]
            staying = {ref: body for ref, body in cluster.existing.items() if uid_of(body) not in gone}
            cluster = replace(cluster, existing=staying)
        state = KeyState(**cluster.as_fields(), leaving=leaving)
        if not cluster.report:
            return state
        if rotation_need.is_due(cluster) or rotation_need.may_become_due(cluster):
            state = replace(state, entries=_read_our_entries(cluster, live))
        if csi_keys.has_generations(cluster) or ciphers.unwanted(cluster):
            state = replace(state, all_keys=_read_all_keys(cluster, live))
        if csi_keys.surplus(cluster, state.all_keys):
            state = replace(state, sessions=_read_sessions(cluster, cluster.report, live))
        return state

    def plan(self, cluster: KeyState) -> Plan:
        is_due = rotation_need.is_due(cluster)
        if not cluster.report:
            has_work = is_due or csi_keys.rotations(cluster)
            return Plan(waiting_for=cluster.waiting_for_report) if has_work else Plan()
        removals = daemon_keys.foreseen_for_leaving_daemons(cluster, cluster.leaving)
        if not cluster.release and (is_due or rotation_need.may_become_due(cluster)):
            foreseen = daemon_keys.foreseen_for_an_unknown_image(cluster, cluster.entries)
            return held_back(cluster, [*removals, *foreseen, *csi_keys.rotations(cluster)], "release") or Plan()
        key_changes = in_turn(
            daemon_keys.plan(cluster, cluster.entries) if is_due else Plan(),
            ciphers.permission_for(cluster, *cluster.spec.security.cephx.allowed_ciphers),
            csi_keys.rotations(cluster),
            csi_keys.clearing(cluster, cluster.all_keys, cluster.sessions),
        )
        withdrawal = ciphers.withdrawal(cluster, cluster.all_keys, are_changing=not key_changes.is_done)
        plan = in_turn(key_changes, withdrawal)
        if is_due:
            plan = replace(plan, later=[*removals, *plan.later])
        return replace(plan, warnings=[*plan.warnings, *rotation_need.advice(cluster), *ciphers.advice(cluster)])


def _read_our_entries(cluster: Cluster, live: Live) -> AuthEntries:
    commands = [mon("auth get", entity=entity.name) for entity in our_entities(cluster)]
    entries = {}
    for reply in cluster.admin.ask(live.client, commands):
        for entry in _answer_in(reply) or ():
            entries[entry["entity"]] = entry
    return entries


def _read_all_keys(cluster: Cluster, live: Live) -> dict[str, str]:
    (reply,) = cluster.admin.ask(live.client, [mon("auth ls")])
    return {entry["entity"]: entry["key"] for entry in _answer_in(reply)["auth_dump"]}


def _read_sessions(cluster: Cluster, report: Report, live: Live) -> dict[str, Reply]:
    return cluster.admin.ask_by_key(live.client, sessions.questions(report))


def _answer_in(reply: Reply) -> Any:
    """Returns Ceph's answer, or None if there is no such entity.

    Any other failure is waited out, because an entity that is taken for missing would keep its old key.
    """
    if reply.code not in (0, ENOENT):
        raise NotNow(f"Ceph to answer ({reply.message})")
    return reply.json()


class _Rotated(NamedTuple):
    """A cluster whose daemons have got new keys in this run, and the outcome that the module reports for it."""

    resource: Resource[CephClusterSpec]
    outcome: Outcome


class KeyRotation(KeyStep):
    """Replaces the keys, and then runs the steps that restart the daemons which got new ones."""

    options = {**ClusterStep.options, **GATE_OPTIONS}

    def run(self, context: Context) -> Json:
        resources = self.resources(context)
        outcomes = Loop(self, context).run(resources)
        rotated = []
        for resource, outcome in zip(resources, outcomes, strict=True):
            if daemon_keys.have_changed(outcome.actions):
                context.say(f"{outcome.ref}: {daemon_keys.EXPORT_AGAIN}")
                rotated.append(_Rotated(resource, outcome))
        if not context.check_mode:
            for step in (MonitorStep(), ManagerStep(), OsdStep(), MetadataServerStep(), GatewayStep(), self):
                _continue_with(step, rotated, context)
        return module_result(outcomes, context)


def _continue_with(step: ClusterStep[Any], rotated: list[_Rotated], context: Context) -> None:
    """Runs the step for the clusters that nothing has stopped so far, and adds what it did to their outcomes."""
    clusters = [cluster for cluster in rotated if not (cluster.outcome.error or cluster.outcome.waiting_for)]
    if not clusters:
        return
    step_outcomes = Loop(step, context).run([cluster.resource for cluster in clusters])
    for cluster, step_outcome in zip(clusters, step_outcomes, strict=True):
        outcome = cluster.outcome
        outcome.actions += step_outcome.actions
        outcome.waiting_for = step_outcome.waiting_for
        outcome.error = step_outcome.error
        if isinstance(step, KeyStep):  # the warnings of its first pass are out of date by now
            outcome.warnings = [daemon_keys.EXPORT_AGAIN, *step_outcome.warnings]
