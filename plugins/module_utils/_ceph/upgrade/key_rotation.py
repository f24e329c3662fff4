"""The step that replaces keys: the daemons', then the CSI drivers', and then the types that Ceph accepts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .._core.errors import NotNow
from .._core.objects import Json, uid_of
from .._core.resources import Resource
from .._engine.context import Context
from .._engine.loop import Loop
from .._engine.plan import Outcome, Plan, in_turn, module_result
from .._kube.live import Live
from . import ciphers, csi_keys, daemon_keys, sessions
from .admin import ENOENT, Reply, mon
from .cluster import Cluster, observe_cluster
from .mgr import ManagerStep
from .mon import MonitorStep
from .osd import OsdStep
from .service_daemons import GatewayStep, MetadataServerStep
from .spec import CephClusterSpec
from .step import GATE_OPTIONS, ClusterStep, held_back


@dataclass(frozen=True, kw_only=True)
class KeyState(Cluster):
    # These are asked for only when there may be something to do.
    entries: daemon_keys.Entries = field(default_factory=dict, repr=False)
    all_keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    sessions: Mapping[str, Reply] = field(default_factory=dict)


class KeyStep(ClusterStep[KeyState]):
    def observe(self, resource: Resource[CephClusterSpec], live: Live, context: Context) -> KeyState:
        cluster = observe_cluster(resource, live, context, ask_ceph=True)
        if gone := context.gone_by_now(resource.namespace):  # a daemon that the plan has deleted needs no new key
            staying = {ref: body for ref, body in cluster.existing.items() if uid_of(body) not in gone}
            cluster = replace(cluster, existing=staying)
        state = KeyState(**cluster.as_fields())
        if not cluster.report:
            return state
        if daemon_keys.is_due(cluster) or daemon_keys.may_become_due(cluster):
            questions = [mon("auth get", entity=each.entity) for each in daemon_keys.holders(cluster)]
            found = [entry for reply in cluster.admin.ask(live.client, questions) for entry in _answer(reply) or ()]
            state = replace(state, entries={entry["entity"]: entry for entry in found})
        if csi_keys.has_generations(cluster) or ciphers.unwanted(cluster):
            (reply,) = cluster.admin.ask(live.client, [mon("auth ls")])
            state = replace(state, all_keys={each["entity"]: each["key"] for each in _answer(reply)["auth_dump"]})
        if csi_keys.surplus(cluster, state.all_keys):
            asked = sessions.questions(cluster.report)
            replies = cluster.admin.ask(live.client, list(asked.values()))
            state = replace(state, sessions=dict(zip(asked, replies, strict=True)))
        return state

    def plan(self, cluster: KeyState) -> Plan:
        is_due = daemon_keys.is_due(cluster)
        if not cluster.report:
            return Plan(waiting_for=cluster.silence) if is_due or csi_keys.rotations(cluster) else Plan()
        if not cluster.release and (is_due or daemon_keys.may_become_due(cluster)):
            foreseen = daemon_keys.foreseen_for_an_unknown_image(cluster, cluster.entries)
            return held_back(cluster, [*foreseen, *csi_keys.rotations(cluster)], "release") or Plan()
        keys = in_turn(
            daemon_keys.plan(cluster, cluster.entries) if is_due else Plan(),
            ciphers.permission_for(cluster, *cluster.spec.security.cephx.allowed_ciphers),
            csi_keys.rotations(cluster),
            csi_keys.clearing(cluster, cluster.all_keys, cluster.sessions),
        )
        plan = in_turn(keys, ciphers.withdrawal(cluster, cluster.all_keys, are_changing=not keys.is_done))
        return replace(plan, warnings=[*plan.warnings, *daemon_keys.advice(cluster), *ciphers.advice(cluster)])


def _answer(reply: Reply) -> Any:
    """An entity that is taken for missing would keep its old key."""
    if reply.code not in (0, ENOENT):
        raise NotNow(f"Ceph to answer ({reply.message})")
    return reply.json()


class KeyRotation(KeyStep):
    """The keys, then the steps that restart the daemons which got new ones."""

    options = {**ClusterStep.options, **GATE_OPTIONS}

    def run(self, context: Context) -> Json:
        resources = self.resources(context)
        outcomes = Loop(self, context).run(resources)
        rotated = [each for each in zip(resources, outcomes, strict=True) if daemon_keys.have_changed(each[1].actions)]
        for _resource, outcome in rotated:
            context.say(f"{outcome.ref}: {daemon_keys.EXPORT_AGAIN}")
        restarting = (MonitorStep(), ManagerStep(), OsdStep(), MetadataServerStep(), GatewayStep(), self)
        for step in restarting if not context.check_mode else ():
            _go_on(step, rotated, context)
        return module_result(outcomes, context)


def _go_on(step: ClusterStep[Any], rotated: list[tuple[Resource[Any], Outcome]], context: Context) -> None:
    going = [(resource, outcome) for resource, outcome in rotated if not (outcome.error or outcome.waiting_for)]
    later_outcomes = Loop(step, context).run([resource for resource, _outcome in going]) if going else []
    for (_resource, outcome), later in zip(going, later_outcomes, strict=True):
        outcome.actions += later.actions
        outcome.waiting_for, outcome.error = later.waiting_for, later.error
        if isinstance(step, KeyStep):
            outcome.warnings = [daemon_keys.EXPORT_AGAIN, *later.warnings]
